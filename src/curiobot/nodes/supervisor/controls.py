"""What a user can ask of a run while it goes: pause, step, speed, save, learning and recall."""

from collections.abc import Callable
from typing import Any

from rclpy.timer import Timer
from std_msgs.msg import Float32
from std_srvs.srv import SetBool, Trigger

from curiobot.core.geometry import Pose
from curiobot.jobs.folder import RunFolder
from curiobot.nodes.base import protocol
from curiobot.nodes.base.protocol import RECALL, RELIABLE, SAVE, SPEED, Permit, Service
from curiobot.nodes.base.run_node import RunNode
from curiobot.nodes.conversions.messages import codec
from curiobot.nodes.supervisor.phases import Phase, StateMachine

SPEEDS = (0.1, 1000.0)  # steps a second

Answer = Callable[[bool, str], None]  # takes success, and what was done or why it was not


class Controls:
    """The supervisor's services, and the switches that a permit carries."""

    def __init__(self, node: RunNode, machine: StateMachine, folder: RunFolder) -> None:
        self._node, self._machine, self._changed = node, machine, node.guarded(machine.advance)
        self._folder = folder
        self._savers: list[Answer] = []  # the callers that wait for a checkpoint
        self.learning = node.plan.run.learning
        self._recall: Pose | None = None
        self._beat = False  # leave for one step under a speed limit
        self._metronome: Timer | None = None
        self.speed = 0.0
        if node.plan.run.view:
            self._machine.paused = node.plan.run.viewer.paused
            self._set_speed(0.0 if node.plan.robot.live else node.plan.run.viewer.speed)

        self._serve(protocol.PAUSE, self._on_pause)
        self._serve(protocol.LEARNING, self._on_learning)
        self._serve(SAVE, self._on_save)
        self._serve(protocol.STEP, self._on_step)
        node.create_subscription(Float32, SPEED.name, self._on_speed, RELIABLE)
        if node.plan.wiring.recalls:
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

    def answer_savers(self) -> None:
        """A checkpoint has been written, or the run has ended."""
        folder, ending = self._folder, self._machine.ending
        why = ending and (ending.reason or ending.status)
        while self._savers:
            if folder.saved_at == folder.steps:
                self._savers.pop()(True, f"saved after {folder.steps} steps")
            else:
                self._savers.pop()(False, f"the run has ended unsaved: {why}")

    def _serve(self, service: Service, obey: Callable[[Any, Answer], None]) -> None:
        """Jazzy's EventsExecutor awaits no coroutine, so `send_response` is where answers wait."""

        def serve(request: Any, caller: Any) -> None:
            def answer(success: bool, message: str) -> None:
                send(service.kind.Response(success=success, message=message), caller)

            if self._machine.ending and service is not SAVE:
                answer(False, "the run is ending")
            else:
                obey(request, answer)
                self._machine.advance()

        server: Any = self._node.create_service(service.kind, service.name, lambda asked, _: asked)
        send, server.send_response = server.send_response, self._node.guarded(serve)

    def _once_free(self, text: str) -> str:
        held = "; ".join(self._machine.held)
        return f"{text} once this is mended: {held}" if held else text

    def _on_pause(self, request: SetBool.Request, answer: Answer) -> None:
        self._machine.paused = request.data
        if not request.data:
            self._machine.singles = 0
        answer(True, "paused" if request.data else self._once_free("going on"))

    def _on_learning(self, request: SetBool.Request, answer: Answer) -> None:
        self.learning = request.data
        answer(True, f"learning is {'on' if self.learning else 'off'} from the next step")

    def _on_save(self, request: Trigger.Request, answer: Answer) -> None:
        self._savers.append(answer)
        self._machine.save_wanted = True
        if self._machine.phase in (Phase.CLOSING, Phase.ENDED):
            self.answer_savers()

    def _on_step(self, request: Trigger.Request, answer: Answer) -> None:
        paused = self._machine.paused
        self._machine.singles += paused
        answer(paused, self._once_free("taking a step") if paused else "the run is not paused")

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
