"""The two neural fields, which stand for the superficial and deep superior colliculus."""

from collections.abc import Callable

import numpy as np
from numba import njit

from curiobot.core.arrays import Map
from curiobot.core.state import Stateful
from curiobot.gaze import settings
from curiobot.gaze.kernels import gaussian
from curiobot.gaze.signals import FIELD

_ZERO = np.float32(0)
_UNITS = FIELD[0] * FIELD[1]


def truncated_tanh(values: np.ndarray) -> Map:
    return np.tanh(np.maximum(values, _ZERO))


class NeuralField(Stateful):
    """A sheet of leaky integrators, whose recurrent input is `lateral(activity)` = W · f."""

    remembers = ("activity",)

    def __init__(self, tau: float, lateral: Callable[[Map], Map]) -> None:
        self.rate = np.float32(1 / tau)
        self.lateral = lateral
        self.reset()

    def reset(self) -> None:
        self.activity = np.zeros(FIELD, np.float32)

    def step(self, drive: Map) -> Map:
        f = self.activity
        self.activity = np.tanh(_integrate(f, drive, self.lateral(f), self.rate))
        return self.activity


@njit(cache=True, nogil=True)
def _integrate(f: Map, drive: Map, lateral: Map, rate: np.float32) -> Map:
    """Eq. 1, but for its tanh, which NumPy does faster."""
    return np.maximum(f + rate * (drive - f + lateral), _ZERO)


class Noise:
    """Normal noise for each unit, picked by 16 random bits from a pool, which beats drawing it."""

    def __init__(self, sd: float) -> None:
        half = np.random.default_rng(0).normal(0, sd, 1 << 15)
        self._pool = np.concatenate([half, -half]).astype(np.float32)

    def draw(self, rng: np.random.Generator) -> Map:
        bits = rng.bit_generator.random_raw(_UNITS // 4 + 1).view(np.uint16)
        return self._pool.take(bits[:_UNITS]).reshape(FIELD)


def field_i(given: settings.FieldI) -> NeuralField:
    """Mexican-hat connections: a bubble forms on each salient thing."""
    excite = gaussian(FIELD, given.excitation_sigma)
    inhibit = gaussian(FIELD, given.inhibition_sigma)
    return NeuralField(given.tau, lambda f: excite(f) - inhibit(f))


def field_ii(given: settings.FieldII) -> NeuralField:
    """Global inhibition: only one bubble survives."""
    excite = gaussian(FIELD, given.excitation_sigma, given.excitation)
    inhibition = np.float32(given.inhibition)
    return NeuralField(given.tau, lambda f: excite(f) - inhibition * f.sum())
