"""What our base can know of its own motion. It is for TF, and no learner reads it."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from curiobot.core.arrays import Floats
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


@cache
def _kinematics() -> Floats:
    """A row for each omni wheel: its angle for a metre forward, a metre left and a radian."""
    robot, rows = base_description(PoolScene()), []
    for wheel, ratio in gearing().items():
        x, y, _ = offset(robot, wheel)
        rows.append([-ratio * y / (x * x + y * y), ratio * x / (x * x + y * y), ratio])
    return np.array(rows)


def wheel_angles(travel: Sequence[float]) -> dict[str, float]:
    """From all that the base has gone forward (m), left (m) and round (rad), in its own frame."""
    return dict(zip(gearing(), (_kinematics() @ travel).tolist(), strict=True))


class Odometer:
    """Adds up the wheels' turning, from zero, to a pose in the odom frame."""

    def __init__(self) -> None:
        self.pose = 0.0, 0.0, 0.0  # x and y in m, and yaw in rad
        self.velocity = [0.0, 0.0, 0.0]  # forward, left and round, since the last reading
        self._angles, self._time = np.zeros(len(gearing())), math.inf

    def update(self, angles: Mapping[str, float], time: float) -> bool:
        """False for a reading that lacks a wheel, such as that of a robot's other joints."""
        now = np.array([angles.get(wheel, math.nan) for wheel in gearing()])
        if not np.isfinite(now).all():
            return False
        moved, elapsed = np.linalg.solve(_kinematics(), now - self._angles), time - self._time
        (forward, left, turn), (x, y, yaw) = moved.tolist(), self.pose
        cosine, sine = math.cos(yaw + turn / 2), math.sin(yaw + turn / 2)
        x, y = x + forward * cosine - left * sine, y + forward * sine + left * cosine
        self.pose, self._angles, self._time = (x, y, yaw + turn), now, time
        self.velocity = (moved / elapsed).tolist() if elapsed > 0 else [0.0, 0.0, 0.0]
        return True
