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


def label(motion: Map) -> np.ndarray:
    """Each patch of joined pixels that changed the same way, numbered from 1. The rest is 0."""
    count, lighter = cv2.connectedComponents((motion > 0).view(np.uint8))
    darker = cv2.connectedComponents((motion < 0).view(np.uint8))[1]
    return np.where(darker, darker + (count - 1), lighter)


@njit(cache=True, nogil=True)
def centre(rows: np.ndarray, columns: np.ndarray, sizes: Map) -> int:
    """Which of these pixels is the strong one nearest to their middle, given each one's change.

    Faint pixels count for little, so a lamp is told from the glow round it.
    """
    peak = mass = down = right = 0.0
    for i, size in enumerate(sizes):
        peak, mass = max(peak, size), mass + size**3
        down, right = down + size**3 * rows[i], right + size**3 * columns[i]
    best, least = 0, np.inf
    for i, size in enumerate(sizes):
        distance = (rows[i] - down / mass) ** 2 + (columns[i] - right / mass) ** 2
        if distance < least and size >= 0.7 * peak:
            best, least = i, distance
    return best


def centre_at(motion: Map, row: int, column: int) -> tuple[int, int, float]:
    """The row, column and change at the centre of the patch that this pixel belongs to."""
    labels = label(motion)
    rows, columns = np.divmod(np.flatnonzero(labels == labels[row, column]), motion.shape[1])
    i = centre(rows, columns, np.abs(motion[rows, columns]))
    return int(rows[i]), int(columns[i]), motion.item(rows[i], columns[i])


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
