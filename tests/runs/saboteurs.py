"""Rewards that misbehave, for a sweep to survive."""

import os
import signal

from curiobot.gaze.reward import MovementReward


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
