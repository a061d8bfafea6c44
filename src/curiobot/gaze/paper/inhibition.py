"""Inhibition of return, from a fading head-centred memory of where the camera has pointed."""

import math
from collections.abc import Mapping

import numpy as np

from curiobot.core.arrays import Floats, Map
from curiobot.core.compiling import njit
from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.filters import NEGLIGIBLE, bump
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import FIELD

_OFFSETS = [np.arange(size, dtype=float) - size // 2 for size in FIELD]  # from the view's centre


def unit_size(settings: GazeSettings) -> tuple[float, float]:
    """The tilt and pan, in radians, between neighbouring units of a field."""
    camera = settings.camera
    return math.radians(camera.fov_y / FIELD[0]), math.radians(camera.fov_x / FIELD[1])


class GazePostureMap(Stateful):
    """Covers all that the head can bring into view: 141 x 141 units on the paper's head."""

    remembers = resizable = ("memory",)

    def __init__(self, settings: GazeSettings) -> None:
        self.rate = 1 / settings.ior.tau
        self.sigma = settings.ior.sigma
        self.unit = unit_size(settings)
        limits = settings.head.tilt_limit, settings.head.pan_limit
        self.reach = [round(math.radians(a) / b) for a, b in zip(limits, self.unit, strict=True)]
        self.memory = np.zeros(np.add(FIELD, 2 * np.array(self.reach)), np.float32)
        self._gaze: Pose | None = None

    def step(self, gaze: Pose) -> Map:
        """Remember `gaze`, and return the memory of what is now in view."""
        if gaze != self._gaze:
            self._aim(gaze)
        top, left = self._corner
        return _remember(self.memory, top, left, self._profiles, self.rate)

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        """Another camera or head gives the map another shape. It holds nothing learned."""
        blank = np.zeros_like(self.memory)
        super().restore(state)
        if self.memory.shape != blank.shape:
            self.memory = blank

    def _aim(self, gaze: Pose) -> None:
        position = gaze.tilt / self.unit[0], -gaze.pan / self.unit[1]
        starts = [min(max(at + r, 0), 2 * r) for at, r in zip(position, self.reach, strict=True)]
        self._gaze, self._corner = gaze, [round(start) for start in starts]
        places = [_OFFSETS[axis] + round(start) - start for axis, start in enumerate(starts)]
        self._profiles = bump(np.concatenate(places), self.sigma)


@njit(cache=True, nogil=True)
def _remember(memory: Map, top: int, left: int, profiles: Floats, rate: float) -> Map:
    """Eq. 2. With a peak of 1 the memory stays below 1 by itself, so Λ has nothing to do.

    The view starts at `top` and `left`. `profiles` holds the bump down it, and then across it.
    """
    units, share = memory.ravel(), np.float32(1 - rate)
    for i in range(len(units)):
        units[i] = max(units[i] * share, np.float32(NEGLIGIBLE))  # never into denormal numbers
    in_view, across = np.empty(FIELD, np.float32), profiles[FIELD[0] :]
    for y in range(FIELD[0]):
        row, down = memory[top + y, left:], profiles[y]
        for x in range(FIELD[1]):
            row[x] = in_view[y, x] = row[x] + np.float32(rate * (down * across[x]))
    return in_view
