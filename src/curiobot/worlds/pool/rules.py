"""What happens in a pool scene, whichever simulator shows it."""

import math
from typing import Any

import numpy as np

from curiobot.core.state import Stateful
from curiobot.worlds.pool.scene import PoolScene


class PoolRules(Stateful):
    """The robot's heading, where each object is, what each TV shows and how bright the room is."""

    remembers = ("time", "heading", "brightness", "pictures", "rng")

    def __init__(self, scene: PoolScene, rng: np.random.Generator) -> None:
        self.scene, self.rng = scene, rng
        self.time = 0  # ns
        self.heading = math.remainder(math.radians(scene.robot.heading), math.tau)
        self.brightness = 1.0
        # Each TV's rectangle: left, right, bottom and top, as fractions of its screen.
        self.pictures = np.array([self._picture() for _ in scene.tvs]).reshape(-1, 4)

    def advance(self, period: int, turn: float) -> None:
        """Let `period` nanoseconds pass, in which the robot is told to `turn` (radians, left)."""
        scene, rng, before = self.scene, self.rng, self.time
        self.time += period
        turn *= 1 + scene.robot.turn_noise * rng.standard_normal()
        self.heading = math.remainder(self.heading + turn, math.tau)
        level = scene.lighting.dip_level if rng.random() < scene.lighting.dips else 1.0
        self.brightness = level * math.exp(scene.lighting.variation * rng.standard_normal())
        for index, tv in enumerate(scene.tvs):
            if self.time // (tv.interval * 1e9) > before // (tv.interval * 1e9):
                self.pictures[index] = self._picture()

    def _picture(self) -> np.ndarray:
        sides = self.rng.uniform(0.1, 1.0, 2)
        corner = self.rng.random(2) * (1 - sides)
        return np.column_stack([corner, corner + sides]).ravel()

    def places(self) -> list[tuple[float, float]]:
        """(x, y) of each object, in metres."""
        return [thing.place_at(self.time / 1e9) for thing in self.scene.objects]

    def truth(self) -> dict[str, Any]:
        return {"heading": self.heading, "brightness": self.brightness}
