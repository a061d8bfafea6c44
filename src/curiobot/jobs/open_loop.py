"""Weights from an open-loop replay, which credit its own actions with what other actions caused.

A checkpoint's header says `open_loop` from the first step whose action was not the executed one.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from curiobot.core.checkpoint import read_header
from curiobot.core.errors import InputError
from curiobot.runs.files import CHECKPOINT, PARAMS, STEPS
from curiobot.runs.log import read_log
from curiobot.runs.params_files import read_params
from curiobot.runs.plan import Plan
from curiobot.runs.robots import REPLAY
from curiobot.runs.stack import Stack
from curiobot.runs.stored import stored_summary

Action = Sequence[float]


def recorded_actions(stack: Stack, source: Path) -> Iterator[Action]:
    """What the recorded robot did at each step, as far as the recording shows it."""
    from curiobot.bags.actions import executed_actions  # most runs need no bag library

    return executed_actions(stack, source)


def is_next(action: Action, executed: Iterator[Action]) -> bool:
    return np.array_equal(action, next(executed, ()), equal_nan=True)


def learned_open_loop(checkpoint: Path, stack: Stack) -> bool:
    header, folder = read_header(checkpoint), checkpoint.parent
    if "open_loop" in header:
        return bool(header["open_loop"])
    # Release 0.1.0 did not say, but the rest of the folder shows it.
    if not ((folder / PARAMS).is_file() and (folder / CHECKPOINT).is_file()):
        return False
    if header.get("actions_sha256") != read_header(folder / CHECKPOINT).get("actions_sha256"):
        return False  # another run's, that only lies here
    if (values := read_params(folder / PARAMS, stack)).get("robot") != REPLAY:
        return False
    if not (source := Path(values["replay.source"])).exists():
        return stored_summary(folder).get("verified") is not True
    log, executed = read_log(folder / STEPS), recorded_actions(stack, source)
    actions = zip(*(log[name] for name in stack.action_columns), strict=True)
    return not all(is_next(action, executed) for action in actions)


def check_weights(plan: Plan, checkpoint: Path) -> None:
    if plan.run.robot != REPLAY and learned_open_loop(checkpoint, plan.stack):
        raise InputError(
            f"{checkpoint} was learned in an open-loop replay: its actions are not known to be "
            "those that the recorded robot took, so it credits them with what they did not cause. "
            "Only another replay can start from it. Take the weights of a run that moved, or of "
            "a replay that repeats one"
        )
