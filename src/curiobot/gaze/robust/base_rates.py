"""How often each direction changes by itself, and which changes break a calm."""

import math
from typing import NamedTuple

import numpy as np

from curiobot.core.arrays import Floats, Map
from curiobot.core.compiling import njit
from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.geometry import lens_of
from curiobot.gaze.robust.patches import heart, take_patch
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
        if not motion.any():
            return []
        axes = gaze.optical_axes()
        found = _blobs(motion, self._focus, axes, self.events, self.changed_at, now)
        onsets: list[Onset] = []
        for x, y, change in sorted(found.tolist(), key=lambda blob: -abs(blob[2]))[:MAX_ONSETS]:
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
def _blobs(
    motion: Map, lens: Floats, axes: Floats, events: Map, changed_at: Floats, now: float
) -> Floats:
    """Count every change. Return the column, row and peak of each patch of it in a calm place."""
    waiting, columns = motion.copy(), motion.shape[1]
    changed = np.flatnonzero(motion)
    cells = np.empty((*motion.shape, 2), np.int64)
    for pixel in changed:
        y, x = divmod(pixel, columns)
        u, v = (x - lens[2]) / lens[0], (y - lens[3]) / lens[1]
        ahead = u * axes[0, 0] + v * axes[1, 0] + axes[2, 0]
        left = u * axes[0, 1] + v * axes[1, 1] + axes[2, 1]
        up = u * axes[0, 2] + v * axes[1, 2] + axes[2, 2]
        pan, tilt = math.atan2(left, ahead), math.atan2(-up, math.hypot(ahead, left))
        cells[y, x, 0], cells[y, x, 1] = _cell(pan, tilt)

    found, count = np.empty((len(changed), 3)), 0
    for pixel in changed:
        if waiting.flat[pixel]:
            patch = take_patch(waiting, pixel // columns, pixel % columns)
            row, column, peak = heart(motion, patch)
            level, busy, mass = _level(RECOGNISABLE * abs(peak)), 0.0, 0.0
            for y, x in patch:
                last = changed_at[cells[y, x, 0], cells[y, x, 1], level]
                busy += abs(motion[y, x]) * (now - max(last[0], last[1]) < CALM)
                mass += abs(motion[y, x])
            if busy < 0.25 * mass:
                found[count, 0], found[count, 1], found[count, 2] = column, row, peak
                count += 1

    for pixel in changed:
        y, x = divmod(pixel, columns)
        row, column, sign = cells[y, x, 0], cells[y, x, 1], int(motion[y, x] > 0)
        for i in range(max(row - 1, 0), min(row + 2, GRID[0])):
            for across in range(column - 1, column + 2):
                for level in range(_level(abs(motion[y, x])) + 1):
                    at = i, across % GRID[1], level, sign
                    if now - changed_at[at] >= EVENT:
                        events[at], changed_at[at] = events[at] + 1, now
    return found[:count]
