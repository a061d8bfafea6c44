"""What changed in the world, as opposed to what the head's own movement changed in the image.

A remembered view is turned to the present gaze, matched to it in position and brightness, and
compared with it. A difference that a small error of alignment could explain does not count.
"""

import math

import cv2
import numpy as np
from numba import njit

from curiobot.core.arrays import Map
from curiobot.core.camera import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.alignment import match_exposure, realign
from curiobot.gaze.geometry import lens_of
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import PERIPHERY, View

FOLLOW = 0.1  # share of a difference too small to count that the memory takes up in a step
UPHEAVAL = 0.3  # if more of the view than this differs, it is the camera that was disturbed
FIXED = 0.6  # a pixel that stays put in this share of saccades shows part of the camera
_AROUND = np.ones((5, 5), np.uint8)
NOTHING = np.zeros(PERIPHERY, np.float32)


class ChangeDetector(Stateful):
    remembers = ("memory", "gaze", "valid", "turned", "fixtures")

    def __init__(self, settings: GazeSettings) -> None:
        self.given = settings.change
        lens = lens_of(PERIPHERY, settings.camera)
        self.to_pixel = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
        self.to_ray = np.linalg.inv(self.to_pixel)
        self.nudge = 0.2 / lens.fx  # rad: a smaller turn is not worth the blur of resampling
        self.memory = np.zeros((*PERIPHERY, 3), np.float32)
        self.gaze = np.zeros(2)  # of the memory
        self.valid = self.turned = False
        self.fixtures = np.zeros(PERIPHERY, np.float32)

    def skip(self, view: View) -> Map:
        """Pass over a frame that was taken on the move."""
        self.valid, self.turned = self.valid and not view.gap, True
        return NOTHING

    def step(self, periphery: Map, view: View) -> Map:
        """The change at each pixel, from -1 (darker) to 1 (brighter); mostly exactly zero."""
        given, turned, self.turned = self.given, self.turned, False
        seen = np.asarray(cv2.GaussianBlur(periphery, (3, 3), 0), np.float32)
        if view.gap or not self.valid:
            self.memory, self.gaze, self.valid = seen, np.array(view.pose), True
            return NOTHING
        then, before = Pose(*self.gaze.tolist()), self.memory
        if turned or then.angle_to(view.pose) > self.nudge:
            h = self.to_pixel @ then.optical_axes() @ view.pose.optical_axes().T @ self.to_ray
            self.memory, origins = realign(before, h, seen, given.search if turned else 0)
            self.gaze = np.array(view.pose)
        if given.match_exposure:
            match_exposure(self.memory, seen)
        motion = np.zeros(PERIPHERY, np.float32)
        softening = given.softening * (1.0 if turned else 0.5)
        upheaval = _compare(self.memory, seen, given.threshold, given.slack, softening, motion) > UPHEAVAL * motion.size
        if turned and given.mask_fixtures:
            self._mask_fixtures(motion, before, seen, origins)
        if turned or upheaval:
            self.memory = seen
        else:
            _follow(self.memory, seen, motion)
        return NOTHING if upheaval else motion

    def _mask_fixtures(self, motion: Map, before: Map, seen: Map, origins: np.ndarray) -> None:
        """Blank what turns with the camera, such as a caption or dirt, and the place that it left."""
        stuck = np.zeros(PERIPHERY, np.uint8)
        changed = np.nonzero(motion)
        stuck[changed] = np.abs(seen[changed] - before[changed]).max(axis=1) < np.abs(motion[changed])
        self.fixtures += np.float32(0.1) * (cv2.dilate(stuck, _AROUND) - self.fixtures + np.float32(1e-9))
        if self.fixtures.max() > FIXED:
            mask = cv2.dilate((self.fixtures > FIXED).astype(np.uint8), _AROUND) > 0
            motion[mask | (mask.ravel()[origins] & (origins >= 0))] = 0


@njit(cache=True, nogil=True)
def _compare(
    memory: Map, seen: Map, threshold: float, slack: int, softening: float, motion: Map
) -> int:
    """Mark what is outside the range of the other picture within `slack` pixels, and count it."""
    rows, columns = motion.shape
    least, count = np.float32(threshold), 0
    for row in range(rows):
        for column in range(columns):
            most = lighter = 0.0
            for c in range(3):
                was, now = memory[row, column, c], seen[row, column, c]
                if abs(now - was) <= least:
                    continue
                was_low, was_high, now_low, now_high = was, was, now, now
                for y in range(max(row - slack, 0), min(row + slack + 1, rows)):
                    for x in range(max(column - slack, 0), min(column + slack + 1, columns)):
                        was_low, was_high = (
                            min(was_low, memory[y, x, c]),
                            max(was_high, memory[y, x, c]),
                        )
                        now_low, now_high = (
                            min(now_low, seen[y, x, c]),
                            max(now_high, seen[y, x, c]),
                        )
                beyond = max(now - was_high, was_low - now, now_low - was, was - now_high)
                most = max(most, beyond - softening * min(was_high - was_low, now_high - now_low))
                lighter += (now - was) * (0.3, 0.59, 0.11)[c]
            if most > least:
                motion[row, column] = math.copysign(min(most, 1.0), lighter)
                count += 1
    return count


@njit(cache=True, nogil=True)
def _follow(memory: Map, seen: Map, motion: Map) -> None:
    """Take up a change at once, so that it counts once, and the rest slowly, so that fades show."""
    rows, columns = motion.shape
    before, after = memory.ravel(), seen.ravel()
    for i in range(len(before)):
        before[i] = max(before[i] + np.float32(FOLLOW) * (after[i] - before[i]), np.float32(1e-9))
    for row in range(rows):
        for column in range(columns):
            if motion[row, column] != 0:
                for y in range(max(row - 2, 0), min(row + 3, rows)):
                    for x in range(max(column - 2, 0), min(column + 3, columns)):
                        for c in range(3):
                            memory[y, x, c] = seen[y, x, c]
