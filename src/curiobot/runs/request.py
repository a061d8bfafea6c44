"""From what a user asked for, on the command line or in a launch file, to a checked job."""

import pkgutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from curiobot.core.checkpoint import read_checkpoint
from curiobot.core.errors import InputError
from curiobot.core.parts import is_import_path
from curiobot.core.settings import flatten
from curiobot.core.state import branch, streams_in
from curiobot.core.wiring import Pipeline
from curiobot.runs.files import CHECKPOINT, PARAMS, STEPS
from curiobot.runs.folder import RunFolder, check_unused, checkpoint_in
from curiobot.runs.log import ActionDigest, Log, read_log
from curiobot.runs.params_files import read_params
from curiobot.runs.plan import Plan, make_plan
from curiobot.runs.robots import REPLAY, STIMULUS
from curiobot.runs.simulation import Simulation
from curiobot.runs.stacks import find_stack
from curiobot.worlds.gaze_scene import load_gaze_scene

_FIXED_FOR_LIFE = ("robot", "preset", "seed", "period")
_OF_THE_ROBOT = ("world", "gate")  # state that weights leave behind


class Job(NamedTuple):
    plan: Plan
    out: Path | None = None
    resume: Path | None = None

    @property
    def fresh(self) -> bool:
        """Whether the run sets out from its seed alone."""
        return not (self.resume or self.plan.run.weights or self.plan.run.replay.restore)

    def restore(self, parts: Mapping[str, Any]) -> int:
        """Bring parts, named as in a checkpoint, to where the run starts. Gives its first step."""
        run = self.plan.run
        if source := self.resume or run.weights:
            path = checkpoint_in(source)
            state = read_checkpoint(path, stack=run.stack, preset=run.preset).state
        elif run.replay.restore and self.plan.robot.start:
            source, state = (
                run.replay.source,
                pkgutil.resolve_name(self.plan.robot.start)(self.plan),
            )
        else:
            return 0
        for name, part in parts.items():
            saved = branch(name, state)
            if run.weights and not self.resume:
                if name in _OF_THE_ROBOT:
                    continue
                saved |= streams_in(part.state())  # so that this run's own seed counts
            try:
                part.restore(saved)
            except InputError as error:
                raise InputError(f"cannot start from {source}: {name}/{error}") from None
        return int(state["steps"]) if self.resume else 0

    def check_direct(self) -> None:
        """Refuse what cannot run without ROS."""
        run, robot = self.plan.run, self.plan.robot
        if robot.live or not robot.scene:
            raise InputError(f"the {run.robot} robot needs a ROS graph, so it cannot run direct")
        for key in ("record", "view"):
            if getattr(run, key):
                raise InputError(f"{key} needs a ROS graph; to run direct, set {key}=false")

    def rehearse(self) -> int:
        """Build the parts once, which brings out whatever a node would stumble on.

        Gives the first step.
        """
        plan = self.plan
        parts = Pipeline(plan.wiring, plan.settings, plan.run.seed).parts
        if plan.robot.scene and not plan.robot.live:
            parts["world"] = plan.world()
        elif plan.robot.world:
            plan.world()  # a live one is not saved, so it is only checked
        return self.restore(parts)

    def simulation(self) -> Simulation:
        """The run as it stands before its first new step."""
        simulation = Simulation(self.plan)
        simulation.steps = self.restore({"world": simulation.world, **simulation.pipeline.parts})
        return simulation

    def earlier_log(self) -> Log | None:
        """The resumed run's log as far as its checkpoint, which vouches for it."""
        if self.resume is None:
            return None
        header, state = read_checkpoint(self.resume / CHECKPOINT)
        if (steps := int(state["steps"])) == 0:
            return None
        log, digest = read_log(self.resume / STEPS, steps), ActionDigest()
        if log.keys() >= set(columns := self.plan.stack.action_columns):
            digest.add_log(log, columns)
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
    if resume and values.get("weights"):
        raise InputError("a resumed run has its own weights; give --resume or --weights, not both")
    filed = read_params(params, find_stack(stack)) if params else {}
    given = filed | flatten(values)
    plan = stored_plan(stack, resume, given) if resume else make_plan(stack, given)
    of_presets = {key for preset in plan.stack.presets.values() for key in flatten(preset)}
    overruled = str(filed.get("preset", plan.run.preset)).lower() != plan.run.preset
    if overruled and of_presets <= filed.keys():
        raise InputError(f"{params} sets all that a preset does, so the preset cannot change")
    if "scene" in values and plan.scene is None:
        raise InputError(f"the {plan.run.robot} robot shows no scene")
    if plan.robot.check:
        pkgutil.resolve_name(plan.robot.check)(plan.run)
    if STIMULUS in plan.robot.ends[plan.stack.name]:
        load_gaze_scene(plan.run.stimulus.scene)
    elif plan.run.stimulus.scene and plan.run.robot != REPLAY:
        raise InputError("stimulus.scene is for a real pan-tilt head: gaze on hardware or external")
    if out is not None:
        check_unused(out)
    job = Job(plan, out, resume)
    if (done := job.rehearse()) >= plan.run.steps:
        raise InputError(f"{resume} has already taken {done} steps; ask for more steps than that")
    return job


def refuse_imports(source: Path, stored: Mapping[str, Any], given: Mapping[str, Any]) -> None:
    for key, name in stored.items():
        if key.endswith(".part") and is_import_path(str(name)) and key not in given:
            raise InputError(
                f"{source} was run with {key}={name}. A stored run never imports code by itself; "
                "if you trust that class, set it again"
            )


def stored_plan(stack: str, folder: Path, given: Mapping[str, Any]) -> Plan:
    """The plan of the run in `folder`, with such changes as leave it the same run."""
    if not (folder / CHECKPOINT).is_file():
        raise InputError(f"{folder} is not a run folder: it has no {CHECKPOINT}")
    stored = read_params(folder / PARAMS, find_stack(stack))
    refuse_imports(folder, stored, given)
    plan = make_plan(stack, stored, given, {"weights": stored.get("weights", "")})
    before = make_plan(stack, stored)
    changed = [key for key in _FIXED_FOR_LIFE if getattr(plan.run, key) != getattr(before.run, key)]
    changed += ["gazebo.free_running"] * (plan.robot.live != before.robot.live)
    if plan.scene and before.scene and plan.scene.model_dump() != before.scene.model_dump():
        changed.append("scene")
    if changed:
        hint = "; to carry its learning over, use --weights"
        raise InputError(f"a resumed run keeps its {changed[0]}{hint}")
    return plan
