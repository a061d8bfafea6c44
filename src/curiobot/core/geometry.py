"""Pinhole geometry on a pan-tilt head.

Axes are REP-103: x forward, y left, z up. Positive pan turns left and positive tilt looks down.
"""

import math
from typing import NamedTuple

import numpy as np

from curiobot.core.arrays import Floats


class Pose(NamedTuple):
    """A gaze direction in radians, as on `joint_states`."""

    pan: float
    tilt: float

    def direction(self) -> tuple[float, float, float]:
        """The unit vector that it points along."""
        level = math.cos(self.tilt)
        return level * math.cos(self.pan), level * math.sin(self.pan), -math.sin(self.tilt)

    def angle_to(self, other: "Pose") -> float:
        return 2 * math.asin(min(1.0, math.dist(self.direction(), other.direction()) / 2))

    def optical_axes(self) -> Floats:
        """Rows: image right, image down and forward, in the head's base frame."""
        cp, sp = math.cos(self.pan), math.sin(self.pan)
        ct, st = math.cos(self.tilt), math.sin(self.tilt)
        return np.array([[sp, -cp, 0.0], [-st * cp, -st * sp, -ct], [ct * cp, ct * sp, -st]])


class Intrinsics(NamedTuple):
    """Focal lengths and principal point in pixels; the centre of the top left pixel is (0, 0)."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def from_fov(cls, width: int, height: int, fov_x: float, fov_y: float) -> "Intrinsics":
        """From the field of view in degrees. The two focal lengths need not be equal."""
        fx = width / 2 / math.tan(math.radians(fov_x) / 2)
        fy = height / 2 / math.tan(math.radians(fov_y) / 2)
        return cls(width, height, fx, fy, (width - 1) / 2, (height - 1) / 2)

    @property
    def matrix(self) -> Floats:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    def resized(self, width: int, height: int) -> "Intrinsics":
        """The same view at another resolution."""
        x, y = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * x - 0.5, (self.cy + 0.5) * y - 0.5
        return Intrinsics(width, height, self.fx * x, self.fy * y, cx, cy)

    def pose_at(self, gaze: Pose, column: float, row: float) -> Pose:
        """Where the head, now at `gaze`, must point to centre this pixel."""
        ray = ((column - self.cx) / self.fx, (row - self.cy) / self.fy, 1.0)
        x, y, z = (ray @ gaze.optical_axes()).tolist()
        return Pose(math.atan2(y, x), math.atan2(-z, math.hypot(x, y)))
