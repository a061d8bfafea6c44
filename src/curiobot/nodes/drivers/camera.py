"""The camera node: a webcam for the gaze stack, and the Rovio's camera for the explorer."""

from functools import lru_cache

import simplejpeg
from rclpy.context import Context
from rclpy.qos import QoSProfile
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from curiobot.core.errors import InputError
from curiobot.devices.camera import Camera, webcam
from curiobot.devices.driver import LastingFault
from curiobot.devices.lens_files import lens_for, read_lens
from curiobot.devices.rovio.video import rovio_camera
from curiobot.devices.sources import Frame
from curiobot.nodes.drivers.driver import DriverNode, stamp_at
from curiobot.nodes.graph import Graph
from curiobot.nodes.images import to_image
from curiobot.nodes.messages import OPTICAL_FRAME, codec, header
from curiobot.nodes.protocol import RELIABLE
from curiobot.runs.settings import RunSettings

NEWEST = QoSProfile(depth=1)  # a slow reader loses frames, and never holds the camera up


class CameraNode(DriverNode):
    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        self._gaze = graph.job.plan.stack.name == "gaze"
        section = "webcam" if self._gaze else "rovio"
        super().__init__(name, graph, context, (section,), own=("image", "intrinsics"))
        topic = self.signals["image"].topic
        self._raw = self.create_publisher(Image, topic, NEWEST)
        self._compressed = self.create_publisher(CompressedImage, f"{topic}/compressed", NEWEST)
        topic = self.signals["intrinsics"].topic
        self._infos = self.create_publisher(CameraInfo, topic, RELIABLE)

    def build(self, run: RunSettings) -> Camera:
        camera = webcam(run.webcam) if self._gaze else rovio_camera(run.rovio)
        file = (run.webcam if self._gaze else run.rovio).calibration
        ideal = self.plan.settings.camera if self._gaze else run.rovio
        calibration, fov = read_lens(file) if file else None, (ideal.fov_x, ideal.fov_y)

        @lru_cache(maxsize=1)
        def info_for(height: int, width: int) -> CameraInfo:
            try:
                lens = lens_for(calibration, width, height, fov)
            except InputError as error:
                raise LastingFault(str(error)) from None
            info = codec("intrinsics").encode(lens.intrinsics, header(0, OPTICAL_FRAME))
            info.distortion_model, info.d = lens.model, list(lens.distortion)
            return info

        camera.on_frame = lambda frame: self._publish(frame, info_for(*frame.rgb.shape[:2]))
        return camera

    def _publish(self, frame: Frame, info: CameraInfo) -> None:
        info.header = head = header(stamp_at(frame.time), OPTICAL_FRAME)
        self._infos.publish(info)
        if self._raw.get_subscription_count():
            self._raw.publish(to_image(frame.rgb, head))
        if self._compressed.get_subscription_count():
            message = CompressedImage(header=head, format="rgb8; jpeg compressed bgr8")
            message.data.frombytes(frame.jpeg or simplejpeg.encode_jpeg(frame.rgb, 95))
            self._compressed.publish(message)
