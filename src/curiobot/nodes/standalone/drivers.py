"""The drivers of a run, each on a node of its own."""

from functools import partial

from rcl_interfaces.msg import ParameterDescriptor

from curiobot.core.errors import InputError
from curiobot.nodes.conversions.messages import codec
from curiobot.nodes.drivers.bridge import Bridge
from curiobot.nodes.drivers.camera import CameraBridge
from curiobot.nodes.drivers.pan_tilt import PanTiltBridge
from curiobot.nodes.drivers.rovio import RovioBridge
from curiobot.nodes.standalone.node import StandaloneNode


class StandaloneDriver(StandaloneNode):
    """It is its own bridge's `Link`: where a run would pause, it logs."""

    bridge: Bridge
    _held = "starting"  # why it last did not work; empty while it does

    def prepare(self) -> None:
        """Make `bridge`."""
        raise NotImplementedError

    def start(self) -> None:
        if self.given.get("use_sim_time"):
            raise InputError("a device runs in real time, so use_sim_time must be false")
        self.prepare()
        self.cleanup.callback(self.bridge.close)
        self.bridge.start(self.plan.run)

    def tick(self) -> None:
        self.bridge.tick()

    @property
    def failed(self) -> bool:
        return self.failure is not None

    def hold(self, reason: str) -> None:
        if reason not in ("", self._held, *self.bridge.normal):
            self._held = reason
            self.get_logger().warning(f"Waiting: {reason}")

    def release(self) -> None:
        if self._held:
            self._held = ""
            self.get_logger().info(f"Working: {self.bridge.driver.hardware}")


class StandaloneCamera(StandaloneDriver):
    def prepare(self) -> None:
        frame_id = str(self.given.pop("frame_id", CameraBridge.frame_id))
        about = ParameterDescriptor(description="The optical frame in its headers.", read_only=True)
        self.declare_parameter("frame_id", frame_id, about, ignore_override=True)
        rovio = self.given.get("rovio.address") and self.given.get("webcam.source", "") == ""
        self.configure("explore" if rovio else "gaze", CameraBridge.settings)
        self.bridge = bridge = CameraBridge(self, self)
        bridge.frame_id = frame_id
        bridge.assumes_lens = any(key in self.given for key in self.plan.stack.fov)


class StandalonePanTilt(StandaloneDriver):
    def prepare(self) -> None:
        self.configure("gaze", PanTiltBridge.settings)
        self.bridge, signals = PanTiltBridge(self, self), self.plan.wiring.signals
        self.ports.write("joints", *signals["joints"][:2], readers=())
        kind, topic, _ = signals["target"]
        self.ports.listen(topic, codec(kind), partial(self.bridge.accept, "target"))


class StandaloneRovio(StandaloneDriver):
    def prepare(self) -> None:
        self.configure("explore", RovioBridge.settings)
        self.bridge = RovioBridge(self, self)
