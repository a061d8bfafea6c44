"""The two neural fields, which stand for the superficial and deep superior colliculus (Eq. 1).

Their weights W depend only on the distance between two units, so W · f is a convolution.
"""

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.compiling import njit
from curiobot.core.state import Stateful
from curiobot.gaze import settings
from curiobot.gaze.filters import Separable, gaussian
from curiobot.gaze.signals import FIELD


class NeuralField(Stateful):
    """A sheet of leaky integrators, whose weights W are `w` less a global `inhibition`."""

    remembers = ("activity",)

    def __init__(self, tau: float, w: Separable, inhibition: float = 0.0) -> None:
        self.tau, self.w, self.inhibition = tau, w, inhibition
        self.reset()

    def reset(self) -> None:
        self.activity = np.zeros(FIELD, np.float32)

    def step(self, i: Map) -> Map:
        f = self.activity
        self.activity = np.tanh(_integrate(f, i, self.w(f), self.inhibition, self.tau))
        return self.activity


@njit(cache=True, nogil=True)
def _integrate(f: Map, i: Map, local: Map, inhibition: float, tau: float) -> Map:
    """Eq. 1 inside its tanh, which is truncated at zero."""
    f, i = f.ravel(), i.ravel()
    wf = local.ravel() - np.float32(inhibition * f.sum() if inhibition else 0)
    return np.maximum(f + np.float32(1 / tau) * (-f + i + wf), np.float32(0)).reshape(FIELD)


def field_i(given: settings.FieldI) -> NeuralField:
    """Mexican-hat connections: a bubble forms on each salient thing."""
    w = gaussian(FIELD, given.excitation_sigma) - gaussian(FIELD, given.inhibition_sigma)
    return NeuralField(given.tau, w)


def field_ii(given: settings.FieldII) -> NeuralField:
    """Global inhibition: only one bubble survives."""
    w = gaussian(FIELD, given.excitation_sigma, given.excitation)
    return NeuralField(given.tau, w, given.inhibition)
