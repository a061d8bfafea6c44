"""The two filters of the periphery, and the saliency map that combines them (section II-D.1)."""

import cv2
import numpy as np

from curiobot.core.arrays import Map, Rgb
from curiobot.core.compiling import njit
from curiobot.core.state import Stateful
from curiobot.gaze import retina
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import FIELD, PERIPHERY, View

BLANK = 1e-5  # a view with no more saliency than this is blank but for rounding


class EdgesAndMotion(Stateful):
    """The parvocellular and magnocellular pathways."""

    remembers = ("previous",)

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        self.given = settings.saliency
        self.previous = np.zeros(PERIPHERY, np.float32)

    def step(self, frame: Rgb, view: View) -> tuple[Map, Map, Map]:
        grey = retina.lightness(retina.periphery(frame))
        # After a saccade the difference would hold only the camera's own movement.
        before, self.previous = grey if view.moved or view.gap else self.previous, grey
        motion, both = _filter(grey, before, self.given.edge_gain, self.given.motion_gain)
        subsampled = cv2.resize(both, FIELD[::-1], interpolation=cv2.INTER_AREA)
        saliency = np.asarray(subsampled, np.float32)
        if (peak := saliency.item(saliency.argmax())) > BLANK:
            saliency /= peak
        return saliency, motion, retina.fovea(frame)


@njit(cache=True, nogil=True)
def _filter(grey: Map, before: Map, edge_gain: float, motion_gain: float) -> tuple[Map, Map]:
    """The frame difference, and its weighted sum with the Sobel magnitude, mirrored at the border.

    On so small a map, the calls to OpenCV would cost more than their arithmetic.
    """
    rows, columns = grey.shape
    motion, both, two = np.abs(grey - before), np.empty_like(grey), np.float32(2)
    smooth, slope = np.empty(columns + 2, np.float32), np.empty(columns + 2, np.float32)
    for y in range(rows):
        above, here, below = grey[abs(y - 1)], grey[y], grey[rows - 1 - abs(rows - 2 - y)]
        for x in range(columns):
            smooth[x + 1], slope[x + 1] = above[x] + two * here[x] + below[x], below[x] - above[x]
        smooth[0], smooth[-1], slope[0], slope[-1] = smooth[2], smooth[-3], slope[2], slope[-3]
        for x in range(columns):
            dx, dy = smooth[x + 2] - smooth[x], slope[x] + two * slope[x + 1] + slope[x + 2]
            edge = np.sqrt(dx * dx + dy * dy)
            both[y, x] = np.float32(edge_gain) * edge + np.float32(motion_gain) * motion[y, x]
    return motion, both
