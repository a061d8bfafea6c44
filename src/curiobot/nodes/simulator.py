"""A world's node: a camera, a clock and the motors, in lock-step with the commands."""

import time
from typing import Any

from rclpy.context import Context
from rclpy.qos import QoSProfile
from rosgraph_msgs.msg import Clock

from curiobot.explore.body import Turn
from curiobot.nodes.graph import Graph
from curiobot.nodes.messages import BASE_FRAME, header
from curiobot.nodes.worker import Worker

CLOCK_PERIOD = 0.02  # s of wall time; every node hears the clock, which at each step costs a tenth


class SimulatorNode(Worker):
    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        world = graph.job.plan.world()
        super().__init__(name, graph, context, ("scene", "period"), world, key="world")
        self._time = self.create_publisher(Clock, "clock", QoSProfile(depth=1))
        self._clock_due = 0.0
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

    def tick(self) -> None:
        super().tick()
        if self.started:  # for newcomers, and so that a paused run's time is exact
            self._tell_time()

    def _tell_time(self) -> None:
        self._clock_due = time.monotonic() + CLOCK_PERIOD
        self._time.publish(Clock(clock=header(self.plan.stamp(self.steps), BASE_FRAME).stamp))

    def _show(self) -> None:
        self.inbox.announce(stamp := self.plan.stamp(self.steps))
        if time.monotonic() >= self._clock_due:
            self._tell_time()
        sensed = self.part.sense() | {"intrinsics": self.part.intrinsics}
        for signal in self.roles[self.name].writes:
            self.send(signal, stamp, sensed[signal])
