"""What an explore run's log says about what the robot chose and what it learned."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from curiobot.core.arrays import Floats
from curiobot.runs.log import Log
from curiobot.runs.plan import Plan

WINDOW = 100  # steps in each point of the paper's Figs. 4 to 6; it does not give its own
RECENT = 1000  # steps
FEWEST = 50  # transitions that a verdict needs


class Score(NamedTuple):
    """Summed squared errors on the same transitions."""

    error: float
    error_of_the_mean: float  # of always predicting their mean outcome

    @property
    def reduction(self) -> float:
        """The share of that error which the learner avoids."""
        return 1 - self.error / self.error_of_the_mean if self.error_of_the_mean else 0.0


def window_means(values: Floats, window: int = WINDOW) -> Floats:
    """The mean of each `window` steps. The last may be shorter."""
    starts = np.arange(0, len(values), window)
    return np.add.reduceat(values.astype(float), starts) / np.diff(starts, append=len(values))


def has_paper_senses(plan: Plan) -> bool:
    """The log does not hold one's own senses."""
    return bool(plan.settings.senses.part.lower() == "paper")


def senses(log: Log, colours: Sequence[str]) -> Floats:
    """The paper's S(t), a row to a step."""
    return np.column_stack([log[name] for name in (*colours, "area", "position")])


def chosen(log: Log, colours: Sequence[str], colour: str) -> Floats:
    return 1.0 * (log["focus"] == colours.index(colour))


def matched(log: Log, colours: Sequence[str], colour: str) -> Floats:
    """The steps at which `colour` was chosen while it was in view."""
    return chosen(log, colours, colour) * log[colour]


def focus_shares(log: Log, colours: Sequence[str]) -> dict[str, float]:
    return {colour: float(chosen(log, colours, colour).mean()) for colour in colours}


def coupling(choices: Floats, in_view: Floats) -> float:
    """The paper's statistic: how choosing a colour and matching it correlate over windows."""
    chose, both = window_means(choices), window_means(choices * in_view)
    return float(np.corrcoef(chose, both)[0, 1]) if chose.std() and both.std() else math.nan


def mean_step(events: Floats) -> float:
    return float(events @ np.arange(len(events)) / events.sum()) if events.any() else math.nan


def recent_score(log: Log, colours: Sequence[str]) -> Score | None:
    """The errors in the last half of a run, or in its last RECENT transitions."""
    steps = np.flatnonzero(log["category"] >= 0)
    if len(steps) < FEWEST:
        return None
    late = steps[-min(RECENT, len(steps) // 2) :]
    spread = senses(log, colours)[late].var(axis=0).sum()
    return Score(float(log["prediction_error"][late].mean()), float(spread))


def summarise(plan: Plan, log: Log) -> dict[str, Any]:
    colours = plan.settings.blobs.names
    score = recent_score(log, colours)
    return {
        "verdict": verdict(plan, log),
        "categories": int(log["categories"][-1]),
        "focus_shares": focus_shares(log, colours),
        "prediction_error": score.error if score else None,
        "error_of_the_mean": score.error_of_the_mean if score and has_paper_senses(plan) else None,
    }


def verdict(plan: Plan, log: Log) -> str:
    colours = plan.settings.blobs.names
    if not any(log[colour].any() for colour in colours):
        return "The colour filters never saw anything: check the light and the blobs settings."
    if not log["learning"].any():
        return "Learning was switched off for the whole run."
    if (score := recent_score(log, colours)) is None:
        return f"The run ended after {len(log['step'])} steps, too soon to say what it learned."
    shares = focus_shares(log, colours)
    favourite = max(shares, key=shares.__getitem__)
    if not has_paper_senses(plan):
        skill = f"ended with a prediction error of {score.error:.3f}"
    elif score.reduction > 0:
        skill = f"predicts its next view with {score.reduction:.0%} less error than its average"
        skill += " view would give"
    else:
        skill = "does not yet predict its next view better than its average view would"
    count = int(log["categories"][-1])
    return (
        f"The robot sorted its experience into {count} categor{'y' if count == 1 else 'ies'} and "
        f"{skill}. "
        f"It attended most to {favourite}, at {shares[favourite]:.0%} of steps."
    )
