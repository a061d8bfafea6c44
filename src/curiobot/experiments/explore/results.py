"""The figures of a study's runs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from curiobot.core.arrays import Floats


class Results:
    def __init__(self, runs: Sequence[Mapping[str, Any]]) -> None:
        self.runs = runs

    def __call__(self, condition: str, figure: str) -> Floats:
        """One figure from each run of a condition; NaN where a run lacks it."""
        own = (run for run in self.runs if run["condition"] == condition)
        return np.array([run.get(figure, np.nan) for run in own])
