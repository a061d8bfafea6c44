"""The stimulus page's node. It sees and steers through topics, so any head will do."""

import math
import time
from array import array
from typing import Any

from rclpy.context import Context
from sensor_msgs.msg import CompressedImage

from curiobot.core.arrays import Rgb
from curiobot.core.camera import Pose
from curiobot.core.errors import InputError
from curiobot.core.state import stream
from curiobot.nodes.drivers.driver import DriverNode
from curiobot.nodes.graph import Graph
from curiobot.nodes.matching import MatchingSubscription
from curiobot.nodes.messages import Codec, codec, unparsed
from curiobot.nodes.protocol import NEWEST_KEPT, SCREEN
from curiobot.runs.robots import EMULATOR
from curiobot.runs.settings import RunSettings
from curiobot.sensing.lens import Lens
from curiobot.viewer.stimulus import Stimulus
from curiobot.worlds.gaze_scene import load_gaze_scene


class StimulusNode(DriverNode):
    """It is the `Eye` of its driver."""

    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        super().__init__(name, graph, context, ("stimulus", "camera", "head"))
        camera, head = self.plan.settings.camera, self.plan.settings.head
        self.fov = camera.fov_x, camera.fov_y
        self.limits = math.radians(head.pan_limit), math.radians(head.tilt_limit)
        self.joints: tuple[Pose, float] | None = None
        self._frame: tuple[bytes, float] | None = None
        self._lens: Lens | None = None
        compressed = self.plan.run.live.image_transport == "compressed"
        self._frames = codec(self.plan.run.live.image_transport)
        frames = unparsed(self._frames)
        inputs: list[tuple[str, Codec, Any]] = [
            (self.signals["image"].topic + "/compressed" * compressed, frames, self._on_frame),
            (self.signals["joints"].topic, codec("joints"), self._on_joints),
            (self.signals["intrinsics"].topic, codec("intrinsics"), self._on_lens),
        ]
        self._inputs = [
            MatchingSubscription(self, kind.message, at, self.receiver(at, kind, take), 1)
            for at, kind, take in inputs
        ]

    def build(self, run: RunSettings) -> Stimulus:
        scene = load_gaze_scene(run.stimulus.scene)
        stimulus = Stimulus(scene, run.stimulus, self, stream(run.seed, self.name))
        stimulus.on_truth = lambda truth: self.send("truth", self._now(), truth)
        stimulus.on_news = self.get_logger().info
        if EMULATOR in self.roles:
            screen = self.create_publisher(CompressedImage, SCREEN, NEWEST_KEPT)
            stimulus.on_screen = lambda jpeg: screen.publish(
                CompressedImage(format="jpeg", data=array("B", jpeg))
            )
        # Not logged: /rosout would spread its key.
        print(f"Open {stimulus.page.url} on the monitor, and click on it", flush=True)
        return stimulus

    def tick(self) -> None:
        for subscription in self._inputs:
            subscription.refresh()
        super().tick()
        if self.driver is not None and self.driver.found is None:
            self.send("truth", self._now(), self.driver.no_events)  # the run waits for a first one

    def aim(self, target: Pose) -> None:
        self.send("target", self._now(), target)

    def picture(self, after: float) -> Rgb | None:
        if self._frame is None or self._frame[1] <= after:
            return None
        try:
            _, rgb = self._frames.decode(self._frame[0])
        except InputError:  # the gate says why
            return None
        return self._lens.rectify(rgb, *self.fov) if self._lens else rgb

    def _now(self) -> int:
        return int(self.get_clock().now().nanoseconds)

    def _on_frame(self, stamp: int, message: bytes) -> None:
        age = max(self._now() - stamp, 0) / 1e9 if stamp else 0.0
        self._frame = message, time.monotonic() - age

    def _on_joints(self, stamp: int, pose: Pose) -> None:
        self.joints = pose, time.monotonic()

    def _on_lens(self, stamp: int, lens: Lens | None) -> None:
        self._lens = lens
