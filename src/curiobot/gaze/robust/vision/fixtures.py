"""What turns with the camera, such as a caption: it seems to change, but keeps its pixels."""

import cv2
import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.state import Stateful
from curiobot.gaze.robust.vision.alignment import UNSEEN
from curiobot.gaze.signals import PERIPHERY

FIXED = 0.6  # the belief from which a pixel shows part of the camera
DETAIL = 0.15  # a Laplacian that no two views of a room share by chance
# How far a saccade moves the belief: if detail stayed put, if only colour did, if neither, and if
# the pixel neither changed nor seemed to.
RATES = 0.7, 0.1, 0.25, 0.08
_AROUND = np.ones((5, 5), np.uint8)


class Fixtures(Stateful):
    remembers = ("belief", "mask")

    def __init__(self) -> None:
        self.belief = np.zeros(PERIPHERY, np.float32)
        self.mask = np.zeros(PERIPHERY, bool)  # with the rim that blurs into them

    def learn(self, motion: Map, last: Map, seen: Map) -> bool:
        """Take the pictures from before and after a saccade. Returns whether there are any."""
        if not (cv2.countNonZero(motion) or self.belief.max() > 0.05):
            return False
        moved_on, seemed = cv2.absdiff(seen, last), np.abs(motion)
        moved_on = np.maximum(np.maximum(moved_on[..., 0], moved_on[..., 1]), moved_on[..., 2])
        kept, left = moved_on < 0.3 * seemed, (moved_on > 0.7 * seemed) & (seemed > 0)
        stuck = _near(kept) > _near(left)
        was, now = (cv2.Laplacian(picture[..., 1], cv2.CV_32F) for picture in (last, seen))
        detailed = _near(kept & (abs(now) > DETAIL) & (abs(now - was) < 0.2 * abs(now))) > 3
        cases = [stuck & detailed, stuck, moved_on > 0.1]
        rate = np.float32(np.select(cases, RATES[:3], RATES[3]))
        self.belief += rate * (stuck + np.float32(1e-9) - self.belief)  # never denormal
        self.mask = cv2.dilate((self.belief > FIXED).view(np.uint8), _AROUND).view(bool)
        return bool(self.mask.any())

    def hide(self, picture: Map) -> Map:
        if not self.mask.any():
            return picture
        return np.where(self.mask[..., None], np.float32(UNSEEN), picture)

    def over(self, shape: tuple[int, int]) -> np.ndarray:
        """Where a map of this shape shows them, or their surround."""
        return cv2.dilate(cv2.resize(self.belief, shape[::-1]), _AROUND) > FIXED / 2


def _near(chosen: np.ndarray) -> np.ndarray:
    """How many are in the 5 x 5 pixels round each."""
    return cv2.boxFilter(chosen.view(np.uint8), -1, (5, 5), normalize=False)
