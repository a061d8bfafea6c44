"""The pan-tilt node: gaze targets in, measured joint states out."""

from rclpy.context import Context

from curiobot.core.geometry import Pose
from curiobot.devices.heads.head import limits_of
from curiobot.devices.heads.pan_tilt import PanTilt
from curiobot.devices.settings import DeviceSettings
from curiobot.nodes.drivers.driver import DriverNode, stamp_at
from curiobot.nodes.graph import Graph
from curiobot.runs.settings import RunSettings


class PanTiltNode(DriverNode):
    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        super().__init__(name, graph, context, ("pan_tilt", "servos", "head"))

    def build(self, run: RunSettings) -> PanTilt:
        head = PanTilt(DeviceSettings.of(run), limits_of(self.plan.settings.head))
        head.on_pose = lambda pose, time: self.send("joints", stamp_at(time), pose)
        return head

    def accept(self, signal: str, stamp: int, target: Pose | None) -> None:
        if target is not None and self.driver is not None and not self.link.failed:
            self.driver.aim(target)
