"""Inhibition of return, from a fading head-centred memory of where the camera has pointed."""

import math

import numpy as np
from numba import njit

from curiobot.core.arrays import Map
from curiobot.core.camera import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.kernels import NEGLIGIBLE, bump
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import FIELD


def unit_size(settings: GazeSettings) -> tuple[float, float]:
    """The tilt and pan, in radians, between neighbouring units of a field."""
    camera = settings.camera
    return math.radians(camera.fov_y / FIELD[0]), math.radians(camera.fov_x / FIELD[1])


class GazePostureMap(Stateful):
    """Covers all that the head can bring into view: 141 x 141 units on the paper's head."""

    remembers = ("memory",)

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
        # Eq. 2. With a peak of 1 the memory stays below 1 by itself, so Λ has nothing to do.
        _fade(self.memory.reshape(-1), np.float32(1 - self.rate))
        in_view = self.memory[self._window]
        in_view += self._input
        return in_view.copy()

    def _aim(self, gaze: Pose) -> None:
        window, profiles = [], []
        position = gaze.tilt / self.unit[0], -gaze.pan / self.unit[1]
        for units, reach, size in zip(position, self.reach, FIELD, strict=True):
            start = min(max(units + reach, 0), 2 * reach)
            window.append(slice(round(start), round(start) + size))
            profiles.append(bump(np.arange(size) - size // 2 + round(start) - start, self.sigma))
        self._gaze, self._window = gaze, tuple(window)
        self._input = (self.rate * np.multiply.outer(*profiles)).astype(np.float32)


@njit(cache=True, nogil=True)
def _fade(memory: Map, share: np.float32) -> None:
    for i in range(len(memory)):
        memory[i] = max(memory[i] * share, np.float32(NEGLIGIBLE))  # never into denormal numbers
