"""Experts: each predicts the next senses, S(t+1), from the sensorimotor vector SM(t)."""

import math
from collections.abc import Mapping
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from curiobot.core.arrays import Floats
from curiobot.core.compiling import compiled
from curiobot.core.state import State, Stateful
from curiobot.explore.exemplars import Exemplars
from curiobot.explore.settings import ExploreSettings
from curiobot.explore.spaces import Layout

INITIAL_WEIGHT = 0.1
FLAT_SPOT = 0.1  # added to the sigmoid's slope, so that a saturated output can still learn


class Expert(Protocol):
    """One category's predictor, built as `Expert(settings, layout, rng)`. Numbers are 0 to 1."""

    def predict(self, x: Floats) -> Floats: ...

    def learn(self, x: Floats, outcome: Floats) -> float:
        """Take one example. Returns the summed squared error that it made before learning."""

    def state(self) -> State: ...

    def restore(self, state: Mapping[str, np.ndarray]) -> None: ...


@compiled
def _inputs(x: Floats, signed: NDArray[np.bool_]) -> Floats:
    inputs = np.empty(len(x))
    for i in range(len(x)):
        inputs[i] = x[i] + signed[i] * (x[i] - 1)
    return inputs


@compiled
def _forward(weights: Floats, inputs: Floats) -> Floats:
    outputs = np.empty(len(weights))
    for j in range(len(weights)):
        net = weights[j, -1]
        for i in range(len(inputs)):
            net += weights[j, i] * inputs[i]
        outputs[j] = 1 / (1 + math.exp(-net))
    return outputs


@compiled
def _delta_rule(
    weights: Floats, x: Floats, signed: NDArray[np.bool_], target: Floats, rate: float
) -> float:
    error, inputs = 0.0, _inputs(x, signed)
    for j, output in enumerate(_forward(weights, inputs)):
        miss = target[j] - output
        error += miss * miss
        step = rate * miss * (output * (1 - output) + FLAT_SPOT)
        weights[j, -1] += step
        for i in range(len(inputs)):
            weights[j, i] += step * inputs[i]
    return error


class Perceptron(Stateful):
    """The paper's expert: one layer of sigmoid units, trained by backpropagation.

    An input runs from 0 to 1, as the paper's do, or from -1 to 1 if its space is signed.
    """

    remembers = ("weights",)

    def __init__(self, settings: ExploreSettings, layout: Layout, rng: np.random.Generator) -> None:
        self.rate, self.signed = settings.expert.rate, layout.signed
        shape = layout.outcomes, len(layout.signed) + 1  # the last column is the bias
        self.weights = rng.random(shape)  # scaled in place, which is quicker than `uniform`
        self.weights *= 2 * INITIAL_WEIGHT
        self.weights -= INITIAL_WEIGHT

    def predict(self, x: Floats) -> Floats:
        return _forward(self.weights, _inputs(x, self.signed))

    def learn(self, x: Floats, outcome: Floats) -> float:
        return _delta_rule(self.weights, x, self.signed, outcome, self.rate)


class NearestNeighbour(Stateful):
    """The original IAC's expert: what followed the most similar exemplar."""

    remembers = ("exemplars",)

    def __init__(self, settings: ExploreSettings, layout: Layout, rng: np.random.Generator) -> None:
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
