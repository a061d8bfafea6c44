"""Growing Neural Gas (Fritzke 1995) in its Equilibrium form (Provost et al. 2006): section 1.1."""

from collections.abc import Mapping

import numpy as np

from curiobot.core.arrays import Floats, Indices
from curiobot.core.compiling import compiled
from curiobot.core.errors import InputError
from curiobot.core.state import Stateful
from curiobot.explore.categories import Categories, Category, NewParts
from curiobot.explore.settings import ExploreSettings, GasSettings
from curiobot.explore.spaces import VectorLayout

AGE = 2  # a link is a row of: unit, unit, age


@compiled
def _squared_distances(vectors: Floats, x: Floats) -> Floats:
    distances = np.zeros(vectors.shape[1])
    for d in range(len(x)):
        for unit in range(len(distances)):
            distances[unit] += (vectors[d, unit] - x[d]) ** 2
    return distances


@compiled
def _nearest(vectors: Floats, points: Floats) -> list[int]:
    return [_squared_distances(vectors, points[row]).argmin() for row in range(len(points))]


@compiled
def _adapt(
    vectors: Floats, errors: Floats, links: Indices, x: Floats, constants: tuple[float, ...]
) -> tuple[int, int, bool, int]:
    """Returns the nearest unit, the next, whether they are linked, and its oldest link's age."""
    winner_rate, neighbour_rate, error_decay = constants
    # The input is matched to the nearest and next-nearest units. The distance is the error.
    distances = _squared_distances(vectors, x)
    winner = distances.argmin()
    errors *= error_decay
    errors[winner] += distances[winner]
    distances[winner] = np.inf
    second = distances.argmin()

    # The winner and its neighbours move toward the input. Its edges age, but for that to `second`.
    _move(vectors, winner, x, winner_rate)
    linked, oldest = False, 0
    for link in range(len(links)):
        if winner in (links[link, 0], links[link, 1]):
            neighbour = links[link, 0] + links[link, 1] - winner
            _move(vectors, neighbour, x, neighbour_rate)
            links[link, AGE] = 0 if neighbour == second else links[link, AGE] + 1
            linked, oldest = linked or neighbour == second, max(oldest, links[link, AGE])
    return winner, second, linked, oldest


@compiled
def _move(vectors: Floats, unit: int, x: Floats, rate: float) -> None:
    for d in range(len(x)):
        vectors[d, unit] += rate * (x[d] - vectors[d, unit])


@compiled
def _mean(values: Floats) -> float:
    """NumPy's own call takes as long as the rest of a step."""
    return values.mean()


class Gas(Stateful):
    """Units that spread over their input, joined by edges where they share a border.

    A step is `adapt`, `prune` and `grow`, apart so that what belongs to a unit can follow it.
    """

    remembers = resizable = ("vectors", "errors", "links")

    def __init__(self, settings: GasSettings, units: Floats, limit: int) -> None:
        self.settings, self.limit = settings, limit
        self.vectors = units.T.copy()  # the model vectors, a column to a unit
        self.errors = np.zeros(len(units))
        self.links = np.zeros((0, 3), np.int64)
        self._constants = settings.winner_rate, settings.neighbour_rate, settings.error_decay
        self._oldest = 0

    @property
    def units(self) -> Floats:
        return self.vectors.T.copy()

    @property
    def edges(self) -> Indices:
        return self.links[:, :AGE].copy()

    def nearest(self, points: Floats) -> list[int]:
        return _nearest(self.vectors, points)

    def adapt(self, x: Floats) -> int:
        """Move the nearest unit and its neighbours toward `x`, and return that unit."""
        winner, second, linked, self._oldest = _adapt(
            self.vectors, self.errors, self.links, x, self._constants
        )
        if not linked:
            self.links = np.concatenate((self.links, [[winner, second, 0]]))
        return winner

    def prune(self) -> list[int]:
        """Remove old edges, and the units that this isolates. Returns those, highest first."""
        if self._oldest <= self.settings.max_age:
            return []
        self.links = self.links.compress(self.links[:, AGE] <= self.settings.max_age, axis=0)
        kept = np.bincount(self.links[:, :AGE].ravel(), minlength=len(self.errors)) > 0
        if kept.all():
            return []
        self.links[:, :AGE] = (np.cumsum(kept) - 1)[self.edges]
        self.vectors, self.errors = self.vectors.compress(kept, axis=1), self.errors[kept]
        return np.flatnonzero(~kept)[::-1].tolist()

    def grow(self) -> bool:
        """If the mean error is too high, add a unit between the worst and its worst neighbour."""
        errors, new = self.errors, len(self.errors)
        if new >= self.limit or _mean(errors) <= self.settings.error_threshold:
            return False
        worst = errors.argmax()
        own, end = np.nonzero(self.links[:, :AGE] == worst)
        neighbours = self.links[own, 1 - end]
        other = neighbours[np.lexsort((neighbours, -errors[neighbours]))[0]]
        errors[[worst, other]] /= 2
        self.errors = np.append(errors, errors[worst])
        self.vectors = np.column_stack([self.vectors, self.vectors[:, [worst, other]].mean(axis=1)])
        self.links = np.concatenate((self.links, [[other, new, 0]]))
        self.links[own[neighbours == other]] = worst, new, 0  # the edge between them is halved
        return True

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        size = len(self.vectors)
        super().restore(state)
        if not (  # the compiled loops trust these
            self.vectors.shape == (size, len(self.errors))
            and len(self.errors) >= 2
            and self.links.shape[1] == 3
            and np.isin(self.edges, range(len(self.errors))).all()
        ):
            self.vectors = np.zeros((size, 2))
            raise InputError("vectors and links do not fit together")


class GasCategories(Categories):
    """The paper's: one category for each unit of an Equilibrium GNG, born and removed with it."""

    remembers = ("gas",)

    def __init__(
        self,
        settings: ExploreSettings,
        layout: VectorLayout,
        rng: np.random.Generator,
        new_parts: NewParts,
    ) -> None:
        super().__init__(new_parts)
        first_two = rng.random((2, len(layout.levels)))
        self.gas = Gas(settings.gas, first_two, settings.categories.limit)
        self.members = [self.newborn(), self.newborn()]

    @property
    def units(self) -> Floats:
        return self.gas.units

    @property
    def edges(self) -> Indices:
        return self.gas.edges

    def nearest(self, points: Floats) -> list[int]:
        return self.gas.nearest(points)

    def learn(self, x: Floats, outcome: Floats) -> tuple[Category, float]:
        category = self.members[self.gas.adapt(x)]
        for unit in self.gas.prune():
            del self.members[unit]
        if self.gas.grow():
            self.members.append(self.newborn())
        return category, category.learn(x, outcome)
