"""Inhibition of return, from a fading head-centred memory of where the camera has pointed."""

import math
from collections.abc import Mapping

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.compiling import njit
from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.filters import NEGLIGIBLE
from curiobot.gaze.settings import Camera, GazeSettings
from curiobot.gaze.signals import FIELD


def unit_size(camera: Camera) -> tuple[float, float]:
    """The tilt and pan, in radians, between neighbouring units of a field."""
    return math.radians(camera.fov_y / FIELD[0]), math.radians(camera.fov_x / FIELD[1])


class GazePostureMap(Stateful):
    """Covers all that the head can bring into view: 141 x 141 units on the paper's head."""

    remembers = resizable = ("memory",)

    def __init__(self, settings: GazeSettings) -> None:
        self.given, self.unit = settings.ior, unit_size(settings.camera)
        limits = settings.head.tilt_limit, settings.head.pan_limit
        self.reach = [round(math.radians(a) / b) for a, b in zip(limits, self.unit, strict=True)]
        self.memory = np.zeros(np.add(FIELD, 2 * np.array(self.reach)), np.float32)

    def step(self, gaze: Pose) -> Map:
        """Remember `gaze`, and return the submap that is centred on it."""
        top = min(max(self.reach[0] + gaze.tilt / self.unit[0], 0.0), 2.0 * self.reach[0])
        left = min(max(self.reach[1] - gaze.pan / self.unit[1], 0.0), 2.0 * self.reach[1])
        return _remember(self.memory, top, left, self.given.sigma, self.given.tau)

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        """Another camera or head gives the map another shape. It holds nothing learned."""
        blank = np.zeros_like(self.memory)
        super().restore(state)
        if self.memory.shape != blank.shape:
            self.memory = blank


@njit(cache=True, nogil=True)
def _remember(m: Map, top: float, left: float, sigma: float, tau: float) -> Map:
    """Eq. 2 in place, as m (1 - 1/τ) + p/τ, for a view whose corner is at `top` and `left`.

    p has a peak of 1, so m stays below 1 by itself and Λ has nothing to do.
    """
    units = m.ravel()
    for i in range(len(units)):
        units[i] = max(units[i] * np.float32(1 - 1 / tau), np.float32(NEGLIGIBLE))
    down, across = _gaussian(top, FIELD[0], sigma), _gaussian(left, FIELD[1], sigma)
    submap = np.empty(FIELD, np.float32)
    for y in range(FIELD[0]):
        row = m[round(top) + y, round(left) :]
        for x in range(FIELD[1]):
            p = down[y] * across[x]
            row[x] = submap[y, x] = row[x] + np.float32(p * (1 / tau))
    return submap


@njit(cache=True, nogil=True)
def _gaussian(start: float, size: int, sigma: float) -> np.ndarray:
    """Along one side of the view. Its middle, the gaze, may lie between two units."""
    offsets = np.arange(size) - (size // 2 + start - round(start))
    return np.exp(-np.minimum(0.5 * (offsets / sigma) ** 2, 40))  # no denormal numbers
