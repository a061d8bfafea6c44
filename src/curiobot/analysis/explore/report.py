"""The report of one explore run."""

import math
from pathlib import Path

import numpy as np

from curiobot.analysis.circumstances import is_replay
from curiobot.analysis.explore import metrics
from curiobot.analysis.explore.held_out import load_stage
from curiobot.analysis.explore.plots import gas_figure, plot_focus, plot_windows
from curiobot.analysis.page import BLUE, GREY, Section, Table, new_figure
from curiobot.analysis.words import counted
from curiobot.core.checkpoint import read_checkpoint
from curiobot.explore.motors import Motors
from curiobot.runs.log import Log
from curiobot.runs.plan import Plan

MOST_ROWS = 100  # in the table of categories
USUALLY = 0.7  # of a category's steps
STILL = 0.01  # a summed variance
FEWEST_VISITS = 30


def sections(plan: Plan, log: Log, checkpoint: Path | None) -> list[Section]:
    gas = [_gas(plan, log, checkpoint)] if checkpoint else []
    return [_learning(plan, log), _focus(plan, log), *gas, _categories(plan, log)]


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
        "Categories form where those that there are fall short (the paper's Fig. 3). The second "
        "plot is the error of each prediction of the next senses, made before learning from it."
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
    grid[0, 0].set_ylim(0, 1.25 * max(1, *(axes.dataLim.ymax for axes in grid.flat)))
    text = (
        "It attends to one colour at each step. A choice is matched if that colour is in "
        "view (the paper's Figs. 4 to 6)."
    )
    table = Table(("Colour", "In view", "Chosen", "Matched"), rows)
    return Section("What it attended to", text, figure, table)


def _gas(plan: Plan, log: Log, checkpoint: Path) -> Section:
    learner, saved = load_stage(plan, checkpoint), int(read_checkpoint(checkpoint).state["steps"])
    colours, categories, inputs = plan.settings.blobs.names, learner.model.categories, None
    last, before = max(saved - 1, 0), learner.steps - saved  # the steps of an earlier run
    moments = [
        (step - before, units, edges)
        for step, units, edges in learner.moments()
        if 0 <= step - before < last
    ]
    moments.append((last, categories.units, categories.edges))
    if metrics.has_paper_senses(plan):
        motors = np.column_stack([log["motor_focus"], log["motor_turn"]])
        if learner.motors.binned:
            last_bins = np.maximum(np.subtract(learner.motors.bins, 1), 1)
            motors = np.column_stack([log["focus"], log["turn"]]) / last_bins
        inputs = np.hstack([metrics.senses(log, colours), motors])
    text = (
        "Each blue dot is a category, and edges join neighbours. The small dots are what this run "
        "had met by then, labelled by the colours in view. All are drawn on the first two "
        "principal components of the final categories (the paper's Fig. 7)."
    )
    return Section("The gas over time", text, gas_figure(moments, inputs, colours))


def _in_words(plan: Plan, log: Log, steps: np.ndarray, angles: np.ndarray) -> tuple[str, str]:
    """What the robot saw and did at `steps`."""
    colours = plan.settings.blobs.names
    shares = {colour: log[colour][steps].mean() for colour in colours}
    seen = [colour for colour in colours if shares[colour] >= USUALLY]
    if at_times := [colour for colour in colours if 1 - USUALLY < shares[colour] < USUALLY]:
        seen.append(f"at times {' or '.join(at_times)}")
    sees = ", ".join(seen) or ("no colour often" if any(shares.values()) else "nothing")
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
    hold, turn = ("would hold", "would turn") if is_replay(plan) else ("holds", "turns")
    turns = f"{hold} still" if left == right == 0 else f"{turn} {' to '.join(dict.fromkeys(ends))}"
    return sees, f"attends to {attends} and {turns}"


def _judgement(plan: Plan, log: Log, steps: np.ndarray) -> str:
    """What the outcomes at `steps`, and the errors made on them, show."""
    if len(steps) < FEWEST_VISITS:
        return "too few visits to say"
    score = metrics.score_at(log, plan.settings.blobs.names, steps)
    if score.error_of_the_mean < STILL:
        return "nearly always the same"
    if metrics.beats_the_mean(log, plan.settings.blobs.names, steps):
        return f"a pattern: {score.reduction:.0%} less error than their mean"
    return "no clear pattern"


def _categories(plan: Plan, log: Log) -> Section:
    title = "What each category stands for"
    numbers, visits = np.unique(log["category"][1:][log["category"][1:] >= 0], return_counts=True)
    if not len(numbers):
        return Section(title, "No category was visited.")
    angles = np.array([math.degrees(t.rate * t.duration) for t in Motors(plan.settings).turns])
    rows, judged = [], metrics.has_paper_senses(plan)
    for place in np.argsort(-visits, kind="stable")[:MOST_ROWS]:
        # Each outcome is logged a step after the action that fell in the category.
        actions = np.flatnonzero(log["category"][1:] == numbers[place])[-metrics.WINDOW :]
        error = f"{log['prediction_error'][actions + 1].mean():.2f}"
        words = _in_words(plan, log, actions, angles)
        rows.append([int(numbers[place]), visits[place], *words, error])
        if judged:
            rows[-1].append(_judgement(plan, log, actions + 1))
    text = f"This run visited {counted(len(numbers), 'category', 'categories')}"
    if len(rows) < len(numbers):
        text += f", of which these are the {len(rows)} most visited"
    text += (
        f". Each is described by its last {metrics.WINDOW} visits at most. The error is that of "
        "its expert's predictions."
    )
    if judged:
        text += f" Its outcomes are judged from {FEWEST_VISITS} visits on."
    head = ["Category", "Visits", "It sees", "It", "Error"] + ["Its outcomes"] * judged
    return Section(title, text, table=Table(head, rows))
