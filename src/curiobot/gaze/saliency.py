"""The bottom-up filters: edges and changes of lightness, combined in a saliency map."""

from typing import Protocol

import numpy as np

from curiobot.core.arrays import Map, Rgb
from curiobot.core.compiling import njit
from curiobot.core.state import Stateful
from curiobot.gaze import retina
from curiobot.gaze.album import Album
from curiobot.gaze.change import ChangeDetector
from curiobot.gaze.kernels import area_resize, highest, local_mean
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import FIELD, FOVEA, PERIPHERY, View

BLANK = np.float32(1e-5)  # a view with no more saliency than this is blank but for rounding
EDGES = np.float32(0.2)  # weight of contrast of any shape, beside that of compact patches
CLEAR = np.float32(0.25)  # the contrast that has a saliency of one quarter


class SaliencyModel(Protocol):
    """What `saliency.part` names. It is built as `Class(settings, rng)`."""

    def step(self, frame: Rgb, view: View) -> tuple[Map, Map, Map]:
        """Saliency (37 x 47), motion (60 x 80) and fovea (10 x 10 x 3): float32, from 0 to 1.

        Motion may be negative where the view darkened, and should be zero where nothing changed.
        """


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


class ContrastAndChange(Stateful):
    """Patches that differ in colour from their surround, and changes that the head did not make."""

    remembers = ("change", "album", "saliency", "fovea")

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        self.change, self.album = ChangeDetector(settings), Album(settings.camera.fov_y)
        self.centre, self.surround = (local_mean(PERIPHERY, FIELD, sigma) for sigma in (1.0, 3.0))
        self.saliency, self.fovea = np.zeros(FIELD, np.float32), np.zeros(FOVEA, np.float32)

    def step(self, frame: Rgb, view: View) -> tuple[Map, Map, Map]:
        if view.moved:  # saccadic suppression
            return self.saliency, self.change.skip(view), self.fovea
        periphery, self.fovea = retina.periphery(frame), retina.fovea(frame)
        if self.change.turned or view.gap:  # once for each fixation
            self.album.add(periphery, view.pose)
            red, green, blue = np.moveaxis(periphery, 2, 0)
            opponents = (red + green + blue) / 3, red - green, blue - (red + green) / 2
            centres = np.array([self.centre(channel) for channel in opponents])
            contrast = np.abs(centres - [self.surround(channel) for channel in opponents]).sum(0)
            saliency = EDGES * contrast + _compactness(centres)
            self.saliency = np.square(saliency / (saliency + CLEAR))
        return self.saliency, self.change.step(periphery, view), self.fovea


@njit(cache=True, nogil=True)
def _compactness(channels: Map) -> Map:
    """How far each cell stands out from the cells on both sides of it, along every axis.

    It is high on a patch up to some ten cells wide, and zero on edges and lines.
    """
    _, rows, columns = channels.shape
    most = np.zeros((rows, columns), np.float32)
    for straight, slanted in (3, 2), (6, 4):
        least = np.full((rows, columns), np.inf, np.float32)
        for down, right in (0, straight), (straight, 0), (slanted, slanted), (slanted, -slanted):
            for y in range(rows):
                up, below = max(y - down, 0), min(y + down, rows - 1)
                for x in range(columns):
                    back, on = (
                        min(max(x - right, 0), columns - 1),
                        min(max(x + right, 0), columns - 1),
                    )
                    beyond = np.float32(0)
                    for c in range(3):
                        a, b, own = channels[c, up, back], channels[c, below, on], channels[c, y, x]
                        beyond += max(own - max(a, b), min(a, b) - own, np.float32(0))
                    least[y, x] = min(least[y, x], beyond)
        most = np.maximum(most, least)
    return most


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
