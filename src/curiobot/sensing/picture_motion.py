"""Whether a picture moved as a turn of the camera should have moved it."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from curiobot.core.arrays import Floats, Rgb

COLUMNS = 64  # of a sketch, whose pixels are at equal angles
MARGIN = 0.1  # of the top and bottom, left out: captions and the robot's own body lie there
NOISE = 1.5  # grey levels a pixel; a fainter slope is noise, or a lens's darker corners
GRAIN = 0.7  # grey levels; more than rounding leaves in a smooth picture
DETAIL = 1500.0  # summed squared slopes, about those of one small, clear object
# The picture may move by this share of what is expected, for slip and an unknown field of view,
LEAST, MOST = 0.4, 1.7
ASKEW = math.radians(20)  # and this far off the expected way
FITS, FAILS = 0.65, 0.3  # correlations


class Sketch(NamedTuple):
    pixels: np.ndarray
    pitch: float  # rad a pixel
    middle: Rgb  # of the frame itself, with all its noise

    def repeats(self, other: "Sketch") -> bool:
        same = np.array_equal
        return same(self.pixels, other.pixels) and same(self.middle, other.middle)

    @property
    def grainy(self) -> bool:
        """A picture with grain never comes twice from a camera that turns, however blank it is."""
        twist = np.diff(np.diff(self.middle.astype(np.int16), axis=0), axis=1)
        return bool(twist.size and np.abs(twist).mean() > GRAIN)


@lru_cache(maxsize=2)
def _equal_angles(fov_x: float, fov_y: float) -> tuple[np.ndarray, np.ndarray]:
    """In these a turn of the camera is nearly a pure shift."""
    pitch = fov_x / COLUMNS
    right = (np.arange(COLUMNS) - (COLUMNS - 1) / 2) * pitch
    rows = max(round((1 - 2 * MARGIN) * min(fov_y, 2 * fov_x) / pitch), 4)
    down = (np.arange(rows)[:, None] - (rows - 1) / 2) * pitch
    x = np.broadcast_to(np.tan(right) / math.tan(fov_x / 2), (rows, COLUMNS))
    y = np.tan(down) / np.cos(right) / math.tan(fov_y / 2)
    columns, lines = (((share + 1) * COLUMNS / 2 - 0.5).astype(np.float32) for share in (x, y))
    return columns, lines


def sketch(frame: Rgb, fov_x: float, fov_y: float) -> Sketch:
    """The fields of view are in radians."""
    small = cv2.resize(frame, (2 * COLUMNS, 2 * COLUMNS), interpolation=cv2.INTER_LINEAR)
    small = cv2.resize(small, (COLUMNS, COLUMNS), interpolation=cv2.INTER_AREA)
    x, y = _equal_angles(fov_x, fov_y)
    pixels = cv2.remap(small, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    top, left = (max(side // 2 - 16, 0) for side in frame.shape[:2])
    return Sketch(pixels, fov_x / COLUMNS, frame[top : top + 32, left : left + 32].copy())


def _slopes(picture: Sketch, way: Floats) -> np.ndarray:
    """Only edges across the motion say anything about it: a horizon looks the same after a pan."""
    soft = cv2.GaussianBlur(picture.pixels.astype(np.float32), (0, 0), 1.2)
    slopes = way[0] * np.gradient(soft, axis=1) + way[1] * np.gradient(soft, axis=0)
    slopes -= cv2.blur(slopes, (15, 15))
    return np.asarray(slopes - slopes.clip(-NOISE, NOISE), np.float32)


def _sums(first: np.ndarray, then: np.ndarray) -> np.ndarray:
    """Σ first(p) · then(p + shift) for every shift, with no shift in the middle."""
    rows, columns = first.shape[:2]
    padded = cv2.copyMakeBorder(
        then, rows - 1, rows - 1, columns - 1, columns - 1, cv2.BORDER_CONSTANT
    )
    return np.asarray(cv2.matchTemplate(padded, first, cv2.TM_CCORR))


def judge(first: Sketch, then: Sketch, shifts: Mapping[str, Floats]) -> dict[str, int]:
    """For each named shift of the picture: 1 if it fits, -1 if it is refuted, and else 0.

    A shift is (right, down) in radians. The first is the expected one, and the others may be none.
    """
    expected = next(iter(shifts.values()))
    before, after = (_slopes(one, expected / np.hypot(*expected)) for one in (first, then))
    energies = [np.square(slopes).sum(axis=2) for slopes in (before, after)]
    if max(energy.sum() for energy in energies) < DETAIL:
        return dict.fromkeys(shifts, 0)
    ones = np.ones_like(energies[0])
    ours, theirs = _sums(energies[0], ones), _sums(ones, energies[1])  # where the two overlap
    correlation = _sums(before, after) / np.sqrt(ours.clip(DETAIL) * theirs.clip(DETAIL))

    rows, columns = ones.shape
    down, right = np.ogrid[1 - rows : rows, 1 - columns : columns]
    scores, detailed = {}, {}
    for name, shift in shifts.items():
        x, y = shift / first.pitch
        if size := math.hypot(x, y):
            along, across = (right * x + down * y) / size, np.abs(down * x - right * y) / size
            near = (LEAST * size <= along) & (along <= MOST * size)
            near &= across <= 1 + math.tan(ASKEW) * along
        else:
            near = (right == 0) & (down == 0)
        scores[name] = correlation[near].max(initial=0)
        there = (right == round(x)) & (down == round(y))
        detailed[name] = np.maximum(ours[there], theirs[there]).sum() > DETAIL
    best = max(scores.values())
    return {
        name: 1 if score > max(FITS, best - 0.15) else -int(detailed[name] and _poor(score, best))
        for name, score in scores.items()
    }


def _poor(score: float, best: float) -> bool:
    return score < max(FAILS, best - FAILS)
