"""Measures of learning progress: how much one category has to teach."""

import math
from collections.abc import Mapping
from functools import cache
from typing import Any, Protocol

import numpy as np

from curiobot.core.arrays import Floats
from curiobot.core.state import State, Stateful
from curiobot.explore.experts import Expert
from curiobot.explore.settings import ExploreSettings

DOUBT = 0.1  # the interest of an untried category, against 1 for one with a clear pattern
LEAST_APPEAL = 0.03  # a pattern among much noise is still worth more than no pattern


class Progress(Protocol):
    """One category's measure, built as `Progress(settings)`."""

    def record(self, error: float) -> None:
        """Take the error that the category's expert has just made."""

    def score(self, expert: Expert, x: Floats) -> float:
        """The interest of trying `x`, which falls in this category. The highest is tried."""

    def state(self) -> State: ...

    def restore(self, state: Mapping[str, np.ndarray]) -> None: ...


@cache
def _difference_of_means(smoothing: int, window: int) -> Floats:
    weights = np.zeros(smoothing + window)
    weights[:smoothing] += 1 / smoothing
    weights[window:] -= 1 / smoothing
    return weights


class ErrorDrop(Stateful):
    """The paper's measure: the mean error `window` visits ago, less the mean error now."""

    remembers = ("errors", "recorded", "drop")

    def __init__(self, settings: ExploreSettings) -> None:
        smoothing, window = settings.progress.smoothing, settings.progress.window
        self.errors = np.zeros(smoothing + window)  # oldest first
        self.recorded = 0
        self.drop = 0.0
        self._difference = _difference_of_means(smoothing, window)

    def record(self, error: float) -> None:
        errors = self.errors
        errors[:-1] = errors[1:]
        errors[-1] = error
        self.recorded += 1
        if self.recorded >= len(errors):
            self.drop = float(errors.dot(self._difference))

    def score(self, expert: Expert, x: Floats) -> float:
        return self.drop


class ExpectedGain(Stateful):
    """The robust measure: what the next exemplar should teach, not what the last ones seemed to.

    Where there is a pattern, the error that can still be removed falls as 1 / n with n exemplars.
    Noise and constants have no pattern. They get only a benefit of the doubt, which fades faster.
    """

    def __init__(self, settings: ExploreSettings) -> None:
        self.patience, self.tolerance = settings.progress.patience, settings.progress.tolerance

    def record(self, error: float) -> None:
        """The expert keeps the errors that this measure needs."""

    def score(self, expert: Any, x: Floats) -> float:
        fading = self.patience / max(expert.seen, self.patience)
        appeal = math.exp(-((expert.noise_share / self.tolerance) ** 2)) + LEAST_APPEAL
        return fading * (expert.pattern * appeal + DOUBT * fading)
