"""The pan-tilt node: gaze targets in, measured joint states out."""

import math

from rclpy.context import Context

from curiobot.core.geometry import Pose
from curiobot.devices.heads.dynamixel.head import PanTilt
from curiobot.nodes.drivers.driver import DriverNode, stamp_at
from curiobot.nodes.graph import Graph
from curiobot.runs.settings import RunSettings


class PanTiltNode(DriverNode):
    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        super().__init__(name, graph, context, ("servos", "head"))

    def build(self, run: RunSettings) -> PanTilt:
        limits = self.plan.settings.head
        head = PanTilt(
            run.servos, (math.radians(limits.pan_limit), math.radians(limits.tilt_limit))
        )
        head.on_pose = lambda pose, time: self.send("joints", stamp_at(time), pose)
        return head

    def accept(self, signal: str, stamp: int, target: Pose | None) -> None:
        if target is not None and self.driver is not None and not self.failed:
            self.driver.aim(target)
