"""The pan-tilt node: gaze targets in, measured joint states out."""

from curiobot.core.geometry import Pose
from curiobot.devices.heads.head import limits_of
from curiobot.devices.heads.pan_tilt import PanTilt
from curiobot.devices.settings import DeviceSettings
from curiobot.nodes.drivers.bridge import Bridge, stamp_at
from curiobot.nodes.drivers.driver import DriverNode
from curiobot.runs.plan import Plan
from curiobot.runs.settings import RunSettings


class PanTiltBridge(Bridge):
    @staticmethod
    def settings(plan: Plan) -> tuple[str, ...]:
        return "pan_tilt", "servos", "head.pan_limit", "head.tilt_limit"

    def build(self, run: RunSettings) -> PanTilt:
        head = PanTilt(DeviceSettings.of(run), limits_of(self.plan.settings.head))
        head.on_pose = lambda pose, time: self.node.ports.send("joints", stamp_at(time), pose)
        return head

    def accept(self, signal: str, stamp: int, target: Pose | None) -> None:
        if target is not None and self.obeys:
            self.driver.aim(target)


class PanTiltNode(DriverNode):
    kind = PanTiltBridge
