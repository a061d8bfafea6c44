"""What a user can ask of a run while it goes: pause, step, speed, save, learning and recall."""

from collections.abc import Callable
from typing import Any

from rclpy.timer import Timer
from std_msgs.msg import Float32
from std_srvs.srv import SetBool, Trigger

from curiobot.core.geometry import Pose
from curiobot.nodes.base.protocol import RECALL, RELIABLE, SPEED, Permit
from curiobot.nodes.base.run_node import RunNode
from curiobot.nodes.conversions.messages import codec

SPEEDS = (0.1, 1000.0)  # steps a second


class Controls:
    """The supervisor's services and their switches. `changed` is called after each request."""

    def __init__(self, node: RunNode, changed: Callable[[], None]) -> None:
        self._node, self._changed = node, changed
        self.learning, self.paused, self.save = node.plan.run.learning, False, False
        self.gap = node.plan.robot.live  # a resumed live run has been away
        self._recall: Pose | None = None
        self._singles = 0  # steps asked for while paused
        self._single = False  # the last permit was for one of them
        self._beat = False  # leave for one step under a speed limit
        self._metronome: Timer | None = None
        self.speed = 0.0
        if node.plan.run.view:
            self.paused = node.plan.run.viewer.paused
            self._set_speed(0.0 if node.plan.robot.live else node.plan.run.viewer.speed)

        self._serve(SetBool, "pause", self._on_pause)
        self._serve(SetBool, "learning", lambda request: setattr(self, "learning", request.data))
        self._serve(Trigger, "save", lambda request: setattr(self, "save", True))
        self._serve(Trigger, "step", self._on_step)
        node.create_subscription(Float32, SPEED.name, self._on_speed, RELIABLE)
        if "cue" in node.signals:
            node.ports.listen(RECALL.name, codec("joints"), self._on_recall)

    @property
    def allow(self) -> bool:
        return self._singles > 0 if self.paused else self._beat or self._metronome is None

    def permit(self, serial: int) -> Permit:
        self._single = self.paused
        return Permit(serial, self.learning, self.gap, bool(self._recall), *(self._recall or ()))

    def used(self, permit: Permit) -> None:
        """What was asked for one step has now had it."""
        self._singles, self._beat = max(self._singles - self._single, 0), False
        self.gap &= not permit.gap
        if permit.recall and self._recall == (permit.recall_pan, permit.recall_tilt):
            self._recall = None

    def _serve(self, kind: type, name: str, obey: Callable[[Any], None]) -> None:
        def serve(request: Any, response: Any) -> Any:
            obey(request)
            self._changed()
            response.success = True
            return response

        self._node.create_service(kind, f"supervisor/{name}", serve)

    def _on_pause(self, request: SetBool.Request) -> None:
        self.paused = request.data
        if not self.paused:
            self._singles = 0

    def _on_step(self, request: Trigger.Request) -> None:
        self._singles += self.paused

    def _on_recall(self, stamp: int, effect: Pose) -> None:
        self._recall = effect

    def _on_speed(self, message: Float32) -> None:
        """Steps a second at most, or 0 for no limit. A live robot keeps its own pace."""
        if self._node.plan.robot.live or not message.data >= 0:
            self._node.ports.dropped(SPEED.name, "only a simulation has a speed, of 0 or more")
            return
        self._set_speed(message.data)
        self._changed()

    def _set_speed(self, speed: float) -> None:
        if self._metronome:
            self._node.destroy_timer(self._metronome)
        self.speed = max(speed, SPEEDS[0]) if 0 < speed <= SPEEDS[1] else 0.0
        beats = self.speed > 0
        self._metronome = self._node.wall_timer(1 / self.speed, self._on_beat) if beats else None

    def _on_beat(self) -> None:
        self._beat = True
        self._changed()
