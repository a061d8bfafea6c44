"""Time is counted in whole nanoseconds, as in a ROS stamp, so that it never drifts by rounding."""

from typing import Any


def nanoseconds(seconds: float) -> int:
    return round(seconds * 1e9)


def stamp_of(message: Any) -> int:
    """The time in a message's header, in nanoseconds."""
    time = getattr(message, "header", message).stamp
    return int(time.sec * 10**9 + time.nanosec)
