"""The part of a run's report that says what the robust preset found, and how sure it is."""

import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from matplotlib.axes import Axes

from curiobot.analysis.circumstances import has_inherited, is_replay
from curiobot.analysis.gaze import findings
from curiobot.analysis.gaze.findings import Story
from curiobot.analysis.gaze.metrics import directions
from curiobot.analysis.gaze.scenery import Scenery
from curiobot.analysis.page import GREY, Section, Table, new_figure
from curiobot.analysis.words import counted, decimals
from curiobot.core.checkpoint import read_checkpoint
from curiobot.core.geometry import Intrinsics, Pose
from curiobot.core.state import branch
from curiobot.gaze.geometry import lens_of
from curiobot.gaze.robust.trial import Result
from curiobot.gaze.signals import PERIPHERY
from curiobot.runs.log import Log
from curiobot.runs.plan import Plan
from curiobot.worlds.gaze.painter import ScenePainter
from curiobot.worlds.gaze.scene import GazeScene

DRAWN = 60  # skills
REJECTED = 300  # hypotheses whose evidence is drawn
_COLOURS = "C0", "C1", "C2", "C3", "C4", "C5", "C6", "C8", "C9"  # C7 is grey
_WIDTH = 700  # pixels of the panorama

View = tuple[np.ndarray, Pose, Intrinsics]


def skill_sections(
    plan: Plan, log: Log, scenery: Scenery, checkpoint: Path | None
) -> list[Section]:
    stories = findings.stories(log)
    return [_skills(plan, log, scenery, stories, checkpoint), _evidence(plan, log, stories)]


def _skills(
    plan: Plan, log: Log, scenery: Scenery, stories: list[Story], checkpoint: Path | None
) -> Section:
    places = [pose for story in stories for pose in story.skill[:2]]
    reach = np.abs(np.degrees([(0, 0), *places])).max(axis=0) + 6
    across, down = np.maximum(reach, (36, 22)).tolist()
    figure, axes = new_figure(height=0.6 + 4.5 * min(down / across, 1))
    if scenery.placed:
        views = _painted(scenery.placed, across, down)
        shows = "The picture is the scene, with every light lit."
    else:
        views = _remembered(plan, checkpoint) if checkpoint else iter(())
        shows = "The picture is made of the small views that the run kept."
        shows += " Some may be of an earlier run." * has_inherited(plan)
        shows *= bool(checkpoint)
    axes.imshow(_panorama(views, across, down), extent=(-across, across, down, -down))
    axes.set(xlabel="degrees right", ylabel="degrees down")
    for number, story in _numbered(stories):
        _arrow(axes, number, story)
    untried = log["skill_count"][0] - sum(story.inherited for story in stories)
    if untried > 0:
        shows += f" It made no trial of {counted(untried, 'inherited skill')}, not shown here."
    if not stories:
        return Section("What it found", f"No suspected cause became a skill. {shows}", figure)
    text = (
        f"An arrow runs from where to look to where something is then expected. {shows} Hits are "
        "those of this run's trials. To recall a skill, ask for its effect."
    )
    head = ["No.", "Skill", "Effect: pan, tilt (rad)", "Hits", "Confirmed", "In the end"]
    rows = [
        [
            number,
            findings.sentence(scenery, story).replace("l", "L", 1),
            ", ".join(decimals(angle, 3) for angle in story.skill.effect),
            story.record,
            "inherited" if story.inherited else f"at step {story.confirmed_at}",
            _fate(story),
        ]
        for number, story in enumerate(stories, 1)
    ]
    return Section("What it found", text, figure, Table(head, rows))


def _numbered(stories: list[Story]) -> list[tuple[int, Story]]:
    """Those to draw, with the kept ones last and so on top."""
    return sorted(enumerate(stories, 1), key=lambda pair: pair[1].kept)[-DRAWN:]


def _fate(story: Story) -> str:
    if not story.kept:
        return f"dropped at step {story.ends[-1]}" if story.failed else "given up for lack of room"
    return "kept" if story.inherited else f"kept, at odds of {findings.odds(story.skill.evidence)}"


def _colour(number: int, story: Story) -> str:
    return _COLOURS[(number - 1) % len(_COLOURS)] if story.kept else GREY


def _arrow(axes: Axes, number: int, story: Story) -> None:
    cause, effect = ((-math.degrees(p.pan), math.degrees(p.tilt)) for p in story.skill[:2])
    colour = _colour(number, story)
    axes.annotate(
        str(number),
        effect,
        cause,
        color="white",
        weight="bold",
        size=8,
        ha="center",
        va="center",
        bbox={"boxstyle": "circle,pad=0.15", "facecolor": colour, "edgecolor": "white"},
        arrowprops={
            "arrowstyle": "simple",
            "facecolor": colour,
            "edgecolor": "white",
            "mutation_scale": 16,
        },
    )


