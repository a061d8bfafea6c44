"""The two neural fields, which stand for the superficial and deep superior colliculus."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from curiobot.core.arrays import Map
from curiobot.core.compiling import njit
from curiobot.core.state import Stateful
from curiobot.gaze import settings
from curiobot.gaze.filters import gaussian
from curiobot.gaze.signals import FIELD

_ZERO = np.float32(0)
_UNITS = FIELD[0] * FIELD[1]
_REST = np.zeros(FIELD, np.float32)
_POOL = 1 << 15


def truncated_tanh(values: np.ndarray) -> Map:
    return np.tanh(np.maximum(values, _ZERO))


class NeuralField(Stateful):
    """A sheet of leaky integrators, whose recurrent input is `lateral(activity)` = W · f."""

    remembers = ("activity",)

    def __init__(self, tau: float, lateral: Callable[[Map], Map]) -> None:
        self.rate = 1 / tau
        self.lateral = lateral
        self.reset()

    def reset(self) -> None:
        self.activity = _REST

    def step(self, drive: Map) -> Map:
        f = self.activity
        lateral = _REST if f is _REST else self.lateral(f)
        self.activity = np.tanh(_integrate(f, drive, lateral, self.rate))
        return self.activity


@njit(cache=True, nogil=True)
def _integrate(f: Map, drive: Map, lateral: Map, rate: float) -> Map:
    """Eq. 1, but for its tanh, which NumPy does faster."""
    potential = np.empty(f.shape, np.float32)
    for y in range(len(f)):
        for x in range(f.shape[1]):
            change = np.float32(rate) * (drive[y, x] - f[y, x] + lateral[y, x])
            potential[y, x] = max(f[y, x] + change, _ZERO)
    return potential


class Noise:
    """Normal noise for each unit, picked by 16 random bits from a pool, which beats drawing it."""

    def __init__(self, sd: float) -> None:
        self._pool = np.random.default_rng(0).normal(0, sd, _POOL).astype(np.float32)

    def draw(self, rng: np.random.Generator) -> Map:
        return _pick(self._pool, rng.bit_generator.random_raw(_UNITS // 4 + 1).view(np.uint16))


@njit(cache=True, nogil=True)
def _pick(pool: Map, bits: NDArray[np.uint16]) -> Map:
    """The low 15 bits choose a number, and the highest its sign."""
    noise = np.empty(FIELD, np.float32)
    units = noise.ravel()
    for i in range(_UNITS):
        units[i] = pool[bits[i] & (_POOL - 1)]
    for i in range(_UNITS):  # apart, so that the loop above has many reads of the pool under way
        units[i] = -units[i] if bits[i] >= _POOL else units[i]
    return noise


def field_i(given: settings.FieldI) -> NeuralField:
    """Mexican-hat connections: a bubble forms on each salient thing."""
    excite = gaussian(FIELD, given.excitation_sigma)
    inhibit = gaussian(FIELD, given.inhibition_sigma)
    return NeuralField(given.tau, lambda f: excite(f) - inhibit(f))


def field_ii(given: settings.FieldII) -> NeuralField:
    """Global inhibition: only one bubble survives."""
    excite = gaussian(FIELD, given.excitation_sigma, given.excitation)
    inhibition = np.float32(given.inhibition)
    return NeuralField(given.tau, lambda f: excite(f) - inhibition * np.add.reduce(f, None))
