"""The base of a robot that does not wait: it streams each turn, stops, and says when it rests."""

from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.context import Context
from rclpy.duration import Duration
from std_msgs.msg import Header

from curiobot.core.clock import nanoseconds
from curiobot.nodes.graph import Graph
from curiobot.nodes.messages import header
from curiobot.nodes.protocol import RELIABLE, SETTLED
from curiobot.nodes.stage import StageNode

STREAM = 0.02  # s between commands, which is also how exactly a turn is timed


class LiveBaseNode(StageNode):
    def __init__(self, name: str, graph: Graph, context: Context) -> None:
        super().__init__(name, graph, context, ("live",), own=("turn",))
        self._live = self.plan.run.live
        kind = TwistStamped if self._live.stamped_cmd_vel else Twist
        self._cmd_vel = self.create_publisher(kind, self.signals["turn"].topic, RELIABLE)
        self._settled = self.create_publisher(Header, SETTLED, RELIABLE)
        self._rate, self._began, self._until = 0.0, 0, 0
        self._timer = self.wall_timer(STREAM, self._stream)
        self._timer.cancel()

    def matched(self) -> bool:
        return super().matched() and self._settled.get_subscription_count() > 0

    def send(self, signal: str, stamp: int, value: Any) -> None:
        self._rate, self._began = value.rate, self.get_clock().now().nanoseconds
        self._until = self._began + nanoseconds(value.duration)
        self._timer.reset()
        self._stream()

    def _stream(self) -> None:
        now = self.get_clock().now().nanoseconds
        turning = self._began <= now < self._until and self.status is None and not self.failed
        self._command(self._rate if turning else 0.0, now)
        if not turning:
            self._timer.cancel()
            self._settled.publish(header(now + nanoseconds(self._live.settling)))

    def _command(self, rate: float, now: int) -> None:
        message = TwistStamped(header=header(now))
        message.twist.angular.z = float(rate)
        self._cmd_vel.publish(message if self._live.stamped_cmd_vel else message.twist)

    def destroy_node(self) -> None:
        if not self._timer.is_canceled():
            self._command(0.0, self.get_clock().now().nanoseconds)
            self._cmd_vel.wait_for_all_acked(Duration(seconds=0.5))
        super().destroy_node()
