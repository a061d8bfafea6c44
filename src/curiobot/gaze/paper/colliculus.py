"""Where bottom-up saliency and the top-down vote compete for the next saccade."""

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.compiling import njit
from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.geometry import within_limits
from curiobot.gaze.paper.fields import Noise, field_i, field_ii
from curiobot.gaze.paper.inhibition import GazePostureMap, unit_size
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import FIELD, View


class Colliculus(Stateful):
    remembers = ("field_i", "field_ii", "posture", "rng")

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        self.settings, self.rng = settings, rng
        self.unit = unit_size(settings)
        self.field_i = field_i(settings.field_i)
        self.field_ii = field_ii(settings.field_ii)
        self.noise = Noise(settings.field_ii.noise)
        self.posture = GazePostureMap(settings)

    def step(self, saliency: Map, vote: Map, view: View) -> tuple[Map, Map, Map, Pose | None]:
        if view.gap:
            self._reset()
        given = self.settings.field_ii
        bottom_up = self.field_i.step(saliency)
        inhibition = self.posture.step(view.pose)
        gains = given.bottom_up_gain, given.ior_gain, given.vote_gain
        drive = _drive(bottom_up, inhibition, vote, self.noise.draw(self.rng), *gains)
        competition = self.field_ii.step(drive)
        winner = int(competition.argmax())
        if competition.item(winner) <= given.threshold:
            return bottom_up, inhibition, competition, None
        self._reset()
        return bottom_up, inhibition, competition, self._saccade(view, *divmod(winner, FIELD[1]))

    def _saccade(self, view: View, row: int, column: int) -> Pose:
        """The winner's place in the field is the displacement of the gaze."""
        down, right = row - FIELD[0] // 2, column - FIELD[1] // 2
        target = Pose(view.pan - right * self.unit[1], view.tilt + down * self.unit[0])
        return within_limits(target, self.settings.head)

    def _reset(self) -> None:
        self.field_i.reset()
        self.field_ii.reset()


@njit(cache=True, nogil=True)
def _drive(
    bottom_up: Map,
    inhibition: Map,
    vote: Map,
    noise: Map,
    bottom_up_gain: float,
    ior_gain: float,
    vote_gain: float,
) -> Map:
    """The input to field II."""
    drive = np.empty(FIELD, np.float32)
    for y in range(FIELD[0]):
        for x in range(FIELD[1]):
            drive[y, x] = (
                np.float32(bottom_up_gain) * bottom_up[y, x]
                - np.float32(ior_gain) * inhibition[y, x]
                + np.float32(vote_gain) * vote[y, x]
                + noise[y, x]
            )
    return drive
