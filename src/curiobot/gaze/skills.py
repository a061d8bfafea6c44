"""Hypotheses of the form "look here, and that happens", and the skills that they become."""

import math
from collections.abc import Mapping
from dataclasses import astuple, dataclass, fields
from typing import NamedTuple

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.camera import Pose
from curiobot.core.state import State

MAX_SKILLS = 16
MAX_HYPOTHESES = 16  # not yet confirmed
SAME_PLACE = math.radians(4)
NEAR_CAUSE = math.radians(6)  # a look this near a skill's cause may have set it off
RELIABLE = 0.75  # the chance of a hit that is expected of a true cause
UNMISTAKABLE = 0.35  # a change that no flaw of a lens would make
HEADROOM = 5.0  # nats of evidence that a skill may gather beyond its confirmation


class Skill(NamedTuple):
    """Looking at `cause` makes something change at `effect`. Both are (pan, tilt) in radians."""

    cause: Pose
    effect: Pose
    change: float  # of brightness, from -1 (it darkens) to 1
    delay: float  # steps from the gaze coming to rest until the effect shows
    hits: int
    trials: int
    evidence: float  # natural logarithm of the likelihood ratio against coincidence
    interest: float  # the reward that the effect still brings, from 1 down to 0


SKILL_TABLE = (MAX_SKILLS, 10)  # a row for each skill, field by field, then rows of zeros


def skills_in(table: Map) -> tuple[Skill, ...]:
    return tuple(
        Skill(Pose(*row[:2]), Pose(*row[2:4]), row[4], row[5], int(row[6]), int(row[7]), *row[8:])
        for row in table.tolist()
        if row[7] > 0
    )


@dataclass(eq=False)
class Hypothesis:
    """Times are in steps. `earliest` and `latest` bound the delay."""

    cause_pan: float
    cause_tilt: float
    effect_pan: float
    effect_tilt: float
    change: float
    earliest: int
    latest: int
    prior: float = 0.0  # ln of its plausibility, beside others for the same onset
    fired_at: int = 0  # when the effect was last seen to start
    due: int = 0  # when it may next be tried
    lasts: int = 0  # how long the effect takes to pass; 0 until that has been seen
    undone: float = 0.0  # how much of the last effect has been seen to pass
    witnessed: int = 0  # hits that were seen to start or to pass with the head at rest
    watching: bool = False  # the last hit has not been so seen yet
    touched_at: int = 0  # when the gaze was last near the cause
    bearing: float = 0.0  # from the cause to where the last trial started
    hits: int = 0
    misses: int = 0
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

    def fire(self, now: int) -> None:
        self.fired_at, self.undone = now, 0.0

    def witness(self) -> None:
        self.witnessed, self.watching = self.witnessed + self.watching, False

    @property
    def real(self) -> bool:
        """A flaw of the lens also follows every look, but it is faint, and never changes at rest."""
        return self.witnessed >= 2 or abs(self.change) >= UNMISTAKABLE

    def covers(self, cause: Pose, effect: Pose) -> bool:
        """Whether a hypothesis about `cause` and `effect` would only repeat this one."""
        near = (NEAR_CAUSE, 2 * SAME_PLACE) if self.confirmed else (SAME_PLACE / 2, SAME_PLACE)
        return self.cause.angle_to(cause) < near[0] and self.effect.angle_to(effect) < near[1]

    def weigh(self, hit: bool, chance: float, most: float) -> None:
        """Wald's sequential test: `chance` is that of a hit if the look does nothing."""
        expected = max(RELIABLE, (1 + chance) / 2)
        ratio = expected / chance if hit else (1 - expected) / (1 - chance)
        self.evidence = min(self.evidence + math.log(ratio), most)
        self.hits, self.misses = self.hits + hit, self.misses + (not hit)

    def row(self) -> list[float]:
        delay, trials = (self.earliest + self.latest) / 2, self.hits + self.misses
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

    def table(self) -> Map:
        table = np.zeros(SKILL_TABLE, np.float32)
        for row, skill in zip(table, self.skills, strict=False):
            row[:] = skill.row()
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
