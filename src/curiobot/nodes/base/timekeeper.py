"""The clock topic of a simulation or a replay."""

import time

from rclpy.qos import QoSProfile
from rosgraph_msgs.msg import Clock

from curiobot.nodes.base.run_node import RunNode
from curiobot.nodes.conversions.messages import time_of

PERIOD = 0.02  # s of wall time between messages, at the least


class Timekeeper:
    """Every node hears the clock, which at each step would cost more than the step.

    Those in lock-step go by stamps, so unless someone else listens it is told only at each tick.
    """

    def __init__(self, node: RunNode) -> None:
        self._publisher = node.create_publisher(Clock, "clock", QoSProfile(depth=1))
        self._own, self._due = len(node.roles), 0.0
        self._now: int | None = None
        node.on_tick.append(self._tell)

    def step(self, now: int) -> None:
        self._now = now
        if self._publisher.get_subscription_count() > self._own and time.monotonic() >= self._due:
            self._tell()

    def _tell(self) -> None:
        if self._now is not None:
            self._due = time.monotonic() + PERIOD
            self._publisher.publish(Clock(clock=time_of(self._now)))
