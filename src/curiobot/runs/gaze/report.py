"""The report of one gaze run."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from curiobot.core.checkpoint import read_checkpoint
from curiobot.runs.gaze import metrics
from curiobot.runs.gaze.plots import plot_landings, plot_maps
from curiobot.runs.gaze.skill_report import skill_sections
from curiobot.runs.log import Log
from curiobot.runs.page import BLUE, GREY, Section, Table, new_figure
from curiobot.runs.plan import Plan
from curiobot.runs.simulation import Simulation
from curiobot.worlds.gaze_scene import onset_column

SKILL_MAPS = {
    "frame": "Camera",
    "saliency": "Saliency",
    "motion": "Change",
    "inhibition": "Inhibition of return",
    "vote": "Novelty and actor's vote",
    "field_ii": "Drive",
}


def sections(plan: Plan, log: Log, checkpoint: Path) -> list[Section]:
    found = skill_sections(plan, log, checkpoint) if plan.settings.skills.enabled else []
    inside = [] if plan.scene is None else [_maps(plan, checkpoint)]
    return [*found, _rewards(plan, log), _landings(plan, log), *inside]


def _rewards(plan: Plan, log: Log) -> Section:
    figure, (total, recent) = new_figure(1, 2)
    drawn = slice(None, None, max(1, len(log["step"]) // 4000))
    steps = log["step"][drawn]
    total.plot(steps, np.cumsum(log["reward"])[drawn], color=BLUE)
    total.set(xlabel="step", ylabel="cumulated reward")
    if plan.scene is None:
        recent.plot(steps, metrics.smoothed_rate(np.sign(log["reward"]))[drawn], label="rewards")
    for light in plan.scene.lights[:10] if plan.scene else ():
        recent.plot(steps, metrics.smoothed_rate(log[onset_column(light)])[drawn], label=light.name)
    recent.set(xlabel="step", ylabel="onsets per 1000 steps", ylim=(0, None))
    if (release := metrics.release_step(log)) and not plan.settings.skills.enabled:
        for axes in (total, recent):
            axes.axvline(release, color=GREY, linestyle=":", label="learning starts")
    if recent.lines:
        recent.legend(frameon=False)
    text = (
        "The reward is a sudden change in view (the paper's Fig. 6). It comes faster once the "
        "camera can bring a change about. The rates on the right are taken over 500 steps."
    )
    if plan.settings.skills.enabled:
        text = (
            "A surprising change is rewarded, and so is the effect of a trial, less each time that "
            "it repeats. So a new skill is practised for a while, and then only checked now and "
            "then. The rates on the right are taken over 500 steps."
        )
    return Section("Reward", text, figure)


def _landings(plan: Plan, log: Log) -> Section:
    steps = len(log["step"])
    warm_up = None if plan.settings.skills.enabled else metrics.release_step(log)
    early = warm_up or min(metrics.BLOCK, (steps + 1) // 2)
    late = max(early, steps - metrics.BLOCK)
    periods = {
        f"Steps {start} to {end}": slice(start, end) for start, end in [(0, early), (late, steps)]
    }
    figure, grid = new_figure(1, 2, height=3.8, sharex=True, sharey=True)
    for axes, (title, period) in zip(grid, periods.items(), strict=True):
        pan, tilt = metrics.saccades(log, period)
        plot_landings(axes, plan.scene, pan, tilt, f"{title}: {len(pan)} saccades")
    grid[0].set_ylabel("degrees down")
    text = "Each dot's area is the share of saccades that landed there (the paper's Figs. 7 to 9)."
    if plan.scene is None:
        return Section("Where it looked", text, figure)
    shares = [metrics.saccade_shares(plan.scene, log, period) for period in periods.values()]
    rows = [[name, *(f"{share[name]:.0%}" for share in shares)] for name in shares[0]]
    return Section("Where it looked", text, figure, Table(["Saccades to", *periods], rows))


def _maps(plan: Plan, checkpoint: Path) -> Section:
    """Drawn in the embedded world, since the run's own may be gone."""
    simulation = Simulation(replace(plan, run=plan.run.model_copy(update={"robot": "sim"})))
    restore = simulation.pipeline.restore if plan.robot.live else simulation.restore
    restore(read_checkpoint(checkpoint).state)
    moments = (simulation.step() for _ in range(80))
    strongest = max(moments, key=lambda step: (step["target"] is not None, step["vote"].max()))
    figure, grid = new_figure(2, 3, height=5)
    if plan.settings.skills.enabled:
        plot_maps(grid, strongest | {"motion": abs(strongest["motion"])}, SKILL_MAPS)
        text = (
            "The maps at a saccade just after the checkpoint, in the embedded simulator. The cross "
            "is the fovea. The vote favours things that look new, or like what paid before. Added "
            "to saliency and divided by inhibition it gives the drive, whose peak wins."
        )
        return Section("Inside the model", text, figure)
    plot_maps(grid, strongest)
    text = (
        "The maps at a saccade just after the checkpoint, in the embedded simulator (the paper's "
        "Fig. 10). The cross is the fovea. Field I holds what stands out and the actor votes for "
        "what it has learned; they compete in field II, whose winner is the next place to look."
    )
    return Section("Inside the model", text, figure)
