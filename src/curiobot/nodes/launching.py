"""The launch description that the files in launch/ hand to `ros2 launch`."""

from typing import Any

from launch.actions import (
    DeclareLaunchArgument,
    LogInfo,
    OpaqueFunction,
    Shutdown,
)
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from curiobot.core.errors import RunError
from curiobot.nodes.graph import SUPERVISOR, Graph, environment
from curiobot.nodes.launch_arguments import ARGUMENTS, graph_from_arguments


def launch_description(stack: str) -> LaunchDescription:
    def start(context: LaunchContext) -> list[Any]:
        graph = graph_from_arguments(stack, context.launch_configurations)
        return [LogInfo(msg=f"Namespace: {graph.namespace}"), *_nodes(graph)]

    declared = [
        DeclareLaunchArgument(name, default_value="", description=meaning)
        for name, meaning in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def _nodes(graph: Graph) -> list[Node]:
    def on_exit(event: Any, context: LaunchContext) -> Any:
        supervisor = event.action is nodes[SUPERVISOR]
        if supervisor and event.returncode:  # the only way to give `ros2 launch` a status of 1
            raise RunError("the run failed; the supervisor's message above says why")
        return Shutdown(reason="the run is over") if supervisor or event.returncode else None

    parameters = {
        key: ParameterValue(value, value_type=str) if isinstance(value, str) else value
        for key, value in graph.parameters().items()
    }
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
