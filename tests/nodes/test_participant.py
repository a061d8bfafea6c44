import pytest
from rclpy.node import Node
from std_msgs.msg import String

from curiobot.nodes.base.participant import on_fast_dds_wheels, participant_of
from curiobot.nodes.bringup.hosting import ros_context
from tests.harness import outsider, wait_until


@pytest.mark.skipif(not on_fast_dds_wheels(), reason="only the wheels hang")
def test_no_discovery_callback_runs_once_a_participant_is_about_to_end():
    """Those callbacks fill the graph's cache. Matching goes on without them."""
    with outsider("/ending") as other, ros_context() as context:
        node = Node("ending", namespace="/ending", context=context)
        early, late = (node.create_subscription(String, t, print, 1) for t in ("early", "late"))
        with participant_of(context):
            other.create_publisher(String, "early", 1)
            wait_until(lambda: early.get_publisher_count() and node.count_publishers("early"))
        other.create_publisher(String, "late", 1)
        wait_until(late.get_publisher_count)
        assert node.count_publishers("late") == 0
        assert other.count_publishers("late") == 1
        node.destroy_node()
