"""The launch description that the files in launch/ hand to `ros2 launch`.

It runs under the system's Python, so it imports only launch and what needs no other library.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_prefix, get_packages_with_prefixes
from launch.actions import (
    DeclareLaunchArgument,
    LogInfo,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.conditions import IfCondition
from launch.event_handlers import OnShutdown
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from curiobot.core.errors import RunError
from curiobot.nodes.bringup.launch_names import ARGUMENTS, REPLAY_ARGUMENTS, refuse_unknown
from curiobot.nodes.bringup.launch_query import REPLAY, Layout, ask_layout

PACKAGE = "curiobot"
FRAMES, STATE_PUBLISHER = "use_robot_state_pub", "robot_state_publisher"
DISPLAY = "use_display"
# Each switch is on wherever its package is installed.
SWITCHES = {
    FRAMES: (STATE_PUBLISHER, "Publish the robot's TF and odometry"),
    DISPLAY: ("cv_bridge", "Publish an annotated image and markers"),
}


def launch_description(stack: str) -> LaunchDescription:
    return _description(stack, ARGUMENTS)


def replay_description() -> LaunchDescription:
    return _description(REPLAY, REPLAY_ARGUMENTS)


def _description(kind: str, arguments: Mapping[str, str]) -> LaunchDescription:
    def start(context: LaunchContext) -> list[Any]:
        given = context.launch_configurations
        # In a larger launch, a name that is not ours may be someone else's.
        if description.entities == entities and _is_outermost(description, context):
            refuse_unknown(given, [*arguments, *SWITCHES])
        describe = Path(get_package_prefix(PACKAGE), "lib", PACKAGE, "curiobot-describe")
        ours = {name: given[name] for name in arguments if given.get(name)}
        layout = ask_layout([str(describe)], kind, ours)
        # The switches are read first, so that a bad value starts no node.
        on = {name: IfCondition(LaunchConfiguration(name)).evaluate(context) for name in SWITCHES}
        extras = [*(_frames(layout) if on[FRAMES] else []), *_displays(layout, on)]
        return [LogInfo(msg=f"Namespace: {layout.namespace}"), *extras, *_nodes(layout)]

    declared = [
        DeclareLaunchArgument(name, default_value="", description=meaning)
        for name, meaning in arguments.items()
    ]
    for name, (package, meaning) in SWITCHES.items():
        installed = str(package in get_packages_with_prefixes()).lower()
        meaning += f". It is on wherever {package} is installed"
        declared.append(DeclareLaunchArgument(name, default_value=installed, description=meaning))
    entities = [*declared, OpaqueFunction(function=start)]
    description = LaunchDescription(entities)
    return description


def _is_outermost(description: LaunchDescription, context: LaunchContext) -> bool:
    """Whether it is the file named on the command line, which `ros2 launch` wraps in an include."""
    event = context.get_locals_as_dict().get("event")
    root = getattr(event, "launch_description", None)
    if root is None or len(root.entities) != 1:
        return False
    return description in root.entities[0].describe_sub_entities()


def _typed(values: dict[str, Any]) -> dict[str, Any]:
    """Text stays text, where launch would read it as YAML."""
    return {
        key: ParameterValue(value, value_type=str) if isinstance(value, str) else value
        for key, value in values.items()
    }


def _frames(layout: Layout) -> list[Node]:
    if (options := layout.state_publisher) is None:
        return []
    return [
        Node(
            package=STATE_PUBLISHER,
            executable=STATE_PUBLISHER,
            namespace=options["namespace"],
            remappings=[tuple(rule) for rule in options["remappings"]],
            parameters=[_typed(options["parameters"])],
            additional_env=layout.environment,
        )
    ]


def _displays(layout: Layout, on: Mapping[str, bool]) -> list[Node]:
    """The run goes on if one of these fails."""
    return [
        Node(
            package=PACKAGE,
            executable="curiobot-display",
            arguments=[name],
            name=name,
            exec_name=name,
            namespace=layout.namespace,
            remappings=[tuple(rule) for rule in remappings],
            parameters=[_typed(layout.parameters)],
            additional_env=layout.environment,
            output="screen",
        )
        for name, remappings in layout.displays.items()
        if on[FRAMES if name == "odometry" else DISPLAY]
    ]


def _nodes(layout: Layout) -> list[Any]:
    """The nodes, and what ends the launch with them."""
    troubles: list[str] = []

    def on_shutdown(event: Any, context: LaunchContext) -> None:
        if event.due_to_sigint:  # to raise here would keep the event from the nodes
            troubles.append("the run was interrupted")

    def on_exit(event: Any, context: LaunchContext) -> Any:
        name, code = names[event.action], event.returncode
        supervisor = name == layout.supervisor
        if code and (supervisor or not context.is_shutdown):
            how = f"was killed by signal {-code}" if code < 0 else "failed; its message is above"
            troubles.append(f"the {name} node {how}")
        if supervisor and troubles:  # the only way to give `ros2 launch` a status of 1
            raise RunError(troubles[0])
        return Shutdown(reason="the run is over") if supervisor or code else None

    parameters = _typed(layout.parameters)
    names = {
        Node(
            package=PACKAGE,
            executable="curiobot-node",
            arguments=[name],
            name=name,
            exec_name=name,
            namespace=layout.namespace,
            parameters=[parameters],
            additional_env=layout.environment,
            output="screen",
            sigterm_timeout="60",  # after Ctrl-C the supervisor still saves and reports
            on_exit=on_exit,
        ): name
        for name in layout.nodes
    }
    return [RegisterEventHandler(OnShutdown(on_shutdown=on_shutdown)), *names]
