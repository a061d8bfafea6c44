"""The sizes of the maps, the records that stages exchange, and the replaceable parts."""

from typing import NamedTuple, Protocol

from curiobot.core.arrays import Map, Rgb
from curiobot.core.geometry import Pose

PERIPHERY = (60, 80)  # rows, columns
FIELD = (37, 47)  # one unit a degree on the paper's camera
FOVEA = (10, 10, 3)
SOM_GRID = (10, 10)

# The robust preset counts time in ticks. A tick is this many seconds, or a step if that is longer.
TICK = 0.1


class View(NamedTuple):
    """What the gate knows of the frame that it admitted."""

    stamp: float  # s
    pan: float  # rad
    tilt: float  # rad
    moved: bool  # the head moved since the last frame, so the whole image changed
    gap: bool  # this frame does not follow on from the last one
    learning: bool

    @property
    def pose(self) -> Pose:
        return Pose(self.pan, self.tilt)


class Reward(NamedTuple):
    """The intrinsic reward, and the direction in which it arose (zeros if there is none)."""

    reward: float = 0.0
    reward_pan: float = 0.0  # rad
    reward_tilt: float = 0.0  # rad


class Critique(NamedTuple):
    """What the SOM and the critic made of this step."""

    category: int = -1  # the SOM's winner; -1 until it is trained
    value: float = 0.0  # v, Eq. 4
    td_error: float = 0.0  # δ, Eq. 5; zero on steps with no update


class Liking(NamedTuple):
    """How much the robust actor prefers the looks of what is in the fovea."""

    preference: float = 0.0  # from 0 to 1


class Cue(NamedTuple):
    """What the robust gate adds to the view: its measures of time, and a user's request."""

    tick: float = TICK  # s
    ticks: float = 1.0  # since the last frame
    latency: int = 0  # steps by which the frame lags the joints
    recall: bool = False  # the effect in this direction is asked for
    recall_pan: float = 0.0  # rad
    recall_tilt: float = 0.0  # rad


class Intent(NamedTuple):
    """What a trial asks of the gaze, and how many hypotheses and skills there are."""

    on_trial: bool = False  # the gaze is not free to explore
    look: bool = False  # it is to go in this direction now
    look_pan: float = 0.0  # rad
    look_tilt: float = 0.0  # rad
    hypotheses: int = 0
    skill_count: int = 0


class TrialReport(NamedTuple):
    """How a trial ended, and what its hypothesis then says. All zeros if none ended just now."""

    hypothesis: int = 0  # they are numbered from 1 as they arise
    outcome: int = 0  # 1 hit, 2 miss, 3 the effect came unasked, 4 void
    standing: int = 0  # 1 a skill, 0 still open, -1 dropped
    cause_pan: float = 0.0  # rad
    cause_tilt: float = 0.0  # rad
    effect_pan: float = 0.0  # rad
    effect_tilt: float = 0.0  # rad
    change: float = 0.0
    delay: float = 0.0  # s
    hits: int = 0
    trials: int = 0
    evidence: float = 0.0  # nats
    interest: float = 0.0


class SaliencyModel(Protocol):
    """What `saliency.part` names. It is built as `Class(settings, rng)`."""

    def step(self, frame: Rgb, view: View) -> tuple[Map, Map, Map]:
        """Saliency (37 x 47), motion (60 x 80) and fovea (10 x 10 x 3): float32, from 0 to 1.

        Motion may be negative where the view darkened, and should be zero where nothing changed.
        """


class RewardModel(Protocol):
    """What `reward.part` names. It is built as `Class(settings, rng)`."""

    def step(self, motion: Map, view: View) -> tuple[Reward]: ...
