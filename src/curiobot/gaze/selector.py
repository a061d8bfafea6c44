"""The colliculus for real scenes: it always decides, and in a bounded time.

In clutter the paper's fields may never reach their threshold. Here the competition is taken
straight to its end, in which the strongest input wins.
"""

import math

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.camera import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.colliculus import within_limits
from curiobot.gaze.geometry import lens_of
from curiobot.gaze.kernels import bump
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import FIELD, Intent, View

PLACES = 256  # looks that are remembered
BLANK = 0.03  # the pull of a place with nothing to see, so that it too gets its turn
LINGER = 0.15  # the chance of a long fixation, for causes that need more than a glance
GLANCE, STARE = 2, 8  # steady frames


class Visits(Stateful):
    """Inhibition of return: a fading count of looks in each direction."""

    remembers = ("directions", "counts")

    def __init__(self, settings: GazeSettings) -> None:
        self.given, self.lens = settings.ior, lens_of(FIELD, settings.camera)
        self.directions, self.counts = np.zeros((PLACES, 3)), np.zeros(PLACES)

    def add(self, target: Pose, elapsed: int) -> None:
        self.counts *= math.exp(-elapsed / self.given.tau) * (self.counts > 1e-6)
        alignment = np.einsum("ij,j", self.directions, target.direction())
        place = int(alignment.argmax())
        if alignment[place] < math.cos(self.given.sigma / self.lens.fx / 2):
            place = int(self.counts.argmin())
            self.directions[place], self.counts[place] = target.direction(), 0
        self.counts[place] += 1

    def seen_from(self, gaze: Pose) -> Map:
        lens = self.lens
        x, y, z = np.einsum("ij,kj", gaze.optical_axes(), self.directions)
        near = z > 0.2
        down = bump(
            np.subtract.outer(lens.cy + lens.fy * y[near] / z[near], np.arange(FIELD[0])),
            self.given.sigma,
        )
        across = bump(
            np.subtract.outer(lens.cx + lens.fx * x[near] / z[near], np.arange(FIELD[1])),
            self.given.sigma,
        )
        return np.einsum("ki,kj", down * self.counts[near, None], across).astype(np.float32)


class Selector(Stateful):
    remembers = ("visits", "inhibition", "drive", "elapsed", "dwell", "rng")

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        self.settings, self.rng = settings, rng
        self.visits, self.lens = Visits(settings), lens_of(FIELD, settings.camera)
        rows, columns = np.indices(FIELD)
        right, down = (columns - self.lens.cx) / self.lens.fx, (rows - self.lens.cy) / self.lens.fy
        self.rays = np.array([right, down, np.ones(FIELD)]) / np.sqrt(right**2 + down**2 + 1)
        # Not what is already in the fovea, and not so far that the two views hardly overlap.
        length = np.hypot(rows - self.lens.cy, columns - self.lens.cx)
        self.elsewhere = (1 - bump(length, 3.0)) / (1 + (length / settings.selection.stride) ** 2)
        self.inhibition = self.drive = np.zeros(FIELD, np.float32)  # at the last free choice
        self.elapsed = 0  # steps since the last saccade
        self.dwell = STARE  # steady frames until the next

    def step(
        self, saliency: Map, vote: Map, intent: Intent, view: View
    ) -> tuple[Map, Map, Map, Pose | None]:
        self.elapsed += 1
        self.dwell -= not view.moved
        overdue = self.elapsed >= self.settings.selection.longest
        target = None
        if intent.look:
            target = within_limits(Pose(intent.look_pan, intent.look_tilt), self.settings.head)
        elif overdue if view.moved else self.dwell <= 0 and not intent.on_trial:
            target = self._choose(saliency, vote, view.pose)
        if target is not None:
            self.visits.add(target, self.elapsed)
            self.elapsed, self.dwell = 0, STARE if self.rng.random() < LINGER else GLANCE
        return saliency, self.inhibition, self.drive, target

    def _choose(self, saliency: Map, vote: Map, gaze: Pose) -> Pose:
        head = self.settings.head
        x, y, z = np.einsum("ij,ikl", gaze.optical_axes(), self.rays)
        pan, tilt = np.arctan2(y, x), np.arcsin(-z)
        reachable = (abs(pan) <= math.radians(head.pan_limit + 1)) & (
            abs(tilt) <= math.radians(head.tilt_limit + 1)
        )
        central = 1 / (1 + (pan**2 + tilt**2) / math.radians(self.settings.selection.spread) ** 2)
        self.inhibition = self.visits.seen_from(gaze)
        pull = saliency + vote + BLANK * self.rng.uniform(1, 1.5, FIELD)
        drive = pull * self.elsewhere * central * (reachable + 1e-3) / (1 + self.inhibition) ** 2
        self.drive = (drive / drive.max()).astype(np.float32)
        winner = int(drive.argmax())
        return within_limits(Pose(pan.item(winner), tilt.item(winner)), head)
