"""The gaze stack, a process for each node. `--show-args` lists the arguments."""

from launch import LaunchDescription

from curiobot.nodes.launching import launch_description


def generate_launch_description() -> LaunchDescription:
    return launch_description("gaze")
