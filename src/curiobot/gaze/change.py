"""What changed in the world, as opposed to what the head's own movement changed in the image.

A remembered view is turned to the present gaze, matched to it in position and brightness, and
compared with it. A difference that a small error of alignment could explain does not count.
"""

import math

import cv2
import numpy as np
from numba import njit

from curiobot.core.arrays import Floats, Map
from curiobot.core.camera import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.geometry import lens_of
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import PERIPHERY, View

FOLLOW = 0.1  # share of a difference too small to count that the memory takes up in a step
UPHEAVAL = 0.3  # if more of the view than this differs, it is the camera that was disturbed
SOFTENING = 0.4  # share of its contrast that fine detail may lose to resampling and blur
NOTHING = np.zeros(PERIPHERY, np.float32)


class ChangeDetector(Stateful):
    remembers = ("memory", "gaze", "valid", "turned")

    def __init__(self, settings: GazeSettings) -> None:
        self.given = settings.change
        lens = lens_of(PERIPHERY, settings.camera)
        self.to_pixel = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
        self.to_ray = np.linalg.inv(self.to_pixel)
        self.nudge = 0.2 / lens.fx  # rad: a smaller turn is not worth the blur of resampling
        self.memory = np.zeros((*PERIPHERY, 3), np.float32)
        self.gaze = np.zeros(2)  # of the memory
        self.valid = self.turned = False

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
        then = Pose(*self.gaze.tolist())
        if turned or then.angle_to(view.pose) > self.nudge:
            self._turn(then, view.pose, seen, given.search if turned else 0)
        if given.match_exposure:
            _expose(self.memory, seen, _gains(self.memory, seen))
        motion = np.zeros(PERIPHERY, np.float32)
        slack, softening = (2 * given.slack, SOFTENING) if turned else (given.slack, SOFTENING / 2)
        count = _compare(self.memory, seen, given.threshold, slack, softening, motion)
        if turned or count > UPHEAVAL * motion.size:
            self.memory = seen
        else:
            _follow(self.memory, seen, motion)
        return NOTHING if count > UPHEAVAL * motion.size else motion

    def _turn(self, then: Pose, now: Pose, seen: Map, search: int) -> None:
        """A camera that only rotates maps one view to another by a homography."""
        h = self.to_pixel @ then.optical_axes() @ now.optical_axes().T @ self.to_ray
        expected, known = _warp(self.memory, h, seen)
        if search and any(shift := _misalignment(expected, known, seen, search)):
            expected, _ = _warp(
                self.memory, h @ [[1, 0, shift[0]], [0, 1, shift[1]], [0, 0, 1]], seen
            )
        self.memory, self.gaze = expected, np.array(now)


@njit(cache=True, nogil=True, error_model="numpy")
def _warp(memory: Map, h: Floats, seen: Map) -> tuple[Map, Map]:
    """`memory` as it would look now, filled in from `seen`; and 1 where it did not need that."""
    rows, columns, _ = seen.shape
    expected, known = seen.copy(), np.zeros((rows, columns), np.float32)
    for row in range(1, rows - 1):
        for column in range(1, columns - 1):
            scale = 1 / (h[2, 0] * column + h[2, 1] * row + h[2, 2])
            x = (h[0, 0] * column + h[0, 1] * row + h[0, 2]) * scale
            y = (h[1, 0] * column + h[1, 1] * row + h[1, 2]) * scale
            if scale > 0 and 1 <= x < columns - 2 and 1 <= y < rows - 2:
                x0, y0, one = np.uint64(x), np.uint64(y), np.uint64(1)
                across, down = np.float32(x - x0), np.float32(y - y0)
                known[row, column] = 1
                for c in range(3):
                    upper, lower = memory[y0, x0, c], memory[y0 + one, x0, c]
                    upper += across * (memory[y0, x0 + one, c] - upper)
                    lower += across * (memory[y0 + one, x0 + one, c] - lower)
                    expected[row, column, c] = upper + down * (lower - upper)
    return expected, known


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _misalignment(expected: Map, known: Map, seen: Map, reach: int) -> tuple[int, int]:
    """The shift of `expected` that fits `seen` best: backlash, or a wrong field of view."""
    rows, columns = known.shape
    a = expected[:, :, 0] + expected[:, :, 1] + expected[:, :, 2]
    b = seen[:, :, 0] + seen[:, :, 1] + seen[:, :, 2]
    best, least = (0, 0), np.float32(np.inf)
    for down in range(-reach, reach + 1):
        for right in range(-reach, reach + 1):
            total = weight = np.float32(1e-3)
            for row in range(reach, rows - reach, 2):
                was, counts = a[row + down, reach + right :], known[row + down, reach + right :]
                now = b[row, reach:]
                for i in range(columns - 2 * reach):
                    total += counts[i] * min(abs(was[i] - now[i]), np.float32(0.5))
                    weight += counts[i]
            cost = (total / weight + 1e-3) * (1 + 0.02 * (abs(down) + abs(right)))
            if cost < least:
                best, least = (right, down), cost
    return best


@njit(cache=True, nogil=True)
def _gains(memory: Map, seen: Map) -> Map:
    """Each channel's median ratio of now to then, which is exposure and white balance."""
    gains = np.ones(3, np.float32)
    before, after = memory.ravel(), seen.ravel()
    ratios = np.empty(len(before) // 39 + 1, np.float32)
    for channel in range(3):
        count = 0
        for i in range(channel, len(before), 39):  # every 13th pixel
            usable = min(before[i], after[i]) > 0.04 and max(before[i], after[i]) < 0.97
            if usable and before[i] != after[i]:  # a part that was only just seen says nothing
                ratios[count] = after[i] / before[i]
                count += 1
        if count > len(ratios) // 8:  # fewer could all belong to the one thing that changed
            gains[channel] = np.median(ratios[:count])
    return gains


@njit(cache=True, nogil=True)
def _expose(memory: Map, seen: Map, gains: Map) -> None:
    rows, length = len(memory), memory[0].size
    before, after = memory.reshape(rows, length), seen.reshape(rows, length)
    factors = np.empty(length, np.float32)
    for i in range(length):
        factors[i] = gains[i % 3]
    for row in range(rows):
        for i in range(length):
            was, now = before[row, i], after[row, i]
            scaled = min(was * factors[i], np.float32(1))
            # What was saturated may have been any brighter, and what was only just seen is right.
            free = was == now or (was > np.float32(0.97) and now > scaled)
            before[row, i] = now if free else scaled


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
