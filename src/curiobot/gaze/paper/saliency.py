"""The bottom-up filters: edges and changes of lightness, combined in a saliency map."""

import numpy as np

from curiobot.core.arrays import Map, Rgb
from curiobot.core.compiling import njit
from curiobot.core.state import Stateful
from curiobot.gaze import retina
from curiobot.gaze.filters import area_resize, highest
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import FIELD, PERIPHERY, View

BLANK = np.float32(1e-5)  # a view with no more saliency than this is blank but for rounding


class EdgesAndMotion(Stateful):
    """The paper's parvocellular and magnocellular pathways."""

    remembers = ("previous",)

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        self.gains = settings.saliency.edge_gain, settings.saliency.motion_gain
        self.subsample = area_resize(PERIPHERY, FIELD)
        self.previous = np.zeros(PERIPHERY, np.float32)
        self._seen, self._saliency = b"", np.zeros(FIELD, np.float32)

    def step(self, frame: Rgb, view: View) -> tuple[Map, Map, Map]:
        # After a saccade the difference holds only the camera's own movement.
        steady = not (view.moved or view.gap)
        self.previous, motion, both = _pathways(
            retina.periphery(frame), self.previous, steady, *self.gains
        )
        if (seen := both.tobytes()) != self._seen:  # the map stands while the view does
            self._seen, self._saliency = seen, self.subsample(both)
            if (peak := highest(self._saliency)) > BLANK:
                self._saliency /= peak
        return self._saliency, motion, retina.fovea(frame)


@njit(cache=True, nogil=True)
def _pathways(
    rgb: Map, previous: Map, steady: bool, edge_gain: float, motion_gain: float
) -> tuple[Map, Map, Map]:
    """Lightness, its change since `previous`, and the weighted sum of its edges and change."""
    image = retina.lightness(rgb)
    before = previous if steady else image
    motion, both = np.empty(PERIPHERY, np.float32), edges(image)
    for y in range(PERIPHERY[0]):
        for x in range(PERIPHERY[1]):
            motion[y, x] = change = abs(image[y, x] - before[y, x])
            both[y, x] = np.float32(edge_gain) * both[y, x] + np.float32(motion_gain) * change
    return image, motion, both


@njit(cache=True, nogil=True)
def edges(image: Map) -> Map:
    """Sobel magnitude, with the image mirrored at its border."""
    rows, columns = image.shape
    magnitude, two = np.empty(image.shape, np.float32), np.float32(2)
    smooth, slope = np.empty(columns + 2, np.float32), np.empty(columns + 2, np.float32)
    for y in range(rows):
        above, here, below = image[abs(y - 1)], image[y], image[rows - 1 - abs(rows - 2 - y)]
        for x in range(columns):
            smooth[x + 1], slope[x + 1] = above[x] + two * here[x] + below[x], below[x] - above[x]
        smooth[0], smooth[-1], slope[0], slope[-1] = smooth[2], smooth[-3], slope[2], slope[-3]
        for x in range(columns):
            across, down = smooth[x + 2] - smooth[x], slope[x] + two * slope[x + 1] + slope[x + 2]
            magnitude[y, x] = np.sqrt(across * across + down * down)
    return magnitude
