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
from curiobot.nodes.supervisor.phases import StateMachine

SPEEDS = (0.1, 1000.0)  # steps a second


class Controls:
    """The supervisor's services, and the switches that a permit carries."""

    def __init__(self, node: RunNode, machine: StateMachine) -> None:
        self._node, self._machine, self._changed = node, machine, node.guarded(machine.advance)
        self.learning = node.plan.run.learning
        self._recall: Pose | None = None
        self._beat = False  # leave for one step under a speed limit
        self._metronome: Timer | None = None
        self.speed = 0.0
        if node.plan.run.view:
            self._machine.paused = node.plan.run.viewer.paused
            self._set_speed(0.0 if node.plan.robot.live else node.plan.run.viewer.speed)

        self._serve(SetBool, "pause", self._on_pause)
        self._serve(SetBool, "learning", lambda request: setattr(self, "learning", request.data))
        self._serve(Trigger, "save", lambda request: setattr(machine, "save_wanted", True))
        self._serve(Trigger, "step", self._on_step)
        node.create_subscription(Float32, SPEED.name, self._on_speed, RELIABLE)
        if "cue" in node.signals:
            node.ports.listen(RECALL.name, codec("joints"), self._on_recall)

    @property
    def in_time(self) -> bool:
        """Whether the speed limit allows a step. It does not apply to one that was asked for."""
        return self._beat or self._metronome is None or self._machine.paused

    def permit(self, serial: int) -> Permit:
        gap = self._machine.rested and self._node.plan.robot.live
        return Permit(serial, self.learning, gap, bool(self._recall), *(self._recall or ()))

    def used(self, permit: Permit) -> None:
        """What was asked for one step has now had it."""
        self._beat = False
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
        self._machine.paused = request.data
        if not self._machine.paused:
            self._machine.singles = 0

    def _on_step(self, request: Trigger.Request) -> None:
        self._machine.singles += self._machine.paused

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
