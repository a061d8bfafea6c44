"""Links of the form "look here, and that happens", and the skills that they become."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, TypeVar

import numpy as np

from curiobot.core.arrays import Map
from curiobot.core.errors import InputError
from curiobot.core.geometry import Pose
from curiobot.core.state import State

MAX_SKILLS = 256
SAME_PLACE = math.radians(4)
RELIABLE = 0.85  # the chance of a hit that is expected of a true cause
LEAST_CHANCE = 0.08  # of a hit by coincidence, however calm the place has been
RESTLESS = 0.45  # and what is added to that if its effect always comes by itself
NONE = -1  # in place of an effect's number


class Skill(NamedTuple):
    """Looking at `cause` makes something change at `effect`. Both are (pan, tilt) in radians."""

    cause: Pose
    effect: Pose
    change: float  # of brightness, from -1 (it darkens) to 1; 0 for a movement, such as a wave
    delay: float  # seconds from the gaze coming to rest until the effect shows
    hits: int
    trials: int
    evidence: float  # natural logarithm of the likelihood ratio against coincidence
    interest: float  # the reward that the effect still brings, from 1 down to 0
    toggles: bool = False  # the effect stays until the next look undoes it
    dwell: float = 0.0  # seconds that the look must rest
    lasts: float = 0.0  # seconds; 0 for a toggle
    extent: float = 0.0  # the effect's radius in radians; π for the light of the whole room
    needs: tuple["Skill", ...] = ()  # the skills whose effects must come first

    @classmethod
    def from_row(cls, row: Sequence[float]) -> "Skill":
        """From a row of the table, or from its first ten numbers. It has no `needs` yet."""
        change, delay, hits, trials, evidence, interest = row[4:10]
        toggles, dwell, lasts, extent = row[10:14] or (0.0,) * 4
        record = change, delay, int(hits), int(trials), evidence, interest
        return cls(Pose(*row[:2]), Pose(*row[2:4]), *record, bool(toggles), dwell, lasts, extent)


# A row for each skill, then rows of zeros. For `needs` it has a row's number, from 1.
SKILL_TABLE = (MAX_SKILLS, 15)


def skills_in(table: Map) -> tuple[Skill, ...]:
    rows = table[table.any(axis=1)].tolist()

    def skill(index: int, later: tuple[int, ...]) -> Skill:
        first = int(rows[index][-1]) - 1
        known = 0 <= first < len(rows) and first not in later
        needs = (skill(first, (*later, first)),) if known else ()
        return Skill.from_row(rows[index])._replace(needs=needs)

    return tuple(skill(index, (index,)) for index in range(len(rows)))


def require_skill(skills: Sequence[Skill], effect: Pose) -> None:
    """Refuse to recall an effect that none of them has."""
    if not any(skill.effect.angle_to(effect) < SAME_PLACE for skill in skills):
        known = ", ".join("({:.3f}, {:.3f})".format(*skill.effect) for skill in skills)
        raise InputError(f"no skill has its effect at {tuple(effect)}; known: {known or 'none'}")


@dataclass(eq=False)
class Link:
    """A look and what is expected of it: a guess, or a skill. Times are in ticks."""

    effect: int
    pan: float = 0.0
    tilt: float = 0.0
    radius: float = 0.0  # rad, of the button
    dwell: float = 0.0
    lag: float = 0.0  # from the gaze entering the button until the effect shows
    earliest: float = 0.0  # the shortest that this may be
    latest: float = 0.0  # and the longest
    toggles: bool = False
    needs: int = NONE  # the effect that must be on
    without: int = NONE  # an effect that is to be off, to show that it is not needed
    number: int = 0
    hits: int = 0
    trials: int = 0
    support: float = 0.0  # nats: the posterior odds that the effect has such a cause
    wealth: float = 1.0  # from its wagers
    came: float = 0.0  # how long after the gaze had landed its last hit was seen
    blind: float = 3.0  # and for how long the effect had been out of sight
    evidence: float = 0.0  # nats against coincidence
    uneven: float = 0.0  # the range of the times between its effect's latest onsets
    explained: int = 0  # onsets that it accounts for
    weigh_at: float = 0.0  # when the evidence may next be weighed
    promise: float = 0.0  # the chance that the look brings the effect
    settled: bool = False  # no doubt is left about the place, or about what it needs
    failures: int = 0  # trials since the last hit, void ones included
    due: float = 0.0  # when it may next be tried
    confirmed: bool = False
    echo: bool = False  # its effect is only a part of another skill's
    reliability: float = RELIABLE
    used_at: float = 0.0
    interest: float = 1.0

    @property
    def cause(self) -> Pose:
        return Pose(self.pan, self.tilt)

    def hold_back(self, until: float) -> None:
        self.due = max(self.due, until)

    def weigh(self, hit: bool, most: float, unasked: float = 0.0) -> None:
        """Wald's sequential test, which holds a skill to its record before a run of failures.

        `unasked` is the share of its effect's onsets that no trial brought.
        """
        chance = LEAST_CHANCE + RESTLESS * unasked**2
        expected = min(max(self.reliability, 1.6 * chance), 0.95)
        ratio = expected / chance if hit else (1 - expected) / (1 - chance)
        self.evidence = min(self.evidence + math.log(ratio), most)
        if hit:
            run = self.failures + 1
            self.reliability += min(0.05 * run, 0.5) * (1 / run - self.reliability)


Record = TypeVar("Record")


class Records(list[Record]):
    """Dataclasses of one kind, saved as one array for each field."""

    def __init__(self, kind: type[Record]) -> None:
        super().__init__()
        self.kind: Any = kind

    def state(self) -> State:
        names = [field.name for field in fields(self.kind)]
        return {name: np.array([getattr(each, name) for each in self]) for name in names}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        columns = [state[field.name] for field in fields(self.kind)]
        rows = zip(*(c.tolist() if c.ndim == 1 else c.copy() for c in columns), strict=True)
        self[:] = [self.kind(*row) for row in rows]
