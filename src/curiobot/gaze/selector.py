"""The colliculus for real scenes: it always decides, and in a bounded time.

In clutter the paper's fields may never reach their threshold. Here the competition is taken
straight to its end, in which the strongest input wins.
"""

import math

import numpy as np
from numba import njit

from curiobot.core.arrays import Floats, Map
from curiobot.core.camera import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.colliculus import within_limits
from curiobot.gaze.geometry import lens_of
from curiobot.gaze.kernels import peaks
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import FIELD, TICK, Cue, Intent, View

LOOKS, LANDMARKS = 256, 64  # how many of each are remembered
NOTED = 12  # landmarks taken from one view
BLANK = 0.02  # the pull of a place with nothing to see, so that it too gets its turn
LINGER = 0.15  # the chance of a long fixation, for causes that need more than a glance
GLANCE, STARE = 2.0, 8.0  # ticks at rest


class Selector(Stateful):
    """Each cell of the view competes, and so does each landmark that has gone out of it."""

    remembers = (
        *("looks", "counts", "landmarks", "pulls", "inhibition", "drive"),
        *("elapsed", "dwell", "rng"),
    )

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        self.settings, self.rng = settings, rng
        self.lens = lens = lens_of(FIELD, settings.camera)
        self.width = settings.ior.sigma / lens.fx  # rad
        rows, columns = np.indices(FIELD).reshape(2, -1)
        right, down = (columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy
        rays = np.column_stack([right, down, np.ones(len(rows))])
        self.rays = rays / np.linalg.norm(rays, axis=1, keepdims=True)
        # Inhibition of return is a fading count of the looks in each direction.
        self.looks, self.counts = np.zeros((LOOKS, 3)), np.zeros(LOOKS)
        self.landmarks, self.pulls = np.tile([1.0, 0, 0], (LANDMARKS, 1)), np.zeros(LANDMARKS)
        self.inhibition = self.drive = np.zeros(FIELD, np.float32)  # at the last free choice
        self.elapsed = 0.0  # ticks since the last saccade
        self.dwell = STARE  # ticks at rest until the next

    def step(
        self, saliency: Map, vote: Map, intent: Intent, cue: Cue, view: View
    ) -> tuple[Map, Map, Map, Pose | None]:
        self.elapsed += cue.ticks
        self.dwell -= 0 if view.moved else min(cue.ticks, 1)
        overdue = self.elapsed >= self.settings.selection.longest / TICK
        target = None
        if intent.look:
            target = Pose(intent.look_pan, intent.look_tilt)
        elif overdue if view.moved else self.dwell <= 0.01 and not intent.on_trial:
            target = self._choose(saliency + vote, view)
        if target is not None:
            target = within_limits(target, self.settings.head)
            self.counts *= math.exp(-self.elapsed / self.settings.ior.tau) * (self.counts > 1e-3)
            if not intent.look:
                self._inhibit(target)
            self.elapsed, self.dwell = 0.0, STARE if self.rng.random() < LINGER else GLANCE
        return saliency, self.inhibition, self.drive, target

    def _inhibit(self, target: Pose) -> None:
        alignment = np.einsum("ij,j", self.looks, target.direction())
        place = int(alignment.argmax())
        if alignment[place] < math.cos(self.width / 2):
            place = int(self.counts.argmin())
            self.looks[place], self.counts[place] = target.direction(), 0
        self.counts[place] += 1

    def _choose(self, pull: Map, view: View) -> Pose:
        axes, cells = view.pose.optical_axes(), pull.size
        in_view = np.einsum("ij,jk", self.rays, axes)
        if not view.moved:
            self._note(pull, in_view, axes)
        directions = np.concatenate([in_view, self.landmarks])
        pulls = np.concatenate([pull.ravel() + BLANK * self.rng.uniform(1, 1.5, cells), self.pulls])
        inhibition = _inhibition(directions, self.looks, self.counts, self.width)
        drive = pulls * self._convenience(directions, axes[2]) / (1 + inhibition) ** 2
        self.inhibition = inhibition[:cells].reshape(FIELD).astype(np.float32)
        self.drive = (drive[:cells] / drive.max()).reshape(FIELD).astype(np.float32)
        x, y, z = directions[drive.argmax()].tolist()
        return Pose(math.atan2(y, x), math.atan2(-z, math.hypot(x, y)))

    def _note(self, pull: Map, in_view: Floats, axes: Floats) -> None:
        """Replace the landmarks in this view with what stands out in it now."""
        x, y, z = np.einsum("ij,kj", axes, self.landmarks)
        lens = self.lens
        self.pulls[(abs(x) * lens.fx < z * lens.cx) & (abs(y) * lens.fy < z * lens.cy)] = 0
        if self.settings.selection.landmarks:
            found = peaks(pull, NOTED)
            weakest = np.argsort(self.pulls, kind="stable")[: len(found)]
            self.landmarks[weakest], self.pulls[weakest] = in_view[found], pull.flat[found]

    def _convenience(self, directions: Floats, ahead: Floats) -> Floats:
        """High within the head's limits, toward their middle, and near the fovea but not in it."""
        given, head = self.settings.selection, self.settings.head
        x, y, z = directions.T
        pan, tilt = (math.radians(limit + 1) for limit in (head.pan_limit, head.tilt_limit))
        reachable = x >= math.cos(min(pan, math.pi)) * np.sqrt(x * x + y * y)
        reachable &= abs(z) <= math.sin(min(tilt, math.pi / 2))
        # For unit vectors, 2 - 2 cos θ is nearly θ².
        central = 1 / (1 + (2 - 2 * x) / math.radians(given.spread) ** 2)
        squared = np.maximum(2 - 2 * np.einsum("ij,j", directions, ahead), 1e-9) * self.lens.fx**2
        near = squared / (squared + 3.0**2) / (1 + squared / given.stride**2)
        return (reachable + 1e-3) * central * near


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def _inhibition(directions: Floats, looks: Floats, counts: Floats, width: float) -> Floats:
    """Each look's count, spread in a bump (1 - θ² / 8 width²)⁴ that is nearly a Gaussian."""
    x, y, z = directions[:, 0].copy(), directions[:, 1].copy(), directions[:, 2].copy()
    total, scale = np.zeros(len(x)), 1 / (4 * width**2)
    for look in range(len(looks)):
        (a, b, c), count = looks[look], counts[look]
        if count > 0:
            for i in range(len(total)):
                height = max(1 - scale * (1 - a * x[i] - b * y[i] - c * z[i]), 0.0)
                total[i] += count * (height * height) * (height * height)
    return total
