"""Triangular factors, in loops that vectorise without reordering a sum.

Nothing here calls BLAS or allows fast maths, so no result depends on the number of threads, the
width of the processor's vectors or where an array lies in memory.
"""

import math

import numpy as np

from curiobot.core.arrays import Floats
from curiobot.core.compiling import compiled, span
from curiobot.explore.aligned import LINE


@compiled
def add_rows(total: Floats, sign: float, shares: Floats, rows: Floats) -> None:
    """Add to `total`, or take from it, a share of each of the first `rows` in turn."""
    fours = len(shares) - len(shares) % 4
    for i in range(0, fours, 4):  # four at a time, so that a total is seldom read and written
        a, b = sign * shares[i], sign * shares[i + 1]
        c, d = sign * shares[i + 2], sign * shares[i + 3]
        for j in span(0, len(total)):
            half = total[j] + a * rows[i, j] + b * rows[i + 1, j]
            total[j] = half + c * rows[i + 2, j] + d * rows[i + 3, j]
    for i in range(fours, len(shares)):
        a = sign * shares[i]
        for j in span(0, len(total)):
            total[j] += a * rows[i, j]


@compiled
def substitute(upper: Floats, vector: Floats, start: int, stop: int, width: int) -> None:
    """Forward substitution through rows `start` to `stop`, on the first `width` columns."""
    for row in range(start, stop):
        solved = vector[row] = vector[row] / upper[row, row]
        for i in span(row + 1, width):
            vector[i] -= solved * upper[row, i]


@compiled
def rotate(upper: Floats, vector: Floats, start: int, stop: int) -> float:
    """Fold `vector` into rows `start` to `stop` (Givens). Returns the product of the cosines."""
    product = 1.0
    for row in range(start, stop):
        length = math.sqrt(upper[row, row] ** 2 + vector[row] ** 2)
        cos, sin = upper[row, row] / length, vector[row] / length
        # Both hold zeros before the diagonal, so the loop may as well start on a cache line.
        for i in span(row - row % (LINE // 8), len(vector)):
            old, new = upper[row, i], vector[i]
            upper[row, i], vector[i] = cos * old + sin * new, cos * new - sin * old
        vector[row] = 0.0
        product *= cos
    return product


@compiled
def invert(upper: Floats, n: int) -> Floats:
    """The inverse of the transpose of the first `n` rows and columns."""
    root = np.zeros((n, n))
    for row in range(n):
        root[row, row] = 1 / upper[row, row]
        for earlier in range(row):
            factor = upper[earlier, row] * root[row, row]
            for i in span(0, earlier + 1):
                root[row, i] -= factor * root[earlier, i]
    return root
