"""The intrinsic reward: a sudden change anywhere in view. It is the r of Eq. 5."""

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.state import Stateful
from curiobot.gaze.geometry import lens_of
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import PERIPHERY, Reward, View


class MovementReward(Stateful):
    """One if any pixel of the movement map passes a threshold, and otherwise zero."""

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        self.threshold = settings.reward.threshold
        self.lens = lens_of(PERIPHERY, settings.camera)

    def step(self, motion: Map, view: View) -> tuple[Reward]:
        if (peak := motion.item(motion.argmax())) <= self.threshold:
            return (Reward(),)
        rows, columns = np.nonzero(motion >= 0.9 * peak)
        middle = len(rows) // 2  # a pixel of the change itself, even if there are two changes
        alongside = columns[rows == rows[middle]]
        source = self.lens.pose_at(view.pose, alongside[len(alongside) // 2], rows[middle])
        return (Reward(1.0, *source),)
