"""Reading a map: what changed at a spot, and where the middle of a patch lies."""

import cv2
import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.compiling import njit

SPOT = 2  # pixels round a place that belong to it


def scattered(motion: Map) -> bool:
    """Whether the change is strewn over the view, as when two views do not fit each other."""
    changed = (motion != 0).astype(np.uint8)
    return bool(changed.mean() > 0.02 and cv2.connectedComponents(changed)[0] > 8)


@njit(cache=True, nogil=True)
def strongest(motion: Map, row: int, column: int) -> tuple[int, int]:
    """The pixel of the spot that changed most, with the sign that prevails near its centre."""
    total, lightest, darkest = 0.0, (row, column), (row, column)
    for y in range(row - SPOT, row + SPOT + 1):
        for x in range(column - SPOT, column + SPOT + 1):
            total += motion[y, x] / (1 + (y - row) ** 2 + (x - column) ** 2)
            lightest = (y, x) if motion[y, x] > motion[lightest] else lightest
            darkest = (y, x) if motion[y, x] < motion[darkest] else darkest
    return lightest if total > 0 else darkest


@njit(cache=True, nogil=True)
def take_patch(motion: Map, row: int, column: int) -> list[tuple[int, int]]:
    """The pixels that are joined to this one and changed the same way. They are set to zero."""
    rows, columns = motion.shape
    sign, patch, done = np.sign(motion[row, column]), [(row, column)], 0
    motion[row, column] = 0
    while done < len(patch):
        (row, column), done = patch[done], done + 1
        for y in range(max(row - 1, 0), min(row + 2, rows)):
            for x in range(max(column - 1, 0), min(column + 2, columns)):
                if motion[y, x] * sign > 0:
                    motion[y, x] = 0
                    patch.append((y, x))
    return patch


@njit(cache=True, nogil=True)
def heart(motion: Map, patch: list[tuple[int, int]]) -> tuple[int, int, float]:
    """The row, column and change of the patch's strong pixel that is nearest to its middle.

    Faint pixels count for little, so a lamp is told from the glow round it.
    """
    peak = mass = down = right = 0.0
    for y, x in patch:
        weight = abs(motion[y, x]) ** 3
        peak, mass = max(peak, abs(motion[y, x])), mass + weight
        down, right = down + weight * y, right + weight * x
    best, least = patch[0], np.inf
    for y, x in patch:
        distance = (y - down / mass) ** 2 + (x - right / mass) ** 2
        if distance < least and abs(motion[y, x]) >= 0.7 * peak:
            best, least = (y, x), distance
    return best[0], best[1], motion[best]


@njit(cache=True, nogil=True)
def heart_at(motion: Map, row: int, column: int) -> tuple[int, int, float]:
    """The heart of the patch that this pixel belongs to."""
    return heart(motion, take_patch(motion.copy(), row, column))


def climb(heights: Map, row: int, column: int, steps: int) -> tuple[int, int]:
    """The peak that lies within so many `steps` uphill, or else the cell itself."""
    y, x = row, column
    for _ in range(steps + 1):
        around = heights[y - 1 : y + 2, x - 1 : x + 2]
        if around.max() <= heights[y, x]:
            return y, x
        down, right = divmod(int(around.argmax()), 3)
        y, x = y + down - 1, x + right - 1
    return row, column
