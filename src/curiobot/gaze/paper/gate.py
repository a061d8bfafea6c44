"""The gaze gate: pairs a frame with its pose, and says whether the head moved."""

import math

import numpy as np

from curiobot.core.arrays import Rgb
from curiobot.core.gate import Gate
from curiobot.core.geometry import Pose
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import View


class IdealGate(Gate):
    remembers = (*Gate.remembers, "pan", "tilt", "saccade")

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        super().__init__()
        self.still = math.radians(settings.head.still)
        self.pan = self.tilt = 0.0
        self.saccade = False

    def step(self, image: Rgb, joints: Pose, stamp: float | None) -> tuple[Rgb, View]:
        gap = self.admit(stamp)
        moved = self.saccade or math.dist(joints, (self.pan, self.tilt)) > self.still
        self.pan, self.tilt = joints
        return image, View(self.stamp, self.pan, self.tilt, moved, gap, self.learning)

    def feedback(self, target: Pose | None) -> None:
        self.saccade = target is not None
