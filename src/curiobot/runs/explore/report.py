"""The report of one explore run."""

import math
from pathlib import Path
from typing import cast

import numpy as np

from curiobot.explore.kernel_expert import KernelExpert
from curiobot.explore.stages import LearnerStage
from curiobot.runs.explore import metrics
from curiobot.runs.explore.held_out import load_stage
from curiobot.runs.explore.plots import gas_figure, plot_focus, plot_windows
from curiobot.runs.log import Log
from curiobot.runs.page import BLUE, GREY, Section, Table, new_figure
from curiobot.runs.plan import Plan

MOST_ROWS = 100  # in the table of categories
USUALLY = 0.7  # of a category's steps
NOISY, STILL = 0.2, 0.01  # a share of an outcome's variance; a summed variance


def sections(plan: Plan, log: Log, checkpoint: Path) -> list[Section]:
    learner = load_stage(plan, checkpoint)
    return [
        _learning(plan, log),
        _focus(plan, log),
        _gas(plan, log, learner),
        _categories(plan, log, learner),
    ]


def _learning(plan: Plan, log: Log) -> Section:
    figure, (growth, error) = new_figure(1, 2)
    counts = log["categories"]
    changes = np.append(np.flatnonzero(np.diff(counts, prepend=-1)), len(counts) - 1)
    growth.step(changes + 1, counts[changes], where="post", color=BLUE)
    growth.set(xlabel="step", ylabel="categories", xscale="log", ylim=(0, None))
    scored = {name: log[name][log["category"] >= 0] for name in ("step", "prediction_error")}
    if len(scored["step"]):
        plot_windows(error, scored, scored["prediction_error"], color=BLUE, label="the experts")
    if metrics.has_paper_senses(plan):
        spread = metrics.senses(log, plan.settings.blobs.names).var(axis=0).sum()
        error.axhline(spread, color=GREY, linestyle=":", label="the run's average view")
        error.legend(frameon=False)
    error.set(
        xlabel="step", ylabel="squared prediction error", ylim=(0, 1.25 * error.get_ylim()[1])
    )
    text = (
        "Categories form where those that there are fall short (the paper's Fig. 3). On the right "
        "is the error of each prediction of the next senses, made before learning from it."
    )
    return Section("Categories and prediction", text, figure)


def _focus(plan: Plan, log: Log) -> Section:
    colours = plan.settings.blobs.names
    figure, grid = new_figure(1, len(colours), height=2.8, sharey=True, squeeze=False)
    rows = []
    for axes, colour in zip(grid.flat, colours, strict=True):
        plot_focus(axes, log, colours, colour)
        axes.set_title(colour, size=10)
        chosen, matched = (f(log, colours, colour) for f in (metrics.chosen, metrics.matched))
        rows.append([colour, *(f"{v.mean():.0%}" for v in (log[colour], chosen, matched))])
    grid[0, 0].set_ylabel("% of steps")
    grid[0, 0].set_ylim(0, 1.25 * max(axes.dataLim.ymax for axes in grid.flat))
    text = (
        "The robot attends to one colour at each step. A choice is matched if that colour is in "
        "view (the paper's Figs. 4 to 6)."
    )
    table = Table(("Colour", "In view", "Chosen", "Matched"), rows)
    return Section("What it attended to", text, figure, table)


def _gas(plan: Plan, log: Log, learner: LearnerStage) -> Section:
    colours, categories, inputs = plan.settings.blobs.names, learner.model.categories, None
    last = len(log["step"]) - 1
    moments = [moment for moment in learner.album.moments() if moment[0] < last]
    moments.append((last, categories.units, categories.edges))
    if metrics.has_paper_senses(plan):
        motors = np.column_stack([log["motor_focus"], log["motor_turn"]])
        if learner.motors.binned:
            last_bins = np.maximum(np.subtract(learner.motors.bins, 1), 1)
            motors = np.column_stack([log["focus"], log["turn"]]) / last_bins
        inputs = np.hstack([metrics.senses(log, colours), motors])
    text = (
        "Each blue dot is a category, and edges join neighbours. The small dots are what the robot "
        "had met by then, labelled by the colours in view. All are drawn on the first two "
        "principal components of the final categories (the paper's Fig. 7)."
    )
    return Section("The gas over time", text, gas_figure(moments, inputs, colours))


def _in_words(plan: Plan, log: Log, steps: np.ndarray, angles: np.ndarray) -> tuple[str, str]:
    """What the robot saw and did at `steps`."""
    colours = plan.settings.blobs.names
    seen = [
        colour if share >= USUALLY else f"at times {colour}"
        for colour in colours
        if (share := log[colour][steps].mean()) > 1 - USUALLY
    ]
    sees = ", ".join(seen) or "nothing"
    if (blobs := steps[log["area"][steps] > 0]).size >= USUALLY * steps.size:
        sides = np.bincount((2 * log["position"][blobs]).astype(int), minlength=3) / len(blobs)
        side = ("on the left", "in the middle", "on the right")[sides.argmax()]
        sees += f"; a blob of {log['area'][blobs].mean():.0%} of the view"
        sees += f" {side}" if sides.max() >= USUALLY else ""

    focus = np.bincount(log["focus"][steps].astype(int), minlength=len(colours)) / len(steps)
    attends = " or ".join(np.array(colours)[focus >= focus.max() / 2])
    right, left = np.quantile(
        angles[log["turn"][steps].astype(int)], [0.15, 0.85], method="nearest"
    )
    ends = [f"{abs(a):.0f}° {'left' if a > 0 else 'right'}" if a else "0°" for a in (left, right)]
    turns = "holds still" if left == right == 0 else "turns " + " to ".join(dict.fromkeys(ends))
    return sees, f"attends to {attends} and {turns}"


def _judgement(expert: KernelExpert) -> str:
    if expert.pattern > 0.5:
        noisy = expert.noise_share >= NOISY
        return f"a pattern, but {expert.noise_share:.0%} noise" if noisy else "a pattern"
    if expert.seen < metrics.FEWEST:
        return "too few visits to say"
    return "always the same" if expert.targets[: expert.held].var(0).sum() < STILL else "only noise"


def _categories(plan: Plan, log: Log, learner: LearnerStage) -> Section:
    angles = np.array([math.degrees(turn.rate * turn.duration) for turn in learner.motors.turns])
    members = sorted(learner.model.categories.members, key=lambda member: -member.visits)
    rows, judged = [], isinstance(members[0].expert, KernelExpert)
    for member in members[:MOST_ROWS]:
        outcomes = np.flatnonzero(log["category"] == member.number)[-metrics.WINDOW :]
        if len(outcomes):  # each is logged a step after the action that fell in the category
            words, error = _in_words(plan, log, outcomes - 1, angles), log["prediction_error"]
            rows.append([member.number, member.visits, *words, f"{error[outcomes].mean():.2f}"])
            if judged:
                rows[-1].append(_judgement(cast(KernelExpert, member.expert)))
    text = (
        f"The {len(rows)} most visited of {len(members)} categories, each described by its last "
        f"{metrics.WINDOW} visits. The error is that of its expert's predictions."
    )
    table = Table(
        ["Category", "Visits", "The robot sees", "It", "Error"] + ["It finds"] * judged, rows
    )
    return Section("What each category stands for", text, table=table)
