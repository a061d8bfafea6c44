"""The gas at a few early steps, which a run keeps beside its learner for the report."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from curiobot.core.arrays import Floats, Indices
from curiobot.core.wiring import Wiring
from curiobot.explore.settings import ExploreSettings
from curiobot.explore.stages import LearnerStage
from curiobot.explore.wiring import wiring

STEPS = (0, 5, 25, 65, 400)  # much as in the paper's Figure 7


class LearnerWithEarlyGas(LearnerStage):
    """The first column of each of its tables is the step."""

    resizable = ("early_units", "early_edges")
    remembers = (*LearnerStage.remembers, *resizable, "steps")

    def __init__(self, settings: ExploreSettings, rng: np.random.Generator) -> None:
        super().__init__(settings, rng)
        self.early_units = np.zeros((0, 1 + self.model.categories.units.shape[1]))
        self.early_edges, self.steps = np.zeros((0, 3), np.int64), 0

    def step(self, *inputs: Any) -> Any:
        outputs, gas, step = super().step(*inputs), self.model.categories, self.steps
        if step in STEPS:
            self.early_units = np.vstack([self.early_units, np.insert(gas.units, 0, step, axis=1)])
            self.early_edges = np.vstack([self.early_edges, np.insert(gas.edges, 0, step, axis=1)])
        self.steps += 1
        return outputs

    def moments(self) -> Iterator[tuple[int, Floats, Indices]]:
        """Each kept step, with its units and edges."""
        units, edges = self.early_units, self.early_edges
        for step in np.unique(units[:, 0]):
            yield int(step), units[units[:, 0] == step, 1:], edges[edges[:, 0] == step, 1:]


def wiring_with_early_gas(settings: ExploreSettings) -> Wiring:
    stages, signals = wiring(settings)
    kept = (replace(s, build=LearnerWithEarlyGas) if s.build is LearnerStage else s for s in stages)
    return Wiring(tuple(kept), signals)
