"""The patterns by which a patch of change is known again.

A pattern is a grid of directions over a patch and its surround, with the colour of each while the
effect is off, and what the effect adds. Only the same change in the same place fits it.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from curiobot.core.arrays import Floats, Map
from curiobot.core.compiling import njit
from curiobot.core.geometry import Intrinsics, Pose
from curiobot.gaze.robust.vision.patches import AROUND, JOIN, Patch

SIDE = 13  # of a pattern's grid
PATTERN = (SIDE * SIDE, 10)  # direction, colour when off, what the effect adds, and weight
SURROUND = 1.7  # times a patch's radius, which the grid reaches
_GRID = np.indices((SIDE, SIDE)).reshape(2, -1) - SIDE // 2


class Fit(NamedTuple):
    """seen = exposure · (off + level · added)"""

    level: float
    misfit: float  # as a share of the effect's size


def pattern_of(patch: Patch, lens: Intrinsics, gaze: Pose) -> Map:
    before, seen = patch.before, patch.seen
    spacing = max(SURROUND * patch.radius / (SIDE // 2), 1.0)
    rows, columns = np.rint(spacing * _GRID + [[patch.row], [patch.column]]).astype(int)
    at = rows.clip(1, lens.height - 2), columns.clip(1, lens.width - 2)
    rays = np.array([(columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy, np.ones(SIDE**2)])
    # At an edge, the least misalignment is a large error.
    edges = [cv2.morphologyEx(image, cv2.MORPH_GRADIENT, AROUND)[at] for image in (before, seen)]
    contrast = np.maximum(*edges).max(1) / abs(patch.change)
    usable = (
        (at[0] == rows)
        & (at[1] == columns)
        & (cv2.erode(np.minimum(before, seen), AROUND)[at][:, 0] >= 0)
    )
    usable &= cv2.dilate(patch.others, JOIN)[at] == 0
    off, added = (np.where(usable[:, None], it, 0) for it in (before[at], seen[at] - before[at]))
    weights = usable / (1 + np.square(contrast))
    return np.column_stack([rays.T @ gaze.optical_axes(), off, added, weights]).astype(np.float32)


def rescale(pattern: Map, off: float, on: float) -> None:
    """Make these two levels the pattern's 0 and 1."""
    pattern[:, 3:6] += np.float32(off) * pattern[:, 6:9]
    pattern[:, 6:9] *= np.float32(on - off)


def measure(pattern: Map, seen: Map, axes: Floats, lens: Floats, reach: int) -> Fit:
    """The best fit within `reach` pixels. `lens` is fx, fy, cx and cy."""
    count = len(pattern)
    room = np.empty((count, 3)), np.empty(count), np.empty(count)
    best = Fit(*_fit(pattern, seen, axes, lens, 0, 0, *room))
    right = down = 0
    for _ in range(reach):
        x, y = right, down
        for u, v in (x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1):
            if 0.15 < best.misfit < 0.8:
                shifted = Fit(*_fit(pattern, seen, axes, lens, u, v, *room))
                if shifted.misfit < best.misfit:
                    best, right, down = shifted, u, v
        if right == x and down == y:
            break
    return best


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy", _nrt=False)
def _fit(
    pattern: Map,
    seen: Map,
    axes: Floats,
    lens: Floats,
    right: int,
    down: int,
    now: Floats,
    weights: Floats,
    trust: Floats,
) -> tuple[float, float]:
    """The fit at one shift. The last three arrays are room to work in."""
    whole = energy = fourth = 0.0
    for i in range(len(pattern)):
        point = pattern[i]
        size = point[6] ** 2 + point[7] ** 2 + point[8] ** 2
        whole += point[9] * size
        across = axes[0, 0] * point[0] + axes[0, 1] * point[1] + axes[0, 2] * point[2]
        below = axes[1, 0] * point[0] + axes[1, 1] * point[1] + axes[1, 2] * point[2]
        depth = axes[2, 0] * point[0] + axes[2, 1] * point[1] + axes[2, 2] * point[2]
        x, y = lens[0] * across / depth + lens[2] + right, lens[1] * below / depth + lens[3] + down
        now[i, 0] = now[i, 1] = now[i, 2] = weights[i] = trust[i] = 0.0
        if (depth > 0.01) & (min(x, y) >= 0) & (x < seen.shape[1] - 1) & (y < seen.shape[0] - 1):
            u, v, a, b = int(x), int(y), x - int(x), y - int(y)
            for c in range(3):
                upper = (1 - a) * seen[v, u, c] + a * seen[v, u + 1, c]
                lower = (1 - a) * seen[v + 1, u, c] + a * seen[v + 1, u + 1, c]
                now[i, c] = (1 - b) * upper + b * lower
            weights[i] = trust[i] = point[9] * (now[i, 0] >= 0)
            energy, fourth = energy + weights[i] * size, fourth + weights[i] * size**2
    if energy <= 0.5 * whole:
        return 0.0, 9.0
    typical = fourth / energy  # the square of what the effect adds, near its middle
    usual = 0.01 + 0.02 * energy  # the pull toward an exposure of 1, since black tells of none
    exposure, shown, misfit = 1.0, 0.0, 0.0
    for _ in range(3):  # least squares, and again with less weight on what fits badly
        oo, oa, aa, on, an = usual, 0.0, 1e-9, usual, 0.0
        for i in range(len(pattern)):
            point = pattern[i]
            for c in range(3):
                # What is saturated, whatever the exposure, only shows that nothing darkened it.
                clipped = min(now[i, c], point[3 + c]) > 0.95
                off, value = (0.0, 0.0) if clipped else (float(point[3 + c]), now[i, c])
                added, w = point[6 + c], trust[i]
                oo, oa, aa = oo + w * off * off, oa + w * off * added, aa + w * added * added
                on, an = on + w * off * value, an + w * added * value
        exposure = min(max((on * aa - an * oa) / (oo * aa - oa * oa + 1e-12), 0.4), 2.5)
        shown, misfit, total = (an - exposure * oa) / aa, 0.0, 0.0
        for i in range(len(pattern)):
            point = pattern[i]
            error = size = 0.0
            for c in range(3):
                expected = min(exposure * point[3 + c] + shown * point[6 + c], 1.0)
                clipped = min(now[i, c], point[3 + c]) > 0.95
                error += (shown * point[6 + c] if clipped else now[i, c] - expected) ** 2
                size += point[6 + c] ** 2
            error /= typical * exposure**2
            trust[i], share = weights[i] / (1 + 10 * error), weights[i] * (0.03 + size / typical)
            misfit, total = misfit + share * min(error, 1.0), total + share
        misfit = math.sqrt(misfit / total)
        if not 0.08 < misfit < 0.7:
            break
    return shown / exposure, misfit
