"""A gaze scene as a Gymnasium environment."""

from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces

from curiobot.core.errors import InputError
from curiobot.core.gate import finite
from curiobot.core.geometry import Pose
from curiobot.worlds.gaze.scene import GazeScene, load_gaze_scene
from curiobot.worlds.gaze.world import GazeWorld
from curiobot.worlds.scene_env import Info, SceneEnv


class GazeEnv(SceneEnv):
    """A pan-tilt camera in a scene.

    Action: absolute (pan, tilt) in radians, or None to hold.
    Observation: `image`, an RGB frame, and `joints`, the (pan, tilt) at which it was taken.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}  # noqa: RUF012
    simulator = GazeWorld

    def __init__(
        self,
        scene: str | Path | GazeScene = "spheres",
        period: float = 0.1,
        render_mode: str | None = None,
    ) -> None:
        scene = scene if isinstance(scene, GazeScene) else load_gaze_scene(scene)
        super().__init__(scene, period, render_mode)
        limits = np.array(self.world.limits)
        joints = spaces.Box(-np.pi, np.pi, (2,), np.float64)
        self.observation_space = spaces.Dict(image=self._frames, joints=joints)
        self.action_space = spaces.Box(-limits, limits, dtype=np.float64)

    def _command(self, action: Any) -> Pose | None:
        if action is None:
            return None
        if np.shape(action) != (2,):
            raise InputError(f"an action is (pan, tilt) or None, not {action!r:.60}")
        return Pose(finite("pan", action[0]), finite("tilt", action[1]))

    def _observe(self) -> tuple[dict[str, Any], Info]:
        seen = self.world.sense()
        return {"image": seen["image"].copy(), "joints": np.array(seen["joints"])}, seen["truth"]
