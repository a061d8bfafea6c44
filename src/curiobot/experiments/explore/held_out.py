"""The held-out scores of stored explore runs."""

from os import PathLike
from pathlib import Path

import numpy as np

from curiobot.analysis.explore import metrics
from curiobot.analysis.explore.held_out import Transitions as Transitions
from curiobot.analysis.explore.held_out import frozen_score as frozen_score
from curiobot.analysis.explore.held_out import load_stage
from curiobot.analysis.explore.held_out import pool_transitions as pool_transitions
from curiobot.analysis.explore.metrics import Score
from curiobot.core.errors import InputError
from curiobot.explore.learner import Learner
from curiobot.runs.files import CHECKPOINT, PARAMS, STEPS
from curiobot.runs.log import read_log
from curiobot.runs.params_files import read_params
from curiobot.runs.plan import Plan, build_plan
from curiobot.runs.stored import refuse_imports
from curiobot.stacks.explore import EXPLORE

Folder = str | PathLike[str]


def run_transitions(folder: Folder) -> Transitions:
    """Those of a run on any robot, but for any across a gap."""
    colours, log = _plan(folder).settings.blobs.names, read_log(Path(folder, STEPS))
    senses, ends = metrics.senses(log, colours), np.flatnonzero(log["category"] >= 0)
    motors = np.column_stack([log[name] for name in EXPLORE.action_columns]).astype(np.float32)
    return Transitions(
        senses[ends - 1], motors[ends - 1], senses[ends], np.diff(ends, prepend=-2) > 1
    )


def own_score(folder: Folder) -> Score:
    """The error in the last part of a run, each prediction made before learning its outcome."""
    log = read_log(Path(folder, STEPS))
    if (score := metrics.recent_score(log, _plan(folder).settings.blobs.names)) is None:
        raise InputError(f"{folder} has fewer than {metrics.FEWEST} transitions")
    return score


def load_learner(folder: Folder) -> Learner:
    """The learner in a run's checkpoint."""
    return load_stage(_plan(folder), Path(folder, CHECKPOINT)).model


def _plan(folder: Folder) -> Plan:
    stored = read_params(Path(folder, PARAMS), EXPLORE)
    refuse_imports(Path(folder), stored, {})
    return build_plan(EXPLORE, stored)
