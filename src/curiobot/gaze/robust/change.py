"""What changed in the world, as opposed to what the head's own movement changed in the image."""

import cv2
import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.compiling import njit
from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.geometry import lens_of
from curiobot.gaze.robust.alignment import UNSEEN, differences, match_exposure, turn
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import PERIPHERY, View

FOLLOW = 0.1  # share of a difference too small to count that the memory takes up in a step
DRIFT = 0.15  # how far a turn may misplace a patch, as a share of the turn
SHAKEN = 0.04  # if more of the view than this differs at rest, the head may not have been at rest
UPHEAVAL = 0.3  # if more than this differs, it is the camera that was disturbed
TURNED = 1.3  # factor on the threshold across a turn
FIXED = 0.6  # a pixel that stays put in this share of saccades shows part of the camera
_AROUND = np.ones((5, 5), np.uint8)
NOTHING = np.zeros(PERIPHERY, np.float32)


class ChangeDetector(Stateful):
    """Turns a remembered view to the present gaze, matches its exposure, and compares the two."""

    remembers = ("memory", "gaze", "valid", "turned", "fixtures")

    def __init__(self, settings: GazeSettings) -> None:
        self.given, self.lens = settings.change, lens_of(PERIPHERY, settings.camera)
        self.to_pixel, self.to_ray = self.lens.matrix, np.linalg.inv(self.lens.matrix)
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
        seen = np.asarray(cv2.GaussianBlur(periphery, (3, 3), 0), np.float32)
        turned, self.turned = self.turned, False
        if view.gap or not self.valid:
            motion = NOTHING
        else:
            motion = self._after_turn(seen, view.pose) if turned else self._at_rest(seen, view.pose)
        upheaval = cv2.countNonZero(motion) > UPHEAVAL * motion.size
        if turned or upheaval or motion is NOTHING:
            self.memory, self.gaze, self.valid = seen, np.array(view.pose), True
        return NOTHING if upheaval else motion

    def _at_rest(self, seen: Map, gaze: Pose) -> Map:
        given, then = self.given, Pose(*self.gaze.tolist())
        if then.angle_to(gaze) * self.lens.fx > 0.5:  # less is not worth the blur of resampling
            self.memory, self.gaze = self._turn(self.memory, then, gaze), np.array(gaze)
        if given.match_exposure:
            match_exposure(self.memory, seen)
        motion = differences(self.memory, seen, given.threshold, 0)
        if cv2.countNonZero(motion) > SHAKEN * motion.size:
            motion = differences(self.memory, seen, given.threshold, given.search)
        _follow(self.memory, seen, motion)
        return motion

    def _after_turn(self, seen: Map, gaze: Pose) -> Map:
        given, memory, then = self.given, self.memory, Pose(*self.gaze.tolist())
        if self.fixtures.max() > FIXED:
            memory = np.where(self.fixtures[..., None] > FIXED, np.float32(UNSEEN), memory)
        expected = self._turn(memory, then, gaze)
        if given.match_exposure:
            match_exposure(expected, seen)
        reach = min(round(1 + DRIFT * then.angle_to(gaze) * self.lens.fx), given.search)
        motion = differences(expected, seen, TURNED * given.threshold, reach)
        if given.mask_fixtures:
            self._find_fixtures(motion, seen)
            motion[self.fixtures > FIXED] = 0
        return motion

    def _turn(self, memory: Map, then: Pose, gaze: Pose) -> Map:
        return turn(
            memory, self.to_pixel @ then.optical_axes() @ gaze.optical_axes().T @ self.to_ray
        )

    def _find_fixtures(self, motion: Map, seen: Map) -> None:
        """What turns with the camera, such as a caption, seems to change but keeps its pixels."""
        moved_on = np.abs(seen - self.memory)
        moved_on = np.maximum(np.maximum(moved_on[..., 0], moved_on[..., 1]), moved_on[..., 2])
        stuck = cv2.dilate((moved_on < 0.6 * np.abs(motion)).astype(np.uint8), _AROUND)
        # A pixel that neither changes nor seems to says little either way.
        rate = np.where(stuck | (moved_on > 0.1), np.float32(0.15), np.float32(0.02))
        self.fixtures += rate * (stuck + np.float32(1e-9) - self.fixtures)  # never denormal


@njit(cache=True, nogil=True)
def _follow(memory: Map, seen: Map, motion: Map) -> None:
    """Take up a change at once, so that it counts once, and the rest slowly, so that fades show."""
    rows, columns = motion.shape
    before, after = memory.ravel(), seen.ravel()
    for i in range(len(before)):
        followed = max(before[i] + np.float32(FOLLOW) * (after[i] - before[i]), np.float32(1e-9))
        before[i] = followed if before[i] >= 0 else after[i]
    for row in range(rows):
        for column in range(columns):
            if motion[row, column] != 0:
                for y in range(max(row - 1, 0), min(row + 2, rows)):
                    for x in range(max(column - 1, 0), min(column + 2, columns)):
                        for c in range(3):
                            memory[y, x, c] = seen[y, x, c]
