"""What an explore run's log says about what the robot chose and what it learned."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from curiobot.analysis.circumstances import FROZEN, INHERITED, has_inherited, is_replay
from curiobot.analysis.statistics import CHANCE, chance_of_gain
from curiobot.analysis.words import counted
from curiobot.core.arrays import Floats
from curiobot.runs.log import Log
from curiobot.runs.plan import Plan

WINDOW = 100  # steps in each point of the paper's Figs. 4 to 6; it does not give its own
RECENT = 1000  # steps
FEWEST = 50  # transitions that a verdict needs
UNCHANGING = 1e-4  # the summed variance of senses that hold nothing to predict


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


def senses(log: Log, colours: Sequence[str], steps: np.ndarray | slice = slice(None)) -> Floats:
    """The paper's S(t), a row to a step."""
    return np.column_stack([log[name][steps] for name in (*colours, "area", "position")])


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


def recent_steps(log: Log) -> np.ndarray:
    """The ends of the last half of a run's transitions, or of its last RECENT; none if too few."""
    steps = np.flatnonzero(log["category"] >= 0)
    return steps[-min(RECENT, len(steps) // 2) :] if len(steps) >= FEWEST else steps[:0]


def score_at(log: Log, colours: Sequence[str], steps: np.ndarray) -> Score:
    spread = senses(log, colours, steps).var(axis=0).sum()
    return Score(float(log["prediction_error"][steps].mean()), float(spread))


def recent_score(log: Log, colours: Sequence[str]) -> Score | None:
    return score_at(log, colours, steps) if len(steps := recent_steps(log)) else None


def beats_the_mean(log: Log, colours: Sequence[str], steps: np.ndarray) -> bool:
    """Whether the senses at `steps` were predicted better than by their mean, beyond chance."""
    seen = senses(log, colours, steps)
    gains = np.square(seen - seen.mean(axis=0)).sum(axis=1) - log["prediction_error"][steps]
    return score_at(log, colours, steps).reduction >= 0.01 and chance_of_gain(gains) < CHANCE


def summarise(plan: Plan, log: Log) -> dict[str, Any]:
    colours = plan.settings.blobs.names
    score = recent_score(log, colours)
    return {
        "verdict": " ".join(_verdict(plan, log) + [INHERITED] * has_inherited(plan)),
        "categories": int(log["categories"][-1]),
        "focus_shares": focus_shares(log, colours),
        "prediction_error": score.error if score else None,
        "error_of_the_mean": score.error_of_the_mean if score and has_paper_senses(plan) else None,
    }


def _verdict(plan: Plan, log: Log) -> list[str]:
    colours = plan.settings.blobs.names
    if not any(log[colour].any() for colour in colours):
        return ["The colour filters never saw anything: check the light and the blobs settings."]
    said = [] if log["learning"].any() else [FROZEN]
    if not len(steps := recent_steps(log)):
        length = counted(len(log["step"]), "step")
        return [*said, f"The run ended after {length}, too soon to say how well it predicts."]
    first, last = log["categories"][[0, -1]]
    growth = "began and ended with" if first == last else f"went from {first:.0f} to"
    said.append(
        f"The {'model' if is_replay(plan) else 'robot'} {growth} "
        f"{counted(last, 'category', 'categories')} and, in its last {len(steps)} predictions, "
        f"{_on_prediction(plan, log, steps)}."
    )
    return said + _on_attention(log, colours)


def _on_prediction(plan: Plan, log: Log, steps: np.ndarray) -> str:
    colours = plan.settings.blobs.names
    score = score_at(log, colours, steps)
    if not has_paper_senses(plan):
        return f"made a mean error of {score.error:.3g}"
    if score.error_of_the_mean < UNCHANGING:
        return "had nothing to predict, as its senses hardly changed"
    if beats_the_mean(log, colours, steps):
        return f"made {score.reduction:.0%} less error than its average view would give"
    return "did not clearly do better than its average view would"


def _on_attention(log: Log, colours: Sequence[str]) -> list[str]:
    if len(colours) == 1:
        return []
    shares = focus_shares(log, colours)
    favourite = max(shares, key=shares.__getitem__)
    excess = chosen(log, colours, favourite) - 1 / len(colours)
    clear = chance_of_gain(excess) * len(colours) < CHANCE
    doubt = "" if clear else ", which chance could explain"
    return [f"It attended most to {favourite}, at {shares[favourite]:.0%} of steps{doubt}."]
