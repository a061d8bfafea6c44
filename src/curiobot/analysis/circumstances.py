"""What a reader must know of a run before its results: what it set out from, and if it acted."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from curiobot.runs.plan import Plan
from curiobot.runs.robots import REPLAY

FROZEN = "Learning was switched off for the whole run."
PLAYBACK = "ros2 bag play"
INHERITED = "It started from the weights of an earlier run."
_ENDINGS = {"finished": "finished", "interrupted": "was interrupted", "failed": "failed"}


def is_replay(plan: Plan) -> bool:
    return plan.run.robot == REPLAY or plan.run.replay.source == PLAYBACK


def as_played(plan: Plan) -> Plan:
    """The plan of a live run that turned out to be fed from a bag."""
    replay = plan.run.replay.model_copy(update={"source": PLAYBACK})
    return replace(plan, run=plan.run.model_copy(update={"replay": replay}))


def has_inherited(plan: Plan) -> bool:
    return bool(plan.run.weights) or (is_replay(plan) and plan.run.replay.restore)


def replay_sentence(plan: Plan) -> str:
    source = Path(plan.run.replay.source)
    name = Path(*source.parts[-2:]) if source.name == "bag" else source.name  # a run's own
    return f"This is a replay of “{name}”: nothing moved, whatever the model decided."


def how_it_ended(summary: Mapping[str, Any]) -> str:
    """Only a failure has a reason of its own. Any other is that of a pause that was in force."""
    status, reason = summary["status"], summary["reason"].removesuffix(".")
    why = reason and (f": {reason}" if status == "failed" else f", while paused: {reason}")
    return f"The run {_ENDINGS[status]} at step {summary['steps']}{why}."
