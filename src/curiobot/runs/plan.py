"""A plan: every setting of a run, checked before anything starts."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from curiobot.core.clock import nanoseconds
from curiobot.core.errors import InputError
from curiobot.core.settings import (
    Description,
    check_keys,
    configure,
    describe,
    flatten,
    preset_values,
)
from curiobot.core.wiring import Wiring
from curiobot.runs.robots import Robot, find_robot
from curiobot.runs.settings import RunSettings
from curiobot.runs.stacks import Stack, World, find_stack
from curiobot.sensing.camera import Camera
from curiobot.sensing.lens import Fov

FOV = ("camera.fov_x", "camera.fov_y")  # unless they are set, a camera's first frame decides them


@dataclass(frozen=True)
class Plan:
    stack: Stack
    run: RunSettings
    settings: Any  # the stack's own
    scene: Any  # None on a robot that shows none

    @cached_property
    def wiring(self) -> Wiring:
        return self.stack.wiring(self.settings)

    @cached_property
    def robot(self) -> Robot:
        return find_robot(self.run)

    def world(self) -> World:
        # The stream that Gymnasium's reset(seed=...) gives, so an environment repeats a run.
        rng = np.random.default_rng(self.run.seed)
        if self.robot.world:
            return pkgutil.resolve_name(self.robot.world)(self, rng)
        return self.stack.world(self.scene, self.run.period, rng)

    def stamp(self, step: int) -> int:
        """The time of a simulated step's frame in nanoseconds."""
        return step * nanoseconds(self.run.period)

    def values(self) -> dict[str, Any]:
        """Every setting under its dotted key. `make_plan` turns them back into this plan."""
        return flatten(self.run.model_dump(mode="json")) | self.model_values()

    def model_values(self) -> dict[str, Any]:
        """The stack's own settings. A field of view that nothing has set is None."""
        values = flatten(self.settings.model_dump(mode="json"))
        if self.takes_angles:
            given = {f"camera.{name}" for name in self.settings.camera.model_fields_set}
            values |= {key: None for key in FOV if key not in given}
        return values

    @property
    def takes_angles(self) -> bool:
        """Whether the model turns pixels into angles. The other one finds things by colour."""
        return hasattr(self.settings, "camera")

    def camera(self, topic: str = "", note: Callable[[str], object] = lambda text: None) -> Camera:
        """What reads the messages of this run's camera. `note` is given remarks for the user."""
        picture, values = self.run.live.picture, self.model_values()
        if self.takes_angles:
            return Camera((values[FOV[0]], values[FOV[1]]), picture, topic, "take", note)
        # A robot is not moved for nothing, but a recording may still be looked through.
        return Camera(None, picture, topic, "refuse" if self.robot.live else "note", note)

    def seeing(self, fov: Fov) -> "Plan":
        """This plan, with the field of view that its camera's first frame decided."""
        fitted = configure(
            type(self.settings), self.model_values(), dict(zip(FOV, fov, strict=True))
        )
        return replace(self, settings=fitted)


def descriptions(stack: Stack) -> list[Description]:
    return [*describe(RunSettings), *describe(stack.settings)]


def _gets_jpeg(run: RunSettings) -> bool:
    """Whether our camera node has JPEGs to pass on, which a bag then keeps as they are."""
    jpeg = run.stack != "gaze" or run.webcam.sends_jpeg
    return run.robot == "emulator" or (run.robot == "hardware" and jpeg)


def make_plan(stack_name: str, *layers: Mapping[str, Any], scene: Any = None) -> Plan:
    """Later layers of nested or dotted values override earlier ones, and all override the preset.

    `scene` is a scene that is already loaded, in place of the one that the values name.
    """
    stack = find_stack(stack_name)
    given = {key: value for layer in layers for key, value in flatten(layer).items()}
    if (named := str(given.pop("stack", stack.name)).lower()) != stack.name:
        raise InputError(f"these are settings of the {named} stack, not of {stack.name}")
    check_keys(given, [entry.key for entry in descriptions(stack)])
    given = {key: x for key, x in given.items() if not (key in FOV and x is None)}
    of_run = {key: given.pop(key) for key, *_ in describe(RunSettings) if key in given}
    run = configure(RunSettings, stack.defaults, of_run, {"stack": stack.name})
    if run.record and _gets_jpeg(run) and "live.image_transport" not in of_run:
        run = configure(RunSettings, run.model_dump(), {"live.image_transport": "compressed"})
    preset = preset_values(stack.presets, run.preset)
    run = run.model_copy(update={"preset": run.preset.lower()})
    if run.steps * run.period >= 2**31:
        raise InputError("steps x period must stay below 2^31 seconds, the limit of a ROS stamp")
    if find_robot(run).scene and scene is None:
        scene = stack.load_scene(run.scene)
    data_sheet = {} if scene is None else stack.data_sheet(scene)
    settings = configure(stack.settings, preset, data_sheet, given)
    return Plan(stack, run, settings, scene)
