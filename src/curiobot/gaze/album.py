"""Small pictures of where the camera has looked, from which a report can show a real room."""

import math

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.signals import PERIPHERY

PAGES = 32


class Album(Stateful):
    """Keeps the latest views, no two of them in nearly the same direction. Nothing acts on it."""

    remembers = ("views", "gazes", "taken")

    def __init__(self, fov: float) -> None:
        self.spacing = math.radians(fov) / 3
        self.views = np.zeros((PAGES, *PERIPHERY, 3), np.uint8)
        self.gazes = np.full((PAGES, 2), 1e3)
        self.taken = np.zeros(PAGES, np.int64)  # in order, from 1; 0 is an empty page

    def add(self, view: Map, gaze: Pose) -> None:
        angles = np.hypot(*(self.gazes - gaze).T)
        page = angles.argmin() if angles.min() < self.spacing else self.taken.argmin()
        self.views[page], self.gazes[page] = 255 * view, gaze
        self.taken[page] = self.taken.max() + 1
