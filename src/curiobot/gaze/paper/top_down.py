"""The top-down component: the SOM feeds the actor-critic, which learns once for each saccade."""

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.paper.actor_critic import ActorCritic
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import FIELD, Critique, Reward, View
from curiobot.gaze.som import INPUTS, SelfOrganisingMap, normalise

# A saccade at t moves the head for frame t + 1, so what it causes can first be seen at t + 2.
OUTCOME_DELAY = 2


class WarmUp(Stateful):
    """The foveas of the bottom-up exploration that pre-trains the SOM."""

    remembers = ("samples", "count")
    resizable = ("samples",)

    def __init__(self, steps: int) -> None:
        self.samples = np.zeros((steps, INPUTS), np.float32)
        self.count = 0

    @property
    def over(self) -> bool:
        return len(self.samples) == 0

    def add(self, x: Map) -> Map | None:
        """Keep `x`. With the last sample, hand them all over and forget them."""
        self.samples[self.count] = x
        self.count += 1
        if self.count < len(self.samples):
            return None
        samples, self.samples = self.samples, self.samples[:0].copy()
        return samples


class TopDown(Stateful):
    remembers = ("som", "warm_up", "actor_critic", "rng", "wait", "winner", "a", "g")

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        self.rng = rng
        self.som = SelfOrganisingMap(settings.som, rng)
        self.warm_up = WarmUp(settings.som.warmup_steps)
        self.actor_critic = ActorCritic(settings.actor_critic)
        # The last saccade: steps until its outcome (0: none is due), and what produced it.
        self.wait = self.winner = 0
        self.a = self.g = np.zeros(FIELD, np.float32)
        self._now: tuple[int, Map] | None = None  # this step's winner and vote

    def step(self, fovea: Map, reward: Reward, view: View) -> tuple[Map, Critique]:
        x, self._now = normalise(fovea), None
        if not self.warm_up.over:
            if view.learning and (samples := self.warm_up.add(x)) is not None:
                self.som.pretrain(samples, self.rng)
            return np.zeros(FIELD, np.float32), Critique()

        winner = self.som.winner(x)
        s, td_error = self.som.outputs[winner], 0.0
        if view.gap or not view.learning:
            self.wait = 0
        if self.wait == 1:
            s_before = self.som.outputs[self.winner]
            td_error = self.actor_critic.learn(s_before, self.a, self.g, reward.reward, s)
        self.wait = max(self.wait - 1, 0)
        a = self.actor_critic.vote(s)
        self._now = winner, a
        return a, Critique(winner, self.actor_critic.value(s), td_error)

    def feedback(self, field_ii: Map, target: Pose | None) -> None:
        if target is not None and self._now:
            self.wait, (self.winner, self.a), self.g = OUTCOME_DELAY, self._now, field_ii
