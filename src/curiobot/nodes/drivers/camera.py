"""The camera node: a webcam for the gaze stack, and the Rovio's camera for the explorer."""

from collections.abc import Callable
from functools import lru_cache, partial

import simplejpeg
from rclpy.context import Context
from rclpy.qos import QoSProfile
from sensor_msgs.msg import CompressedImage, Image

from curiobot.core.errors import InputError
from curiobot.core.lens import Lens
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
        topic, self._info = self.signals["image"].topic, codec("intrinsics")
        self._raw = self.create_publisher(Image, topic, NEWEST)
        self._compressed = self.create_publisher(CompressedImage, f"{topic}/compressed", NEWEST)
        topic = self.signals["intrinsics"].topic
        self._infos = self.create_publisher(self._info.message, topic, RELIABLE)

    def build(self, run: RunSettings) -> Camera:
        camera = webcam(run.webcam) if self._gaze else rovio_camera(run.rovio)
        file = (run.webcam if self._gaze else run.rovio).calibration
        ideal = self.plan.settings.camera if self._gaze else run.rovio
        lens = partial(lens_for, read_lens(file) if file else None, fov=(ideal.fov_x, ideal.fov_y))
        camera.on_frame = partial(self._publish, lru_cache(1)(lens))
        return camera

    def _publish(self, lens_at: Callable[[int, int], Lens], frame: Frame) -> None:
        try:
            lens = lens_at(frame.rgb.shape[1], frame.rgb.shape[0])
        except InputError as error:
            raise LastingFault(str(error)) from None
        head = header(stamp_at(frame.time), OPTICAL_FRAME)
        info = self._info.encode(lens.intrinsics, head)
        info.distortion_model, info.d = lens.model, list(lens.distortion)
        self._infos.publish(info)
        if self._raw.get_subscription_count():
            self._raw.publish(to_image(frame.rgb, head))
        if self._compressed.get_subscription_count():
            message = CompressedImage(header=head, format="rgb8; jpeg compressed bgr8")
            message.data.frombytes(frame.jpeg or simplejpeg.encode_jpeg(frame.rgb, 95))
            self._compressed.publish(message)
