"""A simulated run on the graph, seen and disturbed from outside."""

import math
import os
import re
import signal
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from rcl_interfaces.srv import DescribeParameters, GetParameters
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Float32
from std_srvs.srv import SetBool, Trigger

from curiobot.core.checkpoint import read_checkpoint
from curiobot.core.clock import stamp_of
from curiobot.jobs import make_job
from curiobot.jobs.direct import run_direct
from curiobot.nodes.conversions.messages import header
from tests.harness import alive, curiobot, log, outsider, started, summary, wait_until
from tests.nodes.kit import on_fast_dds, to_image

QUICK = {"preset": "paper", "som.warmup_steps": 50}
ENDLESS = ["run", "gaze", "--preset", "paper", "--set", "som.warmup_steps=50", "--steps", 10**6]


def saved_step(out):
    path = out / "checkpoint.npz"
    return int(read_checkpoint(path).state["steps"]) if path.exists() else -1


def undisturbed(steps, folder):
    return run_direct(make_job("gaze", QUICK | {"steps": steps}, out=folder)).summary


def heard(node, kind, topic):
    messages = []
    node.create_subscription(kind, topic, messages.append, 1000)
    return messages


def test_topics_parameters_and_bad_messages(tmp_path):
    out = tmp_path / "run"
    with started(*ENDLESS, "--namespace", "lab", out=out) as run, outsider("/lab") as node:
        targets, infos = (
            heard(node, JointState, "gaze/target"),
            heard(node, CameraInfo, "camera/camera_info"),
        )
        rewards, times = heard(node, Float32, "reward/reward"), heard(node, Clock, "clock")
        wait_until(lambda: any(t.name for t in targets) and infos and rewards and times, node.spin)
        assert {tuple(target.name) for target in targets} == {(), ("pan_joint", "tilt_joint")}
        assert 2 * math.degrees(math.atan(320 / infos[0].k[0])) == pytest.approx(47)
        assert node.count_publishers("/clock") == 0
        stages = {"gate", "saliency", "reward", "actor_critic", "colliculus"}
        wait_until(lambda: set(node.get_node_names()) >= {"simulator", "supervisor", *stages})

        [tau] = node.call(
            DescribeParameters, "colliculus/describe_parameters", names=["ior.tau"]
        ).descriptors
        assert "Eq. 2" in tau.description and tau.floating_point_range[0].from_value == 1
        assert (
            node.call(GetParameters, "gate/get_parameters", names=["use_sim_time"])
            .values[0]
            .bool_value
        )

        # Paused, so that each bad message has the very stamp that its reader waits for.
        node.call(SetBool, "supervisor/pause", data=True)
        wait_until(lambda: 0 < saved_step(out) * 10**8 == stamp_of(targets[-1]) + 10**8, node.spin)
        now = header(saved_step(out) * 10**8, "")
        bad = {
            "camera/image_raw": Image(header=now, height=4, width=4, encoding="rgb8", step=8),
            "joint_states": JointState(
                header=now, name=["pan_joint", "tilt_joint"], position=[math.nan, 0]
            ),
            "saliency/fovea": to_image(np.full((10, 10, 3), np.nan, np.float32), now),
            "reward/event": JointState(header=now, name=["reward"], position=[math.inf]),
        }
        for topic, message in bad.items():
            publisher = node.create_publisher(type(message), topic, 1)
            wait_until(
                lambda topic=topic: f"Dropped a message on {topic}" in run.output,
                lambda publisher=publisher, message=message: (
                    publisher.publish(message) or node.spin()
                ),
            )
        count = len(targets)
        node.call(SetBool, "supervisor/pause", data=False)
        wait_until(lambda: len(targets) > count + 100, node.spin)

        second = curiobot(*ENDLESS, "--namespace", "lab", "--out", tmp_path / "second", status=1)
        assert "another run is using the namespace /lab" in second.stderr
        assert not (tmp_path / "second").exists()
        run.ctrl_c()
        run.finish(1)
    result = summary(out)
    assert (result["status"], result["checkpoint_step"]) == ("interrupted", result["steps"])
    assert (
        result["actions_sha256"]
        == undisturbed(result["steps"], tmp_path / "alone")["actions_sha256"]
    )


def test_pause_step_save_speed_and_the_learning_switch(tmp_path):
    out = tmp_path / "run"
    words = *ENDLESS, "--namespace", "class", "--set", "checkpoint_every=1000000"
    with started(*words, out=out) as run, outsider("/class") as node:
        views = heard(node, JointState, "gate/view")
        wait_until(lambda: views, node.spin)
        speed = node.create_publisher(Float32, "supervisor/speed", 1)
        wait_until(speed.get_subscription_count, node.spin)
        speed.publish(Float32(data=50.0))
        node.call(Trigger, "supervisor/save")
        wait_until(lambda: saved_step(out) > 0, node.spin)
        saved_at = saved_step(out)
        wait_until(lambda: stamp_of(views[-1]) >= saved_at * 10**8, node.spin)
        node.call(SetBool, "supervisor/pause", data=True)
        wait_until(lambda: saved_step(out) * 10**8 == stamp_of(views[-1]) + 10**8, node.spin)
        paused_at = saved_step(out)
        node.call(SetBool, "supervisor/learning", data=False)
        for taken in 1, 2:
            node.call(Trigger, "supervisor/step")
            wait_until(lambda taken=taken: saved_step(out) == paused_at + taken, node.spin)
        run.ctrl_c()
        run.finish(1)
    assert log(out)["learning"].tolist() == [1] * paused_at + [0, 0]
    assert not log(out)["gap"][1:].any()  # simulated time stood still


def own_shared_memory(pid):
    """A process keeps a lock file open for each of its segments, which it removes as it ends."""
    files = []
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):  # it has just been closed
            files.append(str(link.readlink()))
    return [file for file in files if re.fullmatch(r"/dev/shm/fast(rtps|dds)_[0-9a-f]+_el", file)]


@pytest.mark.parametrize("how", ["ctrl-c", "a node is killed", "the parent is killed"])
def test_however_it_ends_the_run_is_saved_and_no_process_is_left(how, tmp_path):
    out = tmp_path / "run"
    with started(*ENDLESS, "--processes", "--set", "checkpoint_every=20", out=out) as run:
        wait_until(lambda: saved_step(out) > 60)
        children = run.children()
        assert len(children) == 6
        segments = {pid: own_shared_memory(pid) for pid in children}
        if how == "ctrl-c":
            run.ctrl_c()
            run.finish(1)
            assert summary(out)["steps"] == saved_step(out)
        elif how == "a node is killed":
            killed = next(pid for pid in children if "saliency" in children[pid])
            os.kill(killed, signal.SIGKILL)
            del segments[killed]  # whichever curiobot starts next reclaims them
            run.finish(1)
            assert summary(out)["reason"] == "the saliency node was killed by signal 9"
        else:
            run.process.kill()
        wait_until(lambda: not any(map(alive, children)))
        tidy = [files and not any(map(os.path.exists, files)) for files in segments.values()]
        if on_fast_dds():  # the others use no shared memory
            assert all(tidy)
    steps = saved_step(out) + 30
    resumed = run_direct(make_job("gaze", {"steps": steps}, out=tmp_path / "more", resume=out))
    assert (
        resumed.summary["actions_sha256"]
        == undisturbed(steps, tmp_path / "alone")["actions_sha256"]
    )
