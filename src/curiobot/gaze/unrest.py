"""How often each direction changes by itself, and which changes break a calm."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from curiobot.core.arrays import Floats, Map
from curiobot.core.camera import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.geometry import lens_of
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import PERIPHERY

GRID = (120, 240)  # tilt and pan, all round the head
CELL = math.pi / GRID[0]  # rad
HORIZON = 1000  # steps in view over which a rate is measured
EVENT = 4  # steps within which changes of one sign count as one
CALM = 12  # steps without any change, after which one is an onset
PRIOR_EVENTS, PRIOR_STEPS = 0.1, 30.0
NEIGHBOURS = 3  # cells
MAX_ONSETS = 3  # in a frame; the strongest are kept


class Onset(NamedTuple):
    place: Pose
    change: float  # negative if it darkened


class Unrest(Stateful):
    remembers = ("watched", "events", "changed_at")

    def __init__(self, settings: GazeSettings) -> None:
        self.enabled = settings.skills.base_rates
        self.lens = lens_of(PERIPHERY, settings.camera)
        self._focus = np.array(self.lens[2:])
        self._half = np.radians([settings.camera.fov_y, settings.camera.fov_x]) / 2
        self.watched = np.zeros(GRID, np.float32)  # steps
        self.events = np.zeros((2, *GRID), np.float32)  # darkenings, brightenings
        self.changed_at = np.full((2, *GRID), -CALM, np.int64)  # the step of the last of each

    def rate(self, place: Pose, change: float, besides: int = 0) -> float:
        """Events a step at `place` that have the sign of `change`, `besides` so many of them.

        Until a place has been watched for long, it is taken to be as restless as its neighbours.
        """
        events = self.events[int(change > 0)]
        return _rate(self.watched, events, *place, float(besides) if self.enabled else math.inf)

    def forget(self, place: Pose) -> None:
        """The changes round `place` have turned out to have a cause."""
        row, column = _cell(place.pan, place.tilt)
        columns = np.arange(column - 3, column + 4) % GRID[1]
        self.events[:, max(row - 3, 0) : row + 4, columns] = 0

    def step(self, motion: Map, gaze: Pose, now: int, elapsed: int) -> list[Onset]:
        """Take the changes of the `elapsed` steps up to step `now`, and return the onsets."""
        _watch(self.watched, self.events, gaze.pan, gaze.tilt, self._half, elapsed)
        if not motion.any():
            return []
        axes = gaze.optical_axes()
        found = _blobs(motion, self._focus, axes, self.events, self.changed_at, now)
        strongest = sorted(found.tolist(), key=lambda blob: -abs(blob[2]))[:MAX_ONSETS]
        return [Onset(self.lens.pose_at(gaze, x, y), change) for x, y, change in strongest]


@njit(cache=True, nogil=True)
def _cell(pan: float, tilt: float) -> tuple[int, int]:
    row = min(max(math.floor(tilt / CELL) + GRID[0] // 2, 0), GRID[0] - 1)
    return row, math.floor(pan / CELL) % GRID[1]


@njit(cache=True, nogil=True)
def _rate(watched: Map, events: Map, pan: float, tilt: float, besides: float) -> float:
    row, column = _cell(pan, tilt)
    nearby = 0.0
    for i in range(max(row - NEIGHBOURS, 0), min(row + NEIGHBOURS + 1, GRID[0])):
        for across in range(column - NEIGHBOURS, column + NEIGHBOURS + 1):
            nearby = max(nearby, events[i, across % GRID[1]] - besides)
    steps = watched[row, column] + PRIOR_STEPS
    prior = PRIOR_EVENTS + PRIOR_STEPS * nearby / steps
    return (max(events[row, column] - besides, 0.0) + prior) / steps


@njit(cache=True, nogil=True)
def _watch(watched: Map, events: Map, pan: float, tilt: float, half: Floats, steps: int) -> None:
    """Credit the cells in view, taken as a box of pan and tilt, with `steps` more."""
    keep = np.float32(math.exp(-steps / HORIZON))
    top, first = _cell(pan - half[1], tilt - half[0])
    for row in range(top, _cell(pan, tilt + half[0])[0] + 1):
        for across in range(int(2 * half[1] / CELL) + 1):
            column = (first + across) % GRID[1]
            watched[row, column] = watched[row, column] * keep + steps
            for sign in range(2):
                left = events[sign, row, column] * keep
                events[sign, row, column] = left if left > 1e-6 else 0


@njit(cache=True, nogil=True)
def _blobs(
    motion: Map, lens: Floats, axes: Floats, events: Map, changed_at: np.ndarray, now: int
) -> Floats:
    """Count every change. Return the column, row and peak of each patch of it in a calm place."""
    rows, columns = motion.shape
    queue = np.empty((motion.size, 4), np.int64)  # a pixel's row and column, and its cell's
    found, waiting = np.empty((motion.size, 3)), motion != 0
    done = total = count = 0
    for first in range(motion.size):
        if not waiting[first // columns, first % columns]:
            continue
        waiting[first // columns, first % columns] = False
        queue[total, 0], queue[total, 1], start = first // columns, first % columns, total
        total += 1
        peak = mass = mean_row = mean_column = busy = 0.0
        while done < total:
            row, column = queue[done, 0], queue[done, 1]
            u, v = (column - lens[2]) / lens[0], (row - lens[3]) / lens[1]
            x = u * axes[0, 0] + v * axes[1, 0] + axes[2, 0]
            y = u * axes[0, 1] + v * axes[1, 1] + axes[2, 1]
            z = u * axes[0, 2] + v * axes[1, 2] + axes[2, 2]
            i, j = _cell(math.atan2(y, x), math.atan2(-z, math.sqrt(x * x + y * y)))
            queue[done, 2], queue[done, 3] = i, j
            done += 1
            size = abs(motion[row, column])
            peak = motion[row, column] if size > abs(peak) else peak
            mass, mean_row = mass + size, mean_row + size * row
            mean_column += size * column
            busy += size * (now - max(changed_at[0, i, j], changed_at[1, i, j]) < CALM)
            for r in range(max(row - 1, 0), min(row + 2, rows)):
                for c in range(max(column - 1, 0), min(column + 2, columns)):
                    if waiting[r, c]:
                        waiting[r, c], queue[total, 0], queue[total, 1] = False, r, c
                        total += 1
        if busy < 0.25 * mass:
            nearest = np.inf  # the patch's own pixel nearest to its centre, as it may be a ring
            for k in range(start, total):
                off = (queue[k, 0] - mean_row / mass) ** 2 + (queue[k, 1] - mean_column / mass) ** 2
                if off < nearest:
                    nearest = off
                    found[count, 0], found[count, 1], found[count, 2] = (
                        queue[k, 1],
                        queue[k, 0],
                        peak,
                    )
            count += 1
    for k in range(total):
        sign = int(motion[queue[k, 0], queue[k, 1]] > 0)
        for i in range(max(queue[k, 2] - 1, 0), min(queue[k, 2] + 2, GRID[0])):
            for across in range(queue[k, 3] - 1, queue[k, 3] + 2):
                if now - changed_at[sign, i, across % GRID[1]] >= EVENT:
                    events[sign, i, across % GRID[1]] += 1
                    changed_at[sign, i, across % GRID[1]] = now
    return found[:count]
