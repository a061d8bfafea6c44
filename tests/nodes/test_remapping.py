"""A robot as it is: its own topics, joint names and signs, with no relay."""

import math
from pathlib import Path

import numpy as np
import pytest
from geometry_msgs.msg import Twist
from sensor_msgs.msg import JointState

from curiobot.cli.ros_args import as_options
from curiobot.core.errors import InputError
from curiobot.jobs import make_job
from curiobot.nodes.bringup.launch_arguments import graph_from_arguments
from tests.harness import curiobot, log
from tests.nodes.stand_in import Base, Head, running

CONFIG = Path(__file__).parents[2] / "config"
QUICK = "--set=base.duration=0.2", "--set=live.settling=0.1", "--set=period=0.2"


def test_a_head_with_its_own_topics_names_and_signs(tmp_path):
    topics = {"camera": "head_camera/image_raw", "commands": "head_controller/joint_trajectory"}
    names, heard = ("head_pan_joint", "head_tilt_joint"), []
    with running(Head, "/as_it_is", names=names, signs=(1, -1), **topics) as head:
        head.node.create_subscription(JointState, "gaze/target", heard.append, 100)
        curiobot("doctor", "--params", CONFIG / "ros2_control-head.yaml", "--namespace=as_it_is")
        words = (
            "--params",
            CONFIG / "ros2_control-head.yaml",
            "--steps=60",
            "--record",
            "--out",
            tmp_path / "run",
        )
        ros = "--ros-args", "-r", "__ns:=/as_it_is", "-p", "live.tilt_reversed:=true"
        assert "Paused" not in curiobot("run", "gaze", *words, *ros).stderr
    curiobot("replay", tmp_path / "run", "--verify", "--out", tmp_path / "again")
    steps, spheres = log(tmp_path / "run"), [sphere.pose for sphere in head.world.scene.objects]
    looks = np.column_stack([steps["pan"], steps["tilt"]])
    assert sum(any(math.dist(look, at) < 0.03 for look in looks) for at in spheres) >= 2
    last = next(target for target in reversed(heard) if target.name)
    tilts = steps["target_tilt"][np.isfinite(steps["target_tilt"])]
    assert tuple(last.name) == names and -last.position[1] in tilts


def test_a_remapped_base_is_resumed_on_the_same_topics(tmp_path):
    topics = {"camera": "oakd/rgb/preview/image_raw", "commands": "/elsewhere/velocity"}
    rules = "-r", f"camera/image_raw:={topics['camera']}", "-r", "cmd_vel:=/elsewhere/velocity"
    first, words = tmp_path / "first", ("run", "explore", "--robot=external", *QUICK)
    with running(Base, "/remapped", kind=Twist, **topics) as base:
        curiobot(*words, "--namespace=remapped", "--steps=3", "--out", first, "--ros-args", *rules)
        base.commands.clear()
        curiobot("run", "explore", "--resume", first, "--steps=7", "--out", tmp_path / "second")
    assert any(rate for _, rate in base.commands)


@pytest.mark.parametrize("name", ["turtlebot3", "turtlebot4"])
def test_the_turtlebots_parameter_files(name):
    assert make_job("explore", {}, CONFIG / f"{name}.yaml").plan.robot.real


def test_ros_arguments_become_options():
    words = "run gaze --ros-args -r a:=b --remap c:=/d --params-file f -- --steps 3"
    expected = ["run", "gaze", "--steps", "3", "--set=remappings=a:=b c:=/d", "--params=f"]
    assert as_options(words.split()) == expected
    with pytest.raises(InputError, match="--enclave"):
        as_options(["run", "--ros-args", "--enclave", "x"])


@pytest.mark.parametrize("text", ["a:=b gate:c:=/d", "a:=b,gate:c:=/d", "['a:=b', 'gate:c:=/d']"])
def test_the_launch_argument(text):
    graph = graph_from_arguments("gaze", {"robot": "external", "remappings": text})
    assert graph.remappings == [("a", "b"), ("gate:c", "/d")]


@pytest.mark.parametrize(
    ("stack", "robot", "rule", "why"),
    [
        ("explore", "sim", "cmd_vel:=/cmd_vel", "could move a real one"),
        ("gaze", "emulator", "colliculus:gaze/target:=/gaze/target", "could move a real one"),
        ("gaze", "external", "camera/image_raw=/image", "should be FROM:=TO"),
        ("gaze", "external", "__node:=mine", "names its own nodes"),
    ],
)
def test_rules_that_cannot_work_are_refused(stack, robot, rule, why):
    with pytest.raises(InputError, match=why):
        make_job(stack, {"robot": robot, "remappings": [rule]})
