"""Growing Neural Gas (Fritzke 1995), in its Equilibrium form (Provost et al. 2006)."""

from collections.abc import Mapping

import numpy as np

from curiobot.core.arrays import Floats, Indices
from curiobot.core.compiling import compiled
from curiobot.core.errors import InputError
from curiobot.core.state import Stateful
from curiobot.explore.categories import Categories, Category, NewParts
from curiobot.explore.paper import search
from curiobot.explore.paper.search import Singles
from curiobot.explore.settings import ExploreSettings, GasSettings
from curiobot.explore.spaces import VectorLayout


@compiled
def _move(units: Floats, sketch: Singles, unit: int, x: Floats, rate: float) -> None:
    for d in range(len(x)):
        units[unit, d] += rate * (x[d] - units[unit, d])
        sketch[d, unit] = units[unit, d]


@compiled
def _adapt(
    errors: Floats,
    links: Indices,
    count: int,
    x: Floats,
    units: Floats,
    sketch: Singles,
    lead: Floats,
    sums: Singles,
    winner_rate: float,
    neighbour_rate: float,
    decay: float,
    max_age: int,
) -> tuple[int, int, bool, float]:
    """Returns the winner, the new count of links, whether one died, and the mean error."""
    search.measure(sketch, len(errors), x[None], lead, sums)
    lead[0] = np.nan  # the units are about to move
    winner = search.settle(units, len(errors), x, sums[0], search.NONE)
    second = search.settle(units, len(errors), x, sums[0], winner)
    total = distance = search.squared_distance(units, winner, x)
    for unit in range(len(errors)):
        errors[unit] *= decay
        total += errors[unit]
    errors[winner] += distance
    _move(units, sketch, winner, x, winner_rate)

    linked = died = False
    for link in range(count - 1, -1, -1):
        if links[link, 0] != winner and links[link, 1] != winner:
            continue
        neighbour = links[link, 0] + links[link, 1] - winner
        _move(units, sketch, neighbour, x, neighbour_rate)
        links[link, 2] += 1
        if neighbour == second:
            links[link, 2], linked = 0, True
        elif links[link, 2] > max_age:
            count, died = count - 1, True
            for field in range(3):
                links[link, field] = links[count, field]
    if not linked:
        links[count, 0], links[count, 1], links[count, 2] = winner, second, 0
        count += 1
    return winner, count, died, total / len(errors)


@compiled
def _insert(
    units: Floats, sketch: Singles, errors: Floats, links: Indices, count: int, relinked: Indices
) -> None:
    """Put the last unit halfway between the worst unit and the worst of its neighbours.

    `relinked` gets `links`, with the one between those two replaced by its halves at the end.
    """
    new, worst = len(errors) - 1, 0
    for unit in range(new):
        if errors[unit] > errors[worst]:
            worst = unit
    cut = other = -1
    for link in range(count):
        if links[link, 0] == worst or links[link, 1] == worst:
            unit = links[link, 0] + links[link, 1] - worst
            if cut < 0 or (errors[unit], -unit) > (errors[other], -other):
                cut, other = link, unit
    errors[worst] /= 2
    errors[other] /= 2
    errors[new] = errors[worst]
    for d in range(len(sketch)):
        sketch[d, new] = units[new, d] = (units[worst, d] + units[other, d]) / 2
    for link in range(count - 1):
        for field in range(3):
            relinked[link, field] = links[link + (link >= cut), field]
    relinked[count - 1, 0], relinked[count - 1, 1] = worst, new
    relinked[count, 0], relinked[count, 1] = other, new


def _spare(count: int) -> int:
    """The unused rows to keep after `count` links."""
    return 8 + count // 8


