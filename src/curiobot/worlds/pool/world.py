"""The embedded simulator of a pool scene."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from curiobot.core.clock import nanoseconds
from curiobot.core.state import Stateful
from curiobot.explore.motors import Turn
from curiobot.worlds.pool.odometry import Odometry
from curiobot.worlds.pool.painter import PoolPainter
from curiobot.worlds.pool.rules import PoolRules
from curiobot.worlds.pool.scene import PoolScene

PERIOD = 1.4  # s; the paper's 5000 steps took about two hours


class PoolWorld(Stateful):
    """`sense` is a pure function of the saved state; `act` moves on by one period."""

    remembers = ("rules", "turned")

    def __init__(self, scene: PoolScene, period: float, rng: np.random.Generator) -> None:
        self.scene, self.period = scene, nanoseconds(period)
        self.intrinsics = scene.camera.intrinsics
        self.rules = PoolRules(scene, rng)
        self.turned = 0.0  # rad: the sum of the turns that it was told to make
        self._painter = PoolPainter(self.rules)

    def sense(self) -> dict[str, Any]:
        wheels = self.odometry().wheels
        return {"image": self._painter.paint(), "wheels": wheels, "truth": self.rules.truth()}

    def act(self, turn: Turn) -> None:
        self.rules.advance(self.period, angle := turn.rate * turn.duration)
        self.turned += angle

    def odometry(self) -> Odometry:
        """The wheels turn as they are told and slip, so this drifts from the true heading."""
        return Odometry.from_yaw(self.turned)

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        """Odometry may start anywhere, so a state that was saved without it starts at 0."""
        super().restore({"turned": np.array(0.0), **state})
