"""What a real camera adds to a picture: soft focus, drifting exposure and noise."""

import math

import cv2
import numpy as np

from curiobot.core.arrays import Rgb
from curiobot.worlds.gaze.scene import Camera

GRAINS = 1 << 16  # different noise patterns, which are windows on one long sample


class Sensor:
    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        self.blur = math.radians(camera.blur) * camera.intrinsics.fx  # px
        size = 3 * camera.width * camera.height + GRAINS if camera.noise else 0
        normal = np.random.default_rng(0).standard_normal(size, np.float32)
        noise = np.rint(camera.noise * normal).clip(-255, 255)
        self._up, self._down = (np.maximum(part, 0).astype(np.uint8) for part in (noise, -noise))

    def expose(self, image: Rgb, now: int, grain: int) -> Rgb:
        """The frame taken of `image` at `now` nanoseconds, with noise pattern number `grain`."""
        camera = self.camera
        frame: np.ndarray = image
        if self.blur:
            frame = cv2.GaussianBlur(frame, (0, 0), self.blur)
        if camera.exposure_drift:
            swing = math.sin(2 * math.pi * now / 1e9 / camera.exposure_period)
            frame = cv2.convertScaleAbs(frame, alpha=1 + camera.exposure_drift * swing)
        if camera.noise:
            window = slice(grain, grain + frame.size)
            frame = cv2.add(frame, self._up[window].reshape(frame.shape))
            frame = cv2.subtract(frame, self._down[window].reshape(frame.shape))
        return frame
