"""One trial of a hypothesis: look away, wait for quiet, look at the cause, watch the effect."""

import math
from enum import Enum, IntEnum
from typing import NamedTuple

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.camera import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.colliculus import within_limits
from curiobot.gaze.geometry import displaced, lens_of, pixel_of
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import PERIPHERY
from curiobot.gaze.skills import Hypothesis

AWAY = math.radians(8)  # from the cause to where a trial starts, at first
AIM_ERROR = math.radians(2.5)  # a look that lands further off is no test
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
SPOT = 2  # pixels round the effect that are watched
SLACK = 2  # steps by which an effect may be earlier or later than it has been
SHORTEST, LONGEST = 8, 60  # steps that an effect is given to pass
UNDONE = 0.6  # share of an effect that must be seen to pass
LINGER = 6  # steps
QUIET = 2  # steps without change before a look


class Phase(IntEnum):
    IDLE = 0
    WAITING = 1
    LOOKING = 2


class Result(Enum):
    HIT = "the effect came on time"
    MISS = "it did not come"
    UNASKED = "it came before the look"
    VOID = "the trial could not be carried out"


class Progress(NamedTuple):
    """Where the trial wants to look now, or how it ended; neither means "hold"."""

    target: Pose | None = None
    result: Result | None = None
    change: float = 0.0


class Trial(Stateful):
    remembers = ("phase", "since", "asked_at", "landed_at", "changed_at", "pause", "aim", "rng")

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        self.settings, self.rng = settings, rng
        self.lens = lens_of(PERIPHERY, settings.camera)
        self.phase: int = Phase.IDLE
        # Steps: the phase began, the last saccade was asked for and landed, the spot last changed.
        self.since = self.asked_at = self.landed_at = self.changed_at = 0
        self.pause = 0
        self.aim = np.zeros(2)

    def begin(self, h: Hypothesis, gaze: Pose, now: int, blind: bool) -> Progress:
        """Start a trial. A `blind` one looks at a random moment, which no rhythm can foresee."""
        self.phase, self.since, self.asked_at, self.changed_at = (
            Phase.WAITING,
            now,
            now,
            now - QUIET,
        )
        self.pause = int(self.rng.integers(self.settings.skills.pause + 1)) if blind else 0
        # After a failure, aim a little differently: the look may be on the edge of the button.
        error = math.radians(1) * min(h.failures, 1)
        aim = displaced(h.cause, error, self.rng.uniform(0, 2 * math.pi))
        self.aim = np.array(within_limits(aim, self.settings.head))
        if gaze.angle_to(h.cause) > 0.9 * self._away(h) and self._spot(h, gaze):
            return Progress()
        if h.watching and h.hits > 1 and not h.real:  # stay a moment, to see the effect pass
            self.asked_at = now + LINGER - self.settings.selection.longest
            return Progress()
        return Progress(self._perch(h))

    def step(self, h: Hypothesis, motion: Map, gaze: Pose, now: int, landed: bool) -> Progress:
        """Take a steady frame. `landed` says that it is the first since a saccade."""
        if landed:
            self.landed_at = now
        if (spot := self._spot(h, gaze)) is None:
            return Progress(result=Result.VOID)
        patch = motion[spot[0] - SPOT : spot[0] + SPOT + 1, spot[1] - SPOT : spot[1] + SPOT + 1]
        same, opposite = float(patch.max()), float(patch.min())
        if h.change < 0:
            same, opposite = opposite, same
        if abs(same) < 0.35 * abs(h.change):
            same = 0.0
        if self.phase == Phase.WAITING:
            return self._wait(h, same, opposite, gaze, now)
        return self._look(h, same, opposite, gaze, now)

    def _wait(self, h: Hypothesis, same: float, opposite: float, gaze: Pose, now: int) -> Progress:
        age, passed = now - h.fired_at, self._passed(h, now)
        if same and (passed or (age > SHORTEST and not h.lasts)):
            h.fire(now)
            return Progress(result=Result.UNASKED)
        if same or opposite:
            self.changed_at = now
        if opposite and now > self.landed_at:
            h.witness()
        if opposite and h.undone < UNDONE and age <= 2 * LONGEST:
            h.undone, h.lasts = h.undone - opposite / h.change, age
            passed = self._passed(h, now)
        if passed and now - self.changed_at >= QUIET:
            self.pause -= 1
            if self.pause < 0:
                if gaze.angle_to(h.cause) < AWAY / 2:  # the head did not leave
                    return Progress(result=Result.VOID)
                self.phase, self.since, self.asked_at = Phase.LOOKING, now, now
                return Progress(Pose(*self.aim.tolist()))
        if now - self.since > 3 * LONGEST:
            return Progress(result=Result.VOID)
        if now - self.asked_at >= self.settings.selection.longest - 1:
            self.asked_at = now
            return Progress(self._perch(h))
        return Progress()

    def _look(self, h: Hypothesis, same: float, opposite: float, gaze: Pose, now: int) -> Progress:
        if gaze.angle_to(Pose(*self.aim.tolist())) > AIM_ERROR:
            return Progress(result=Result.VOID)
        delay, (first, last) = now - self.landed_at, self.window(h)
        # What was seen at first may only have been the effect's end.
        if not h.confirmed and abs(opposite) > max(abs(same), 2 * abs(h.change) * (h.hits > 0)):
            same = opposite
        if same:
            h.fire(now)
            h.watching = delay >= first
            if delay > 0:
                h.witness()
            return Progress(None, Result.HIT if delay >= first else Result.UNASKED, same)
        if abs(opposite) > 0.7 * abs(h.change):  # a switch that toggles, or the last effect ending
            return Progress(result=Result.VOID)
        return Progress(result=Result.MISS if delay >= last else None)

    @staticmethod
    def _passed(h: Hypothesis, now: int) -> bool:
        """Whether the last effect is over: it was seen to end, or has had the time to."""
        expected = h.lasts + 3 * SLACK if h.lasts else LONGEST * min(h.hits, 2) // 2
        return now - h.fired_at >= max(0 if h.undone >= UNDONE else expected, SHORTEST)

    @staticmethod
    def window(h: Hypothesis) -> tuple[int, int]:
        """The first and last step after landing at which the effect counts."""
        return max(h.earliest - SLACK, 0) if h.hits else 0, h.latest + SLACK

    def exposure(self, h: Hypothesis) -> int:
        """Steps in which a change would have passed for the effect, the saccade's included."""
        first, last = self.window(h)
        return last - first + (1 if first else self.landed_at - self.since)

    def _spot(self, h: Hypothesis, gaze: Pose) -> tuple[int, int] | None:
        return pixel_of(self.lens, gaze, h.effect, SPOT)

    @staticmethod
    def _away(h: Hypothesis) -> float:
        """Further after misses, as the look away may not have left a large button."""
        return AWAY * (1 + 0.4 * min(h.misses, 2))

    def _perch(self, h: Hypothesis) -> Pose:
        """Where to wait. It changes sides, lest what lies on the way be taken for the cause."""
        for _ in range(13):
            h.bearing = (h.bearing + GOLDEN_ANGLE) % (2 * math.pi)
            perch = within_limits(displaced(h.cause, self._away(h), h.bearing), self.settings.head)
            sees = pixel_of(self.lens, perch, h.effect, 2 * SPOT)
            if sees and perch.angle_to(h.cause) > 0.75 * self._away(h):
                break
        return perch
