"""Measures of learning progress: how much one category has to teach."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np

from curiobot.core.arrays import Floats
from curiobot.core.state import State, Stateful
from curiobot.explore.experts import Expert
from curiobot.explore.settings import ExploreSettings


class Progress(Protocol):
    """One category's measure, built as `Progress(settings)`."""

    def record(self, error: float) -> None:
        """Take the error that the category's expert has just made."""

    def score(self, expert: Expert, x: Floats) -> float:
        """The interest of trying `x`, which falls in this category. The highest is tried."""

    def state(self) -> State: ...

    def restore(self, state: Mapping[str, np.ndarray]) -> None: ...


class ErrorDrop(Stateful):
    """The paper's measure: the mean error `window` visits ago, less the mean error now."""

    remembers = ("errors", "recorded", "drop")

    def __init__(self, settings: ExploreSettings) -> None:
        smoothing, window = settings.progress.smoothing, settings.progress.window
        self.errors = np.zeros(smoothing + window)  # oldest first
        self.recorded = 0
        self.drop = 0.0
        self._difference = np.zeros_like(self.errors)
        self._difference[:smoothing] += 1 / smoothing
        self._difference[window:] -= 1 / smoothing

    def record(self, error: float) -> None:
        errors = self.errors
        errors[:-1] = errors[1:]
        errors[-1] = error
        self.recorded += 1
        if self.recorded >= len(errors):
            self.drop = float(errors.dot(self._difference))

    def score(self, expert: Expert, x: Floats) -> float:
        return self.drop
