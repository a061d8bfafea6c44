"""A world's node: a camera, a clock and the motors, in lock-step with the commands."""

from typing import Any

from rclpy.context import Context

from curiobot.explore.motors import Turn
from curiobot.nodes.base.run_node import RunNode
from curiobot.nodes.base.stepper import Stepper
from curiobot.nodes.base.timekeeper import Timekeeper
from curiobot.nodes.graph import Graph


class SimulatorNode(RunNode):
    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        super().__init__(name, graph, context, ("scene", "period"))
        self.stepper = Stepper(self, self.plan.world(), "world", self.work)
        self.stepper.on_start = self.show
        self._timekeeper = Timekeeper(self)
        self._rate: float | None = None  # of the turn in progress
        self._duration: float | None = None

    def work(self) -> bool:
        signals, command = self.stepper.inbox.signals, self.plan.stack.command
        if command not in signals:
            return False
        self.stepper.busy = True
        self.stepper.part.act(signals[command])
        self.stepper.next_step()
        self.show()
        return True

    def accept(self, signal: str, stamp: int, value: Any) -> None:
        """A turn is a velocity stamped with the frame, and then a stop within the period."""
        if self.signals[signal].kind != "turn":
            self.stepper.put(signal, stamp, value)
            return
        start = self.plan.stamp(self.stepper.steps)
        if stamp == start:
            self._rate = value.rate
        elif value.rate == 0 and start < stamp <= start + self.plan.stamp(1):
            self._duration = (stamp - start) / 1e9
        if self._rate is not None and self._duration is not None:
            turn, self._rate, self._duration = Turn(self._rate, self._duration), None, None
            self.stepper.put(signal, start, turn)

    def tick(self) -> None:
        super().tick()
        self.stepper.advance()
        self._timekeeper.tell()

    def show(self) -> None:
        self.stepper.inbox.announce(stamp := self.plan.stamp(self.stepper.steps))
        self._timekeeper.step(stamp)
        sensed = self.stepper.part.sense() | {"intrinsics": self.stepper.part.intrinsics}
        for signal in self.roles[self.name].writes:
            self.send(signal, stamp, sensed[signal])
