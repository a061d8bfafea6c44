"""The bottom-up filters: edges and changes of lightness, combined in a saliency map."""

from typing import Protocol

import cv2
import numpy as np

from curiobot.core.arrays import Map, Rgb
from curiobot.core.state import Stateful
from curiobot.gaze import retina
from curiobot.gaze.kernels import area_resize
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import FIELD, PERIPHERY, View


class SaliencyModel(Protocol):
    """What `saliency.part` names. It is built as `Class(settings, rng)`."""

    def step(self, frame: Rgb, view: View) -> tuple[Map, Map, Map]:
        """Saliency (37 x 47), motion (60 x 80) and fovea (10 x 10 x 3): float32, from 0 to 1."""


class EdgesAndMotion(Stateful):
    """The paper's parvocellular and magnocellular pathways."""

    remembers = ("previous",)

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        self.edge_gain = np.float32(settings.saliency.edge_gain)
        self.motion_gain = np.float32(settings.saliency.motion_gain)
        self.subsample = area_resize(PERIPHERY, FIELD)
        self.previous = np.zeros(PERIPHERY, np.float32)

    def step(self, frame: Rgb, view: View) -> tuple[Map, Map, Map]:
        periphery = retina.lightness(retina.periphery(frame))
        # After a saccade the difference holds only the camera's own movement.
        motion = np.abs(periphery - (periphery if view.moved or view.gap else self.previous))
        self.previous = periphery

        saliency = self.subsample(self.edge_gain * edges(periphery) + self.motion_gain * motion)
        if (peak := saliency.max()) > 1e-5:  # below that, the view is blank but for rounding
            saliency /= peak
        return saliency, motion, retina.fovea(frame)


def edges(image: Map) -> Map:
    """Sobel magnitude, with the image mirrored at its border."""
    across = np.square(cv2.Sobel(image, cv2.CV_32F, 1, 0), dtype=np.float32)
    down = np.square(cv2.Sobel(image, cv2.CV_32F, 0, 1), dtype=np.float32)
    return np.sqrt(across + down)
