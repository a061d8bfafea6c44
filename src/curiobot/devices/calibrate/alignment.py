"""How well a turn of the camera explains the difference between two of its pictures."""

import math
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from curiobot.core.arrays import Floats, Rgb
from curiobot.core.geometry import Intrinsics, Pose

WIDTH = 128  # px; pictures are compared at this size
PAN, TILT = 0, 1
CONVINCING = 0.6  # correlation


class Peak(NamedTuple):
    at: float
    score: float
    rival: float  # the best score outside the peak

    @property
    def clear(self) -> bool:
        return self.score > CONVINCING and 1 - self.score < 0.6 * (1 - self.rival)


def edges(rgb: Rgb, axis: int) -> np.ndarray:
    """Only edges across the motion say anything about it."""
    size = WIDTH, round(WIDTH * rgb.shape[0] / rgb.shape[1])
    small = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA).astype(np.float32)
    return cv2.Sobel(cv2.GaussianBlur(small, (0, 0), 1.5), cv2.CV_32F, 1 - axis, axis)


def lens_with(picture: np.ndarray, axis: int, fov: float) -> Intrinsics:
    """With square pixels, and this field of view in degrees along `axis`."""
    height, width = picture.shape[:2]
    focal = (width, height)[axis] / 2 / math.tan(math.radians(fov) / 2)
    return Intrinsics(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)


def agreement(
    first: np.ndarray, then: np.ndarray, lens: Intrinsics, axis: int, turn: float
) -> float:
    """The correlation of two pictures' `edges` where they overlap, after undoing `turn` radians."""
    k = lens.matrix
    after = Pose(turn, 0.0) if axis == PAN else Pose(0.0, turn)
    homography = k @ after.optical_axes() @ Pose(0.0, 0.0).optical_axes().T @ np.linalg.inv(k)
    moved = cv2.warpPerspective(first, homography, lens[:2])
    overlap = cv2.warpPerspective(np.ones(first.shape[:2], np.uint8), homography, lens[:2])
    seen = cv2.copyTo(then, overlap)
    floor = 0.1 * cv2.norm(first) * cv2.norm(then) + 1e-6  # so that a blank overlap never agrees
    return float(np.vdot(moved, seen)) / max(cv2.norm(moved) * cv2.norm(seen), floor)


def peak(score: Callable[[float], float], candidates: Floats) -> Peak:
    """The best of the candidates, refined by a parabola."""
    scores = np.array([score(candidate) for candidate in candidates.tolist()])
    low = high = best = int(scores.argmax())
    while low > 0 and scores[low - 1] < scores[low]:
        low -= 1
    while high < len(scores) - 1 and scores[high + 1] < scores[high]:
        high += 1
    if not low < best < high:
        return Peak(float(candidates[best]), float(scores[best]), 1.0)
    left, middle, right = scores[best - 1 : best + 2]
    index = best + (right - left) / (4 * middle - 2 * (left + right))
    at = np.interp(index, np.arange(len(scores)), candidates)
    return Peak(float(at), float(middle), float(np.r_[scores[: low + 1], scores[high:]].max()))


def turn_between(first: Rgb, then: Rgb, axis: int, fov: float, low: float, high: float) -> Peak:
    """The turn, between `low` and `high` radians, of a camera with this field of view."""
    one, two = edges(first, axis), edges(then, axis)
    lens = lens_with(one, axis, fov)
    candidates = np.arange(low, high, 1.5 / lens.fx)
    return peak(lambda turn: agreement(one, two, lens, axis, turn), candidates)
