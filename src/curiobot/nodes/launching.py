"""The launch description that the files in launch/ hand to `ros2 launch`."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ament_index_python.packages import get_packages_with_prefixes
from launch.actions import (
    DeclareLaunchArgument,
    LogInfo,
    OpaqueFunction,
    Shutdown,
)
from launch.conditions import IfCondition
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from curiobot.core.errors import RunError
from curiobot.nodes.graph import SUPERVISOR, Graph, environment
from curiobot.nodes.launch_arguments import (
    ARGUMENTS,
    REPLAY_ARGUMENTS,
    graph_from_arguments,
    replay_from_arguments,
    state_publisher,
)

FRAMES, STATE_PUBLISHER = "use_robot_state_pub", "robot_state_publisher"


def launch_description(stack: str) -> LaunchDescription:
    return _description(ARGUMENTS, partial(graph_from_arguments, stack))


def replay_description() -> LaunchDescription:
    return _description(REPLAY_ARGUMENTS, replay_from_arguments)


def _description(
    arguments: Mapping[str, str], make_graph: Callable[[Mapping[str, str]], Graph]
) -> LaunchDescription:
    def start(context: LaunchContext) -> list[Any]:
        graph = make_graph(context.launch_configurations)
        return [LogInfo(msg=f"Namespace: {graph.namespace}"), *_nodes(graph), *_frames(graph)]

    declared = [
        DeclareLaunchArgument(name, default_value="", description=meaning)
        for name, meaning in arguments.items()
    ]
    installed = str(STATE_PUBLISHER in get_packages_with_prefixes()).lower()
    meaning = f"Publish the robot's TF. It is on wherever {STATE_PUBLISHER} is installed"
    declared.append(DeclareLaunchArgument(FRAMES, default_value=installed, description=meaning))
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def _typed(values: dict[str, Any]) -> dict[str, Any]:
    """Text stays text, where launch would read it as YAML."""
    return {
        key: ParameterValue(value, value_type=str) if isinstance(value, str) else value
        for key, value in values.items()
    }


def _frames(graph: Graph) -> list[Node]:
    if (options := state_publisher(graph)) is None:
        return []
    options["parameters"] = [_typed(options["parameters"])]
    wanted = IfCondition(LaunchConfiguration(FRAMES))
    return [
        Node(
            package=STATE_PUBLISHER,
            executable=STATE_PUBLISHER,
            additional_env=environment(),
            condition=wanted,
            **options,
        )
    ]


def _nodes(graph: Graph) -> list[Node]:
    def on_exit(event: Any, context: LaunchContext) -> Any:
        supervisor = event.action is nodes[SUPERVISOR]
        if supervisor and event.returncode:  # the only way to give `ros2 launch` a status of 1
            raise RunError("the run failed; the supervisor's message above says why")
        return Shutdown(reason="the run is over") if supervisor or event.returncode else None

    parameters = _typed(graph.parameters())
    nodes = {
        name: Node(
            package="curiobot",
            executable="curiobot-node",
            arguments=[name],
            name=name,
            exec_name=name,
            namespace=graph.namespace,
            parameters=[parameters],
            additional_env=environment(),
            output="screen",
            sigterm_timeout="60",  # after Ctrl-C the supervisor still saves and reports
            on_exit=on_exit,
        )
        for name in graph.nodes
    }
    return list(nodes.values())
