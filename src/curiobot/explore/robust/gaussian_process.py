"""A small Gaussian process (Rasmussen and Williams 2006, chapters 2 and 5).

In units of an output's noise variance, the covariance of the exemplars is K = I + gain k, where
k = (1 + d / 16)^-16, d is a weighted squared distance, and two different discrete values are 1
apart. The loops are compiled, since on so few exemplars NumPy and LAPACK take four times as long
to tune a process. With no BLAS, no result depends on the number of threads either.
"""

import math
from typing import NamedTuple

import numpy as np

from curiobot.core.arrays import Floats
from curiobot.core.compiling import ZERO, compiled, span
from curiobot.explore.spaces import Levels

LEAST_NOISE = 1e-9  # variance
LEAST_SHARE = 0.05  # of the outputs' mean noise, added to each, so that no exact one rules the fit
DOUBT = 5.0  # nats of evidence that it takes to believe in a pattern
SPARSITY = 0.25  # the prior on an input's weight w is exp(-SPARSITY sqrt w)
LOG_WEIGHT, LOG_GAIN = (-9.0, 7.0), (-3.0, 14.0)

# The rows of a verdict, which has a column for each output.
MEAN, VARIANCE, LEVEL, NOISE, ODDS, BELIEF = range(6)


class Process(NamedTuple):
    """Room for exemplars, of which the first `n` are in use. One more is one more column of U."""

    n: int
    inputs: Floats  # a column to an exemplar
    targets: Floats  # a row to an exemplar: 1, then its outcome
    levels: Levels
    scales: Floats  # each input's weight, then the gain
    upper: Floats  # U, where K = U'U
    white: Floats  # the inverse of U', times `targets`


@compiled
def _add_row(to: Floats, row: int, factor: float, source: Floats, other: int, count: int) -> None:
    for i in range(count):
        to[row, i] += factor * source[other, i]


@compiled
def _apart(one: float, other: float, discrete: bool) -> float:
    return 1.0 * (one != other) if discrete else (one - other) ** 2


@compiled
def _nearness(gp: Process, n: int, x: Floats) -> Floats:
    """1 / (1 + d / 16), from `x` to each of the first `n` inputs."""
    near = np.ones(n)
    for d, value in enumerate(x):
        weight, discrete = gp.scales[d] / 16, gp.levels[d] > 0
        for i in range(n):
            near[i] += weight * _apart(gp.inputs[d, i], value, discrete)
    return 1 / near


@compiled
def _project(gp: Process, n: int, x: Floats) -> tuple[Floats, float]:
    """The whitened covariances of `x` with `n` exemplars, and the function's variance there."""
    along, variance = _nearness(gp, n, x), gp.scales[-1]
    for i in range(n):
        along[i] = variance * along[i] ** 16
    for i in range(n):  # forward substitution
        solved = along[i] = along[i] / gp.upper[i, i]
        variance -= solved**2
        for j in span(i + 1, n):
            along[j] -= solved * gp.upper[i, j]
    return along, max(variance, 0.0)


@compiled
def predict(gp: Process, verdict: Floats, x: Floats) -> Floats:
    """Each output with a pattern (Eq. 2.25) and with none, averaged by their odds."""
    along, sums = _project(gp, gp.n, x)[0], np.zeros(gp.white.shape[1])
    for i in range(gp.n):
        for j in range(len(sums)):
            sums[j] += along[i] * gp.white[i, j]
    for j in range(verdict.shape[1]):
        shaped, plain = sums[1 + j] + verdict[LEVEL, j] * (1 - sums[0]), verdict[MEAN, j]
        sums[1 + j] = min(max(plain + verdict[BELIEF, j] * (shaped - plain), 0.0), 1.0)
    return sums[1:]


@compiled
def _regress(rows: Floats, column: int) -> tuple[float, float]:
    """Regress `column` on the first: the coefficient, and the variance left."""
    weight, total, variance = 1e-12, 0.5 * 1e-12, LEAST_NOISE
    for i in range(len(rows)):
        weight += rows[i, 0] ** 2
        total += rows[i, 0] * rows[i, column]
    for i in range(len(rows)):
        variance += (rows[i, column] - total / weight * rows[i, 0]) ** 2 * (1 / len(rows))
    return total / weight, variance


