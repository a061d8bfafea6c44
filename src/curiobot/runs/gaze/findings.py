"""The skills of a run, read from the trials in its log, and put into words."""

import math
from typing import Any, NamedTuple

import numpy as np

from curiobot.core.camera import Pose
from curiobot.gaze.signals import Finding
from curiobot.gaze.skills import Skill
from curiobot.runs.log import Log
from curiobot.runs.plan import Plan

NEAR = math.radians(2)  # beyond a thing's edge, within which a direction takes its name
SPOKEN = 3  # skills that the verdict describes
_SKILL_COLUMNS = Finding._fields[3:]


class Story(NamedTuple):
    """A hypothesis that became a skill."""

    skill: Skill  # as it stood after its last trial
    trials: np.ndarray  # the steps at which they ended
    confirmed_at: int
    kept: bool


def stories(log: Log) -> list[Story]:
    """In the order that they were confirmed."""
    found, numbers, standing = [], log["hypothesis"], log["standing"]
    for number in np.unique(numbers[standing == 1]):
        trials = np.flatnonzero(numbers == number)
        skill = Skill.from_row([float(log[column][trials[-1]]) for column in _SKILL_COLUMNS])
        confirmed_at = int(trials[standing[trials] == 1][0])
        found.append(Story(skill, trials, confirmed_at, bool(standing[trials[-1]] == 1)))
    # A full store makes room by dropping the skill that has gone unused for longest.
    standing_ones = sorted((s.trials[-1] for s in found if s.kept), reverse=True)
    latest = standing_ones[: int(log["skill_count"][-1])]
    found = [story._replace(kept=story.trials[-1] in latest) for story in found]
    return sorted(found, key=lambda story: story.confirmed_at)


def direction(pose: Pose) -> str:
    pan, tilt = (round(math.degrees(angle)) for angle in pose)
    across, down = "left" if pan > 0 else "right", "up" if tilt < 0 else "down"
    return f"{abs(pan)}° {across}, {abs(tilt)}° {down}"


def place(plan: Plan, pose: Pose, effect: bool = False) -> str:
    """The name of what the scene has in this direction, or else the direction itself."""
    scene = plan.scene
    things = (scene.lights if effect else scene.objects) if scene else ()
    near = [t for t in things if pose.angle_to(t.pose) <= math.radians(t.radius) + NEAR]
    nearest = min(near, key=lambda thing: pose.angle_to(thing.pose), default=None)
    return f"“{nearest.name}”" if nearest else f"the spot {direction(pose)}"


def odds(evidence: float) -> str:
    """To two figures."""
    return f"{float(f'{math.exp(evidence):.2g}'):,.0f} to 1"


def sentence(plan: Plan, skill: Skill) -> str:
    verb = "brightens" if skill.change > 0 else "darkens"
    later = f" {skill.delay:.1f} s later" if skill.delay >= 0.25 else ""
    return f"looking at {place(plan, skill.cause)} {verb} {place(plan, skill.effect, True)}{later}"


def verdict(plan: Plan, log: Log, found: list[Story]) -> str:
    kept, count = [story.skill for story in found if story.kept], int(log["skill_count"][-1])
    told = [f"{sentence(plan, s)} ({s.hits} of {s.trials} trials)" for s in kept[:SPOKEN]]
    if told:
        more = f"; and {count - len(told)} more" if count > len(told) else ""
        text = f"The camera has learned that {'; '.join(told)}{more}."
    elif count:
        text = f"The camera did not use the {count} skill{'s' * (count > 1)} that it started with."
    elif not log["learning"].any():
        text = "Learning was switched off for the whole run."
    else:
        tested = len(np.unique(log["hypothesis"][log["hypothesis"] > 0]))
        text = (
            f"The camera knows of nothing that its looking causes. In {len(log['step'])} steps it "
            f"tested {tested} suspected cause{'s' * (tested != 1)}."
        )
    if lost := len(found) - len(kept):
        text += f" It dropped {lost} skill{'s' * (lost > 1)} that stopped working."
    return text


def summarise(plan: Plan, log: Log) -> dict[str, Any]:
    found = stories(log)
    skills = [{**s.skill._asdict(), "confirmed_at": s.confirmed_at} for s in found if s.kept]
    return {"verdict": verdict(plan, log, found), "skills": skills}
