"""`--robot external`: the test plays the user's own drivers."""

import itertools
import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from geometry_msgs.msg import Twist
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, JointState
from trajectory_msgs.msg import JointTrajectory

from curiobot.core.clock import stamp_of
from curiobot.core.geometry import Intrinsics
from curiobot.jobs import make_job
from curiobot.jobs.folder import RunFolder
from curiobot.nodes.bringup.running import run_graph
from curiobot.nodes.conversions.messages import codec, header
from curiobot.nodes.graph import describe_graph
from tests.harness import log, outsider, started, summary, wait_until
from tests.nodes.kit import to_image


def external(stack, namespace, **settings):
    changes = [word for key, x in settings.items() for word in ("--set", f"{key}={x}")]
    return [
        "run",
        stack,
        "--robot",
        "external",
        "--preset",
        "paper",
        "--namespace",
        namespace,
        *changes,
    ]


def test_gaze_on_a_best_effort_wide_angle_camera_behind_ros2_control(tmp_path):
    lens = Intrinsics.from_fov(160, 120, 80, 60)
    frame = np.zeros((120, 160, 3), np.uint8)
    cv2.circle(
        frame, (round(lens.cx - lens.fx * math.tan(math.radians(12))), 60), 3, (255,) * 3, -1
    )
    unmoving = {"live.trajectory": True, "live.check_motion": False}
    words = external("gaze", "head", steps=10**6, period=0.01, **unmoving)
    with started(*words, out=tmp_path / "run") as run, outsider("/head") as node:
        images = node.create_publisher(Image, "camera/image_raw", qos_profile_sensor_data)
        infos = node.create_publisher(CameraInfo, "camera/camera_info", qos_profile_sensor_data)
        joints = node.create_publisher(JointState, "joint_states", 10)
        targets, trajectories, stamps = [], [], []
        node.create_subscription(JointState, "gaze/target", targets.append, 100)
        node.create_subscription(JointTrajectory, "gaze/joint_trajectory", trajectories.append, 100)

        def drive(skip=0):
            stamps.append((stamps[-1] if stamps else 10**18) + 10**7 + skip)
            now = header(stamps[-1], "camera")
            names = ["wheel", "tilt_joint", "pan_joint"]
            joints.publish(JointState(header=now, name=names, position=[9.0, 0.0, 0.2]))
            joints.publish(JointState(header=now, name=["arm"], position=[1.0]))
            infos.publish(codec("intrinsics").encode(lens, stamps[-1]))
            images.publish(to_image(frame, now))
            time.sleep(0.01)
            node.spin()

        wait_until(lambda: len(trajectories) >= 2 and targets, drive)
        drive(skip=5 * 10**9)
        after_gap = stamps[-1]
        wait_until(lambda: stamp_of(targets[-1]) > after_gap, drive)
        run.ctrl_c()
        run.finish(1)
    assert "Dropped" not in run.output
    assert trajectories[-1].joint_names == ["pan_joint", "tilt_joint"]
    pan, tilt = trajectories[-1].points[0].positions
    assert (math.degrees(pan - 0.2), math.degrees(tilt)) == pytest.approx((12, 0), abs=1.6)
    assert {stamp_of(target) for target in targets} <= set(stamps)
    steps = log(tmp_path / "run")
    assert steps["gap"][np.searchsorted(steps["time"], after_gap / 1e9 - 1)] == 1
    assert summary(tmp_path / "run")["checkpoint_step"] == len(steps["step"])


def test_a_frame_waits_for_the_joint_state_that_follows_it(tmp_path):
    """With the last one before it, a head that has begun to turn would pass for a still one."""
    words = external("gaze", "late", steps=10, period=0.01)
    with started(*words, out=tmp_path / "run") as run, outsider("/late") as node:
        images = node.create_publisher(Image, "camera/image_raw", 10)
        joints = node.create_publisher(JointState, "joint_states", 10)
        seconds = itertools.count(1, 0.125)

        def drive():
            now = header(round((second := next(seconds)) * 1e9), "camera")
            images.publish(to_image(np.zeros((30, 40, 3), np.uint8), now))
            time.sleep(0.02)
            names = ["pan_joint", "tilt_joint"]
            joints.publish(JointState(header=now, name=names, position=[second / 1000, 0.0]))

        wait_until(lambda: run.ended, drive)
        run.finish()
    steps = log(tmp_path / "run")
    assert steps["pan"][1:] == pytest.approx(steps["time"][1:] / 1000)


