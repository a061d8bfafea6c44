"""A world's node: a camera, a clock and the motors, in lock-step with the commands."""

from typing import Any

from rclpy.context import Context
from rclpy.qos import QoSProfile
from rosgraph_msgs.msg import Clock

from curiobot.explore.body import Turn
from curiobot.nodes.graph import Graph
from curiobot.nodes.messages import BASE_FRAME, header
from curiobot.nodes.worker import Worker


class SimulatorNode(Worker):
    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        world = graph.job.plan.world()
        super().__init__(name, graph, context, ("scene", "period"), world, key="world")
        self._time = self.create_publisher(Clock, "clock", QoSProfile(depth=1))
        self._rate: float | None = None  # of the turn in progress

    def start(self) -> None:
        self._show()

    def work(self) -> bool:
        signals, command = self.inbox.signals, self.plan.stack.command
        if command not in signals:
            return False
        self.busy = True
        self.part.act(signals[command])
        self.next_step()
        self._show()
        return True

    def accept(self, signal: str, stamp: int, value: Any) -> None:
        """A turn is a velocity stamped with the frame, and then a stop within the period."""
        if self.signals[signal].kind != "turn":
            super().accept(signal, stamp, value)
            return
        start = self.plan.stamp(self.steps)
        if stamp == start:
            self._rate = value
        elif self._rate is not None and value == 0 and start < stamp <= start + self.plan.stamp(1):
            turn, self._rate = Turn(self._rate, (stamp - start) / 1e9), None
            super().accept(signal, start, turn)

    def _show(self) -> None:
        self.inbox.announce(stamp := self.plan.stamp(self.steps))
        self._time.publish(Clock(clock=header(stamp, BASE_FRAME).stamp))
        sensed = self.part.sense() | {"intrinsics": self.part.intrinsics}
        for signal in self.roles[self.name].writes:
            self.send(signal, stamp, sensed[signal])
