"""The package as colcon installed it. These are collected only where a workspace is sourced."""

import subprocess

import pytest

from tests.harness import DEADLINE, summary


def ros2(*words):
    subprocess.run(["ros2", *map(str, words)], check=True, timeout=DEADLINE)


@pytest.mark.parametrize("stack", ["gaze", "explore"])
def test_a_launched_run_takes_the_actions_of_a_direct_one(stack, tmp_path):
    launched, direct = tmp_path / "launched", tmp_path / "direct"
    ros2("launch", "curiobot", f"{stack}.launch.py", "steps:=50", f"out:={launched}")
    ros2("run", "curiobot", "curiobot", "run", stack, "--direct", "--steps", 50, "--out", direct)
    assert summary(launched)["actions_sha256"] == summary(direct)["actions_sha256"]
