"""What stands out in a cluttered view."""

import math
from collections.abc import Callable
from typing import Any, ClassVar

import cv2
import numpy as np

from curiobot.core.arrays import Map, Rgb
from curiobot.core.compiling import in_place_nogil
from curiobot.core.state import Stateful
from curiobot.core.user_part import UserPart
from curiobot.gaze import retina
from curiobot.gaze.filters import local_mean
from curiobot.gaze.robust.vision.change import ChangeDetector
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import FIELD, FOVEA, PERIPHERY, SaliencyModel, View

EDGES = np.float32(0.2)  # weight of contrast of any shape, beside that of compact patches
CLEAR = np.float32(0.25)  # the contrast that has a saliency of one quarter
CORNERS = np.float32(0.12)  # the most that a corner has
SHARP = np.float32(2e-3)  # the eigenvalue at which it has half of that
# For a small patch and a large one: how far down and right its side lies, along each of four axes.
_SIDES = np.array(
    [[(0, far), (far, 0), (near, near), (near, -near)] for far, near in ((3, 2), (6, 4))]
)
FARTHEST = int(_SIDES.max())
NO_PICTURE = np.zeros((*PERIPHERY, 3), np.float32)


class ContrastAndChange(Stateful):
    """Patches that differ in colour from their surround, and changes that the head did not make."""

    remembers: ClassVar[tuple[str, ...]] = ("change", "saliency", "fovea")

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        self.change, self.still = ChangeDetector(settings), math.radians(settings.head.still)
        self.centre, self.surround = (local_mean(PERIPHERY, FIELD, sigma) for sigma in (1.0, 3.0))
        self.saliency, self.fovea = np.zeros(FIELD, np.float32), np.zeros(FOVEA, np.float32)
        self.compared = NO_PICTURE, NO_PICTURE  # in this step: as remembered, and as seen

    def step(self, frame: Rgb, view: View) -> tuple[Map, Map, Map]:
        if view.moved:  # saccadic suppression
            motion, before, seen = self._in_a_saccade(frame, view)
            self.compared = before, seen
            return self.saliency, motion, self.fovea
        periphery, self.fovea = retina.periphery(frame), retina.fovea(frame)
        if self.change.turned or view.gap:  # once for each fixation
            red, green, blue = np.moveaxis(periphery, 2, 0)
            opponents = (red + green + blue) / 3, red - green, blue - (red + green) / 2
            centres = np.array([self.centre(channel) for channel in opponents])
            contrast = np.abs(centres - [self.surround(channel) for channel in opponents]).sum(0)
            saliency = EDGES * contrast + _compactness(centres)
            self.saliency = np.square(saliency / (saliency + CLEAR))
            self.saliency = np.maximum(self.saliency, CORNERS * _cornerness(opponents[0]))
            self.saliency[self.change.fixtures.over(FIELD)] = 0  # no turn can reach it
        motion, before, seen = self.change.step(periphery, view)
        self.compared = before, seen
        return self.saliency, motion, self.fovea

    def _in_a_saccade(self, frame: Rgb, view: View) -> tuple[Map, Map, Map]:
        """A picture that is late still shows the last fixation, and is as good as any of that."""
        unturned = math.dist(view.pose, self.change.gaze) < self.still
        if unturned and self.change.valid and not (self.change.turned or view.gap):
            periphery = retina.periphery(frame)
            if self.change.is_of_the_last_view(periphery):  # a camera's delay varies
                return self.change.step(periphery, view)
        return self.change.skip(view), NO_PICTURE, NO_PICTURE


class Vision(ContrastAndChange):
    """The saliency stage, which also hands on the two pictures that it compared, and the zoom.

    `other` is a saliency model whose three maps are to take the place of this one's.
    """

    remembers = (*ContrastAndChange.remembers, "other")

    def __init__(
        self,
        settings: GazeSettings,
        rng: np.random.Generator,
        other: Callable[..., SaliencyModel] | None = None,
    ) -> None:
        super().__init__(settings, rng)
        shapes = {"saliency": FIELD, "motion": PERIPHERY, "fovea": FOVEA}
        self.other = UserPart(other(settings, rng), shapes) if other else None

    def step(self, frame: Rgb, view: View) -> Any:
        maps = super().step(frame, view)
        zoom = np.full((1, 1), self.change.zoom.factor, np.float32)
        return *(self.other.step(frame, view) if self.other else maps), *self.compared, zoom


def _cornerness(grey: Map) -> Map:
    """Shi and Tomasi's, from 0 to 1, and as high in a dark part of the room as in a bright one."""
    least = cv2.resize(cv2.cornerMinEigenVal(np.log(grey + np.float32(0.1)), 3), FIELD[::-1]).clip(
        0
    )
    return np.asarray(least / (least + SHARP), np.float32)


def _compactness(channels: Map) -> Map:
    """How far each cell stands out from the cells on both sides of it, along every axis.

    It is high on a patch up to some ten cells wide, and zero on edges and lines.
    """
    rows, columns = channels.shape[1:]
    padded = channels.take(np.arange(-FARTHEST, rows + FARTHEST), axis=1, mode="clip")
    padded = padded.take(np.arange(-FARTHEST, columns + FARTHEST), axis=2, mode="clip")
    beyond = np.zeros((*_SIDES.shape[:2], rows, columns), np.float32)
    for size, axis in np.ndindex(_SIDES.shape[:2]):
        _stand_out(padded, *_SIDES[size, axis].tolist(), beyond[size, axis])
    return beyond.min(axis=1).max(axis=0)


@in_place_nogil
def _stand_out(padded: Map, down: int, right: int, beyond: Map) -> None:
    """Add how far each channel lies outside the range of its two neighbours along one axis."""
    for c in range(len(padded)):
        for y in range(len(beyond)):
            own = padded[c, FARTHEST + y, FARTHEST:]
            one = padded[c, FARTHEST + y - down, FARTHEST - right :]
            other = padded[c, FARTHEST + y + down, FARTHEST + right :]
            for x in range(beyond.shape[1]):
                high, low = max(one[x], other[x]), min(one[x], other[x])
                beyond[y, x] += max(max(own[x] - high, low - own[x]), np.float32(0))
