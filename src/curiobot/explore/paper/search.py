"""The nearest of many units: a rough search in single precision, with close calls settled exactly.

The answer is always that of a plain search in double precision, on any processor.
"""

import math

import numpy as np
from numpy.typing import NDArray

from curiobot.core.arrays import Floats, Indices
from curiobot.core.compiling import ZERO, compiled, njit, span
from curiobot.explore.aligned import LINE, aligned_zeros

Singles = NDArray[np.float32]

NONE = ZERO - 1  # no unit
BATCH = 10  # points measured together, while their distances stay in the fastest cache
WIDTH = LINE // 4  # numbers in a cache line
ROUNDING = 2.0**-24  # the relative error of single precision
UNDERFLOW = 1e-18  # a shorter distance may lose its square altogether


def new_sketch(units: Floats) -> tuple[Singles, Singles]:
    """`units` in single precision, a column to each so that loops vectorise, and room for sums.

    The sums have a row for each point of a batch, then one for the `lead` that points share.
    """
    count, size = units.shape
    table = aligned_zeros(size + BATCH + 1, count, np.float32)
    table[:size, :count] = units.T
    return table[:size], table[size:]


@njit(cache=True, fastmath={"contract"})
def _add_squares(
    sketch: Singles, count: int, points: Floats, start: int, stop: int, sums: Singles
) -> None:
    """Add dimensions `start` to `stop` to the squared distances of `points` from `count` units."""
    fours, width = stop - (stop - start) % 4, (count + WIDTH - 1) // WIDTH * WIDTH
    for d in range(start, fours, 4):  # four at a time, so that a sum is seldom read and written
        for p in range(len(points)):
            a, b = np.float32(points[p, d]), np.float32(points[p, d + 1])
            c, e = np.float32(points[p, d + 2]), np.float32(points[p, d + 3])
            for i in span(0, width):
                da, db = sketch[d, i] - a, sketch[d + 1, i] - b
                dc, de = sketch[d + 2, i] - c, sketch[d + 3, i] - e
                sums[p, i] = sums[p, i] + da * da + db * db + dc * dc + de * de
    for d in range(fours, stop):
        for p in range(len(points)):
            a = np.float32(points[p, d])
            for i in span(0, width):
                da = sketch[d, i] - a
                sums[p, i] += da * da


@compiled
def _begins(points: Floats, p: int, lead: Floats) -> bool:
    same = True
    for d in range(len(lead)):
        same &= points[p, d] == lead[d]
    return same


@compiled
def measure(sketch: Singles, count: int, points: Floats, lead: Floats, sums: Singles) -> int:
    """Put in `sums` the rough distances of a batch from the start of `points`. Returns its size.

    Its points begin with the same numbers, which `lead` keeps so that they are measured only once.
    """
    if not _begins(points, ZERO, lead):
        for d in range(len(lead)):
            lead[d] = points[0, d]
        for i in span(0, count):
            sums[BATCH, i] = 0
        _add_squares(sketch, count, points[:1], ZERO, len(lead), sums[BATCH:])
    batch = 0
    while batch < min(len(points), BATCH) and (batch == 0 or _begins(points, batch, lead)):
        for i in span(0, count):
            sums[batch, i] = sums[BATCH, i]
        batch += 1
    _add_squares(sketch, count, points[:batch], len(lead), len(sketch), sums)
    return batch


@compiled
def squared_distance(units: Floats, unit: int, x: Floats) -> float:
    total = 0.0
    for d in range(len(x)):
        total += (units[unit, d] - x[d]) ** 2
    return total


@compiled
def settle(units: Floats, count: int, x: Floats, rough: Singles, taken: int) -> int:
    """The first of the units nearest to `x`, other than `taken`, given their `rough` distances."""
    ranks, reach = rough.view(np.int32), 0.0  # in the same order, and integers vectorise
    for d in range(len(x)):
        reach = max(reach, abs(x[d]))
    if taken >= 0:
        rough[taken] = np.inf
    least = ranks[0]
    for i in span(0, count):
        least = min(least, ranks[i])
    ranks[count] = least  # a spare column, to read it as a distance

    # Rounding moves each end of a distance, and then scales it a little for each term of the sum.
    # Either of two rivals may be out by that much, and the bound is twice as wide again.
    slack = 8 * ROUNDING * reach * math.sqrt(len(x)) + UNDERFLOW
    bound = np.float32(((math.sqrt(rough[count]) + slack) * (1 + 4 * (len(x) + 4) * ROUNDING)) ** 2)
    rivals = nearest = np.int32(0)
    for i in span(0, count):
        close = not rough[i] > bound
        rivals = np.int32(rivals + close)
        nearest = np.int32(nearest + close * np.int32(i))
    if rivals == 1:
        return int(nearest)
    first, shortest = -1, np.inf
    for unit in range(count):
        if unit != taken and not rough[unit] > bound:
            distance = squared_distance(units, unit, x)
            if first < 0 or distance < shortest:
                first, shortest = unit, distance
    return first


@compiled
def nearest_units(
    units: Floats, count: int, points: Floats, sketch: Singles, lead: Floats, sums: Singles
) -> Indices:
    """For each row of `points`, the nearest of the first `count` rows of `units`."""
    nearest, done = np.empty(len(points), np.int64), 0
    while done < len(points):
        for row in range(measure(sketch, count, points[done:], lead, sums)):
            nearest[done] = settle(units, count, points[done], sums[row], NONE)
            done += 1
    return nearest
