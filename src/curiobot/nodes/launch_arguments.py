"""The launch files' arguments, and the graph that they ask for. It needs no ROS."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from curiobot.core.errors import InputError
from curiobot.nodes.graph import Graph, describe_graph
from curiobot.runs.request import make_job
from curiobot.worlds.descriptions import description_text

# Each is empty by default, which leaves the choice to the parameter file and then to the stack.
ARGUMENTS = {
    "robot": "What stands at the ends of the graph. Default: sim, the embedded simulator",
    "preset": "paper (the published model) or robust. Default: as for `curiobot run`",
    "scene": "A scene file, or the name of a built-in scene. Default: the paper's",
    "params_file": "A ROS 2 parameter file of settings. The other arguments override it",
    "namespace": "The nodes' namespace. Default: / on a real robot, and otherwise a new one",
    "seed": "Seeds the world and every stage. Default: 0",
    "steps": "Length of the run, warm-up included. Default: the paper's",
    "out": "The run folder, which must be new or empty. Default: a new one under runs/",
    "weights": "A run folder or checkpoint, from any robot, to start from",
    "use_sim_time": "Follow /clock, with external drivers. Default: false",
    "resume": "A run folder to continue from",
    "gui": "Open Gazebo's window, with robot:=gazebo. Default: false",
    "free_running": "Gazebo does not wait for the learner. Default: false",
    "record": "Write a rosbag2 in the run folder. Default: false",
    "view": "Serve a live page on this machine, and print its address. Default: false",
}
_SHARED = ("preset", "params_file", "steps", "out", "weights", "record", "view")
REPLAY_ARGUMENTS = {
    "source": "A run folder, a ROS 1 or ROS 2 bag, or a video. Required",
    "stack": "gaze or explore. Default: the recorded one, else gaze",
    "verify": "Check that the recorded run comes out again. Default: false",
    "rate": "1 is real time. Default: 0, as fast as the nodes go",
    "topic": "The image topic, if there are several",
    "namespace": "The nodes' namespace. Default: a new one",
    **{name: ARGUMENTS[name].partition(" Default")[0] for name in _SHARED},
}


def graph_from_arguments(stack: str, arguments: Mapping[str, str]) -> Graph:
    given = {name: arguments[name] for name in ARGUMENTS if arguments.get(name)}
    given |= {f"gazebo.{key}": given.pop(key) for key in ("gui", "free_running") if key in given}
    namespace = given.pop("namespace", None)
    params, out, resume = _paths(given, "params_file", "out", "resume")
    return describe_graph(make_job(stack, given, params, out, resume), namespace)


def state_publisher(graph: Graph) -> dict[str, Any] | None:
    """The arguments of a robot_state_publisher node, unless the user's own drivers bring one."""
    plan = graph.job.plan
    if plan.scene is None and plan.run.robot != "hardware":
        return None
    scene = plan.scene or plan.stack.load_scene(plan.stack.defaults["scene"])
    # A simulation keeps its frames, like its time, inside its namespace.
    own = [] if plan.robot.real else [("/tf", "tf"), ("/tf_static", "tf_static")]
    return {
        "namespace": graph.namespace,
        "remappings": graph.remappings + own,
        "parameters": {
            "robot_description": description_text(scene),
            "use_sim_time": graph.use_sim_time,
        },
    }


def replay_from_arguments(arguments: Mapping[str, str]) -> Graph:
    from curiobot.nodes.playback import checked_replay  # it needs ROS's message types

    given = {name: arguments[name] for name in REPLAY_ARGUMENTS if arguments.get(name)}
    given |= {
        f"replay.{key}": given.pop(key) for key in ("verify", "rate", "topic") if key in given
    }
    stack, namespace = given.pop("stack", None), given.pop("namespace", None)
    source, params, out = _paths(given, "source", "params_file", "out")
    if source is None:
        raise InputError("name the recording with source:=PATH")
    return describe_graph(checked_replay(source, stack, given, params, out), namespace)


def _paths(given: dict[str, str], *names: str) -> list[Path | None]:
    return [Path(given.pop(name)).expanduser() if name in given else None for name in names]
