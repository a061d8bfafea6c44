"""Gymnasium spaces as vectors in the unit cube, where the learner works."""

import math
import warnings
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from curiobot.core.arrays import Floats
from curiobot.core.compiling import compiled
from curiobot.core.errors import InputError

MAX_WIDTH = 512  # numbers in one space, a discrete one counting once for each of its values
UNBOUNDED = 1e38  # some environments write "no bound" as the largest float32
ROUNDING = 1e-6  # of a span: a value this little past a bound is on it
FURTHEST = 1e9  # spans past a bound, so that a squared error stays finite
LOW, HIGH, SPAN, LEVELS = range(4)  # the rows of a scaler's table

Bounds = tuple[ArrayLike, ArrayLike]
Levels = NDArray[np.int64]  # for each number, how many values it takes; 0 if it is continuous


class VectorLayout(NamedTuple):
    """What an expert is told about its vectors."""

    senses: Levels
    motors: Levels
    outcomes: int  # the width of a predicted observation
    signed: NDArray[np.bool_]  # which numbers of a sensorimotor vector can be negative

    @property
    def levels(self) -> Levels:
        """Of a sensorimotor vector: the senses, then the motors."""
        return np.concatenate([self.senses, self.motors])


@compiled
def _scale(values: Floats, table: Floats) -> tuple[int, int]:
    """Map `values` in place, so that their bounds are 0 and 1.

    Returns the index of a wrong one, and of one that is past a bound; -1 if there is none.
    """
    outside = -1
    for i, value in enumerate(values):
        offset, span, levels = value - table[LOW, i], table[SPAN, i], table[LEVELS, i]
        if not math.isfinite(value):
            return i, outside
        if levels and (offset != math.floor(offset) or not 0 <= offset < levels):
            return i, outside
        share = offset / span if span else offset / max(abs(table[LOW, i]), 1.0)
        within = min(max(share, 0.0), 1.0) if span else 0.0
        if abs(share - within) > ROUNDING:
            values[i], outside = min(max(share, -FURTHEST), FURTHEST), i
        else:
            values[i] = within
    return -1, outside


@compiled
def _unscale(vector: Floats, table: Floats) -> Floats:
    return np.minimum(table[LOW] + vector * table[SPAN], table[HIGH])


@compiled
def _append(start: Floats, draws: Floats, levels: Levels) -> Floats:
    """`start`, then each row of uniform `draws`, its discrete numbers moved to their values."""
    rows = np.empty((len(draws), len(start) + len(levels)))
    for row in range(len(draws)):
        for i, value in enumerate(start):
            rows[row, i] = value
        for i, count in enumerate(levels):
            draw = draws[row, i]
            rows[row, len(start) + i] = int(draw * count) / max(count - 1, 1) if count else draw
    return rows


def _leaves(space: Any, name: str) -> Iterator[Any]:
    if isinstance(space, spaces.Tuple):
        for part in space.spaces:
            yield from _leaves(part, name)
    elif isinstance(space, spaces.Box | spaces.Discrete | spaces.MultiDiscrete):
        yield space
    else:
        raise InputError(
            f"the {name} space must be a Gymnasium Box, Discrete or MultiDiscrete, "
            f"or a Tuple of them, not {type(space).__name__}"
        )


def _ranges(leaf: Any) -> Floats:
    """Rows: the lowest value, the highest and the levels of each number in `leaf`."""
    if isinstance(leaf, spaces.Box):
        rows = leaf.low, leaf.high, np.zeros(leaf.shape)
    else:
        count = leaf.n if isinstance(leaf, spaces.Discrete) else leaf.nvec
        rows = leaf.start, leaf.start + count - 1, count
    return np.array(rows, float).reshape(3, -1)


def _choices(leaf: Any) -> Floats:
    """How many values each number in `leaf` takes; 0 if it is continuous, or as good as."""
    low, high, _ = _ranges(leaf)
    return np.where((leaf.dtype.kind != "f") & (high - low < 2**52), high - low + 1, 0)


def _assemble(space: Any, numbers: Floats) -> Any:
    """The member of `space` that holds `numbers`."""
    if (shape := space.shape) is None:
        ends = pairwise(accumulate(map(_size, space.spaces), initial=0))
        return tuple(map(_assemble, space.spaces, [numbers[start:end] for start, end in ends]))
    value = (numbers if space.dtype.kind == "f" else np.rint(numbers)).astype(space.dtype)
    return value[0] if type(space) is spaces.Discrete else value.reshape(shape)


def _size(space: Any) -> int:
    return sum(map(_size, space.spaces)) if space.shape is None else math.prod(space.shape)


