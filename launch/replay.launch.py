"""A stack fed from a recording, a process for each node. `--show-args` lists the arguments."""

from launch import LaunchDescription

from curiobot.nodes.launching import replay_description


def generate_launch_description() -> LaunchDescription:
    return replay_description()
