"""From what a user asked for, on the command line or in a launch file, to a checked job."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from curiobot.core.checkpoint import read_checkpoint
from curiobot.core.errors import InputError
from curiobot.core.parts import is_import_path
from curiobot.core.settings import flatten
from curiobot.core.state import State
from curiobot.runs.folder import CHECKPOINT, PARAMS, STEPS, RunFolder, check_unused
from curiobot.runs.log import ActionDigest, Log, read_log
from curiobot.runs.params_files import read_params
from curiobot.runs.plan import Plan, make_plan
from curiobot.runs.simulation import Simulation
from curiobot.runs.stacks import find_stack

_FIXED_FOR_LIFE = ("preset", "seed", "period")


class Job(NamedTuple):
    plan: Plan
    out: Path | None = None
    resume: Path | None = None

    def saved_state(self) -> State | None:
        if self.resume is None:
            return None
        run = self.plan.run
        return read_checkpoint(self.resume / CHECKPOINT, stack=run.stack, preset=run.preset).state

    def simulation(self) -> Simulation:
        """The run as it stands before its first new step."""
        simulation = Simulation(self.plan)
        if (state := self.saved_state()) is not None:
            try:
                simulation.restore(state)
            except InputError as error:
                raise InputError(f"cannot resume {self.resume}: {error}") from None
        return simulation

    def earlier_log(self) -> Log | None:
        """The resumed run's log as far as its checkpoint, which vouches for it."""
        if self.resume is None:
            return None
        header, state = read_checkpoint(self.resume / CHECKPOINT)
        if (steps := int(state["steps"])) == 0:
            return None
        log, digest = read_log(self.resume / STEPS, steps), ActionDigest()
        columns = [log.get(name, ()) for name in self.plan.stack.action_columns]
        for action in zip(*columns, strict=False):
            digest.add(action)
        if str(digest) != header.get("actions_sha256"):
            raise InputError(f"{self.resume / STEPS} does not hold the steps of its checkpoint")
        return log

    def open_folder(self) -> RunFolder:
        return RunFolder(self.plan, self.out, self.earlier_log())


def make_job(
    stack: str,
    values: Mapping[str, Any],
    params: Path | None = None,
    out: Path | None = None,
    resume: Path | None = None,
) -> Job:
    """`values` override the parameter file, which overrides the settings of a resumed run."""
    given = (read_params(params, find_stack(stack)) if params else {}) | flatten(values)
    job = Job(_resumed(stack, resume, given) if resume else make_plan(stack, given), out, resume)
    if out is not None:
        check_unused(out)
    # Building every part once brings out, in one message, whatever a node would stumble on.
    if (done := job.simulation().steps) >= job.plan.run.steps:
        raise InputError(f"{resume} has already taken {done} steps; ask for more steps than that")
    return job


def _resumed(stack: str, folder: Path, given: Mapping[str, Any]) -> Plan:
    if not (folder / CHECKPOINT).is_file():
        raise InputError(f"{folder} is not a run folder: it has no {CHECKPOINT}")
    stored = read_params(folder / PARAMS, find_stack(stack))
    for key, name in stored.items():
        if key.endswith(".part") and is_import_path(str(name)) and key not in given:
            raise InputError(
                f"{folder} was run with {key}={name}. A stored run never imports code by itself; "
                "if you trust that class, set it again"
            )
    plan = make_plan(stack, stored, given)
    before = make_plan(stack, stored)
    changed = [key for key in _FIXED_FOR_LIFE if getattr(plan.run, key) != getattr(before.run, key)]
    if plan.scene.model_dump() != before.scene.model_dump():
        changed.append("scene")
    if changed:
        raise InputError(f"a resumed run keeps its {changed[0]}")
    return plan
