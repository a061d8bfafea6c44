"""A plan: every setting of a run, checked before anything starts."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from curiobot.core.clock import nanoseconds
from curiobot.core.errors import InputError
from curiobot.core.settings import (
    Description,
    Settings,
    check_keys,
    configure,
    describe,
    flatten,
    preset_values,
    setting,
)
from curiobot.core.wiring import Wiring
from curiobot.runs.stacks import Stack, World, find_stack


class RunSettings(Settings):
    stack: str = setting(..., "gaze or explore")
    robot: Literal["sim"] = setting("sim", "What stands at the ends of the graph")
    preset: str = setting(..., "The choice of parts and values that other settings start from")
    scene: str = setting(..., "A scene file, or the name of a built-in scene")
    seed: int = setting(0, "Seeds the world and every stage", ge=0, le=2**63 - 1)
    steps: int = setting(
        ..., "Length of the run, with its warm-up and any run it resumes", ge=1, le=10**8
    )
    period: float = setting(..., "Simulated time of one step", unit="s", ge=0.001, le=10)
    learning: bool = setting(True, "Whether weights change")
    checkpoint_every: int = setting(1000, "Steps between checkpoints", unit="steps", ge=1)
    step_timeout: float = setting(
        30.0, "A step that takes longer on a ROS graph ends the run", unit="s", ge=1, le=86400
    )


@dataclass(frozen=True)
class Plan:
    stack: Stack
    run: RunSettings
    settings: Any  # the stack's own
    scene: Any

    @cached_property
    def wiring(self) -> Wiring:
        return self.stack.wiring(self.settings)

    def world(self) -> World:
        # The stream that Gymnasium's reset(seed=...) gives, so an environment repeats a run.
        return self.stack.world(self.scene, self.run.period, np.random.default_rng(self.run.seed))

    def stamp(self, step: int) -> int:
        """The time of a step's frame in nanoseconds."""
        return step * nanoseconds(self.run.period)

    def values(self) -> dict[str, Any]:
        """Every setting under its dotted key. `make_plan` turns them back into this plan."""
        return flatten(self.run.model_dump(mode="json") | self.settings.model_dump(mode="json"))


def descriptions(stack: Stack) -> list[Description]:
    return [*describe(RunSettings), *describe(stack.settings)]


def make_plan(stack_name: str, *layers: Mapping[str, Any], scene: Any = None) -> Plan:
    """Later layers of nested or dotted values override earlier ones, and all override the preset.

    `scene` is a scene that is already loaded, in place of the one that the values name.
    """
    stack = find_stack(stack_name)
    given = {key: value for layer in layers for key, value in flatten(layer).items()}
    if (named := str(given.pop("stack", stack.name)).lower()) != stack.name:
        raise InputError(f"these are settings of the {named} stack, not of {stack.name}")
    check_keys(given, [entry.key for entry in descriptions(stack)])
    of_run = {key: given.pop(key) for key in RunSettings.model_fields if key in given}
    run = configure(RunSettings, stack.defaults, of_run, {"stack": stack.name})
    preset = preset_values(stack.presets, run.preset)
    run = run.model_copy(update={"preset": run.preset.lower()})
    if run.steps * run.period >= 2**31:
        raise InputError("steps x period must stay below 2^31 seconds, the limit of a ROS stamp")
    scene = stack.load_scene(run.scene) if scene is None else scene
    settings = configure(stack.settings, preset, stack.data_sheet(scene), given)
    return Plan(stack, run, settings, scene)
