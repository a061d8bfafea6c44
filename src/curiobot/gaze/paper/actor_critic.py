"""The actor-critic, whose actor is a map of votes for where to look next (Eqs. 3 to 7)."""

import math

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.compiling import njit
from curiobot.core.state import Stateful
from curiobot.gaze import settings
from curiobot.gaze.paper.fields import truncated_tanh
from curiobot.gaze.signals import FIELD
from curiobot.gaze.som import UNITS


class ActorCritic(Stateful):
    remembers = ("actor", "critic")

    def __init__(self, given: settings.ActorCritic) -> None:
        self.given = given
        self.actor = np.zeros((UNITS, math.prod(FIELD)), np.float32)  # the paper's Wa, transposed
        self.critic = np.zeros(UNITS, np.float32)

    def vote(self, s: Map) -> Map:
        return truncated_tanh(_weighted_rows(self.actor, s)).reshape(FIELD)  # Eq. 3

    def value(self, s: Map) -> float:
        return float(self.critic.dot(s))  # Eq. 4

    def learn(self, s: Map, a: Map, g: Map, reward: float, s_next: Map) -> float:
        """Learn from the saccade that field II's activity `g` made in state `s` under vote `a`."""
        given = self.given
        td_error = reward + given.discount * self.value(s_next) - self.value(s)  # Eq. 5
        self.critic += given.critic_rate * td_error * s  # Eq. 6
        _add_outer(self.actor, s, (given.actor_rate * td_error * (g - a) * g).ravel())  # Eq. 7
        return td_error


# s is zero far from the SOM's winner, and these two skip those rows. They also keep the sums in
# one order and on one core, which a threaded BLAS would not.


@njit(cache=True, nogil=True)
def _weighted_rows(weights: Map, s: Map) -> Map:
    total = np.zeros(weights.shape[1], np.float32)
    for unit in range(len(s)):
        share = s[unit]
        if share != 0:
            for i in range(len(total)):
                total[i] += share * weights[unit, i]
    return total


@njit(cache=True, nogil=True)
def _add_outer(weights: Map, s: Map, change: Map) -> None:
    for unit in range(len(s)):
        share = s[unit]
        if share != 0:
            for i in range(len(change)):
                weights[unit, i] += share * change[i]
