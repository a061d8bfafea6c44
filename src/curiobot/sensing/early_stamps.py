"""Measures how early a camera stamps its frames, from when picture and joints each move.

A stamp that is up to a second early, as usb_cam 0.8.1 gives, looks just like an honest latency.
"""

import math
from collections import deque

import cv2
import numpy as np

from curiobot.core.arrays import Rgb
from curiobot.sensing.joints import HeadJoints
from curiobot.sensing.stamps import SECOND

STEP = SECOND // 50  # between the offsets that are tried
LEAST = 4 * STEP  # a smaller error does no harm
LAG = 60 * STEP  # a picture may also be this late, which the robust gate allows for by itself
WINDOW, EVERY = 12 * SECOND, SECOND // 2
SATURATION = math.radians(3)  # a picture changes little more for a larger turn than this
CONVINCING, BETTER = 0.6, 0.08  # correlations


class EarlyStamps:
    def __init__(self, head: HeadJoints) -> None:
        self._head, self._due = head, 0
        self._small: np.ndarray | None = None
        self._changes: deque[tuple[int, int, float]] = deque()  # from a stamp, to one, how much
        self._last = 0

    def see(self, stamp: int, frame: Rgb, offset: int, back: int, on: int) -> int:
        """What to add to the stamps from now on, which is `offset` until another fits better.

        It is no more than `on`. If it is the joints that are stamped early, it goes `back`.
        """
        small = cv2.resize(frame, (64, 48), interpolation=cv2.INTER_NEAREST)
        small = cv2.resize(small, (16, 12), interpolation=cv2.INTER_AREA)
        if self._small is not None and 0 < stamp - self._last < SECOND // 2:
            self._changes.append((self._last, stamp, cv2.norm(small, self._small, cv2.NORM_L1)))
        elif stamp < self._last:
            self._changes.clear()
            self._due = 0
        while self._changes and self._changes[0][0] < stamp - WINDOW:
            self._changes.popleft()
        self._small, self._last = small, stamp
        if stamp >= self._due and len(self._changes) >= 15:
            self._due = stamp + EVERY
            return self._measure(offset, back, on)
        return offset

    def _measure(self, offset: int, back: int, on: int) -> int:
        offsets = np.arange(-max(LAG, back // STEP * STEP, -offset), max(on, offset) + STEP, STEP)
        starts, ends, changes = map(np.array, zip(*self._changes, strict=True))
        spans = np.stack([starts, ends])[:, None] + offsets[:, None]
        turns = np.hypot(*(np.diff(joint.over(spans), axis=0)[0] for joint in self._head.joints))
        fits = _correlations(turns / (turns + SATURATION), changes)
        best, present = int(fits.argmax()), int(np.abs(offsets - offset).argmin())
        # A head that jumps between two frames leaves a range open. Its late end is the safe one.
        best += int(np.cumprod(fits[best + 1 :] > fits[best] - 0.002).sum())
        found = max(int(offsets[best]), -max(back, 0))
        found *= abs(found) >= LEAST
        convincing = fits[best] > max(CONVINCING, fits[present] + BETTER)
        turned = turns[best].sum() > 4 * SATURATION
        return found if convincing and turned and abs(found - offset) > STEP else offset


def _correlations(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    rows, values = rows - rows.mean(axis=1, keepdims=True), values - values.mean()
    return np.asarray(
        rows @ values / (np.linalg.norm(rows, axis=1) * np.linalg.norm(values) + 1e-9)
    )
