"""A task in which curiosity can pay, because most of it is not worth learning."""

import math
from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from curiobot.core.arrays import Floats
from curiobot.core.errors import InputError, suggestion
from curiobot.explore.spaces import Scaler

KINDS = ("learnable", "noisy", "trivial")
TEN = ("learnable",) + ("noisy",) * 4 + ("trivial",) * 5
SENSOR_NOISE = 0.005  # SD


class Activities(gymnasium.Env[Floats, Any]):
    """Pick an activity and two inputs, a and b, and see one number. It never ends.

    A learnable activity gives 0.5 + 0.4 sin 6a cos 6b, a noisy one gives anything from 0 to 1,
    and a trivial one gives 0.5. Without `kinds` there are ten, of which one is learnable and four
    are noisy, in an order that `reset` draws from its seed.

    Action: ([a, b], activity). With `bins` it is [a, b, c], and nothing says that equal bins of c
    pick the activity, as with the paper's motors.
    Observation: [the number]. Reward: always 0.
    Info: the activity's `kind`. Score with it; never learn from it.
    """

    def __init__(self, kinds: Sequence[str] | None = None, bins: bool = False) -> None:
        self.bins = bins
        self.shuffled, self.kinds = kinds is None, list(TEN if kinds is None else kinds)
        for kind in self.kinds or [""]:
            if kind not in KINDS:
                raise InputError(f"unknown kind of activity '{kind}'; {suggestion(kind, KINDS)}")
        inputs = spaces.Box(0.0, 1.0, (2 + bins,), np.float64)
        choice = spaces.Discrete(len(self.kinds))
        self.action_space = inputs if bins else spaces.Tuple((inputs, choice))
        self.observation_space = spaces.Box(0.0, 1.0, (1,), np.float64)
        self._actions = Scaler(self.action_space, "action")

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        if self.shuffled and seed is not None:
            self.kinds = self.np_random.permutation(TEN).tolist()
        return np.array([0.5]), {}

    def action(self, a: float, b: float, activity: int, within: float = 0.5) -> Any:
        """An element of the action space. `within`, from 0 to 1, is its place in its bin."""
        if self.bins:
            return np.array([a, b, (activity + within) / len(self.kinds)])
        return np.array([a, b]), activity

    def _kind(self, action: Any) -> str:
        last = len(self.kinds) - 1
        chosen = min(max(int(action[2] * (last + 1)), 0), last) if self.bins else action[1]
        return self.kinds[chosen]

    def mean(self, action: Any) -> float:
        """The truth: what `action` gives on average."""
        a, b = action[:2] if self.bins else action[0]
        learnable = self._kind(action) == "learnable"
        return 0.5 + 0.4 * math.sin(6 * a) * math.cos(6 * b) if learnable else 0.5

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        self._actions.encode(action)  # refuses a wrong one
        kind = self._kind(action)
        value = self.np_random.random() if kind == "noisy" else self.mean(action)
        value += SENSOR_NOISE * self.np_random.standard_normal()
        return np.array([min(max(value, 0.0), 1.0)]), 0.0, False, False, {"kind": kind}
