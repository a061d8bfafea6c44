"""Time is counted in whole nanoseconds, as in a ROS stamp, so that it never drifts by rounding."""


def nanoseconds(seconds: float) -> int:
    return round(seconds * 1e9)
