"""The description of a run's graph, from which `curiobot run` and the launch files both start it.

It needs no ROS.
"""

import os
import re
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from curiobot.core.errors import InputError
from curiobot.core.wiring import Signal
from curiobot.runs.log import Rows
from curiobot.runs.params_files import ROS_OWN
from curiobot.runs.plan import Plan, make_plan
from curiobot.runs.request import Job
from curiobot.runs.robots import End

SUPERVISOR, GATE, BASE = "supervisor", "gate", "base"

_ROBOT_SIGNALS = {
    "intrinsics": Signal("intrinsics", "camera/camera_info", "The camera's calibration"),
    "wheels": Signal("truth", "joint_states", "The angles of a simulated base's wheels"),
    "truth": Signal("truth", "simulator/truth", "What really happened, for the log alone"),
}
_STAGE = "curiobot.nodes.stage:StageNode"
_LOCK_STEP_STAGES = {GATE: "curiobot.nodes.gate:LockStepGateNode"}
_LIVE_STAGES = {
    GATE: "curiobot.nodes.live_gate:LiveGateNode",
    BASE: "curiobot.nodes.live_base:LiveBaseNode",
}
_NAMESPACE = re.compile(r"(/[A-Za-z_][A-Za-z0-9_]*)+|/")


def signals(plan: Plan) -> Mapping[str, Signal]:
    return {**plan.wiring.signals, **_ROBOT_SIGNALS}


def roles(plan: Plan) -> dict[str, End]:
    """Every node, by name, with the supervisor last. A step's stamp comes in the headers."""
    robot = plan.robot
    nodes = dict(robot.ends[plan.stack.name])
    kinds = _LIVE_STAGES if robot.live else _LOCK_STEP_STAGES
    for stage in plan.wiring.stages:
        reads = tuple(name for name in stage.reads + stage.previous if name != "stamp")
        nodes[stage.name] = End(kinds.get(stage.name, _STAGE), reads, stage.writes)
    if robot.live and plan.run.live.trajectory and plan.stack.command == "target":
        nodes["trajectory"] = End("curiobot.nodes.trajectory:TrajectoryNode", ("target",))
    logged = Rows(plan).reads + (("truth",) if robot.scene else ())
    return nodes | {SUPERVISOR: End("curiobot.nodes.supervisor:SupervisorNode", logged)}


class Graph(NamedTuple):
    job: Job
    namespace: str
    run_id: str  # so that nodes never obey another run's supervisor

    @property
    def nodes(self) -> list[str]:
        return list(roles(self.job.plan))

    @property
    def use_sim_time(self) -> bool:
        plan = self.job.plan
        return plan.robot.clock or (plan.robot.real and plan.run.use_sim_time)

    @property
    def remappings(self) -> list[tuple[str, str]]:
        """A simulation keeps its time to itself, inside its namespace."""
        return [("/clock", "clock")] if self.job.plan.robot.clock else []

    def parameters(self) -> dict[str, Any]:
        """What every node is started with. `from_parameters` turns it back into this graph."""
        plan, out, resume = self.job
        values = {key: value for key, value in plan.values().items() if value not in (None, [])}
        folders = {"out": out, "resume": resume}
        paths = {key: str(path.absolute()) for key, path in folders.items() if path}
        return values | paths | {"run_id": self.run_id, "use_sim_time": self.use_sim_time}

    @classmethod
    def from_parameters(cls, parameters: Mapping[str, Any], namespace: str) -> "Graph":
        values = {key: value for key, value in parameters.items() if not key.startswith(ROS_OWN)}
        out, resume = (
            Path(values.pop(key)) if key in values else None for key in ("out", "resume")
        )
        run_id = str(values.pop("run_id", "run"))
        if "stack" not in values:
            raise InputError("set the parameter 'stack' to gaze or explore")
        return cls(Job(make_plan(values["stack"], values), out, resume), namespace, run_id)


def describe_graph(job: Job, namespace: str | None = None) -> Graph:
    """Without a namespace a simulation takes one of its own, where no real robot listens."""
    run_id = secrets.token_hex(4)
    own = "" if job.plan.robot.real else f"curiobot_{job.plan.run.robot}_{run_id}"
    name = "/" + (namespace or own).strip("/")
    if not _NAMESPACE.fullmatch(name) or "__" in name or len(name) > 200:
        raise InputError(
            f"{namespace!r:.60} is not a ROS namespace: use up to 200 letters, digits and single "
            "underscores, and begin with a letter"
        )
    return Graph(job, name, run_id)


def environment() -> dict[str, str]:
    """The variables that a graph's processes need and the user has not set."""
    wanted = {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(Path(__file__).with_name("fastdds.xml")),
        "OPENBLAS_NUM_THREADS": "1",  # idle BLAS threads spin, and the nodes share few cores
    }
    return {name: value for name, value in wanted.items() if name not in os.environ}
