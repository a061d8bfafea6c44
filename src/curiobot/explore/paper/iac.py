"""The original Intelligent Adaptive Curiosity (Oudeyer, Kaplan and Hafner 2007; section 1.2)."""

from collections.abc import Mapping

import numpy as np

from curiobot.core.arrays import Floats
from curiobot.core.state import Stateful
from curiobot.explore.categories import Categories, Category, NewParts
from curiobot.explore.settings import ExploreSettings
from curiobot.explore.spaces import VectorLayout


class Exemplars(Stateful):
    """A fixed number of examples, in which the newest takes the place of the oldest."""

    remembers = ("inputs", "outcomes", "added")

    def __init__(self, capacity: int, layout: VectorLayout) -> None:
        self.inputs = np.zeros((capacity, len(layout.levels)))
        self.outcomes = np.zeros((capacity, layout.outcomes))
        self.added = 0

    def add(self, x: Floats, outcome: Floats) -> None:
        row = self.added % len(self.inputs)
        self.inputs[row], self.outcomes[row] = x, outcome
        self.added += 1

    def held(self) -> tuple[Floats, Floats]:
        return self.inputs[: self.added], self.outcomes[: self.added]


class NearestNeighbour(Stateful):
    """The original IAC's expert: what followed the most similar exemplar."""

    remembers = ("exemplars",)

    def __init__(
        self, settings: ExploreSettings, layout: VectorLayout, rng: np.random.Generator
    ) -> None:
        self.exemplars = Exemplars(settings.categories.exemplars, layout)

    def predict(self, x: Floats) -> Floats:
        inputs, outcomes = self.exemplars.held()
        if not len(inputs):
            return np.full(outcomes.shape[1], 0.5)
        offsets = inputs - x
        return outcomes[np.einsum("ij,ij->i", offsets, offsets).argmin()]

    def learn(self, x: Floats, outcome: Floats) -> float:
        miss = outcome - self.predict(x)
        self.exemplars.add(x, outcome)
        return float(miss @ miss)


def best_cut(inputs: Floats, outcomes: Floats) -> tuple[int, float] | None:
    """The dimension and value that leave the least squared deviation in `outcomes`."""
    order = np.argsort(inputs, axis=0, kind="stable")
    values = np.take_along_axis(inputs, order, axis=0)
    sums = np.cumsum((outcomes - outcomes.mean(axis=0))[order], axis=0)[:-1]
    below = np.arange(1, len(inputs))[:, None]
    explained = (sums**2).sum(axis=2) / (below * (len(inputs) - below))
    explained[values[1:] == values[:-1]] = -1  # no cut passes between equal values
    row, dimension = np.unravel_index(explained.argmax(), explained.shape)
    if explained[row, dimension] < 0:
        return None
    return int(dimension), float(values[row + 1, dimension])


class Region(Category):
    """A box, from `low` up to but not including `high`, and every exemplar that fell in it."""

    remembers = (*Category.remembers, "low", "high", "exemplars")

    def __init__(self, category: Category, capacity: int, layout: VectorLayout) -> None:
        super().__init__(category.number, category.expert, category.progress)
        self.low, self.high = np.zeros(len(layout.levels)), np.full(len(layout.levels), 2.0)
        self.exemplars = Exemplars(capacity, layout)


class Regions(Categories):
    """One region at first. A region that is full splits in two, however alike its exemplars are."""

    members: list[Region]  # type: ignore[assignment]

    def __init__(
        self,
        settings: ExploreSettings,
        layout: VectorLayout,
        rng: np.random.Generator,
        new_parts: NewParts,
    ) -> None:
        super().__init__(new_parts)
        self.settings, self.layout = settings.categories, layout
        self.members = [self.newborn()]
        self._index()

    def newborn(self) -> Region:
        return Region(super().newborn(), self.settings.exemplars, self.layout)

    @property
    def units(self) -> Floats:
        held = (region.exemplars.held()[0] for region in self.members)
        return np.array([inputs.sum(axis=0) / max(len(inputs), 1) for inputs in held])

    def _index(self) -> None:
        """Gather the boxes, by input and then by region, so that one comparison tries them all."""
        self._lows = np.array([region.low for region in self.members]).T[:, None].copy()
        self._highs = np.array([region.high for region in self.members]).T[:, None].copy()

    def nearest(self, points: Floats) -> list[int]:
        columns = points.T[:, :, None]
        inside = (self._lows <= columns) & (columns < self._highs)
        return inside.all(axis=0).argmax(axis=1).tolist()

    def learn(self, x: Floats, outcome: Floats) -> tuple[Category, float]:
        region = self.members[self.nearest(x[None])[0]]
        error = region.learn(x, outcome)
        region.exemplars.add(x, outcome)
        full = region.exemplars.added % self.settings.exemplars == 0
        room = len(self.members) < self.settings.limit
        if full and room and (cut := best_cut(*region.exemplars.held())):
            self._split(region, *cut)
        return region, error

    def _split(self, parent: Region, dimension: int, value: float) -> None:
        """Each half keeps its own exemplars, and inherits the parent's errors."""
        halves = lower, upper = self.newborn(), self.newborn()
        for half in halves:
            half.low, half.high = parent.low.copy(), parent.high.copy()
            half.progress.restore(parent.progress.state())
        lower.high[dimension] = upper.low[dimension] = value
        for x, outcome in zip(*parent.exemplars.held(), strict=True):
            half = lower if x[dimension] < value else upper
            half.expert.learn(x, outcome)
            half.exemplars.add(x, outcome)
        self.members[self.members.index(parent)] = lower
        self.members.append(upper)
        self._index()

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        super().restore(state)
        self._index()
