"""Hypotheses of the form "look here, and that happens", and the skills that they become."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, fields
from typing import NamedTuple

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.errors import InputError
from curiobot.core.geometry import Pose
from curiobot.core.state import State

MAX_SKILLS = 256
MAX_HYPOTHESES = 16  # not yet confirmed
SAME_PLACE = math.radians(4)
NEAR_CAUSE = math.radians(5)  # a gaze that comes this near a cause may have set it off
RELIABLE = 0.75  # the chance of a hit that is expected of a true cause
UNMISTAKABLE = 1.6  # a sum of changes, over clean hits, that a flaw of the lens hardly makes
SLACK = 2  # ticks by which an effect may be earlier or later than it has been
SHORTEST, LONGEST = 8, 80  # ticks that an effect is given to pass
LONG_AGO = -1e9  # ticks
GONE = 0.75  # share of an effect that must be seen to pass
HEADROOM = 4.0  # nats of evidence that a skill may gather beyond its confirmation


class Skill(NamedTuple):
    """Looking at `cause` makes something change at `effect`. Both are (pan, tilt) in radians."""

    cause: Pose
    effect: Pose
    change: float  # of brightness, from -1 (it darkens) to 1
    delay: float  # seconds from the gaze coming to rest until the effect shows
    hits: int
    trials: int
    evidence: float  # natural logarithm of the likelihood ratio against coincidence
    interest: float  # the reward that the effect still brings, from 1 down to 0

    @classmethod
    def from_row(cls, row: Sequence[float]) -> "Skill":
        change, delay, hits, trials, evidence, interest = row[4:]
        cause, effect = Pose(*row[:2]), Pose(*row[2:4])
        return cls(cause, effect, change, delay, int(hits), int(trials), evidence, interest)


SKILL_TABLE = (MAX_SKILLS, 10)  # a row for each skill, field by field, then rows of zeros


def skills_in(table: Map) -> tuple[Skill, ...]:
    return tuple(Skill.from_row(row) for row in table[table.any(axis=1)].tolist())


def require_skill(skills: Sequence[Skill], effect: Pose) -> None:
    """Refuse to recall an effect that none of them has."""
    if not any(skill.effect.angle_to(effect) < SAME_PLACE for skill in skills):
        known = ", ".join("({:.3f}, {:.3f})".format(*skill.effect) for skill in skills)
        raise InputError(f"no skill has its effect at {tuple(effect)}; known: {known or 'none'}")


@dataclass(eq=False)
class Hypothesis:
    """Times are in ticks. `earliest` and `latest` bound the delay."""

    cause_pan: float
    cause_tilt: float
    effect_pan: float
    effect_tilt: float
    change: float
    earliest: float
    latest: float
    prior: float = 0.0  # ln of its plausibility, beside others for the same onset
    number: int = 0
    fired_at: float = 0.0  # when the effect was last seen to start
    undone: float = 0.0  # how much of it has since been seen to pass
    undone_at: float = 0.0
    lasts: float = 0.0  # how long that takes; 0 until it has been seen
    witnessed: float = 0.0  # how many times over it has come or gone with the head at rest
    repeats: int = 0  # further coincidences, outside trials
    toggles: bool = False  # the last hit undid the one before
    due: float = 0.0  # when it may next be tried
    touched_at: float = 0.0  # when the gaze was last near the cause
    bearing: float = 0.0  # from the cause to where the last trial started
    wide: int = 0  # failures in a row of looks at the middle of the nearest thing
    hits: int = 0
    misses: int = 0
    misfits: int = 0  # hits across a turn after which much else seemed to have changed too
    failures: int = 0  # trials since the last hit, void ones included
    evidence: float = 0.0
    confirmed: bool = False
    interest: float = 1.0

    @property
    def cause(self) -> Pose:
        return Pose(self.cause_pan, self.cause_tilt)

    @property
    def effect(self) -> Pose:
        return Pose(self.effect_pan, self.effect_tilt)

    @property
    def window(self) -> tuple[float, float]:
        """The first and last tick after the gaze lands at which the effect counts."""
        return max(self.earliest - SLACK, 0) if self.hits else 0, self.latest + SLACK

    @property
    def real(self) -> bool:
        """A flaw of the lens follows a look too, but it is fitful or faint, and never at rest."""
        clean = self.hits - self.misfits
        regular = clean > 4 * (self.misses + self.misfits)
        plain = regular and abs(self.change) * clean >= UNMISTAKABLE
        return self.witnessed >= 1.5 or plain

    @property
    def spent(self) -> bool:
        """Whether it has had enough trials without being confirmed."""
        flaw = self.misfits > 2 and not self.witnessed
        return flaw or self.failures > 4 or self.hits + self.misses > (30 if self.real else 12)

    @property
    def may_linger(self) -> bool:
        """Whether a first look may have found a clear effect still there, and so shown nothing."""
        untried = not (self.hits or self.misses or self.failures)
        return untried and self.undone < GONE / 2 and abs(self.change) > 0.15 and self.prior > -0.6

    def fire(self, now: float) -> None:
        self.fired_at, self.undone = now, 0.0

    def undo(self, share: float, now: float) -> None:
        """The effect was seen to lose this `share` of itself."""
        if self.undone < GONE and now - self.fired_at <= LONGEST:
            self.lasts = now - self.fired_at
        self.undone, self.undone_at = self.undone + share, now

    def is_over(self, now: float) -> bool:
        """Whether the last effect has passed: it was seen to, or it has had the time to."""
        if self.undone >= GONE or (self.undone >= GONE / 2 and now - self.undone_at > SLACK):
            return True
        if self.toggles or not (self.hits or self.misses or self.failures):
            return now - self.fired_at >= SHORTEST
        started = self.fired_at if self.hits else max(self.fired_at, self.touched_at)
        return now - started >= (self.lasts + 3 * SLACK if self.lasts else LONGEST)

    def covers(self, cause: Pose, effect: Pose) -> bool:
        """Whether a hypothesis about `cause` and `effect` would only repeat this one."""
        near = (NEAR_CAUSE, 2 * SAME_PLACE) if self.confirmed else (SAME_PLACE / 2, SAME_PLACE)
        return self.cause.angle_to(cause) < near[0] and self.effect.angle_to(effect) < near[1]

    def weigh(self, hit: bool, chance: float, most: float) -> None:
        """Wald's sequential test: `chance` is that of a hit if the look does nothing."""
        # A skill is held to its record before the present run of failures.
        trials = self.hits + max(self.misses - max(self.failures - 1, 0), 0)
        record = (self.hits + 3 * RELIABLE) / (trials + 3)
        expected = max(min(record, 0.97) if self.confirmed else RELIABLE, (1 + chance) / 2)
        ratio = expected / chance if hit else (1 - expected) / (1 - chance)
        self.evidence = min(self.evidence + math.log(ratio), most)
        self.hits, self.misses = self.hits + hit, self.misses + (not hit)

    def refine(self, aim: Pose, place: Pose, change: float, delay: float) -> None:
        """Move toward what the hit just now showed."""
        share = 0.7  # a new aim is tried only where the old one may be at fault
        self.cause_pan += share * (aim.pan - self.cause_pan)
        self.cause_tilt += share * (aim.tilt - self.cause_tilt)
        # The place of a much stronger change is the effect itself, and the rest was its fringe.
        share = 1.0 if abs(change) > 1.5 * abs(self.change) else max(1 / (self.hits + 1), 0.3)
        self.effect_pan += share * math.remainder(place.pan - self.effect_pan, math.tau)
        self.effect_tilt += share * (place.tilt - self.effect_tilt)
        if self.hits == 1:
            self.earliest = self.latest = delay
        # Each bound gives way at once, and closes in slowly.
        self.earliest = min(self.earliest + 0.1 * (delay - self.earliest), delay)
        self.latest = max(self.latest + 0.1 * (delay - self.latest), delay)
        self.toggles = change * self.change < 0
        self.change = math.copysign(max(abs(change), 0.95 * abs(self.change)), change)

    def row(self, tick: float) -> list:
        delay, trials = tick * (self.earliest + self.latest) / 2, self.hits + self.misses
        where = *self.cause, *self.effect
        return [*where, self.change, delay, self.hits, trials, self.evidence, self.interest]


class Hypotheses(list[Hypothesis]):
    """Every open hypothesis and every skill, in the order that they arose."""

    @property
    def skills(self) -> list[Hypothesis]:
        return [hypothesis for hypothesis in self if hypothesis.confirmed]

    @property
    def open(self) -> list[Hypothesis]:
        return [hypothesis for hypothesis in self if not hypothesis.confirmed]

    def table(self, tick: float) -> Map:
        table = np.zeros(SKILL_TABLE, np.float32)
        for index, skill in enumerate(self.skills):
            table[index] = skill.row(tick)
        return table

    def state(self) -> State:
        rows = np.array([astuple(hypothesis) for hypothesis in self], np.float64)
        return {"rows": rows.reshape(len(self), len(fields(Hypothesis)))}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        kinds: list = [field.type for field in fields(Hypothesis)]
        self[:] = [
            Hypothesis(*(kind(value) for kind, value in zip(kinds, row, strict=True)))
            for row in state["rows"].tolist()
        ]
