"""What changed in the world, as opposed to what the head's own movement changed in the image."""

import math

import cv2
import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.compiling import in_place_nogil
from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.geometry import lens_of, pixel_of, zoomed
from curiobot.gaze.robust.vision.alignment import DRIFT, UNSEEN, differences, match_exposure, turn
from curiobot.gaze.robust.vision.fixtures import Fixtures
from curiobot.gaze.robust.vision.memory import Keyframes, RoomLight, Zoom
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import PERIPHERY, View

FOLLOW = 0.1  # share of a difference too small to count that the memory takes up in a step
SHAKEN = 0.04  # if more of the view than this differs at rest, the head may not have been at rest
UPHEAVAL = 0.3  # if more than this differs, it is the camera that was disturbed
CALM = 8  # changed pixels, from which something may be passing through the view
OVERLAP = 0.25  # share of the view that two must have in common, for their exposures to be matched
TURNED = 1.3  # factor on the threshold across a turn
_NEXT = np.ones((3, 3), np.uint8)
NOTHING = np.zeros(PERIPHERY, np.float32)


def smoothed(periphery: Map) -> Map:
    return np.asarray(cv2.GaussianBlur(periphery, (3, 3), 0), np.float32)


class ChangeDetector(Stateful):
    """Turns remembered views to the present gaze, matches their exposure, and compares."""

    remembers = (
        "memory",
        "gaze",
        "valid",
        "turned",
        "fixtures",
        "keyframes",
        "light",
        "calm",
        "zoom",
    )

    def __init__(self, settings: GazeSettings) -> None:
        self.given, self.lens = settings.change, lens_of(PERIPHERY, settings.camera)
        self.zoom = Zoom()
        self.memory = np.zeros((*PERIPHERY, 3), np.float32)  # of the last view at rest
        self.gaze = np.zeros(2)  # of the memory
        self.valid = self.turned = False
        self.fixtures = Fixtures()
        self.keyframes = Keyframes(self.given.keyframes, math.radians(settings.camera.fov_y) / 3)
        self.light, self.calm = RoomLight(), True  # nothing has changed much in this view

    def skip(self, view: View) -> Map:
        """Pass over a frame that was taken on the move."""
        self.valid, self.turned = self.valid and not view.gap, True
        return NOTHING

    def is_of_the_last_view(self, periphery: Map) -> bool:
        differs = (
            cv2.absdiff(smoothed(periphery[..., 1]), self.memory[..., 1]) > self.given.threshold
        )
        return bool(np.count_nonzero(differs) < 2 * SHAKEN * differs.size)

    def step(self, periphery: Map, view: View) -> tuple[Map, Map, Map]:
        """The change at each pixel, and the two pictures that it lies between.

        It runs from -1 (darker) to 1, and is mostly exactly zero. A step in the light of the whole
        room is the same at every pixel.
        """
        seen = smoothed(periphery)
        turned, self.turned = self.turned, False
        if view.gap or not self.valid:
            self.keyframes.clear()
            self.memory, self.gaze, self.valid = seen.copy(), np.array(view.pose), True
            return NOTHING, seen, seen
        motion, before, gain = (self._after_turn if turned else self._at_rest)(seen, view.pose)
        upheaval = cv2.countNonZero(motion) > UPHEAVAL * motion.size
        step = self.light.step(seen, gain, turned)
        if turned or upheaval or step:
            self.memory, self.gaze = seen.copy(), np.array(view.pose)
        seen = self.fixtures.hide(seen)
        if upheaval:
            return NOTHING, before, seen
        return np.full(PERIPHERY, np.tanh(step), np.float32) if step else motion, before, seen

    def _match(self, memory: Map, seen: Map) -> float:
        return match_exposure(memory, seen) if self.given.match_exposure else 1.0

    def _at_rest(self, seen: Map, gaze: Pose) -> tuple[Map, Map, float]:
        given, then = self.given, Pose(*self.gaze.tolist())
        if then.angle_to(gaze) * self.lens.fx > 0.5:  # less is not worth the blur of resampling
            self.memory, self.gaze = self._turn(self.memory, then, gaze), np.array(gaze)
        gain, before = self._match(self.memory, seen), self.memory.copy()
        motion = differences(before, seen, given.threshold, 0)
        if cv2.countNonZero(motion) > SHAKEN * motion.size:
            motion = differences(before, seen, given.threshold, min(given.search, 2))
        _follow(self.memory, seen, motion)
        motion[self.fixtures.mask] = 0  # a clock in a caption ticks
        self.calm &= cv2.countNonZero(motion) < CALM
        return motion, before, gain

    def _after_turn(self, seen: Map, gaze: Pose) -> tuple[Map, Map, float]:
        given, then = self.given, Pose(*self.gaze.tolist())
        (before, gain), turn = self._recall(self.memory, then, seen, gaze), then.angle_to(gaze)
        shared, was = before[..., 0] >= 0, pixel_of(zoomed(self.lens, self.zoom.factor), gaze, then)
        if given.measure_zoom and was:
            self.zoom.step(before, seen, np.subtract(was, (self.lens.cy, self.lens.cx)))
        # What has just come into view is compared with a keyframe from that side.
        ahead = Pose(*gaze + np.subtract(gaze, then) * self.keyframes.spacing / 2 / (turn + 1e-6))
        if turn > self.keyframes.spacing / 4 and (key := self.keyframes.nearest(ahead)):
            np.copyto(before, self._recall(*key, seen, gaze)[0], where=~shared[..., None])
        self.keyframes.store(self.memory, then, self.calm)
        reach = min(round(1 + DRIFT * turn * self.lens.fx), given.search)
        motion = differences(before, seen, TURNED * given.threshold, reach)
        if given.mask_fixtures and self.fixtures.learn(motion, self.memory, seen):
            hid = self._turn(self.fixtures.mask.astype(np.float32), then, gaze) > 0
            motion[self.fixtures.mask | hid] = 0
        self.calm = bool(np.count_nonzero(motion[shared]) < CALM)
        return motion, before, gain

    def _recall(self, picture: Map, then: Pose, seen: Map, gaze: Pose) -> tuple[Map, float]:
        """An earlier picture as it would look now, and the gain that this took."""
        turned = self._turn(self.fixtures.hide(picture), then, gaze)
        if np.mean(turned[::4, ::4, 0] >= 0) < OVERLAP:
            return np.full_like(turned, UNSEEN), 1.0
        return turned, self._match(turned, seen)

    def _turn(self, memory: Map, then: Pose, gaze: Pose) -> Map:
        to_pixel = zoomed(self.lens, self.zoom.factor).matrix
        rotation = then.optical_axes() @ gaze.optical_axes().T
        return turn(memory, to_pixel @ rotation @ np.linalg.inv(to_pixel))


def _follow(memory: Map, seen: Map, motion: Map) -> None:
    """Take up a change at once, so that it counts once, and the rest slowly, so that fades show."""
    _approach(memory.reshape(-1), seen.reshape(-1))
    if cv2.countNonZero(motion):
        cv2.copyTo(seen, cv2.dilate((motion != 0).view(np.uint8), _NEXT), memory)


@in_place_nogil
def _approach(before: Map, after: Map) -> None:
    for i in range(len(before)):
        followed = max(before[i] + np.float32(FOLLOW) * (after[i] - before[i]), np.float32(1e-9))
        before[i] = followed if before[i] >= 0 else after[i]
