import pytest
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Header

from curiobot.nodes.base.matching import MatchingSubscription
from curiobot.nodes.base.protocol import LATCHED
from curiobot.nodes.bringup.hosting import ros_context
from curiobot.nodes.compat import FastestExecutor
from tests.harness import wait_until


@pytest.mark.parametrize(
    "offer", [qos_profile_sensor_data, LATCHED], ids=["best effort", "latched"]
)
def test_a_subscription_is_replaced_while_its_events_are_still_queued(offer):
    with ros_context() as context:
        node = Node("gate", namespace=f"matching_{offer.depth}", context=context)
        executor, heard = FastestExecutor(context=context), []
        subscription = MatchingSubscription(node, Header, "frames", heard.append, 5)
        executor.add_node(node)
        executor.spin_once(0)
        executor.create_task(subscription.refresh)  # ahead of what the publisher now sets off
        publisher = node.create_publisher(Header, "frames", offer)
        publisher.publish(Header())

        def send():
            publisher.publish(Header(frame_id="later"))
            executor.spin_once(0.01)

        wait_until(lambda: any(b"later" in data for data in heard), send)
        (found,) = node.get_subscriptions_info_by_topic(publisher.topic_name)
        assert found.qos_profile.reliability == offer.reliability
        assert found.qos_profile.durability == offer.durability
        executor.shutdown()