@compiled
def fit(gp: Process, start: int) -> Floats:
    """Add the exemplars from `start` on to `upper` and `white`. Returns the verdict on them all.

    MEAN and VARIANCE describe an output as a constant with noise, and LEVEL and NOISE as a pattern
    about a level with noise. ODDS are the log odds of the second, and BELIEF its probability.
    """
    n, upper, white = gp.n, gp.upper, gp.white
    for new in range(start, n):  # Cholesky's method, a column at a time
        along, variance = _project(gp, new, gp.inputs[:, new].copy())
        upper[new, new], left = math.sqrt(1 + variance), gp.targets[new].copy()
        for i in range(new):
            upper[i, new] = along[i]
            for j in range(len(left)):
                left[j] -= along[i] * white[i, j]
        for j in range(len(left)):
            white[new, j] = left[j] / upper[new, new]

    verdict, complexity = np.empty((6, white.shape[1] - 1)), 0.0
    for j in range(verdict.shape[1]):
        verdict[MEAN, j], verdict[VARIANCE, j] = _regress(gp.targets[:n], 1 + j)
        verdict[LEVEL, j], verdict[NOISE, j] = _regress(white[:n], 1 + j)
    for i in range(n):
        complexity += math.log(upper[i, i])
    floor = LEAST_SHARE * verdict[NOISE].mean()
    for j in range(verdict.shape[1]):
        # The floor under the plain model is larger by as much as would make the two tie.
        plain, shaped = verdict[VARIANCE, j], verdict[NOISE, j]
        plain += floor * min(plain / shaped, math.exp(2 * complexity / max(n, 1)))
        odds = n / 2 * math.log(plain / (shaped + floor)) - complexity - DOUBT  # Eq. 5.8
        verdict[NOISE, j], verdict[ODDS, j] = shaped + floor, odds
        verdict[BELIEF, j] = 1 / (1 + math.exp(min(-odds, 400.0)))
    return verdict


@compiled
def solve(gp: Process, verdict: Floats) -> tuple[Floats, Floats]:
    """The lower half of the inverse of K, and that inverse times each output less its level."""
    n = gp.n
    root, inverse, alpha = np.zeros((n, n)), np.zeros((n, n)), np.zeros((verdict.shape[1], n))
    for row in range(n):  # `root` is the inverse of U'
        root[row, row] = 1 / gp.upper[row, row]
        for earlier in range(row):
            _add_row(
                root, row, -gp.upper[earlier, row] * root[row, row], root, earlier, earlier + 1
            )
        for i in range(row + 1):
            _add_row(inverse, i, root[row, i], root, row, i + 1)
        for j, level in enumerate(verdict[LEVEL]):
            _add_row(alpha, j, gp.white[row, 1 + j] - level * gp.white[row, 0], root, row, row + 1)
    return inverse, alpha


@compiled
def slopes(gp: Process, verdict: Floats) -> Floats:
    """The gradient in log `scales` of the outputs' log evidence, averaged by belief (Eq. 5.9)."""
    inverse, alpha = solve(gp, verdict)
    size, gain, believed = len(gp.inputs), gp.scales[-1], verdict[BELIEF].sum()
    sums = np.zeros((size + 1, gp.n))
    for row in range(gp.n):
        for j in range(len(alpha)):
            share = verdict[BELIEF, j] / believed / verdict[NOISE, j]
            _add_row(inverse, row, -share * alpha[j, row], alpha, j, row + 1)
        pull, near = inverse[row], _nearness(gp, row, gp.inputs[:, row].copy())
        sums[size, row] -= gain * pull[row] / 2
        for i in range(row):
            sums[size, i] -= pull[i] * gain * near[i] ** 16
            pull[i] *= gain * near[i] ** 17
        for d in range(size):
            weight, value, discrete = gp.scales[d], gp.inputs[d, row], gp.levels[d] > 0
            for i in range(row):
                sums[d, i] += weight * pull[i] * _apart(gp.inputs[d, i], value, discrete)
    return sums.sum(axis=1)


@compiled
def climb(gp: Process, steps: int, stride: float) -> float:
    """Improve `scales` in place by Rprop (Riedmiller and Braun 1993). Returns their log odds.

    `fit` must then start again.
    """
    scales, size, best, best_scales = gp.scales, len(gp.inputs), -np.inf, gp.scales.copy()
    strides, last = np.full(len(scales), stride), np.zeros(len(scales))
    for step in range(steps):
        verdict = fit(gp, ZERO)
        odds = np.logaddexp(0.0, verdict[ODDS]).sum()  # that any output has a pattern
        odds = math.log(math.expm1(odds) + 1e-200) if odds < 30 else odds
        odds -= SPARSITY * np.sqrt(scales[:size]).sum()
        if odds > best:
            best, best_scales = odds, scales.copy()
        if step == steps - 1:
            break
        for d, slope in enumerate(slopes(gp, verdict) * max(verdict[BELIEF].sum(), 1.0)):
            low, high = LOG_WEIGHT if d < size else LOG_GAIN
            slope -= (d < size) * SPARSITY * math.sqrt(scales[d]) / 2
            strides[d] *= 1.2 if slope * last[d] > 0 else 0.5 if slope * last[d] < 0 else 1.0
            moved = math.log(scales[d]) + math.copysign(strides[d], slope)
            scales[d], last[d] = math.exp(min(max(moved, low), high)), slope
    for d in range(len(scales)):
        scales[d] = best_scales[d]
    return best
