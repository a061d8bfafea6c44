"""What can stand at the ends of a graph. Everything between the ends is the same for all."""

from collections.abc import Mapping
from typing import NamedTuple

from curiobot.runs.settings import RunSettings

SIMULATOR, PLAYER, REPLAY = "simulator", "player", "replay"
EMULATOR, STIMULUS = "emulator", "stimulus"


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
    start: str | None = None  # import path of start(plan): the state of a recorded run
    base: str | None = None  # import path of its base node, if it does not turn by cmd_vel
    check: str | None = None  # import path of check(run), which refuses what cannot work

    @property
    def tells_truth(self) -> bool:
        return self.scene or STIMULUS in self.ends["gaze"]


_SIMULATOR = "curiobot.nodes.sim.simulator:SimulatorNode"
_LOCK_STEP = {
    "gaze": {SIMULATOR: End(_SIMULATOR, ("target",), ("image", "joints", "intrinsics", "truth"))},
    "explore": {SIMULATOR: End(_SIMULATOR, ("turn",), ("image", "intrinsics", "truth"))},
}
_DRIVERS = "curiobot.nodes.drivers"
_HARDWARE = {
    "gaze": {
        "camera": End(f"{_DRIVERS}.camera:CameraNode", (), ("image", "intrinsics")),
        "pan_tilt": End(f"{_DRIVERS}.pan_tilt:PanTiltNode", ("target",), ("joints",)),
    },
    "explore": {
        "camera": End(f"{_DRIVERS}.camera:CameraNode", (), ("image", "intrinsics")),
        "rovio": End(f"{_DRIVERS}.rovio:RovioNode"),
    },
}
_EMULATOR = End(f"{_DRIVERS}.emulator:EmulatorNode", (), ("truth",))
_EMULATED = {stack: {EMULATOR: _EMULATOR, **ends} for stack, ends in _HARDWARE.items()}
_ROVIO_BASE = f"{_DRIVERS}.rovio:RovioBaseNode"
_CHECK = "curiobot.runs.device_checks:check_devices"
_STIMULUS = End(f"{_DRIVERS}.stimulus:StimulusNode", (), ("truth", "target"))


def _gazebo(node: str, world: str, live: bool) -> Robot:
    """The frame comes last, so that a live gate already has what belongs with it."""
    node = f"curiobot.nodes.sim.gazebo:{node}"
    ends = {
        "gaze": {SIMULATOR: End(node, ("target",), ("truth", "joints", "intrinsics", "image"))},
        "explore": {SIMULATOR: End(node, ("turn",), ("truth", "wheels", "intrinsics", "image"))},
    }
    return Robot(ends, live=live, scene=True, clock=True, world=f"curiobot.runs.gazebo:{world}")


_FREE_RUNNING = _gazebo("FreeRunningNode", "free_running", live=True)
_PLAYER = "curiobot.nodes.replay.player:PlayerNode"
_PLAYED = {
    "gaze": {PLAYER: End(_PLAYER, ("target",), ("switches", "joints", "image"))},
    "explore": {PLAYER: End(_PLAYER, ("action",), ("switches", "image"))},
}

ROBOTS = {
    REPLAY: Robot(_PLAYED, clock=True, start="curiobot.bags.recording:recorded_start"),
    "sim": Robot(_LOCK_STEP, scene=True, clock=True),
    "gazebo": _gazebo("LockStepNode", "lock_step", live=False),
    "hardware": Robot(_HARDWARE, live=True, real=True, base=_ROVIO_BASE, check=_CHECK),
    "emulator": Robot(_EMULATED, live=True, scene=True, base=_ROVIO_BASE, check=_CHECK),
    "external": Robot({"gaze": {}, "explore": {}}, live=True, real=True),
}


def find_robot(run: RunSettings) -> Robot:
    if run.robot == "gazebo" and run.gazebo.free_running:
        return _FREE_RUNNING
    robot = ROBOTS[run.robot]
    ends = dict(robot.ends["gaze"])
    if run.live.fixed_camera:
        ends.pop("pan_tilt", None)
    elif run.stimulus.scene and (robot.real or EMULATOR in ends) and run.stack == "gaze":
        ends[STIMULUS] = _STIMULUS
        if EMULATOR in ends:  # it films the page, which then tells the truth
            ends[EMULATOR] = _EMULATOR._replace(writes=())
    return robot._replace(ends={**robot.ends, "gaze": ends})
