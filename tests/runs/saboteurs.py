"""Rewards that misbehave, for a run or a sweep to survive."""

import os
import signal

import numpy as np

from curiobot.gaze.paper.reward import MovementReward
from curiobot.gaze.signals import Reward


class Raises(MovementReward):
    def step(self, motion, view):
        if os.environ.get("MENDED"):
            return super().step(motion, view)
        raise ValueError("=no reward today")


class Dies(MovementReward):
    def step(self, motion, view):
        if not os.environ.get("MENDED"):
            os.kill(os.getpid(), signal.SIGKILL)
        return super().step(motion, view)


class Diverges:
    """Its memory holds NaN from its fourth step, and its reward from its sixth."""

    def __init__(self, settings, rng):
        self.steps = 0

    def step(self, motion, view):
        self.steps += 1
        return (Reward(np.nan if self.steps > 5 else 0.0),)

    def state(self):
        return {"steps": np.array(self.steps), "sum": np.array(np.nan if self.steps > 3 else 0.0)}

    def restore(self, state):
        self.steps = int(state["steps"])
