"""Where bottom-up saliency and the top-down vote compete for the next saccade (section II-D.1)."""

import math

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.compiling import njit
from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.geometry import within_limits
from curiobot.gaze.paper.fields import field_i, field_ii
from curiobot.gaze.paper.inhibition import GazePostureMap, unit_size
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import FIELD, View


class Noise:
    """Normal noise for each unit, from a table. Recordings replay only with these very numbers."""

    def __init__(self, sd: float) -> None:
        half = np.random.default_rng(0).normal(0, sd, 2**15).astype(np.float32)
        self._table = np.concatenate([half, -half])

    def draw(self, rng: np.random.Generator) -> Map:
        words = rng.bit_generator.random_raw(math.prod(FIELD) // 4 + 1)
        return _look_up(self._table, words.view(np.uint16))


class Colliculus(Stateful):
    remembers = ("field_i", "field_ii", "posture", "rng")

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        self.given, self.head, self.rng = settings.field_ii, settings.head, rng
        self.unit = unit_size(settings.camera)
        self.field_i, self.field_ii = field_i(settings.field_i), field_ii(settings.field_ii)
        self.posture = GazePostureMap(settings)
        self.noise = Noise(settings.field_ii.noise)

    def step(self, saliency: Map, a: Map, view: View) -> tuple[Map, Map, Map, Pose | None]:
        """Field I's activity f, the posture map m and the actor's vote `a` drive field II's g."""
        if view.gap:
            self._reset()
        given, f, m = self.given, self.field_i.step(saliency), self.posture.step(view.pose)
        gains = given.bottom_up_gain, given.ior_gain, given.vote_gain
        g = self.field_ii.step(_input(f, m, a, self.noise.draw(self.rng), gains))
        winner = int(g.argmax())
        if g.item(winner) <= given.threshold:  # θ
            return f, m, g, None
        self._reset()
        return f, m, g, self._saccade(view, *divmod(winner, FIELD[1]))

    def _saccade(self, view: View, row: int, column: int) -> Pose:
        """The winner's place in the field is the displacement of the gaze."""
        down, right = row - FIELD[0] // 2, column - FIELD[1] // 2
        target = Pose(view.pan - right * self.unit[1], view.tilt + down * self.unit[0])
        return within_limits(target, self.head)

    def _reset(self) -> None:
        self.field_i.reset()
        self.field_ii.reset()


@njit(cache=True, nogil=True)
def _input(f: Map, m: Map, a: Map, noise: Map, gains: tuple[float, float, float]) -> Map:
    """The input i of field II."""
    bottom_up, ior, vote = np.float32(gains[0]), np.float32(gains[1]), np.float32(gains[2])
    i = bottom_up * f.ravel() - ior * m.ravel() + vote * a.ravel() + noise.ravel()
    return i.reshape(FIELD)


@njit(cache=True, nogil=True)
def _look_up(table: Map, entries: np.ndarray) -> Map:
    noise = np.empty(FIELD, np.float32)
    for unit in range(noise.size):
        noise.flat[unit] = table[entries[unit]]
    return noise
