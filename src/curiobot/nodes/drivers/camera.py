"""The camera node: a webcam for the gaze stack, and the Rovio's camera for the explorer."""

from functools import lru_cache
from typing import Any

import cv2
import simplejpeg
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from curiobot.core.errors import InputError
from curiobot.core.geometry import Intrinsics
from curiobot.devices.camera.driver import CameraDriver, webcam
from curiobot.devices.camera.sources import Frame
from curiobot.devices.driver import LastingFault
from curiobot.devices.rovio.video import rovio_camera
from curiobot.nodes.base.protocol import NEWEST, RELIABLE
from curiobot.nodes.conversions.messages import OPTICAL_FRAME, codec, header
from curiobot.nodes.drivers.bridge import Bridge, Link, stamp_at
from curiobot.nodes.drivers.driver import DriverNode
from curiobot.runs.plan import Plan
from curiobot.runs.settings import RunSettings
from curiobot.sensing.calibration import read_lens
from curiobot.sensing.lens import Lens


class CameraBridge(Bridge):
    own = "image", "intrinsics"
    frame_id = OPTICAL_FRAME
    assumes_lens = True  # with no calibration, it publishes the one that the model assumes

    def __init__(self, node: Any, link: Link) -> None:
        super().__init__(node, link)
        self._webcam = self.plan.platform.camera == "webcam"
        topic = self.plan.wiring.signals["image"].topic
        # A slow reader loses frames, and never holds the camera up.
        self._raw = node.create_publisher(Image, topic, NEWEST)
        self._compressed = node.create_publisher(CompressedImage, f"{topic}/compressed", NEWEST)
        self._infos = node.create_publisher(CameraInfo, "camera/camera_info", RELIABLE)

    @staticmethod
    def settings(plan: Plan) -> tuple[str, ...]:
        return plan.platform.camera, *plan.stack.fov

    def build(self, run: RunSettings) -> CameraDriver:
        camera = webcam(run.webcam) if self._webcam else rovio_camera(run.rovio)
        file = (run.webcam if self._webcam else run.rovio).calibration
        calibration = read_lens(file) if file else None

        @lru_cache(maxsize=1)
        def lens_at(height: int, width: int) -> Lens:
            if calibration is None and self._webcam and not self.assumes_lens:
                return Lens(Intrinsics(width, height, 0.0, 0.0, 0.0, 0.0))  # ROS's "uncalibrated"
            if calibration is None and self._webcam:
                return self.plan.camera().assumed_lens(width, height)
            if calibration is None:
                return Lens(Intrinsics.from_fov(width, height, run.rovio.fov_x, run.rovio.fov_y))
            try:
                fitted = calibration.fitted(width, height)
            except InputError as error:
                raise LastingFault(str(error)) from None
            return calibration if calibration.window else fitted  # a roi is in the sensor's pixels

        camera.on_frame = lambda frame: self._publish(frame, lens_at(*frame.rgb.shape[:2]))
        return camera

    def _publish(self, frame: Frame, lens: Lens) -> None:
        stamp = stamp_at(frame.time)
        self._infos.publish(codec("lens").encode(lens, stamp, self.frame_id))
        if self._raw.get_subscription_count():
            self._raw.publish(codec("rgb").encode(frame.rgb, stamp, self.frame_id))
        if self._compressed.get_subscription_count():
            kind, data = self._compress(frame)
            message = CompressedImage(header=header(stamp, self.frame_id))
            message.format = f"rgb8; {kind} compressed bgr8"  # as image_transport has it
            message.data.frombytes(data)
            self._compressed.publish(message)

    def _compress(self, frame: Frame) -> tuple[str, bytes]:
        """What goes into a bag loses nothing."""
        if frame.jpeg or not self.plan.run.record:
            return "jpeg", frame.jpeg or simplejpeg.encode_jpeg(frame.rgb, 95)
        return "png", cv2.imencode(".png", frame.rgb[..., ::-1])[1].tobytes()


class CameraNode(DriverNode):
    kind = CameraBridge
