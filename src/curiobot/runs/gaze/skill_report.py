"""The part of a run's report that says what the robust preset found, and how sure it is."""

import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from matplotlib.axes import Axes

from curiobot.core.camera import Intrinsics, Pose
from curiobot.core.checkpoint import read_checkpoint
from curiobot.core.state import branch
from curiobot.gaze.trial import Result
from curiobot.runs.gaze import findings
from curiobot.runs.gaze.findings import Story
from curiobot.runs.gaze.metrics import directions
from curiobot.runs.log import Log
from curiobot.runs.page import GREY, Section, Table, new_figure
from curiobot.runs.plan import Plan
from curiobot.worlds.gaze_view import ScenePainter

SHOWN = 24  # skills; of more, the last are shown
REJECTED = 300  # hypotheses whose evidence is drawn
_WIDTH = 900  # pixels of the panorama

View = tuple[np.ndarray, Pose, Intrinsics]


def skill_sections(plan: Plan, log: Log, checkpoint: Path) -> list[Section]:
    stories = findings.stories(log)[-SHOWN:]
    return [_skills(plan, stories, checkpoint), _evidence(plan, log, stories)]


def _skills(plan: Plan, stories: list[Story], checkpoint: Path) -> Section:
    figure, axes = new_figure(height=4.6)
    places = [pose for story in stories for pose in story.skill[:2]]
    reach = np.abs(np.degrees([(0, 0), *places])).max(axis=0) + 6
    across, down = np.maximum(reach, (36, 22)).tolist()
    picture = _panorama(_views(plan, checkpoint, across, down), across, down)
    axes.imshow(picture, extent=(-across, across, down, -down))
    axes.set(xlabel="degrees right", ylabel="degrees down")
    for number, story in enumerate(stories, 1):
        _arrow(axes, number, story)
    shows = (
        "The picture is the scene, with every light lit."
        if plan.scene
        else "The picture is made of the small views that the camera last remembered."
    )
    if not stories:
        return Section("What it found", f"No suspected cause became a skill. {shows}", figure)
    text = (
        f"An arrow runs from where to look to where something then happens. {shows} To recall a "
        "skill, ask for its effect."
    )
    head = ["", "Skill", "Effect: pan, tilt (rad)", "Hits", "Odds", "Since step"]
    rows = [
        [
            number,
            findings.sentence(plan, skill).replace("l", "L", 1),
            "{:.3f}, {:.3f}".format(*skill.effect),
            f"{skill.hits} of {skill.trials}",
            findings.odds(skill.evidence) if kept else f"dropped at step {trials[-1]}",
            confirmed_at,
        ]
        for number, (skill, trials, confirmed_at, kept) in enumerate(stories, 1)
    ]
    return Section("What it found", text, figure, Table(head, rows))


def _arrow(axes: Axes, number: int, story: Story) -> None:
    cause, effect = ((-math.degrees(p.pan), math.degrees(p.tilt)) for p in story.skill[:2])
    colour = f"C{number - 1}" if story.kept else GREY
    axes.annotate(
        str(number),
        effect,
        cause,
        color="white",
        weight="bold",
        size=8,
        ha="center",
        va="center",
        bbox={"boxstyle": "circle", "facecolor": colour, "edgecolor": "white"},
        arrowprops={
            "arrowstyle": "simple",
            "facecolor": colour,
            "edgecolor": "white",
            "mutation_scale": 16,
        },
    )


def _views(plan: Plan, checkpoint: Path, across: float, down: float) -> Iterator[View]:
    if plan.scene is None:
        album = branch("saliency/album", read_checkpoint(checkpoint).state)
        camera = plan.settings.camera
        for page in np.flatnonzero(album.get("taken", ())):  # a user's own saliency keeps none
            view = album["views"][page]
            lens = Intrinsics.from_fov(view.shape[1], len(view), camera.fov_x, camera.fov_y)
            yield view, Pose(*album["gazes"][page]), lens
        return
    wide = {"width": 900, "height": 900, "fov_x": 100.0, "fov_y": 100.0}
    scene = plan.scene.model_copy(update={"camera": plan.scene.camera.model_copy(update=wide)})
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
    figure, (by_trial, by_step) = new_figure(1, 2, sharey=True)
    numbers, evidence, needed = log["hypothesis"], log["evidence"], plan.settings.skills.evidence
    tested = np.unique(numbers[numbers > 0])
    others = np.setdiff1d(tested, numbers[log["standing"] == 1])
    curves = [(np.flatnonzero(numbers == number), "#bbb", "") for number in others[-REJECTED:]]
    curves += [
        (s.trials, f"C{i}" if s.kept else GREY, f"skill {i + 1}") for i, s in enumerate(stories)
    ]
    for trials, colour, label in curves:
        first = [0, *evidence[trials[:12]]]
        by_trial.plot(first, ".-", color=colour, linewidth=1.5 if label else 0.7)
        by_step.plot(
            trials,
            evidence[trials],
            ".-" if label else ".",
            color=colour,
            markersize=3,
            label=label,
        )
    for axes in by_trial, by_step:
        axes.axhline(needed, color=GREY, linestyle=":")
    by_trial.set(xlabel="trial of the hypothesis", ylabel="evidence (nats)")
    by_step.set(xlabel="step", xlim=(0, len(numbers)))
    if 0 < len(stories) <= 6:
        by_step.legend(frameon=False, fontsize=8)
    hit, miss, unasked, void = (int(np.sum(log["outcome"] == result)) for result in Result)
    text = (
        f"It tested {len(tested)} suspected causes by looking away, waiting for a random time and "
        f"looking back. The effect came in {hit} trials, failed in {miss} and came unasked in "
        f"{unasked}; {void} could not be carried out. Evidence is the logarithm of the odds "
        "against coincidence, given how often that place changes anyway. At the dotted line, "
        f"{findings.odds(needed)}, a hypothesis becomes a skill. Evidence is capped, so that a "
        "skill that stops working soon falls to zero and is dropped. Pale dots are hypotheses that "
        "did not hold."
    )
    return Section("How sure it is", text, figure)