def test_explore_turns_stops_and_takes_only_frames_from_after_the_turn(tmp_path):
    settings = {"live.stamped_cmd_vel": False, "live.image_transport": "compressed"}
    settings |= {"live.settling": 0.1, "base.duration": 0.2, "period": 0.2, "steps": 6}
    jpeg = cv2.imencode(".jpg", np.full((48, 64, 3), (0, 0, 255), np.uint8))[1].tobytes()
    words = external("explore", "rover", **settings)
    with started(*words, out=tmp_path / "run") as run, outsider("/rover") as node:
        camera, rates = node.create_publisher(CompressedImage, "camera/image_raw/compressed", 1), []
        node.create_subscription(Twist, "cmd_vel", lambda m: rates.append(m.angular.z), 1000)

        def drive():
            if node.count_publishers("cmd_vel"):
                camera.publish(CompressedImage(header=header(time.time_ns(), ""), data=jpeg))
            node.spin()

        wait_until(lambda: run.ended, drive)
        run.finish()
        for _ in range(30):
            node.spin()
    steps = log(tmp_path / "run")
    assert steps["red"].all() and np.diff(steps["time"]).min() >= 0.3
    assert any(rates) and rates[-1] == 0


def test_a_base_rests_while_a_simulated_clock_stands_still_and_then_finishes_its_turn(tmp_path):
    settings = {"use_sim_time": True, "live.stamped_cmd_vel": False, "step_timeout": 150}
    words = external("explore", "frozen", steps=10**6, **settings)
    with started(*words, out=tmp_path / "run") as run, outsider("/frozen") as node:
        clock, rates = node.create_publisher(Clock, "/clock", 1), []
        camera = node.create_publisher(Image, "camera/image_raw", 1)
        node.create_subscription(Twist, "cmd_vel", lambda m: rates.append(m.angular.z), 1000)
        times = itertools.count(1)  # ns, so slow that no turn ends

        def simulate():
            now = header(next(times), "")
            clock.publish(Clock(clock=now.stamp))
            if node.count_publishers("cmd_vel"):
                camera.publish(to_image(np.zeros((30, 40, 3), np.uint8), now))
            node.spin()

        wait_until(lambda: any(rates), simulate)
        wait_until(lambda: rates[-5:] == [0] * 5, node.spin)
        wait_until(lambda: rates[-1], simulate)
        assert len(set(rates)) == 2
        run.ctrl_c()
        run.finish(1)


def test_large_frames_and_a_slow_checkpoint_delay_no_motor_command(tmp_path, monkeypatch):
    """Every node but the base's thread is held up until the turn has been streamed and stopped."""
    values = {"robot": "external", "steps": 2, "checkpoint_every": 1, "live.stamped_cmd_vel": False}
    values |= {"base.duration": 0.2, "live.settling": 0.0, "period": 0.2, "step_timeout": 150}
    frame = to_image(np.zeros((1080, 1920, 3), np.uint8), header(0))
    rates, stamps, stopped, save, ended = [], [], [], RunFolder.save, threading.Event()

    def slow_save(folder, state):
        if folder.steps == 1:
            wait_until(lambda: any(rates) and rates[-1] == 0)
            stopped.append(len(stamps))
            wait_until(lambda: len(stamps) > stopped[0] + 10)
        save(folder, state)

    def film(node):
        camera = node.create_publisher(Image, "camera/image_raw", 1)
        wait_until(lambda: node.count_publishers("cmd_vel"), node.spin)
        while not ended.is_set():
            frame.header = header(now := time.time_ns())
            camera.publish(frame)
            stamps.append(now)
            for _ in range(3):
                node.spin()

    monkeypatch.setattr(RunFolder, "save", slow_save)
    with outsider("/flooded") as node, ThreadPoolExecutor() as pool:
        node.create_subscription(Twist, "cmd_vel", lambda m: rates.append(m.angular.z), 1000)
        pool.submit(film, node)
        try:
            job = make_job("explore", values, out=tmp_path / "run")
            assert run_graph(describe_graph(job, "flooded")).summary["status"] == "finished"
        finally:
            ended.set()
    assert log(tmp_path / "run")["time"][1] > stamps[stopped[0] + 1] / 1e9  # those were dropped


def test_with_no_camera_the_run_ends_and_says_which_topic_is_silent(tmp_path):
    with started(*external("gaze", "empty", step_timeout=1), out=tmp_path / "run") as run:
        run.finish(1)
    assert "camera/image_raw" in summary(tmp_path / "run")["reason"]
