"""A world's node: a camera, a clock and the motors, in lock-step with the commands."""

from typing import Any

from rclpy.context import Context

from curiobot.nodes.base.run_node import RunNode
from curiobot.nodes.base.stepper import Stepper
from curiobot.nodes.base.timekeeper import Timekeeper
from curiobot.nodes.conversions.framing import framing
from curiobot.nodes.graph import Graph


class SimulatorNode(RunNode):
    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        super().__init__(name, graph, context, ("scene", "period"))
        self.stepper = Stepper(self, self.plan.world(), "world", self.work)
        self.stepper.on_start = self.show
        self._timekeeper = Timekeeper(self)
        self._framing = framing(self.signals[self.plan.stack.command].kind)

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
        start, end = (self.plan.stamp(self.stepper.steps + ahead) for ahead in (0, 1))
        if whole := self._framing.join(stamp, value, start, end):
            self.stepper.put(signal, *whole)

    def show(self) -> None:
        self.stepper.inbox.announce(stamp := self.plan.stamp(self.stepper.steps))
        self._timekeeper.step(stamp)
        sensed = self.stepper.part.sense() | {"intrinsics": self.stepper.part.intrinsics}
        for signal in self.roles[self.name].writes:
            self.send(signal, stamp, sensed[signal])
