"""The paper's expert, which maps SM(t) to S(t+1) (section 1.3)."""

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
def _forward(weights: Floats, x: Floats, signed: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """The network's inputs, and its outputs: y = sigmoid(bias + W inputs)."""
    inputs, net = x + signed * (x - 1), weights[:, -1].copy()
    for j, i in np.ndindex(len(net), len(inputs)):
        net[j] += weights[j, i] * inputs[i]
    return inputs, 1 / (1 + np.exp(-net))


@compiled
def _backpropagate(
    weights: Floats, x: Floats, signed: NDArray[np.bool_], target: Floats, rate: float
) -> float:
    """The delta rule, with no momentum. Returns the summed squared error."""
    inputs, outputs = _forward(weights, x, signed)
    for j, y in enumerate(outputs):
        step = rate * (target[j] - y) * (y * (1 - y) + FLAT_SPOT)
        weights[j, -1] += step
        for i in range(len(inputs)):
            weights[j, i] += step * inputs[i]
    return ((target - outputs) ** 2).sum()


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
        self.weights = rng.uniform(-INITIAL_WEIGHT, INITIAL_WEIGHT, shape)

    def predict(self, x: Floats) -> Floats:
        return _forward(self.weights, x, self.signed)[1]

    def learn(self, x: Floats, outcome: Floats) -> float:
        return _backpropagate(self.weights, x, self.signed, outcome, self.rate)
