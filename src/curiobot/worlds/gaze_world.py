"""The embedded simulator of a gaze scene."""

import math
from typing import Any

import numpy as np

from curiobot.core.arrays import Rgb
from curiobot.core.camera import Pose
from curiobot.core.clock import nanoseconds
from curiobot.core.state import Stateful
from curiobot.worlds.gaze_scene import GazeScene, pose_of
from curiobot.worlds.lights import Lights
from curiobot.worlds.spheres import SpherePainter


class GazeWorld(Stateful):
    """`sense` is a pure function of the saved state; `act` moves on by one period."""

    remembers = ("pan", "tilt", "lights")

    def __init__(self, scene: GazeScene, period: float, rng: np.random.Generator) -> None:
        self.scene, self.period = scene, nanoseconds(period)
        self.intrinsics = scene.camera.intrinsics
        self.limits = math.radians(scene.head.pan_limit), math.radians(scene.head.tilt_limit)
        self.pan, self.tilt = pose_of(scene.head.start)
        self.lights = Lights(scene, rng)
        self._painter = SpherePainter(scene.objects + scene.lights, self.intrinsics)
        self._blank = np.full((scene.camera.height, scene.camera.width, 3), scene.background, "u1")
        self._shown: tuple[Pose, tuple[float, ...]] | None = None

    def sense(self) -> dict[str, Any]:
        gaze = Pose(self.pan, self.tilt)
        return {"image": self._render(gaze), "joints": gaze, "truth": self.lights.truth()}

    def act(self, target: Pose | None) -> None:
        """A saccade takes one step, so a light that it causes shows one frame after it lands."""
        self.lights.advance(self.period, Pose(self.pan, self.tilt))
        if target is not None:
            pairs = zip(target, self.limits, strict=True)
            self.pan, self.tilt = (min(max(angle, -limit), limit) for angle, limit in pairs)

    def _render(self, gaze: Pose) -> Rgb:
        levels = self.lights.levels()
        if (gaze, levels) != self._shown:
            self._shown, self._frame = (gaze, levels), self._blank.copy()
            self._painter.paint(self._frame, gaze, (1.0,) * len(self.scene.objects) + levels)
            self._frame.flags.writeable = False
        return self._frame
