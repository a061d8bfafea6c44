"""A pool scene as Gymnasium environments: one of pixels, and two of the learner's senses."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from curiobot.core.arrays import Floats, Rgb
from curiobot.core.errors import InputError
from curiobot.core.gate import finite
from curiobot.explore.blobs import BlobFinder
from curiobot.explore.motors import Motors, Turn
from curiobot.explore.senses import build_senses
from curiobot.explore.settings import DEFAULT_PRESET, explore_settings
from curiobot.explore.spaces import Scaler
from curiobot.worlds.pool.scene import PoolScene, load_pool_scene
from curiobot.worlds.pool.world import PERIOD, PoolWorld
from curiobot.worlds.scene_env import Info, SceneEnv


class PoolEnv(SceneEnv):
    """Action: the turn, in radians to the left. Observation: an RGB frame."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}  # noqa: RUF012
    simulator = PoolWorld

    def __init__(
        self,
        scene: str | Path | PoolScene = "pool",
        period: float = PERIOD,
        render_mode: str | None = None,
    ) -> None:
        scene = scene if isinstance(scene, PoolScene) else load_pool_scene(scene)
        super().__init__(scene, period, render_mode)
        self.observation_space = self._frames
        self.action_space = spaces.Box(-np.pi, np.pi, (1,), np.float64)

    def _command(self, action: Any) -> Turn:
        if np.shape(action) != (1,):
            raise InputError(f"an action is one angle in an array, not {action!r:.60}")
        return Turn(finite("the turn", action[0]), 1.0)

    def _observe(self) -> tuple[Any, Info]:
        seen = self.world.sense()
        return seen["image"], seen["truth"]


class PoolTask(PoolEnv):
    """The pool as the stack's learner has it, for `Explorer`.

    Action: (colour focus, rotation), as two values from 0 to 1 or as their bins, whichever
    `preset` and `settings` say. Observation: the senses, by way of the camera and the blobs.
    """

    extra_channels = 0

    def __init__(
        self,
        scene: str | Path | PoolScene = "pool",
        preset: str = DEFAULT_PRESET,
        settings: Mapping[str, Any] | None = None,
        period: float = PERIOD,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(scene, period, render_mode)
        self.settings = explore_settings(preset, settings)
        self.finder, self.senses = BlobFinder(self.settings.blobs), build_senses(self.settings)
        self.motors = Motors(self.settings, self.extra_channels)
        self.observation_space, self.action_space = self.senses.space, self.motors.space
        self._actions = Scaler(self.action_space, "action")
        self.focus = 0

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        self.focus = 0
        return super().reset(seed=seed)

    def _command(self, action: Any) -> Turn:
        self._actions.encode(action)  # refuses a wrong one
        self.focus, turn = self.motors.bins_of(self.motors.values(action))
        return self.motors.turns[turn]

    def _observe(self) -> tuple[Floats, Info]:
        image, truth = super()._observe()
        return self._read(image), truth | {"focus": self.focus}

    def _read(self, image: Rgb) -> Floats:
        return self.senses.read(self.finder.find(image), self.focus)


class NoisyTv(PoolTask):
    """The same with one more focus bin, the last, whose area and position are always random."""

    extra_channels = 1

    def _read(self, image: Rgb) -> Floats:
        blobs = self.finder.find(image)
        if self.focus < len(blobs):
            return self.senses.read(blobs, self.focus)
        senses = self.senses.read(blobs, 0)
        senses[-2:] = self.np_random.random(), self.np_random.integers(3) / 2
        return senses
