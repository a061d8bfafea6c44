"""All that differs between the ROS 2 distributions from Humble to Lyrical, for a node."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.context import Context
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.subscription import Subscription
from rclpy.timer import Timer

# Each distribution's first rclpy. The wheels set no ROS_DISTRO.
JAZZY, KILTED, LYRICAL = (7,), (9,), (10,)
RCLPY = tuple(int(number) for number in version("rclpy").split(".")[:3])

if RCLPY >= JAZZY:
    from rclpy.event_handler import SubscriptionEventCallbacks
else:
    from rclpy.qos_event import SubscriptionEventCallbacks

if RCLPY >= (7, 1, 4):  # a message costs it a tenth of what it costs the other
    from rclpy.experimental import EventsExecutor as FastestExecutor
else:
    from rclpy.executors import SingleThreadedExecutor as FastestExecutor

__all__ = ["FastestExecutor", "SubscriptionEventCallbacks"]

FAST_DDS_VERSION = 3 if RCLPY >= KILTED else 2
# The second is also read by Fast DDS 3's rmw, which calls it deprecated.
FAST_DDS_VARIABLES = ["FASTDDS_DEFAULT_PROFILES_FILE"] * (RCLPY >= KILTED)
FAST_DDS_VARIABLES += ["FASTRTPS_DEFAULT_PROFILES_FILE"]
# Cyclone DDS 11 stops announcing itself, after 30 s, at the ports where nobody has answered.
CYCLONE_DISCOVERY = "<InitialLocatorPruneDelay>inf</InitialLocatorPruneDelay>" * (RCLPY >= LYRICAL)


def discovery_variables(reach: str) -> dict[str, str]:
    """`reach` is a value of ROS_AUTOMATIC_DISCOVERY_RANGE, which Humble does not read."""
    variables = {"ROS_AUTOMATIC_DISCOVERY_RANGE": reach}
    if RCLPY < JAZZY and reach != "SYSTEM_DEFAULT":
        variables["ROS_LOCALHOST_ONLY"] = "0" if reach == "SUBNET" else "1"
    return variables


def steady_timer(node: Node, period: float, callback: Callable[[], None]) -> Timer:
    """From Kilted on, EventsExecutor passes a TimerInfo to any callback with a parameter."""
    clock = Clock(clock_type=ClockType.STEADY_TIME)
    return node.create_timer(period, lambda: callback(), clock=clock)


def publisher_count(node: Node, subscription: Subscription) -> int:
    """How many it is connected to. Humble can only say how many have been discovered."""
    if RCLPY < JAZZY:
        return node.count_publishers(subscription.topic_name)
    return subscription.get_publisher_count()


def bare_node(name: str, context: Context) -> Any:
    """An rcl node with no topic or service, which rclpy's own class cannot make."""
    rosout_qos = [None] * (RCLPY >= KILTED)
    return rclpy_implementation.Node(name, "/", context.handle, None, False, False, *rosout_qos)
