"""The paper's expert, which maps SM(t) to S(t+1) (section 1.3)."""

import math

import numpy as np
from numpy.typing import NDArray

from curiobot.core.arrays import Floats
from curiobot.core.compiling import compiled
from curiobot.core.state import Stateful
from curiobot.explore.settings import ExploreSettings
from curiobot.explore.spaces import VectorLayout

INITIAL_WEIGHT = 0.1
FLAT_SPOT = 0.1  # added to the sigmoid's slope, so that a saturated output can still learn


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

    def __init__(
        self, settings: ExploreSettings, layout: VectorLayout, rng: np.random.Generator
    ) -> None:
        self.rate, self.signed = settings.expert.rate, layout.signed
        shape = layout.outcomes, len(layout.signed) + 1  # the last column is the bias
        self.weights = rng.random(shape)  # scaled in place, which is quicker than `uniform`
        self.weights *= 2 * INITIAL_WEIGHT
        self.weights -= INITIAL_WEIGHT

    def predict(self, x: Floats) -> Floats:
        return _forward(self.weights, _inputs(x, self.signed))

    def learn(self, x: Floats, outcome: Floats) -> float:
        return _delta_rule(self.weights, x, self.signed, outcome, self.rate)
