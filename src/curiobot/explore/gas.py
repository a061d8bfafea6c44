"""Growing Neural Gas (Fritzke 1995), in its Equilibrium form (Provost et al. 2006)."""

from collections.abc import Mapping

import numpy as np
from numba import njit
from numpy.typing import NDArray

from curiobot.core.arrays import Floats
from curiobot.core.errors import InputError
from curiobot.core.state import Stateful
from curiobot.explore.settings import GasSettings

Indices = NDArray[np.int64]


@njit(cache=True)
def _add_distances(distances: Floats, vectors: Floats, x: Floats) -> Floats:
    """Add the squared distance from `x` to each column of `vectors`."""
    for d in range(len(x)):
        value = x[d]
        for unit in range(len(distances)):
            distances[unit] += (vectors[d, unit] - value) ** 2
    return distances


@njit(cache=True)
def two_least(values: Floats) -> tuple[int, int]:
    first, second, least, next_least = 0, 0, np.inf, np.inf
    for i, value in enumerate(values):
        if value < least:
            first, second, least, next_least = i, first, value, least
        elif value < next_least:
            second, next_least = i, value
    return first, second


@njit(cache=True)
def nearest_columns(vectors: Floats, points: Floats) -> Indices:
    """For each row of `points`, the column of `vectors` that is nearest."""
    nearest, common = np.empty(len(points), np.int64), points.shape[1]
    for i in range(1, len(points)):  # candidates start with the same senses: measure those once
        for d in range(common):
            if points[i, d] != points[0, d]:
                common = d
                break
    start = _add_distances(np.zeros(vectors.shape[1]), vectors, points[0, :common])
    for i in range(len(points)):
        distances = _add_distances(start.copy(), vectors[common:], points[i, common:])
        nearest[i] = two_least(distances)[0]
    return nearest


@njit(cache=True)
def _adapt(
    vectors: Floats,
    errors: Floats,
    links: Indices,
    count: int,
    x: Floats,
    winner_rate: float,
    neighbour_rate: float,
    decay: float,
    max_age: int,
) -> tuple[int, int, bool, float]:
    """Returns the winner, the new count of links, whether one died, and the mean error."""
    distances = _add_distances(np.zeros(len(errors)), vectors, x)
    winner, second = two_least(distances)
    total = distances[winner]
    for unit in range(len(errors)):
        errors[unit] *= decay
        total += errors[unit]
    errors[winner] += distances[winner]
    for d in range(len(x)):
        vectors[d, winner] += winner_rate * (x[d] - vectors[d, winner])

    linked = died = False
    for link in range(count - 1, -1, -1):
        if links[link, 0] != winner and links[link, 1] != winner:
            continue
        neighbour = links[link, 0] + links[link, 1] - winner
        for d in range(len(x)):
            vectors[d, neighbour] += neighbour_rate * (x[d] - vectors[d, neighbour])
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


class Gas(Stateful):
    """Units that spread over their input, joined by edges where they share a border.

    A step is `adapt`, `prune` and `grow`, apart so that what belongs to a unit can follow it.
    """

    remembers = ("vectors", "errors", "links", "count")
    resizable = ("vectors", "errors", "links")

    def __init__(self, settings: GasSettings, units: Floats, limit: int) -> None:
        self.settings, self.limit = settings, limit
        self.vectors = np.ascontiguousarray(units.T)  # a column to a unit, so that loops vectorise
        self.errors = np.zeros(len(units))
        self.links = np.zeros((8, 3), np.int64)  # unit, unit, age; the first `count` are in use
        self.count = 0
        self._link_died, self._mean_error = False, 0.0
        s = settings
        self._constants = s.winner_rate, s.neighbour_rate, s.error_decay, s.max_age

    @property
    def units(self) -> Floats:
        return self.vectors.T.copy()

    @property
    def edges(self) -> Indices:
        return self.links[: self.count, :2].copy()

    def nearest(self, points: Floats) -> Indices:
        return nearest_columns(self.vectors, points)

    def adapt(self, x: Floats) -> int:
        """Move the nearest unit and its neighbours toward `x`, and return that unit."""
        if self.count == len(self.links):
            self._relink(self.links)
        winner, self.count, self._link_died, self._mean_error = _adapt(
            self.vectors, self.errors, self.links, self.count, x, *self._constants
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
        self.vectors, self.errors = np.ascontiguousarray(self.vectors[:, kept]), self.errors[kept]
        self._mean_error = self.errors.mean()
        return np.flatnonzero(~kept)[::-1].tolist()

    def grow(self) -> bool:
        """If the mean error is too high, add a last unit between the two worst neighbours."""
        if self._mean_error <= self.settings.error_threshold or len(self.errors) >= self.limit:
            return False
        links, worst, new = self.links[: self.count], self.errors.argmax(), len(self.errors)
        own = np.flatnonzero((links[:, :2] == worst).any(axis=1))
        neighbours = links[own, :2].sum(axis=1) - worst
        pick = np.lexsort((neighbours, -self.errors[neighbours]))[0]
        pair = [worst, neighbours[pick]]
        self.errors[pair] /= 2
        self.errors = np.append(self.errors, self.errors[worst])
        self.vectors = np.column_stack([self.vectors, self.vectors[:, pair].mean(axis=1)])
        halves = np.array([[end, new, 0] for end in pair])
        self._relink(np.vstack([np.delete(links, own[pick], axis=0), halves]))
        return True

    def _relink(self, links: Indices) -> None:
        self.count = len(links)
        self.links = np.vstack([links, np.zeros((8 + self.count // 8, 3), np.int64)])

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
