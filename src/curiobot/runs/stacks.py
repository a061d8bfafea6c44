"""What the run machinery needs to know about a stack, and the stacks that there are."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from curiobot.core.errors import InputError, suggestion
from curiobot.core.geometry import Intrinsics
from curiobot.core.settings import Settings
from curiobot.core.state import State
from curiobot.core.wiring import Wiring

if TYPE_CHECKING:
    from curiobot.runs.log import Log
    from curiobot.runs.plan import Plan

STACKS = {
    "gaze": "curiobot.stacks.gaze:GAZE",
    "explore": "curiobot.stacks.explore:EXPLORE",
}


class World(Protocol):
    intrinsics: Intrinsics

    def sense(self) -> dict[str, Any]:
        """The signals that the gate reads, and `truth`: named numbers for the log alone."""

    def act(self, command: Any) -> None: ...

    def state(self) -> State: ...

    def restore(self, state: Mapping[str, np.ndarray]) -> None: ...


@dataclass(frozen=True)
class Stack:
    name: str
    settings: type[Settings]
    presets: Mapping[str, Mapping[str, Any]]
    defaults: Mapping[str, Any]  # its preset, scene, steps and period
    wiring: Callable[[Any], Wiring]

    load_scene: Callable[[str], Any]
    # A scene as the values of a scene file, after copying what it refers to into a run folder.
    export_scene: Callable[[Any, Path], Mapping[str, Any]]
    # The settings that a robot's data sheet would give, such as its field of view. Never a truth.
    data_sheet: Callable[[Any], Mapping[str, Any]]
    world: Callable[[Any, float, np.random.Generator], World]

    command: str  # the signal that the world takes
    action: str  # the signal that is logged, and digested, as the step's action
    action_columns: tuple[str, ...]
    action_values: Callable[[Any], tuple[float, ...]]

    # Entries for summary.json. `verdict` is among them: a plain sentence on what was learned.
    summarise: Callable[["Plan", "Log"], dict[str, Any]]
    # Import path of `sections(plan, log, checkpoint path)`, so only reports load Matplotlib.
    # Without a checkpoint it draws what the log alone shows, and builds no part.
    report: str
    truth_counts: bool = False  # its truths are counts of events, which add up between live steps


def find_stack(name: str) -> Stack:
    if name.lower() not in STACKS:
        raise InputError(f"unknown stack '{name}'; {suggestion(name, STACKS)}")
    stack: Stack = pkgutil.resolve_name(STACKS[name.lower()])
    return stack
