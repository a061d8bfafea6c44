"""One run to a namespace."""

import os
import signal
import subprocess
import sys
import time

import pytest
from rclpy.duration import Duration
from sensor_msgs.msg import CameraInfo
from std_msgs.msg import String

from curiobot.core.errors import RunError
from curiobot.jobs import make_job
from curiobot.nodes.base.protocol import CLAIMS, LATCHED, NamespaceClaim
from curiobot.nodes.bringup.hosting import ros_context
from curiobot.nodes.environment import environment
from curiobot.nodes.graph import describe_graph
from curiobot.nodes.supervisor.namespace_lock import sole_run
from curiobot.runs.params_files import params_text
from tests.bags.kit import small_scene
from tests.harness import DEADLINE, log, outsider, started, summary, wait_until


def in_namespace(name):
    return describe_graph(make_job("gaze", {}), name)


def test_a_namespace_is_taken_only_in_its_domain_and_while_its_run_lasts(monkeypatch):
    with ros_context() as context:
        with sole_run(in_namespace("x" * 199), context):
            with (
                pytest.raises(RunError, match="another run is using the namespace /xxx"),
                sole_run(in_namespace("x" * 199), context),
            ):
                pass
            with sole_run(in_namespace("x" * 198), context):
                pass
            monkeypatch.setenv("ROS_DOMAIN_ID", str(context.get_domain_id() + 20))
            with ros_context() as elsewhere, sole_run(in_namespace("x" * 199), elsewhere):
                pass
        with sole_run(in_namespace("x" * 199), context):
            pass


def test_a_run_gives_way_to_an_earlier_one_that_it_hears_of_late_and_to_no_other(tmp_path):
    out, before = tmp_path / "run", time.time_ns()
    words = "run", "gaze", "--steps", 10**6, "--namespace", "hall", "--set", "checkpoint_every=50"
    with started(*words, out=out) as run, outsider("/hall") as node:
        claims, rival = [], node.create_publisher(String, CLAIMS.name, LATCHED)
        node.create_subscription(String, CLAIMS.name, claims.append, LATCHED)
        wait_until(lambda: claims and rival.get_subscription_count() == 2, node.spin)

        rival.publish(CLAIMS.encode(NamespaceClaim(time.time_ns(), "later")))
        wait_until(lambda: rival.wait_for_all_acked(Duration(seconds=1)))
        size = (out / "steps.csv").stat().st_size
        wait_until(lambda: run.ended or (out / "steps.csv").stat().st_size > size + 50_000)
        assert not run.ended

        rival.publish(CLAIMS.encode(NamespaceClaim(before, "earlier")))
        run.finish(1)
    result = summary(out)
    assert result["reason"] == "another run is using the namespace /hall"
    assert 0 < result["checkpoint_step"] <= len(log(out)["step"])


def test_the_nodes_of_a_second_launch_leave_the_first_run_alone(tmp_path):
    """Each is its own process, so the drivers start although their supervisor is refused."""
    values = {"robot": "emulator", "scene": small_scene("gaze", tmp_path)}
    second = describe_graph(make_job("gaze", values, out=tmp_path / "second"), "yard")
    (params := tmp_path / "second.yaml").write_text(params_text(second.parameters()))
    arguments = "--child", "--ros-args", "-r", "__ns:=/yard", "--params-file", params

    def launch(name):
        command = sys.executable, "-m", "curiobot.nodes.bringup.main", name, *arguments
        pipes = dict.fromkeys(["stdin", "stderr"], subprocess.PIPE)
        return subprocess.Popen(command, env=os.environ | environment(), text=True, **pipes)

    words = "run", "gaze", "--robot=emulator", "--namespace=yard", "--steps", 10**6
    with started(*words, out=tmp_path / "first") as run, outsider("/yard") as node:
        widths = []
        node.create_subscription(
            CameraInfo, "camera/camera_info", lambda m: widths.append(m.width), 9
        )
        wait_until(lambda: widths, node.spin)
        with launch("supervisor") as supervisor:
            assert supervisor.wait(DEADLINE) == 1
            assert "another run is using the namespace /yard" in supervisor.stderr.read()
        with launch("emulator") as emulator, launch("camera") as camera:
            wait_until(lambda: node.count_publishers("camera/camera_info") == 2, node.spin)
            wait_until(lambda: node.count_publishers("emulator/data_sheet") == 2, node.spin)
            widths.clear()
            wait_until(lambda: len(widths) > 90, node.spin)
            assert set(widths) == {640}
            for process in emulator, camera:
                process.send_signal(signal.SIGINT)
                assert process.wait(DEADLINE) == 0
        assert not run.ended
        run.ctrl_c()
        run.finish(1)
    assert not (tmp_path / "second").exists()