class Scaler:
    """One number from 0 to 1 for each number in a space.

    An outcome is the same vector with each discrete number spread into one column per value, so
    that a mean of outcomes is a set of probabilities.
    """

    def __init__(self, space: Any, name: str, bounds: Bounds | None = None) -> None:
        self.space, self.name = space, name
        leaves = list(_leaves(space, name))
        self.size = _size(space)
        self._check_width(self.size)
        self.low, self.high, levels = np.hstack([_ranges(leaf) for leaf in leaves])
        self.levels: Levels = levels.astype(np.int64)
        self.width = int(np.maximum(levels, 1).sum())
        self._check_width(self.width)
        self._bound(bounds)
        self.span = self.high - self.low
        self._table = np.array([self.low, self.high, self.span, self.levels])
        self._choices = np.hstack([_choices(leaf) for leaf in leaves]).astype(np.int64)
        self._warned = False
        self._discrete = np.flatnonzero(self.levels)
        self._columns = np.cumsum(np.maximum(self.levels, 1)) - np.maximum(self.levels, 1)

    def _check_width(self, width: int) -> None:
        if not 0 < width <= MAX_WIDTH:
            raise InputError(
                f"the {self.name} space must hold 1 to {MAX_WIDTH} numbers and discrete values, "
                f"not {width}"
            )

    def _bound(self, bounds: Bounds | None) -> None:
        """Fill in the bounds that the space lacks."""
        keyword = f"{self.name}_bounds=(low, high)"
        if bounds is not None:
            try:
                low, high = (np.broadcast_to(np.ravel(b).astype(float), self.size) for b in bounds)
            except (TypeError, ValueError):
                raise InputError(f"{keyword} takes one number or {self.size} for each") from None
            self.low = np.where(self.low <= -UNBOUNDED, low, self.low)
            self.high = np.where(self.high >= UNBOUNDED, high, self.high)
        bounded = (abs(self.low) < UNBOUNDED) & (abs(self.high) < UNBOUNDED)
        if not bounded.all():
            where = np.flatnonzero(~bounded).tolist()
            raise InputError(f"the {self.name} space has no bounds at {where}: pass {keyword}")
        if (self.low > self.high).any():
            raise InputError(f"{keyword} puts a low bound above its high bound")

    def encode(self, value: Any) -> Floats:
        """A number past a bound reads as the bound."""
        return self.encode_with_excess(value)[0]

    def encode_with_excess(self, value: Any) -> tuple[Floats, Floats | None]:
        """Also how far each column of the outcome lies past its bound, if any does."""
        vector = self._flatten(self.space, value)
        wrong, outside = _scale(vector, self._table)
        if wrong >= 0:
            expected = f"a whole number from {self.low[wrong]:g} to {self.high[wrong]:g}"
            raise InputError(
                f"number {wrong} of the {self.name} is {vector[wrong]:g}, "
                f"but must be {expected if self.levels[wrong] else 'finite, not NaN or infinity'}"
            )
        if outside < 0:
            return vector, None
        if not self._warned:
            warnings.warn(
                f"number {outside} of the {self.name} is "
                f"{self._flatten(self.space, value)[outside]:g}, outside its bounds of "
                f"{self.low[outside]:g} to {self.high[outside]:g}. Nothing past a bound can be "
                f"learned: widen the space, or {self.name}_bounds",
                RuntimeWarning,
                stacklevel=2,
            )
            self._warned = True
        within, excess = vector.clip(0, self.span > 0), np.zeros(self.width)
        excess[self._columns] = vector - within
        return within, excess

    def _flatten(self, space: Any, value: Any) -> Floats:
        if (shape := space.shape) is None:
            if not isinstance(value, tuple | list) or len(value) != len(space):
                raise InputError(f"the {self.name} must be a tuple of {len(space)}: {value!r:.60}")
            return np.concatenate(list(map(self._flatten, space.spaces, value)))
        try:
            numbers = np.array(value, float)
        except (TypeError, ValueError, OverflowError):
            raise InputError(f"the {self.name} must be numbers, not {value!r:.60}") from None
        if numbers.shape != shape:
            raise InputError(f"the {self.name} must have shape {shape}, not {numbers.shape}")
        return numbers.ravel()

    def decode(self, vector: Floats) -> Any:
        """The member of the space that `vector` stands for."""
        return _assemble(self.space, _unscale(vector, self._table))

    def sample(self, count: int, rng: np.random.Generator, after: Floats) -> Floats:
        """`count` rows, each of `after` and then a uniform draw from the space."""
        return _append(after, rng.random((count, self.size)), self._choices)

    def outcome(self, vector: Floats) -> Floats:
        if not len(self._discrete):
            return vector
        outcome, discrete = np.zeros(self.width), self._discrete
        outcome[self._columns] = vector * (self.levels == 0)
        outcome[self._columns[discrete] + np.rint(vector * self.span)[discrete].astype(int)] = 1.0
        return outcome

    def likeliest(self, outcome: Floats) -> Floats:
        """The vector that a predicted `outcome` stands for."""
        vector = np.minimum(np.maximum(outcome[self._columns], 0.0), 1.0)
        for i in self._discrete:
            start, count = self._columns[i], self.levels[i]
            vector[i] = outcome[start : start + count].argmax() / max(count - 1, 1)
        return vector
