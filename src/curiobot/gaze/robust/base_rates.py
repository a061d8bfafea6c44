"""How often each direction changes by itself, and which changes break a calm."""

import math
from typing import NamedTuple

import numpy as np

from curiobot.core.arrays import Floats, Map
from curiobot.core.compiling import njit
from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.geometry import lens_of
from curiobot.gaze.robust.patches import centre, label
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import PERIPHERY

GRID = (120, 240)  # tilt and pan, all round the head
CELL = math.pi / GRID[0]  # rad
HORIZON = 1000  # ticks in view over which a rate is measured
EVENT = 4  # ticks within which changes of one sign count as one
CALM = 12  # ticks without any change, after which one is an onset
PRIOR_EVENTS, PRIOR_TICKS = 0.1, 30.0
NEIGHBOURS = 3  # cells
LEVELS = (0.0, 0.08, 0.16)  # a change counts at each of these sizes that it passes
RECOGNISABLE = 0.35  # share of a change's size from which another could be taken for it
APART = math.radians(6)  # an onset nearer than this to a stronger one is part of it
MAX_ONSETS = 3  # in a frame; the strongest are kept

Ints = np.ndarray


class Onset(NamedTuple):
    place: Pose
    change: float  # negative if it darkened


class BaseRates(Stateful):
    remembers = ("watched", "events", "changed_at")

    def __init__(self, settings: GazeSettings) -> None:
        self.enabled = settings.skills.base_rates
        self.lens = lens_of(PERIPHERY, settings.camera)
        self._focus = np.array(self.lens[2:])
        self._half = np.radians([settings.camera.fov_y, settings.camera.fov_x]) / 2
        self.watched = np.zeros(GRID, np.float32)  # ticks
        shape = (*GRID, len(LEVELS), 2)  # darkenings and brightenings of each size
        self.events, self.changed_at = np.zeros(shape, np.float32), np.full(shape, -float(CALM))

    def rate(self, place: Pose, change: float, besides: int = 0) -> float:
        """Events a tick at `place` that could pass for `change`, `besides` so many of them.

        Until a place has been watched for long, it is taken to be as restless as its neighbours.
        """
        events = self.events[:, :, _level(RECOGNISABLE * abs(change)), int(change > 0)]
        return _rate(self.watched, events, *place, float(besides) if self.enabled else math.inf)

    def forget(self, place: Pose) -> None:
        """The changes round `place` have turned out to have a cause."""
        row, column = _cell(place.pan, place.tilt)
        columns = np.arange(column - 3, column + 4) % GRID[1]
        self.events[max(row - 3, 0) : row + 4, columns] = 0

    def step(self, motion: Map, gaze: Pose, now: float, elapsed: float) -> list[Onset]:
        """Take the changes of the `elapsed` ticks up to `now`, and return the onsets."""
        _watch(self.watched, self.events, gaze.pan, gaze.tilt, self._half, elapsed)
        if not len(pixels := np.flatnonzero(motion != 0)):
            return []
        (rows, columns), changes = np.divmod(pixels, motion.shape[1]), motion.take(pixels)
        cells = _cells(rows, columns, self._focus, gaze.optical_axes())
        patches = label(motion).take(pixels)
        found = _calm_patches(rows, columns, changes, patches, cells, self.changed_at, now)
        _count(changes, cells, self.events, self.changed_at, now)
        onsets: list[Onset] = []
        for y, x, change in sorted(found, key=lambda patch: -abs(patch[2]))[:MAX_ONSETS]:
            place = self.lens.pose_at(gaze, x, y)
            if all(place.angle_to(stronger.place) > APART for stronger in onsets):
                onsets.append(Onset(place, change))
        return onsets


@njit(cache=True, nogil=True)
def _level(size: float) -> int:
    return int(size >= LEVELS[1]) + int(size >= LEVELS[2])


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
    ticks = watched[row, column] + PRIOR_TICKS
    prior = PRIOR_EVENTS + PRIOR_TICKS * nearby / ticks
    return (max(events[row, column] - besides, 0.0) + prior) / ticks


@njit(cache=True, nogil=True)
def _watch(watched: Map, events: Map, pan: float, tilt: float, half: Floats, ticks: float) -> None:
    """Credit the cells in view, taken as a box of pan and tilt, with `ticks` more."""
    keep = np.float32(math.exp(-ticks / HORIZON))
    top, first = _cell(pan - half[1], tilt - half[0])
    for row in range(top, _cell(pan, tilt + half[0])[0] + 1):
        for across in range(int(2 * half[1] / CELL) + 1):
            column = (first + across) % GRID[1]
            watched[row, column] = watched[row, column] * keep + ticks
            for sign in range(2):
                if events[row, column, 0, sign] > 1e-3:  # no larger size has more
                    for level in range(events.shape[2]):
                        events[row, column, level, sign] *= keep


@njit(cache=True, nogil=True)
def _cells(rows: Ints, columns: Ints, lens: Floats, axes: Floats) -> Ints:
    """The row and column in the grid of each pixel's direction. `lens` is fx, fy, cx and cy."""
    cells = np.empty((len(rows), 2), np.int64)
    for i in range(len(rows)):
        u, v = (columns[i] - lens[2]) / lens[0], (rows[i] - lens[3]) / lens[1]
        ahead = u * axes[0, 0] + v * axes[1, 0] + axes[2, 0]
        left = u * axes[0, 1] + v * axes[1, 1] + axes[2, 1]
        up = u * axes[0, 2] + v * axes[1, 2] + axes[2, 2]
        pan, tilt = math.atan2(left, ahead), math.atan2(-up, math.hypot(ahead, left))
        cells[i, 0], cells[i, 1] = _cell(pan, tilt)
    return cells


@njit(cache=True, nogil=True)
def _calm_patches(
    rows: Ints, columns: Ints, changes: Map, labels: Ints, cells: Ints, last: Floats, now: float
) -> list[tuple[int, int, float]]:
    """The centre of each patch that lies mostly where nothing like it has lately changed."""
    found, sizes = [], np.empty(len(changes), np.float32)
    for number in range(1, labels.max() + 1):
        for i in range(len(sizes)):
            sizes[i] = abs(changes[i]) if labels[i] == number else 0
        middle = centre(rows, columns, sizes)
        level, busy, mass = _level(RECOGNISABLE * sizes[middle]), 0.0, 0.0
        for i, size in enumerate(sizes):
            darkened_at, brightened_at = last[cells[i, 0], cells[i, 1], level]
            busy += float(size) * (now - max(darkened_at, brightened_at) < CALM)
            mass += float(size)
        if busy < 0.25 * mass:
            found.append((rows[middle], columns[middle], changes[middle]))
    return found


@njit(cache=True, nogil=True)
def _count(changes: Map, cells: Ints, events: Map, last: Floats, now: float) -> None:
    """Count an event in each changed cell and its neighbours, unless one is already under way."""
    for i, change in enumerate(changes):
        for row in range(max(cells[i, 0] - 1, 0), min(cells[i, 0] + 2, GRID[0])):
            for column in range(cells[i, 1] - 1, cells[i, 1] + 2):
                for level in range(_level(abs(change)) + 1):
                    at = row, column % GRID[1], level, int(change > 0)
                    if now - last[at] >= EVENT:
                        events[at], last[at] = events[at] + 1, now
