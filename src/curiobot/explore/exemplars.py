"""A fixed number of examples, in which the newest takes the place of the oldest."""

import numpy as np

from curiobot.core.arrays import Floats
from curiobot.core.state import Stateful
from curiobot.explore.spaces import Layout


class Exemplars(Stateful):
    remembers = ("inputs", "outcomes", "added")

    def __init__(self, capacity: int, layout: Layout) -> None:
        self.inputs = np.zeros((capacity, len(layout.levels)))
        self.outcomes = np.zeros((capacity, layout.outcomes))
        self.added = 0

    def add(self, x: Floats, outcome: Floats) -> None:
        row = self.added % len(self.inputs)
        self.inputs[row], self.outcomes[row] = x, outcome
        self.added += 1

    def held(self) -> tuple[Floats, Floats]:
        return self.inputs[: self.added], self.outcomes[: self.added]
