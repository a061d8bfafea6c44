"""A subscription that asks for what its publishers offer."""

from collections.abc import Callable

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription

from curiobot.nodes.compat import SubscriptionEventCallbacks, publisher_count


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
        self._publishers = 0

    def deepen(self, depth: int) -> None:
        self._depth, self._publishers = max(self._depth, depth), -1  # so that it looks again

    def refresh(self) -> None:
        known, self._publishers = self._publishers, self._node.count_publishers(self._topic)
        if known == self._publishers == publisher_count(self._node, self._subscription):
            return  # asking for their offers takes far longer than counting them
        offers = [info.qos_profile for info in self._node.get_publishers_info_by_topic(self._topic)]
        qos = QoSProfile(depth=self._depth)
        if not offers or any(offer.reliability != ReliabilityPolicy.RELIABLE for offer in offers):
            qos.reliability = ReliabilityPolicy.BEST_EFFORT
        elif all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers):
            qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
        if qos != self._qos:
            self._node.destroy_subscription(self._subscription)
            self._qos, self._subscription = qos, self._subscribe(qos)

    def close(self) -> None:
        self._node.destroy_subscription(self._subscription)
