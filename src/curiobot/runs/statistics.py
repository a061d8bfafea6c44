"""Estimates over seeds, with 95% confidence intervals."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def estimate(values: ArrayLike, statistic: Callable[..., Any] = np.mean) -> Estimate:
    """`statistic` of the values that are not NaN, with a seeded percentile bootstrap interval."""
    sample = np.asarray(values, float)
    sample = sample[~np.isnan(sample)]
    if len(sample) == 0:
        return Estimate(np.nan, np.nan, np.nan)
    rng, rows = np.random.default_rng(0), 10_000 if len(sample) <= 1000 else 100  # bounds memory
    draws = (rng.choice(sample, (rows, len(sample))) for _ in range(10_000 // rows))
    resampled = np.concatenate([statistic(draw, axis=1) for draw in draws])
    low, high = np.quantile(resampled, [0.025, 0.975], method="nearest")
    return Estimate(float(statistic(sample)), float(low), float(high))
