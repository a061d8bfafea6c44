"""Small pictures of where the camera has looked, which a run keeps for its report."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from curiobot.core.arrays import Rgb
from curiobot.core.wiring import Wiring
from curiobot.gaze import retina
from curiobot.gaze.robust.appearance import Appearance
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import PERIPHERY
from curiobot.gaze.wiring import wiring

SLOTS = 32


class AppearanceWithViews(Appearance):
    """Also keeps the latest fixations, no two of them in nearly the same direction."""

    remembers = (*Appearance.remembers, "views", "gazes", "taken")

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        super().__init__(settings, rng)
        self.spacing = math.radians(settings.camera.fov_y) / 3
        self.views = np.zeros((SLOTS, *PERIPHERY, 3), np.uint8)
        self.gazes = np.full((SLOTS, 2), 1e3)
        self.taken = np.zeros(SLOTS, np.int64)  # in order, from 1; 0 is an empty slot

    def step(self, frame: Rgb, *inputs: Any) -> Any:
        view = inputs[-1]
        if not view.moved and (view.gap or self.winner < 0):  # the first frame of a fixation
            angles = np.hypot(*(self.gazes - view.pose).T)
            slot = angles.argmin() if angles.min() < self.spacing else self.taken.argmin()
            self.views[slot], self.gazes[slot] = 255 * retina.periphery(frame), view.pose
            self.taken[slot] = self.taken.max() + 1
        return super().step(frame, *inputs)

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        """A GazeAgent saves no views."""
        super().restore({"views": self.views, "gazes": self.gazes, "taken": self.taken, **state})


def wiring_with_views(settings: GazeSettings) -> Wiring:
    stages, signals = wiring(settings)
    kept = (replace(s, build=AppearanceWithViews) if s.build is Appearance else s for s in stages)
    return Wiring(tuple(kept), signals)
