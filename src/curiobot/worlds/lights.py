"""The rules of a gaze scene: when each light switches on, and how bright it is."""

import math
from bisect import bisect_right

import numpy as np

from curiobot.core.camera import Pose
from curiobot.core.clock import nanoseconds
from curiobot.core.state import Stateful
from curiobot.worlds.gaze_scene import GazeScene, onset_column

NEVER = -(1 << 62)  # ns


class Lights(Stateful):
    """Knows nothing of rendering, so that every simulator of a scene can share it."""

    remembers = ("now", "lit_at", "pressed", "caused", "rng")

    def __init__(self, scene: GazeScene, rng: np.random.Generator) -> None:
        self.lights, self.rng = scene.lights, rng
        self.buttons = [
            scene.named(light.button) if light.button else None for light in self.lights
        ]
        self.schedules = [sorted(map(nanoseconds, light.times)) for light in self.lights]
        self.now = 0  # ns
        self.lit_at = np.array([0 if 0 in times else NEVER for times in self.schedules], np.int64)
        self.pressed = np.zeros(len(self.lights), bool)
        self.caused = 0  # lights that the gaze switched on just now

    def advance(self, duration: int, gaze: Pose) -> None:
        """Let `duration` nanoseconds pass with the camera pointing at `gaze`."""
        before, self.now, self.caused = self.now, self.now + duration, 0
        for i, (light, button) in enumerate(zip(self.lights, self.buttons, strict=True)):
            entered = False
            if button is not None:
                inside = gaze.angle_to(button.pose) <= math.radians(button.radius + light.margin)
                entered, self.pressed[i] = inside and not self.pressed[i], inside
            by_chance = light.rate > 0 and self.rng.random() < light.rate * duration / 1e9
            schedule = self.schedules[i]
            due = bisect_right(schedule, self.now) > bisect_right(schedule, before)
            if entered or by_chance or due:
                self.lit_at[i] = self.now
            self.caused += entered

    def levels(self) -> tuple[float, ...]:
        """Each light's brightness, from 0 to 1."""
        ages = [(self.now - lit_at) / 1e9 for lit_at in self.lit_at.tolist()]
        pairs = zip(ages, self.lights, strict=True)
        return tuple(max(0.0, 1 - age / light.fade) for age, light in pairs)

    def truth(self) -> dict[str, float]:
        """What happened just now, for the run's log. No learner sees it."""
        pairs = zip(self.lights, self.lit_at.tolist(), strict=True)
        onsets = {onset_column(light): float(lit_at == self.now) for light, lit_at in pairs}
        return {"causal_lights": float(self.caused), **onsets}
