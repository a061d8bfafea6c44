"""One trial of a hypothesis: look away, wait, look at the cause, and watch for the effect."""

import math
from enum import Enum, IntEnum
from typing import NamedTuple

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.camera import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.colliculus import within_limits
from curiobot.gaze.geometry import displaced, lens_of, pixel_of
from curiobot.gaze.patches import SPOT, heart_at, strongest
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import FIELD, PERIPHERY, TICK
from curiobot.gaze.skills import GONE, LONGEST, SHORTEST, Hypothesis
from curiobot.gaze.unrest import RECOGNISABLE, Onset

AWAY = math.radians(8)  # from the cause to where a trial starts, at first
AIM_ERROR = math.radians(2.5)  # a look that lands further off is no test
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
MARGIN = 5  # pixels that a perch keeps between the effect and the edge of the view
CATCH = 2.5  # every third test waits this many times the longest pause more
SNAP = 3  # cells from a cause within which a salient thing is taken to be the button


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
    seen: Onset | None = None  # of a hit


class Trial(Stateful):
    remembers = ("phase", "since", "asked_at", "landed_at", "look_at", "pause", "aim", "rng")

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        self.settings, self.rng = settings, rng
        self.lens, self.field = (lens_of(shape, settings.camera) for shape in (PERIPHERY, FIELD))
        self.phase: int = Phase.IDLE
        # Ticks: the phase began, the last saccade was asked for and landed, the look is due.
        self.since = self.asked_at = self.landed_at = self.look_at = 0.0
        self.pause = 0.0  # -1 once it has begun
        self.aim = np.zeros(2)

    def begin(self, h: Hypothesis, saliency: Map, gaze: Pose, now: float, blind: bool) -> Progress:
        """Start a trial. A `blind` one looks at a random moment, which no rhythm can foresee."""
        self.phase, self.since, self.asked_at = Phase.WAITING, now, now
        # A long wait now and then catches out an effect that would have come anyway.
        share = self.rng.random() + CATCH * (h.hits % 3 == 2 and not h.confirmed)
        self.pause = share * self.settings.skills.pause / TICK if blind else 0.0
        self.aim = np.array(within_limits(self._aim(h, saliency, gaze), self.settings.head))
        # From afar the path to the cause might cross another, so only a skill is used from there.
        near = h.confirmed or gaze.angle_to(h.cause) < 2 * self._away(h)
        return Progress(None if near and self._is_perch(h, gaze) else self._perch(h))

    def step(self, h: Hypothesis, motion: Map, gaze: Pose, now: float, landed: bool) -> Progress:
        """Take a steady frame. `landed` says that it is the first since a saccade."""
        if landed:
            self.landed_at = now
        if (spot := pixel_of(self.lens, gaze, h.effect, SPOT)) is None:
            return Progress(result=Result.VOID)
        change = motion.item(pixel := strongest(motion, *spot))
        if self.phase == Phase.WAITING:
            return self._wait(h, change, gaze, now)
        if (result := self._look(h, change, gaze, now)) is not Result.HIT:
            return Progress(result=result)
        row, column, change = heart_at(motion, *pixel)
        return Progress(None, result, Onset(self.lens.pose_at(gaze, column, row), change))

    def _aim(self, h: Hypothesis, saliency: Map, gaze: Pose) -> Pose:
        """The first look may have been on the button's edge, so later ones feel for its middle."""
        if h.failures:
            return displaced(h.cause, math.radians(1), self.rng.uniform(0, 2 * math.pi))
        cell = pixel_of(self.field, gaze, h.cause, SNAP)
        if cell and h.hits and h.misses < 2 and not h.confirmed:
            top, left = cell[0] - SNAP, cell[1] - SNAP
            near = saliency[top : top + 2 * SNAP + 1, left : left + 2 * SNAP + 1]
            row, column = divmod(int(near.argmax()), near.shape[1])
            if near[row, column] > 1.2 * saliency[cell]:
                return self.field.pose_at(gaze, left + column, top + row)
        return h.cause

    def _wait(self, h: Hypothesis, change: float, gaze: Pose, now: float) -> Progress:
        share = change / h.change
        if share < 0:
            h.undo(-share, now)
        elif share > 0 and now - h.fired_at <= SHORTEST and h.undone < GONE / 2:  # still growing
            if not h.hits:
                h.change, h.fired_at = min(max(h.change + change, -1), 1), now
        elif share > RECOGNISABLE:
            h.fire(now)
            return Progress(result=Result.UNASKED)
        if self.pause >= 0 and h.is_over(now):
            self.look_at, self.pause = now + self.pause, -1.0
        if self.pause < 0 and now >= self.look_at:
            if gaze.angle_to(h.cause) < AWAY / 2:  # the head did not leave
                return Progress(result=Result.VOID)
            self.phase, self.since = Phase.LOOKING, now
            return Progress(Pose(*self.aim.tolist()))
        if now - self.since > 2 * LONGEST:
            return Progress(result=Result.VOID)
        if now - self.asked_at >= self.settings.selection.longest / TICK - 1:
            self.asked_at = now
            return Progress(self._perch(h))
        return Progress()

    def _look(self, h: Hypothesis, change: float, gaze: Pose, now: float) -> Result | None:
        if gaze.angle_to(Pose(*self.aim.tolist())) > AIM_ERROR:
            return Result.VOID
        delay, (first, last), share = now - self.landed_at, h.window, change / h.change
        # What has not passed by itself may be undone by the look, as with a switch that toggles.
        if share > RECOGNISABLE or share < -(0.7 if h.undone < GONE / 2 else 1.5):
            h.fire(now)
            return Result.HIT if delay >= first else Result.UNASKED
        return Result.MISS if delay >= last else None

    def exposure(self, h: Hypothesis) -> float:
        """Ticks in which a change would have passed for the effect, the saccade's included."""
        first, last = h.window
        return last - first + (1 if first else self.landed_at - self.since)

    @staticmethod
    def _away(h: Hypothesis) -> float:
        """Further while misses are common, as the look away may not have left a large button."""
        return AWAY * (1 + 0.4 * min(h.misses, 2) * (10 * h.misses > h.hits))

    def _is_perch(self, h: Hypothesis, gaze: Pose) -> bool:
        sees = pixel_of(self.lens, gaze, h.effect, MARGIN)
        return sees is not None and gaze.angle_to(h.cause) > 0.8 * self._away(h)

    def _perch(self, h: Hypothesis) -> Pose:
        """Where to wait. It changes sides, lest what lies on the way be taken for the cause."""
        for _ in range(13):
            h.bearing = (h.bearing + GOLDEN_ANGLE) % (2 * math.pi)
            perch = within_limits(displaced(h.cause, self._away(h), h.bearing), self.settings.head)
            if self._is_perch(h, perch):
                break
        return perch
