"""`curiobot run --robot gazebo`, and what happens when Gazebo fails."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState

from curiobot.core.errors import RunError
from curiobot.jobs import make_plan
from tests.harness import alive, curiobot, log, outsider, started, summary, wait_until

GAZEBO = ("--robot", "gazebo", "--set", "gazebo.timeout=120", "--set", "step_timeout=150")
FREE = (*GAZEBO, "--set", "gazebo.free_running=true")
SMALL = """
camera: {width: 160, height: 120}
objects:
  - {name: blue, position: [0, 6], colour: blue}
  - {name: red, position: [-9, -6], colour: red}
lights:
  - {name: lamp, position: [0, 0], button: blue}
"""


@pytest.fixture
def small(tmp_path):
    (tmp_path / "small.yaml").write_text(SMALL)
    return "--preset", "paper", "--scene", tmp_path / "small.yaml"


def descendants(pid):
    """Their process IDs and command lines."""
    found = {}
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
            for child in map(int, children.read_text().split()):
                with suppress(FileNotFoundError, ProcessLookupError):
                    found[child] = Path(f"/proc/{child}/cmdline").read_text()
                found |= descendants(child)
    return found


def under_way(run, out):
    """Waits for a few steps, and gives the server's process ID."""
    steps = out / "steps.csv"
    wait_until(lambda: run.ended or (steps.exists() and steps.read_text().count("\n") > 10))
    assert not run.ended, run.output
    (server,) = (pid for pid, line in descendants(run.process.pid).items() if "stepper.py" in line)
    return server


def test_a_run_whose_server_is_killed_is_saved_and_resumes_to_the_same_actions(tmp_path, small):
    killed, resumed, whole = (tmp_path / name for name in ("killed", "resumed", "whole"))
    endless = "--steps", 10**6, "--set", "checkpoint_every=25"
    with started("run", "gaze", *GAZEBO, *small, *endless, out=killed) as run:
        os.kill(under_way(run, killed), signal.SIGKILL)
        run.finish(1)
    assert "Gazebo was killed by signal 9" in run.output
    assert "Traceback" not in run.output
    assert summary(killed)["checkpoint_step"] == summary(killed)["steps"] > 10
    assert (killed / "report.html").exists()

    steps = "--steps", summary(killed)["steps"] + 200
    curiobot("run", "gaze", "--resume", killed, *steps, "--out", resumed)
    every_frame = "--direct", "--set", "gazebo.reuse_frames=false"
    curiobot("run", "gaze", *GAZEBO, *small, *steps, *every_frame, "--out", whole)
    assert summary(resumed)["actions_sha256"] == summary(whole)["actions_sha256"]
    assert log(whole)["causal_lights"].sum() > 0
    assert log(whole)["reward"].sum() > 0


def test_the_explorer_runs_in_the_pool_with_a_clock_calibration_and_wheels(tmp_path):
    out, heard = tmp_path / "run", {}
    topics = {"clock": Clock, "camera/camera_info": CameraInfo, "camera/image_raw": Image}
    words = "run", "explore", *GAZEBO, "--steps", 200, "--namespace", "in_the_pool"
    with outsider("in_the_pool") as node, started(*words, out=out) as run:
        for topic, kind in (topics | {"joint_states": JointState}).items():
            node.create_subscription(kind, topic, lambda m, at=topic: heard.update({at: m}), 1)
        wait_until(lambda: run.ended, node.spin)
        run.finish()
    assert heard["clock"].clock.sec > 0
    assert heard["camera/camera_info"].k[0] == pytest.approx(80 / np.tan(np.radians(25)))
    assert heard["camera/image_raw"].header.frame_id == "camera_optical"
    assert sorted(heard["joint_states"].name) == [
        f"{wheel}_wheel_joint" for wheel in ("left", "rear", "right")
    ]
    assert all(log(out)[colour].any() for colour in ("red", "green", "blue"))


def test_free_running_gaze_moves_the_head_to_its_targets(tmp_path, small):
    options = "--steps", 60, "--set", "gazebo.speed=3", "--out", tmp_path / "run"
    curiobot("run", "gaze", *FREE, *small, *options)
    steps = log(tmp_path / "run")
    first = np.flatnonzero(~np.isnan(steps["target_pan"]))[0]
    assert (np.diff(steps["time"]) > 0).all()
    assert abs(steps["tilt"][first:] - steps["target_tilt"][first]).min() < 0.01
    assert abs(steps["target_tilt"][first]) > 0.05


@pytest.mark.parametrize("stamped", [True, False])
def test_free_running_explore_turns_the_base_and_no_server_outlives_kill_9(tmp_path, stamped):
    out, quick = tmp_path / "run", ("--set", "gazebo.speed=10", "--set", "gazebo.frame_rate=2")
    options = "--set", f"live.stamped_cmd_vel={stamped}", "--set", "checkpoint_every=6"
    with started("run", "explore", *FREE, *quick, *options, out=out) as run:
        server = under_way(run, out)
        family = descendants(run.process.pid)
        folder = Path(family[server].split("\0")[3])
        assert (folder / "world.sdf").exists()
        os.kill(server, signal.SIGSTOP)  # so that it cannot notice by itself
        run.process.kill()
        wait_until(lambda: not any(map(alive, family)))
    assert not folder.exists()
    assert np.ptp(log(out)["heading"]) > 0.2


def test_a_gazebo_that_cannot_render_says_so_and_nothing_is_learned(tmp_path, small):
    no_driver = os.environ | {"__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json")}
    out = tmp_path / "run"
    done = curiobot(
        "run", "gaze", *GAZEBO, *small, "--direct", "--out", out, env=no_driver, status=1
    )
    assert "no images are coming" in done.stdout
    assert "libegl-mesa0" in done.stdout
    assert (summary(out)["status"], summary(out)["steps"]) == ("failed", 0)


def test_a_gazebo_that_hangs_is_given_up_and_ended():
    world = make_plan("explore", {"robot": "gazebo", "gazebo.timeout": 120}).world()
    world.sense()
    server = world.server
    server.settings = server.settings.model_copy(update={"timeout": 1, "reuse_frames": False})
    os.kill(server.pid, signal.SIGSTOP)
    with pytest.raises(RunError, match="gave no image in 1 s"):
        world.sense()
    assert not alive(server.pid)
