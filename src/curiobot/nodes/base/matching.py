"""A subscription that asks for what its publishers offer."""

from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from curiobot.nodes.compat import SubscriptionEventCallbacks, publisher_count

PLAYER = "rosbag2_player"
UNNAMED = "_NODE_NAME_UNKNOWN_"  # a publisher's node, until discovery has told of that too
BACKLOG = 300  # messages of a playback that may wait their turn


class MatchingSubscription:
    """Reliable hears nothing from a best-effort publisher, and best effort loses large frames.

    Until there is a publisher it asks for the least, so that none warns of an incompatible reader.
    """

    def __init__(
        self, node: Node, message: type, topic: str, callback: Callable[[bytes], None], depth: int
    ) -> None:
        self._node, self._topic, self._depth = node, node.resolve_topic_name(topic), depth
        # The executor would die of a QoS warning that is still queued for a replaced subscription.
        silent = SubscriptionEventCallbacks(use_default_callbacks=False)
        self._subscribe = lambda qos: node.create_subscription(
            message, topic, callback, qos, raw=True, event_callbacks=silent
        )
        self._qos = QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)
        self._subscription: Subscription = self._subscribe(self._qos)
        self._publishers, self.played = 0, False  # whether `ros2 bag play` has published it

    def refresh(self) -> None:
        known, self._publishers = self._publishers, self._node.count_publishers(self._topic)
        if known == self._publishers == publisher_count(self._node, self._subscription):
            return  # asking for their offers takes far longer than counting them
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        if any(info.node_name == UNNAMED for info in publishers):
            self._publishers = -1  # look again, since each change loses what is queued
            return
        self.played |= any(info.node_name.startswith(PLAYER) for info in publishers)
        offers = [info.qos_profile for info in publishers]
        qos = QoSProfile(depth=max(self._depth, BACKLOG * self.played))
        if not offers or any(offer.reliability != ReliabilityPolicy.RELIABLE for offer in offers):
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        elif all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers):
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        if qos != self._qos:
            self._node.destroy_subscription(self._subscription)
            self._qos, self._subscription = qos, self._subscribe(qos)

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)
