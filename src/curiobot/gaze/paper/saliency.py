"""The two filters of the periphery, and the saliency map that combines them (section II-D.1)."""

import cv2
import numpy as np

from curiobot.core.arrays import Map, Rgb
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
        dx, dy = cv2.Sobel(grey, -1, 1, 0), cv2.Sobel(grey, -1, 0, 1)
        edges = np.sqrt(dx * dx + dy * dy)  # cv2.magnitude rounds by where its arrays lie in memory
        # After a saccade the difference would hold only the camera's own movement.
        motion = cv2.absdiff(grey, grey if view.moved or view.gap else self.previous)
        self.previous = grey

        both = cv2.addWeighted(edges, self.given.edge_gain, motion, self.given.motion_gain, 0)
        subsampled = cv2.resize(both, FIELD[::-1], interpolation=cv2.INTER_AREA)
        saliency = np.asarray(subsampled, np.float32)
        if (peak := saliency.item(saliency.argmax())) > BLANK:
            saliency /= peak
        return saliency, np.asarray(motion), retina.fovea(frame)