class Gas(Stateful):
    """Units that spread over their input, joined by edges where they share a border.

    A step is `adapt`, `prune` and `grow`, apart so that what belongs to a unit can follow it.
    Points in a row often share their first `lead` numbers, whose distances are then measured once.
    """

    remembers = ("vectors", "errors", "links", "count")
    resizable = ("vectors", "errors", "links")

    def __init__(self, settings: GasSettings, units: Floats, limit: int, lead: int = 1) -> None:
        self.settings, self.limit = settings, limit
        self._lead = np.zeros(lead)  # NaN first, unless `_sums` holds their distances
        self.vectors = units.T
        self.errors = np.zeros(len(units))
        self.links = np.zeros((8, 3), np.int64)  # unit, unit, age; the first `count` are in use
        self.count = 0
        self._link_died, self._mean_error = False, 0.0
        s = settings
        self._constants = s.winner_rate, s.neighbour_rate, s.error_decay, s.max_age

    @property
    def vectors(self) -> Floats:
        """A column to a unit, as checkpoints hold them."""
        return self._units[: self._size].T.copy()

    @vectors.setter
    def vectors(self, vectors: Floats) -> None:
        self._store(vectors)

    def _store(self, vectors: Floats) -> None:
        """With room for as many again."""
        dimensions, self._size = vectors.shape
        self._units = np.zeros((max(min(2 * self._size, self.limit), self._size), dimensions))
        self._units[: self._size] = vectors.T
        self._sketch, self._sums = search.new_sketch(self._units)
        self._lead[0] = np.nan

    @property
    def units(self) -> Floats:
        return self._units[: self._size].copy()

    @property
    def edges(self) -> Indices:
        return self.links[: self.count, :2].copy()

    def nearest(self, points: Floats) -> Indices:
        return search.nearest_units(
            self._units, self._size, points, self._sketch, self._lead, self._sums
        )

    def adapt(self, x: Floats) -> int:
        """Move the nearest unit and its neighbours toward `x`, and return that unit."""
        if self.count == len(self.links):
            self.links = np.vstack([self.links, np.zeros((_spare(self.count), 3), np.int64)])
        searched = self._units, self._sketch, self._lead, self._sums
        winner, self.count, self._link_died, self._mean_error = _adapt(
            self.errors, self.links, self.count, x, *searched, *self._constants
        )
        return winner

    def prune(self) -> list[int]:
        """Remove the units that have lost their last edge. Returns them, highest first."""
        if not self._link_died:
            return []
        ends = self.links[: self.count, :2]
        kept = np.bincount(ends.ravel(), minlength=len(self.errors)) > 0
        if kept.all():
            return []
        ends[:] = (np.cumsum(kept) - 1)[ends]
        self.vectors, self.errors = self.vectors[:, kept], self.errors[kept]
        self._mean_error = self.errors.mean()
        return np.flatnonzero(~kept)[::-1].tolist()

    def grow(self) -> bool:
        """If the mean error is too high, add a last unit between the two worst neighbours."""
        if self._mean_error <= self.settings.error_threshold or len(self.errors) >= self.limit:
            return False
        if self._size == len(self._units):
            self._store(self.vectors)
        errors, count = np.empty(self._size + 1), self.count + 1
        errors[:-1], links = self.errors, np.zeros((count + _spare(count), 3), np.int64)
        _insert(self._units, self._sketch, errors, self.links, self.count, links)
        self.errors, self.links, self.count, self._size = errors, links, count, len(errors)
        self._lead[0] = np.nan
        return True

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        size = len(self.vectors)
        super().restore(state)
        ends = self.links[: self.count, :2]
        if not (  # the compiled loops trust these
            self.vectors.shape == (size, len(self.errors))
            and len(self.errors) >= 2
            and self.links.shape[1] == 3
            and 0 <= self.count <= len(self.links)
            and ((ends >= 0) & (ends < len(self.errors))).all()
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
        self.gas = Gas(settings.gas, first_two, settings.categories.limit, len(layout.senses))
        self.members = [self.newborn(), self.newborn()]

    @property
    def units(self) -> Floats:
        return self.gas.units

    @property
    def edges(self) -> Indices:
        return self.gas.edges

    def nearest(self, points: Floats) -> Indices:
        return self.gas.nearest(points)

    def learn(self, x: Floats, outcome: Floats) -> tuple[Category, float]:
        category = self.members[self.gas.adapt(x)]
        for unit in self.gas.prune():
            del self.members[unit]
        if self.gas.grow():
            self.members.append(self.newborn())
        return category, category.learn(x, outcome)
