"""Learning progress, foreseen from an expert's evidence."""

import math
from typing import Any

from curiobot.core.arrays import Floats
from curiobot.core.state import Stateful
from curiobot.explore.settings import ExploreSettings

DOUBT = 0.1  # the interest of an untried category, against 1 for one with a clear pattern
LEAST_APPEAL = 0.03  # a pattern among much noise is still worth more than no pattern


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
