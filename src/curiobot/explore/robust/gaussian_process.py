"""The arithmetic of a small Gaussian process (Rasmussen and Williams 2006, chapters 2 and 5).

In units of an output's noise variance, the covariance of the exemplars is K = I + gain k, where
k = (1 + d / 16)^-16, d is a weighted squared distance, and two different discrete values are 1
apart. `scales` holds each input's weight, then the gain. K = U'U is kept as `upper`, so one more
exemplar is one more column. An exemplar is a column of `inputs` and a row of `targets`, which
holds a 1 and then its outcome. `white` is `targets` times the inverse of U'.
"""

import math

import numpy as np

from curiobot.core.arrays import Floats
from curiobot.core.compiling import ZERO, compiled, span
from curiobot.explore.robust.triangles import add_rows, invert, substitute
from curiobot.explore.spaces import Levels

LEAST_NOISE = 1e-9  # variance
LEAST_SHARE = 0.05  # of the outputs' mean noise, added to each, so that no exact one rules the fit
DOUBT = 5.0  # nats of evidence that it takes to believe in a pattern
SPARSITY = 0.25  # the prior on an input's weight w is exp(-SPARSITY sqrt w)
LOG_WEIGHT, LOG_GAIN = (-9.0, 7.0), (-3.0, 14.0)

# The rows of a verdict, which has a column for each output.
MEAN, VARIANCE, LEVEL, NOISE, ODDS, BELIEF = range(6)


@compiled
def _nearness(inputs: Floats, n: int, x: Floats, levels: Levels, scales: Floats) -> Floats:
    """1 / (1 + d / 16), from `x` to each of the first `n` inputs."""
    near = np.ones(n)
    for d in range(len(x)):
        weight, value = scales[d] / 16, x[d]
        if levels[d]:
            for i in span(0, n):
                near[i] += weight * (inputs[d, i] != value)
        else:
            for i in span(0, n):
                near[i] += weight * (inputs[d, i] - value) ** 2
    for i in span(0, n):
        near[i] = 1 / near[i]
    return near


@compiled
def _project(
    inputs: Floats, n: int, x: Floats, levels: Levels, scales: Floats, upper: Floats
) -> tuple[Floats, float]:
    """The whitened covariances of `x` with the exemplars, and the function's variance there."""
    along, variance = _nearness(inputs, n, x, levels, scales), scales[-1]
    for i in span(0, n):
        along[i] = variance * along[i] ** 16
    substitute(upper, along, ZERO, n, n)
    for i in range(n):
        variance -= along[i] ** 2
    return along, max(variance, 0.0)


@compiled
def predict(
    inputs: Floats,
    n: int,
    x: Floats,
    levels: Levels,
    scales: Floats,
    upper: Floats,
    white: Floats,
    verdict: Floats,
) -> Floats:
    """Each output with a pattern (Eq. 2.25) and with none, averaged by their odds."""
    along, sums = _project(inputs, n, x, levels, scales, upper)[0], np.zeros(white.shape[1])
    add_rows(sums, 1.0, along, white)
    for j in range(verdict.shape[1]):
        shaped, plain = sums[1 + j] + verdict[LEVEL, j] * (1 - sums[0]), verdict[MEAN, j]
        sums[1 + j] = min(max(plain + verdict[BELIEF, j] * (shaped - plain), 0.0), 1.0)
    return sums[1:]


@compiled
def _centre(rows: Floats, n: int, means: Floats, variances: Floats) -> None:
    """Regress each later column on the first: the coefficients, and the variances left."""
    weight = 1e-12
    for j in range(len(means)):
        means[j], variances[j] = 0.5 * weight, LEAST_NOISE
    one = np.uint64(1)
    for i in range(n):
        first = rows[i, 0]
        weight += first**2
        for j in span(0, len(means)):
            means[j] += first * rows[i, one + j]
    for j in range(len(means)):
        means[j] /= weight
    for i in range(n):
        first = rows[i, 0]
        for j in span(0, len(means)):
            variances[j] += (rows[i, one + j] - means[j] * first) ** 2 * (1 / n)


