"""Target selection for real scenes: it always decides, and in a bounded time.

In clutter the paper's fields may never reach their threshold. Here the peak of a priority map
wins at once: saliency plus the vote, divided by inhibition of return.
"""

import math

import numpy as np

from curiobot.core.arrays import Floats, Map
from curiobot.core.compiling import njit
from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.geometry import lens_of, within_limits
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import FIELD, TICK, Cue, Intent, View

LOOKS = 256  # directions that inhibition of return remembers
BLANK = 0.02  # the pull of a place with nothing to see, so that it too gets its turn
LINGER = 0.15  # the chance of a long fixation, for causes that need more than a glance
GLANCE, STARE = 2.0, 8.0  # ticks at rest


class TargetSelector(Stateful):
    remembers = ("looks", "counts", "inhibition", "priority", "elapsed", "dwell", "rng")

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        self.settings, self.rng = settings, rng
        self.lens = lens = lens_of(FIELD, settings.camera)
        self.width = settings.ior.sigma / lens.fx  # rad
        rows, columns = np.indices(FIELD).reshape(2, -1)
        down, right = rows - lens.cy, columns - lens.cx
        rays = np.array([right / lens.fx, down / lens.fy, np.ones(len(rows))])
        self.rays = rays / np.linalg.norm(rays, axis=0)
        # Not what is already in the fovea, and rather not so far that the views hardly overlap.
        squared = down**2 + right**2
        self.elsewhere = squared / (squared + 3.0**2) / (1 + squared / settings.selection.stride**2)
        # Inhibition of return is a fading count of the looks in each direction.
        self.looks, self.counts = np.zeros((LOOKS, 3)), np.zeros(LOOKS)
        self.inhibition = self.priority = np.zeros(FIELD, np.float32)  # at the last free choice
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
            target = self._choose(saliency + vote, view.pose)
        if target is not None:
            target = within_limits(target, self.settings.head)
            self.counts *= math.exp(-self.elapsed / self.settings.ior.tau) * (self.counts > 1e-3)
            if not intent.look:
                self._inhibit(target)
            self.elapsed, self.dwell = 0.0, STARE if self.rng.random() < LINGER else GLANCE
        return saliency, self.inhibition, self.priority, target

    def _inhibit(self, target: Pose) -> None:
        alignment = np.einsum("ij,j", self.looks, target.direction())
        place = int(alignment.argmax())
        if alignment[place] < math.cos(self.width / 2):
            place = int(self.counts.argmin())
            self.looks[place], self.counts[place] = target.direction(), 0
        self.counts[place] += 1

    def _choose(self, pull: Map, gaze: Pose) -> Pose:
        head, spread = self.settings.head, math.radians(self.settings.selection.spread)
        x, y, z = np.einsum("ij,ik", gaze.optical_axes(), self.rays, order="C")
        pan, tilt = (math.radians(limit + 1) for limit in (head.pan_limit, head.tilt_limit))
        reachable = x >= math.cos(min(pan, math.pi)) * np.sqrt(x * x + y * y)
        reachable &= abs(z) <= math.sin(min(tilt, math.pi / 2))
        central = 1 / (1 + (2 - 2 * x) / spread**2)  # 2 - 2 cos θ is nearly θ²
        inhibition = _inhibition(x, y, z, self.looks, self.counts, self.width)
        priority = pull.ravel() + BLANK * self.rng.uniform(1, 1.5, len(x))
        priority *= self.elsewhere * central * (reachable + 1e-3) / (1 + inhibition) ** 2
        self.inhibition = inhibition.reshape(FIELD).astype(np.float32)
        self.priority = (priority / priority.max()).reshape(FIELD).astype(np.float32)
        row, column = divmod(int(priority.argmax()), FIELD[1])
        return self.lens.pose_at(gaze, column, row)


@njit(cache=True, nogil=True)
def _inhibition(
    x: Floats, y: Floats, z: Floats, looks: Floats, counts: Floats, width: float
) -> Floats:
    """Each look's count, spread in a bump (1 - θ² / 8 width²)⁴ that is nearly a Gaussian."""
    total, scale = np.zeros(len(x)), 1 / (4 * width**2)
    for look in range(len(looks)):
        (a, b, c), count = looks[look], counts[look]
        if count > 0:
            for i in range(len(total)):
                height = max(1 - scale * (1 - a * x[i] - b * y[i] - c * z[i]), 0.0)
                total[i] += count * (height * height) * (height * height)
    return total
