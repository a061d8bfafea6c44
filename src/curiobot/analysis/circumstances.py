"""What a reader must know of a run before its results: what it set out from, and if it acted."""

from pathlib import Path

from curiobot.runs.plan import Plan
from curiobot.runs.robots import REPLAY

FROZEN = "Learning was switched off for the whole run."
INHERITED = "It started from the weights of an earlier run."


def is_replay(plan: Plan) -> bool:
    return plan.run.robot == REPLAY


def has_inherited(plan: Plan) -> bool:
    return bool(plan.run.weights) or (is_replay(plan) and plan.run.replay.restore)


def replay_sentence(plan: Plan) -> str:
    source = Path(plan.run.replay.source)
    name = Path(*source.parts[-2:]) if source.name == "bag" else source.name  # a run's own
    return f"This is a replay of “{name}”: nothing moved, whatever the model decided."