@compiled
def fit(
    inputs: Floats,
    targets: Floats,
    start: int,
    n: int,
    levels: Levels,
    scales: Floats,
    upper: Floats,
    white: Floats,
) -> Floats:
    """Add exemplars `start` to `n` to `upper` and `white`. Returns the verdict on all `n`.

    MEAN and VARIANCE describe an output as a constant with noise, and LEVEL and NOISE as a pattern
    about a level with noise. ODDS are the log odds of the second, and BELIEF its probability.
    """
    x, left = np.empty(len(inputs)), np.empty(targets.shape[1])
    for new in range(start, n):
        for d in range(len(x)):
            x[d] = inputs[d, new]
        along, variance = _project(inputs, new, x, levels, scales, upper)
        upper[new, new] = math.sqrt(1 + variance)
        for c in range(len(left)):
            left[c] = targets[new, c]
        for i in range(new):
            upper[i, new] = along[i]
        add_rows(left, -1.0, along, white)
        for c in range(len(left)):
            white[new, c] = left[c] / upper[new, new]

    verdict, complexity = np.empty((6, len(left) - 1)), 0.0
    _centre(targets, n, verdict[MEAN], verdict[VARIANCE])
    _centre(white, n, verdict[LEVEL], verdict[NOISE])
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
def duals(root: Floats, white: Floats, verdict: Floats) -> Floats:
    """Each output less its level, times the inverse of K. `root` is the inverse of U'."""
    alphas = np.zeros((verdict.shape[1], len(root)))
    for j in range(len(alphas)):
        for row in range(len(root)):
            factor = white[row, 1 + j] - verdict[LEVEL, j] * white[row, 0]
            for i in span(0, row + 1):
                alphas[j, i] += factor * root[row, i]
    return alphas


@compiled
def slopes(
    inputs: Floats, levels: Levels, scales: Floats, root: Floats, white: Floats, verdict: Floats
) -> Floats:
    """The gradient in log `scales` of the outputs' log evidence, averaged by belief (Eq. 5.9)."""
    n, size, gain = len(root), len(inputs), scales[-1]
    alphas, believed = duals(root, white, verdict), verdict[BELIEF].sum()
    sums, pull, x = np.zeros((size + 1, n)), np.empty(n), np.empty(size)
    for row in range(n):  # of (alpha alpha' / noise - inverse of K), up to the diagonal
        pull.fill(0.0)
        for below in range(row, n):
            factor = root[below, row]
            for i in span(0, row + 1):
                pull[i] -= factor * root[below, i]
        for j in range(len(alphas)):
            factor = verdict[BELIEF, j] / believed * alphas[j, row] / verdict[NOISE, j]
            for i in span(0, row + 1):
                pull[i] += factor * alphas[j, i]
        for d in range(size):
            x[d] = inputs[d, row]
        near = _nearness(inputs, row, x, levels, scales)
        sums[size, row] += gain * pull[row] / 2
        for i in span(0, row):
            pull[i] *= gain * near[i] ** 16
            sums[size, i] += pull[i]
            pull[i] *= near[i]
        for d in range(size):
            weight, value, discrete = scales[d], x[d], levels[d] > 0
            for i in span(0, row):
                apart = 1.0 * (inputs[d, i] != value) if discrete else (inputs[d, i] - value) ** 2
                sums[d, i] -= weight * pull[i] * apart
    gradient = np.zeros(size + 1)
    for d in range(size + 1):
        for i in range(n):
            gradient[d] += sums[d, i]
    return gradient


@compiled
def climb(
    inputs: Floats,
    targets: Floats,
    n: int,
    levels: Levels,
    scales: Floats,
    steps: int,
    stride: float,
) -> float:
    """Improve `scales` in place by Rprop (Riedmiller and Braun 1993). Returns their log odds."""
    trial, best, size = scales.copy(), -np.inf, len(inputs)
    upper, white = np.empty((n, n)), np.empty((n, targets.shape[1]))
    strides, last = np.full(len(scales), stride), np.zeros(len(scales))
    for step in range(steps):
        verdict = fit(inputs, targets, ZERO, n, levels, trial, upper, white)
        odds = 0.0  # that any output has a pattern
        for own in verdict[ODDS]:
            odds += max(own, 0.0) + math.log1p(math.exp(-abs(own)))
        odds = math.log(math.expm1(odds) + 1e-200) if odds < 30 else odds
        for d in range(size):
            odds -= SPARSITY * math.sqrt(trial[d])
        if odds > best:
            best = odds
            for d in range(len(scales)):
                scales[d] = trial[d]
        if step == steps - 1:
            break
        gradient = slopes(inputs, levels, trial, invert(upper, n), white, verdict)
        for d in range(len(scales)):
            low, high = LOG_WEIGHT if d < size else LOG_GAIN
            slope = gradient[d] * max(verdict[BELIEF].sum(), 1.0)
            slope -= (d < size) * SPARSITY * math.sqrt(trial[d]) / 2
            strides[d] *= 1.2 if slope * last[d] > 0 else 0.5 if slope * last[d] < 0 else 1.0
            moved = math.log(trial[d]) + math.copysign(strides[d], slope)
            trial[d], last[d] = math.exp(min(max(moved, low), high)), slope
    return best
