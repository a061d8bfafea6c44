"""The base of a robot that does not wait: it streams each turn, stops, and says when it rests."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.context import Context
from rclpy.duration import Duration
from std_msgs.msg import Header

from curiobot.core.clock import nanoseconds
from curiobot.explore.body import Turn
from curiobot.nodes.graph import Graph
from curiobot.nodes.messages import header
from curiobot.nodes.protocol import RELIABLE, SETTLED
from curiobot.nodes.stage import StageNode

STREAM = 0.02  # s between commands, which is also how exactly a turn is timed
STALL = 0.5  # s without news of a simulated clock, after which the base waits at rest


class LiveBaseNode(StageNode):
    """A thread times each turn, so that on the wall clock no frame or checkpoint delays a stop."""

    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        super().__init__(name, graph, context, ("live",), own=("turn",))
        self._live = self.plan.run.live
        kind = TwistStamped if self._live.stamped_cmd_vel else Twist
        self._cmd_vel = self.create_publisher(kind, self.signals["turn"].topic, RELIABLE)
        self._settled = self.create_publisher(Header, SETTLED, RELIABLE)
        self._driver, self._ended = ThreadPoolExecutor(1, name), threading.Event()

    def matched(self) -> bool:
        return super().matched() and self._settled.get_subscription_count() > 0

    def send(self, signal: str, stamp: int, value: Any) -> None:
        self._driver.submit(self.guarded(self._turn), value)

    def _turn(self, turn: Turn) -> None:
        now = began = self._now()
        ticked = time.monotonic()
        try:
            while began <= now < began + nanoseconds(turn.duration) and not self._stopping():
                self._command(turn.rate if time.monotonic() - ticked < STALL else 0.0, now)
                self._ended.wait(STREAM)
                before, now = now, self._now()
                ticked = ticked if now == before else time.monotonic()
        finally:
            self._command(0.0, now)
        self._settled.publish(header(now + nanoseconds(self._live.settling)))

    def _stopping(self) -> bool:
        return self._ended.is_set() or self.failed or self.status is not None

    def _now(self) -> int:
        return int(self.get_clock().now().nanoseconds)

    def _command(self, rate: float, now: int) -> None:
        message = TwistStamped(header=header(now))
        message.twist.angular.z = float(rate)
        self._cmd_vel.publish(message if self._live.stamped_cmd_vel else message.twist)

    def destroy_node(self) -> None:
        self._ended.set()
        self._driver.shutdown()
        self._cmd_vel.wait_for_all_acked(Duration(seconds=0.5))
        super().destroy_node()
