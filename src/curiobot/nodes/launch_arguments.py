"""The launch files' arguments, and the graph that they ask for. It needs no ROS."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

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
}


def graph_from_arguments(stack: str, arguments: Mapping[str, str]) -> Graph:
    given = {name: arguments[name] for name in ARGUMENTS if arguments.get(name)}
    given |= {f"gazebo.{key}": given.pop(key) for key in ("gui", "free_running") if key in given}
    namespace = given.pop("namespace", None)
    params, out, resume = (
        Path(given.pop(name)).expanduser() if name in given else None
        for name in ("params_file", "out", "resume")
    )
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
