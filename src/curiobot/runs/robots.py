"""What can stand at the ends of a graph. Everything between the ends is the same for all."""

from collections.abc import Mapping
from typing import NamedTuple

from curiobot.runs.settings import RunSettings

SIMULATOR = "simulator"


class End(NamedTuple):
    """A node that senses or acts, and the signals that it takes and gives."""

    node: str  # import path of its class, built as Class(name, graph, context)
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()


class Robot(NamedTuple):
    ends: Mapping[str, Mapping[str, End]]  # by stack, then by node name
    live: bool = False  # time passes by itself; otherwise it waits for each decision
    scene: bool = False  # it shows a scene, whose truth is logged
    real: bool = False  # it may be a physical robot, so its nodes take the root namespace
    clock: bool = False  # it publishes the time
    world: str | None = None  # import path of World(plan, rng), if not the embedded one


_SIMULATOR = "curiobot.nodes.simulator:SimulatorNode"
_LOCK_STEP = {
    "gaze": {SIMULATOR: End(_SIMULATOR, ("target",), ("image", "joints", "intrinsics", "truth"))},
    "explore": {SIMULATOR: End(_SIMULATOR, ("turn",), ("image", "intrinsics", "truth"))},
}

ROBOTS = {
    "sim": Robot(_LOCK_STEP, scene=True, clock=True),
    "external": Robot({"gaze": {}, "explore": {}}, live=True, real=True),
}


def find_robot(run: RunSettings) -> Robot:
    return ROBOTS[run.robot]
