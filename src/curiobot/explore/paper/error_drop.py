"""The paper's learning progress (sections 1.2 and 2)."""

import numpy as np

from curiobot.core.arrays import Floats
from curiobot.core.state import Stateful
from curiobot.explore.categories import Expert
from curiobot.explore.settings import ExploreSettings


class ErrorDrop(Stateful):
    """The paper's measure: the mean error `window` visits ago, less the mean error now."""

    remembers = ("errors", "recorded", "drop")

    def __init__(self, settings: ExploreSettings) -> None:
        smoothing, window = settings.progress.smoothing, settings.progress.window
        self.errors = np.zeros(smoothing + window)  # oldest first
        self.recorded = 0
        self.drop = 0.0
        places = np.arange(len(self.errors))  # one dot product gives the difference of the means
        self._difference = (places < smoothing) / smoothing - (places >= window) / smoothing

    def record(self, error: float) -> None:
        errors = self.errors
        errors[:-1] = errors[1:]
        errors[-1] = error
        self.recorded += 1
        if self.recorded >= len(errors):
            self.drop = float(errors.dot(self._difference))

    def score(self, expert: Expert, x: Floats) -> float:
        return self.drop
