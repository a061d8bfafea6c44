"""One trial of a hypothesis: look away, wait, look at the cause, and watch for the effect."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.geometry import Pose
from curiobot.core.state import Stateful
from curiobot.gaze.geometry import displaced, lens_of, pixel_of, within_limits
from curiobot.gaze.robust.base_rates import RECOGNISABLE, Onset
from curiobot.gaze.robust.hypotheses import GONE, LONG_AGO, LONGEST, SHORTEST, SLACK, Hypothesis
from curiobot.gaze.robust.patches import SPOT, centre_at, climb, scattered, strongest
from curiobot.gaze.settings import GazeSettings
from curiobot.gaze.signals import FIELD, PERIPHERY, TICK

AWAY = math.radians(8)  # from the cause to where a trial starts, at first
AIM_ERROR = math.radians(2.5)  # a look that lands further off is no test
GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
MARGIN = 5  # pixels that a vantage keeps between the effect and the edge of the view
FIRST_PAUSE = 0.25  # share of the longest pause until there is a hit, as most never have one
LINGER = (4, 12)  # ticks
SNAP = 3  # cells from a cause within which a salient thing is taken to be the button


class Phase(IntEnum):
    IDLE = 0
    WAITING = 1
    LOOKING = 2


class Result(IntEnum):
    HIT = 1  # the effect came on time
    MISS = 2  # it did not come
    UNASKED = 3  # it came before the look
    VOID = 4  # the trial could not be carried out


class TrialStep(NamedTuple):
    """Where the trial wants to look now, or how it ended; neither means "hold"."""

    target: Pose | None = None
    result: Result | None = None
    seen: Onset | None = None  # of a hit


class Trial(Stateful):
    remembers = (
        *("phase", "since", "landed_at", "hop_at", "look_at", "pause", "begun", "left"),
        *("aim", "snapped", "rng"),
    )

    def __init__(self, settings: GazeSettings, rng: np.random.Generator) -> None:
        self.settings, self.rng = settings, rng
        self.lens, self.field = (lens_of(shape, settings.camera) for shape in (PERIPHERY, FIELD))
        self.phase: int = Phase.IDLE
        # Ticks: the phase began, the last saccade landed, a new vantage is due, the look is due.
        self.since = self.landed_at = self.hop_at = self.look_at = 0.0
        self.pause, self.begun = 0.0, False  # the wait after the last effect has passed
        self.left = False  # the gaze has been sent away from the cause
        self.aim, self.snapped = np.zeros(2), False  # it was moved to the middle of a thing

    def begin(self, h: Hypothesis, saliency: Map, gaze: Pose, now: float, blind: bool) -> TrialStep:
        """Start a trial. A `blind` one looks at a random moment, which no rhythm can foresee."""
        self.phase, self.since, self.begun, self.left = Phase.WAITING, now, False, False
        longest = self.settings.skills.pause / TICK * (1 if h.hits else FIRST_PAUSE)
        self.pause = self.rng.uniform(0, longest) if blind else 0.0
        self.aim = np.array(within_limits(self._aim(h, saliency, gaze), self.settings.head))
        if h.hits and not (h.real or h.failures) and now == h.fired_at:
            self.hop_at = now + self.rng.uniform(*LINGER)  # to see the effect pass at rest
            return TrialStep()
        # From afar the path to the cause might cross another, so only a skill is used from there.
        near = h.confirmed or gaze.angle_to(h.cause) < 2 * self._away(h)
        return self._hop(
            None if near and self._is_vantage(h, gaze) else self._vantage(h, gaze), now
        )

    def step(self, h: Hypothesis, motion: Map, gaze: Pose, now: float, landed: bool) -> TrialStep:
        """Take a frame at rest. `landed` says that it is the first since a saccade."""
        if landed:
            self.landed_at = now
        if (spot := pixel_of(self.lens, gaze, h.effect, SPOT)) is None:
            return TrialStep(result=Result.VOID)
        change = motion.item(pixel := strongest(motion, *spot))
        if not landed:
            h.witnessed += min(abs(change / h.change), 1.0)
        if self.phase == Phase.WAITING:
            return self._wait(h, change, gaze, now)
        result = self._look(h, change, gaze, now)
        if result and self.snapped:
            h.wide = 0 if result is Result.HIT else h.wide + 1
        if result is not Result.HIT:
            return TrialStep(result=result)
        h.misfits += landed and scattered(motion)
        row, column, change = centre_at(motion, *pixel)
        return TrialStep(None, result, Onset(self.lens.pose_at(gaze, column, row), change))

    def exposure(self, h: Hypothesis) -> float:
        """Ticks in which a change would have passed for the effect, the saccade's included."""
        first, last = h.window
        return last - first + (1 if first else self.landed_at - self.since)

    def _wait(self, h: Hypothesis, change: float, gaze: Pose, now: float) -> TrialStep:
        share = change / h.change
        if share < 0:
            h.undo(-share, now)
        elif share > 0 and now - h.fired_at <= SHORTEST and h.undone < GONE / 2:  # still growing
            if not h.hits:
                h.change, h.fired_at = min(max(h.change + change, -1), 1), now
        elif share > RECOGNISABLE:
            h.fire(now)
            if h.touched_at < self.since or now - h.touched_at > h.window[1] + 2 * SLACK:
                return TrialStep(result=Result.UNASKED)
            # The way to the vantage led over the cause, so the wait starts again.
            h.touched_at, self.begun = LONG_AGO, False
        if now - self.since > 2 * LONGEST:
            return TrialStep(result=Result.VOID)
        if now >= self.hop_at or (not self.left and h.is_over(now)):
            return self._hop(self._vantage(h, gaze), now)
        if not self.begun and h.is_over(now):
            self.look_at, self.begun = now + self.pause, True
        if not self.begun or now < self.look_at:
            return TrialStep()
        if gaze.angle_to(h.cause) < AWAY / 2:  # the head did not leave
            return TrialStep(result=Result.VOID)
        self.phase, self.since = Phase.LOOKING, now
        return TrialStep(Pose(*self.aim.tolist()))

    def _look(self, h: Hypothesis, change: float, gaze: Pose, now: float) -> Result | None:
        if gaze.angle_to(Pose(*self.aim.tolist())) > AIM_ERROR:
            return Result.VOID
        delay, (first, last), share = now - self.landed_at, h.window, change / h.change
        # What has not passed by itself may be undone by the look, as with a switch that toggles.
        if abs(change) >= self.settings.skills.faintest and (
            share > RECOGNISABLE or share < -(0.7 if h.undone < GONE / 2 else 1.5)
        ):
            h.fire(now)
            return Result.HIT if delay >= first else Result.UNASKED
        if delay < last:
            return None
        return Result.VOID if h.may_linger else Result.MISS

    def _aim(self, h: Hypothesis, saliency: Map, gaze: Pose) -> Pose:
        """The first look may have been on the button's edge, so later ones feel for its middle."""
        self.snapped = False
        if h.failures > h.confirmed:
            return displaced(h.cause, math.radians(1.3), self.rng.uniform(0, 2 * math.pi))
        cell = pixel_of(self.field, gaze, h.cause, SNAP + 1)
        if cell and h.hits and not h.failures and h.wide < 3:
            row, column = climb(saliency, *cell, SNAP)
            middle = self.field.pose_at(gaze, column, row)
            on_effect = middle.angle_to(h.effect) < 0.6 * h.cause.angle_to(h.effect)
            if (row, column) != cell and not on_effect:
                self.snapped = True
                return middle
        return h.cause

    def _hop(self, vantage: Pose | None, now: float) -> TrialStep:
        self.hop_at, self.left = now + self.settings.selection.longest / TICK - 1, True
        return TrialStep(vantage)

    @staticmethod
    def _away(h: Hypothesis) -> float:
        """Further while misses are common, as the look away may not have left a large button."""
        return AWAY * (1 + 0.4 * min(h.misses, 2) * (10 * h.misses > h.hits))

    def _is_vantage(self, h: Hypothesis, gaze: Pose) -> bool:
        sees = pixel_of(self.lens, gaze, h.effect, MARGIN)
        return sees is not None and gaze.angle_to(h.cause) > 0.8 * self._away(h)

    def _vantage(self, h: Hypothesis, gaze: Pose) -> Pose:
        """Where to wait: in sight of the effect, and if possible not beyond the cause.

        It changes sides, lest what lies on the way be taken for the cause.
        """
        away, distance, choices = self._away(h), gaze.angle_to(h.cause), []
        for _ in range(13):
            h.bearing = (h.bearing + GOLDEN_ANGLE) % (2 * math.pi)
            vantage = within_limits(displaced(h.cause, away, h.bearing), self.settings.head)
            if self._is_vantage(h, vantage):
                # By the law of cosines, the cause sees gaze and vantage less than 60 degrees apart.
                clear = gaze.angle_to(vantage) ** 2 < distance**2 + away**2 - distance * away
                if clear or distance < AWAY / 2:
                    return vantage
                choices.append(vantage)
        return min(choices, key=gaze.angle_to, default=vantage)
