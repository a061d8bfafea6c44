"""The rules of a gaze scene: when each light switches on, and how bright it is."""

import math
from bisect import bisect_right

import numpy as np

from curiobot.core.clock import nanoseconds
from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.worlds.gaze.scene import GazeScene, Light, onset_column

NEVER = -(1 << 62)  # ns


class Lights(Stateful):
    """Knows nothing of rendering, so that every simulator of a scene can share it."""

    remembers = ("now", "lit_at", "pressed", "pending", "caused", "rng")
    resizable = ("pending",)

    def __init__(self, scene: GazeScene, rng: np.random.Generator) -> None:
        self.lights, self.rng = scene.lights, rng
        self.buttons = [scene.named(one.button) if one.button else None for one in self.lights]
        self.schedules = [sorted(map(nanoseconds, light.times)) for light in self.lights]
        self.now = 0  # ns
        self.lit_at = np.array([0 if 0 in times else NEVER for times in self.schedules], np.int64)
        self.pressed = np.zeros(len(self.lights), bool)
        self.pending = np.zeros((0, 2), np.int64)  # presses yet to take effect: light, time due
        self.caused = 0  # lights that the gaze switched on just now

    def advance(self, duration: int, gaze: Pose) -> None:
        """Let `duration` nanoseconds pass with the camera pointing at `gaze`."""
        before, self.now = self.now, self.now + duration
        for i, light in enumerate(self.lights):
            if self._enters(i, gaze) and self._works(light):
                due = self.now + nanoseconds(light.delay)
                self.pending = np.append(self.pending, [[i, due]], axis=0)
            by_chance = light.rate > 0 and self.rng.random() < light.rate * duration / 1e9
            schedule = self.schedules[i]
            if by_chance or bisect_right(schedule, self.now) > bisect_right(schedule, before):
                self.lit_at[i] = self.now
        self.caused = 0
        if len(self.pending):
            ripe = self.pending[:, 1] <= self.now
            lit = list(set(self.pending[ripe, 0].tolist()))
            self.lit_at[lit], self.caused, self.pending = self.now, len(lit), self.pending[~ripe]

    def _enters(self, i: int, gaze: Pose) -> bool:
        if (button := self.buttons[i]) is None:
            return False
        inside = gaze.angle_to(button.pose) <= math.radians(button.radius + self.lights[i].margin)
        entered, self.pressed[i] = inside and not self.pressed[i], inside
        return entered

    def _works(self, light: Light) -> bool:
        if light.until is not None and self.now > nanoseconds(light.until):
            return False
        return light.reliability == 1 or self.rng.random() < light.reliability

    def levels(self) -> tuple[float, ...]:
        """How much of each light shows, from 0 to 1."""
        levels = []
        for lit_at, light in zip(self.lit_at.tolist(), self.lights, strict=True):
            fading = max(0.0, (self.now - lit_at) / 1e9 - light.hold)
            effect = max(0.0, 1 - fading / light.fade)
            levels.append(effect if light.effect == "appear" else 1 - effect)
        return tuple(levels)

    def truth(self) -> dict[str, float]:
        """What happened just now, for the run's log. No learner sees it."""
        pairs = zip(self.lights, self.lit_at.tolist(), strict=True)
        onsets = {onset_column(light): float(lit_at == self.now) for light, lit_at in pairs}
        return {"causal_lights": float(self.caused), **onsets}
