"""What a simulated base could know of its own turning. It is for TF, and no learner reads it."""

import math
from collections.abc import Mapping
from functools import cache
from statistics import fmean
from typing import NamedTuple

from curiobot.worlds.descriptions import base_description, offset, wheels
from curiobot.worlds.pool.scene import PoolScene


@cache
def gearing() -> Mapping[str, float]:
    """Each wheel's angle for a radian of turning left. Axles point outward, so it is negative."""
    robot = base_description(PoolScene())
    radius = float(robot.findall("link/collision/geometry/sphere")[0].attrib["radius"])
    return {wheel: -math.hypot(*offset(robot, wheel)[:2]) / radius for wheel in wheels(robot)}


class Odometry(NamedTuple):
    """Dead reckoning in REP-105's odom frame, which is where the base stood at first."""

    yaw: float  # rad to the left, not wrapped; the base turns on the spot
    wheels: Mapping[str, float]  # rad, by joint name

    @classmethod
    def from_yaw(cls, yaw: float) -> "Odometry":
        return cls(yaw, {wheel: ratio * yaw for wheel, ratio in gearing().items()})

    @classmethod
    def from_wheels(cls, angles: Mapping[str, float]) -> "Odometry":
        return cls(fmean(angles[wheel] / ratio for wheel, ratio in gearing().items()), angles)