def _remembered(plan: Plan, checkpoint: Path) -> Iterator[View]:
    header, state = read_checkpoint(checkpoint)
    camera = (plan.seeing(header["fov"]) if header.get("fov") else plan).settings.camera
    kept = branch("actor_critic", state)
    for slot in np.flatnonzero(kept.get("taken", ())):
        yield kept["views"][slot], Pose(*kept["gazes"][slot]), lens_of(PERIPHERY, camera)


def _painted(scene: GazeScene, across: float, down: float) -> Iterator[View]:
    wide = {"width": 900, "height": 900, "fov_x": 100.0, "fov_y": 100.0}
    scene = scene.model_copy(update={"camera": scene.camera.model_copy(update=wide)})
    painter = ScenePainter(scene)
    for pan in np.radians(np.arange(-(across // 40), across // 40 + 1) * 40):
        for tilt in (-0.8, 0.0, 0.8) if down > 35 else (0.0,):
            gaze = Pose(pan, tilt)
            yield painter.view(gaze, 0, (1.0,) * len(scene.lights)), gaze, painter.lens


def _panorama(views: Iterator[View], across: float, down: float) -> np.ndarray:
    """Each direction as the view whose middle is nearest to it shows it."""
    pans = np.linspace(across, -across, _WIDTH)
    tilts = np.linspace(-down, down, min(round(_WIDTH * down / across), _WIDTH))
    rays = directions(*np.radians(np.meshgrid(pans, tilts))).astype(np.float32)
    picture, best = np.full(rays.shape, 230, np.uint8), np.full(rays.shape[:2], 0.01)
    for image, gaze, lens in views:
        x, y, z = np.moveaxis(rays @ gaze.optical_axes().T.astype(np.float32), 2, 0)
        u, v = lens.cx + lens.fx * x / z.clip(0.01), lens.cy + lens.fy * y / z.clip(0.01)
        better = (z > best) & (abs(u - lens.cx) <= lens.cx) & (abs(v - lens.cy) <= lens.cy)
        picture[better] = cv2.remap(image, u, v, cv2.INTER_LINEAR)[better]
        best[better] = z[better]
    return picture


def _evidence(plan: Plan, log: Log, stories: list[Story]) -> Section:
    numbers, evidence, needed = log["hypothesis"], log["evidence"], plan.settings.skills.evidence
    hit, miss, unasked, void = (int(np.sum(log["outcome"] == result)) for result in Result)
    text = "A trial looks away, waits for a random time and looks back at a suspected cause. "
    if is_replay(plan):
        text = "A replay cannot look away and back: a trial counts only if the recorded head did. "
    text += (
        f"Of {counted(hit + miss + unasked + void, 'trial')}, the effect came in {hit}, failed in "
        f"{miss} and came unasked in {unasked}; {void} could not be carried out."
    )
    if not len(tested := findings.tested(log)):
        return Section("How sure it is", text)

    figure, (by_trial, by_step) = new_figure(1, 2, sharey=True)
    others = np.setdiff1d(tested, [numbers[story.ends[0]] for story in stories])
    curves = [(np.flatnonzero(numbers == number), "#bbb", "") for number in others[-REJECTED:]]
    curves += [(s.ends, _colour(number, s), f"skill {number}") for number, s in _numbered(stories)]
    for ends, colour, name in curves:
        first = evidence[ends[:12]]
        trials = np.arange(len(first)) + 1
        by_trial.plot(trials, first, ".-", color=colour, linewidth=1.5 if name else 0.7)
        style = ".-" if name else "."
        by_step.plot(ends, evidence[ends], style, color=colour, markersize=3, label=name)
    for axes in by_trial, by_step:
        axes.axhline(needed, color=GREY, linestyle=":")
        axes.set_ylabel("evidence (nats)")
        axes.locator_params("x", integer=True)
    by_trial.set(xlabel="trial of the hypothesis in this run", xlim=(0, 13))
    by_step.set(xlabel="step", xlim=(0, len(numbers)))
    if 0 < len(stories) <= 6:
        by_step.legend(frameon=False, fontsize=8)
    text += (
        " Evidence is the logarithm of the odds against coincidence, given how often that place "
        f"changes anyway. At the dotted line, {findings.odds(needed)}, a hypothesis can become a "
        "skill. Evidence is capped, so that a skill that stops working soon falls to zero and is "
        "dropped. Pale dots are hypotheses that did not become skills."
    )
    if has_inherited(plan):
        text += " What was inherited starts with the evidence of the earlier run."
    if not log["learning"].all():
        text += " Evidence does not change while learning is off."
    return Section("How sure it is", text, figure)
