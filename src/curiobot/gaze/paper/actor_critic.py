"""The actor-critic, whose actor is a map of votes for where to look next (Eqs. 3 to 7)."""

import math

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.compiling import njit
from curiobot.core.state import Stateful
from curiobot.gaze import settings
from curiobot.gaze.signals import FIELD
from curiobot.gaze.som import UNITS

FAINT = 1e-6  # an input from the SOM below this is lost in rounding


class ActorCritic(Stateful):
    """`s` is the SOM's output, `a` the actor's, and `g` the activity of field II."""

    remembers = ("actor", "critic")

    def __init__(self, given: settings.ActorCritic) -> None:
        self.given = given
        self.actor = np.zeros((UNITS, math.prod(FIELD)), np.float32)  # Wa, transposed
        self.critic = np.zeros(UNITS, np.float32)  # wc

    def vote(self, s: Map) -> Map:
        return np.tanh(_positive_product(self.actor, s))  # Eq. 3, truncated as in Eq. 1

    def value(self, s: Map) -> float:
        return float(self.critic.dot(s))  # Eq. 4

    def learn(self, s: Map, a: Map, g: Map, r: float, s_next: Map) -> float:
        """Learn from the saccade that `s`, `a` and `g` made. Returns the TD error δ."""
        given = self.given
        delta = r + given.discount * self.value(s_next) - self.value(s)  # Eq. 5
        self.critic += given.critic_rate * delta * s  # Eq. 6
        _add_outer(self.actor, s, (given.actor_rate * delta * (g - a) * g).ravel())  # Eq. 7
        return delta


# s is faint far from the SOM's winner, and these two skip those rows. They also keep the sums in
# one order and on one core, which a threaded BLAS would not.


@njit(cache=True, nogil=True)
def _positive_product(weights: Map, s: Map) -> Map:
    total = np.zeros(weights.shape[1], np.float32)
    for unit, share in enumerate(s):
        if share > FAINT:
            for i in range(len(total)):
                total[i] += share * weights[unit, i]
    return np.maximum(total, np.float32(0)).reshape(FIELD)


@njit(cache=True, nogil=True)
def _add_outer(weights: Map, s: Map, change: Map) -> None:
    for unit, share in enumerate(s):
        if share > FAINT:
            for i in range(len(change)):
                weights[unit, i] += share * change[i]
