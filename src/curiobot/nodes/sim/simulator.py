"""A world's node: a camera, a clock and the motors, in lock-step with the commands."""

from typing import Any

from rclpy.context import Context

from curiobot.explore.motors import Turn
from curiobot.nodes.base.stepping import SteppingNode
from curiobot.nodes.base.timekeeper import Timekeeper
from curiobot.nodes.graph import Graph


class SimulatorNode(SteppingNode):
    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        world = graph.job.plan.world()
        super().__init__(name, graph, context, ("scene", "period"), world, key="world")
        self._timekeeper = Timekeeper(self)
        self._rate: float | None = None  # of the turn in progress
        self._duration: float | None = None

    def start(self) -> None:
        self.show()

    def work(self) -> bool:
        signals, command = self.inbox.signals, self.plan.stack.command
        if command not in signals:
            return False
        self.busy = True
        self.part.act(signals[command])
        self.next_step()
        self.show()
        return True

    def accept(self, signal: str, stamp: int, value: Any) -> None:
        """A turn is a velocity stamped with the frame, and then a stop within the period."""
        if self.signals[signal].kind != "turn":
            super().accept(signal, stamp, value)
            return
        start = self.plan.stamp(self.steps)
        if stamp == start:
            self._rate = value.rate
        elif value.rate == 0 and start < stamp <= start + self.plan.stamp(1):
            self._duration = (stamp - start) / 1e9
        if self._rate is not None and self._duration is not None:
            turn, self._rate, self._duration = Turn(self._rate, self._duration), None, None
            super().accept(signal, start, turn)

    def tick(self) -> None:
        super().tick()
        self._timekeeper.tell()

    def show(self) -> None:
        self.inbox.announce(stamp := self.plan.stamp(self.steps))
        self._timekeeper.step(stamp)
        sensed = self.part.sense() | {"intrinsics": self.part.intrinsics}
        for signal in self.roles[self.name].writes:
            self.send(signal, stamp, sensed[signal])
