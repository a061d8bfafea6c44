"""A gaze scene as a Gymnasium environment."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from curiobot.core.arrays import Rgb
from curiobot.core.errors import InputError
from curiobot.core.gate import finite
from curiobot.core.geometry import Pose
from curiobot.worlds.gaze.scene import GazeScene, load_gaze_scene
from curiobot.worlds.gaze.world import GazeWorld

Observation = dict[str, Any]


class GazeEnv(gymnasium.Env[Observation, Any]):
    """A pan-tilt camera in a scene, which never ends.

    Action: absolute (pan, tilt) in radians, or None to hold.
    Observation: `image`, an RGB frame, and `joints`, the (pan, tilt) at which it was taken.
    Reward: always 0, since a curious agent makes its own.
    Info: the simulator's truth, such as `causal_lights`. Score with it; never learn from it.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(
        self,
        scene: str | Path | GazeScene = "spheres",
        period: float = 0.1,
        render_mode: str | None = None,
    ) -> None:
        if finite("period", period) <= 0:
            raise InputError(f"period must be above 0 seconds, not {period}")
        self.scene = scene if isinstance(scene, GazeScene) else load_gaze_scene(scene)
        self.period, self.render_mode = period, render_mode
        self.world = GazeWorld(self.scene, period, self.np_random)
        limits = np.array(self.world.limits)
        image = spaces.Box(0, 255, (self.scene.camera.height, self.scene.camera.width, 3), np.uint8)
        joints = spaces.Box(-np.pi, np.pi, (2,), np.float64)
        self.observation_space = spaces.Dict(image=image, joints=joints)
        self.action_space = spaces.Box(-limits, limits, dtype=np.float64)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.world = GazeWorld(self.scene, self.period, self.np_random)
        return self._observe()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if action is not None:
            if np.shape(action) != (2,):
                raise InputError(f"an action is (pan, tilt) or None, not {action!r:.60}")
            action = Pose(finite("pan", action[0]), finite("tilt", action[1]))
        self.world.act(action)
        observation, truth = self._observe()
        return observation, 0.0, False, False, truth

    def render(self) -> Rgb | None:
        return self.world.sense()["image"].copy() if self.render_mode else None

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        seen = self.world.sense()
        return {"image": seen["image"].copy(), "joints": np.array(seen["joints"])}, seen["truth"]
