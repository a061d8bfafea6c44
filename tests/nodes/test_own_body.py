"""A run on someone else's robot notices when that robot is broken, and never leaves it moving."""

import math
import os
import signal
import time

import numpy as np
import pytest
from geometry_msgs.msg import Twist, TwistStamped
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import Image

from curiobot.nodes.conversions.messages import header
from tests.harness import alive, curiobot, log, outsider, started, summary, wait_until
from tests.nodes.kit import to_image
from tests.nodes.stand_in import Base, Head, running

QUICK = "--set=base.duration=0.2", "--set=live.settling=0.1", "--set=period=0.2"


def external(stack, namespace, *more):
    return "run", stack, "--robot=external", f"--namespace={namespace}", *more


def going(run, condition):
    def check():
        assert not run.ended, run.output
        return condition()

    wait_until(check)


def pauses_until_mended(run, cause, mend):
    going(run, lambda: cause in run.output.rpartition("Paused")[2])
    mend()
    going(run, lambda: "Going on" in run.output.rpartition(cause)[2])


def test_a_head_is_paused_for_each_fault_by_name_and_goes_on_when_it_is_mended(tmp_path):
    names = "--set=live.pan_joint=yaw", "--set=live.tilt_joint=pitch", "--set=step_timeout=150"
    with (
        running(Head, "/ailing", names=("yaw", "pitch"), listens=False) as head,
        started(*external("gaze", "ailing", *names), out=tmp_path / "run") as run,
    ):
        pauses_until_mended(run, "reach no one", head.listen)
        going(run, lambda: len(head.targets) > 5)
        head.obeys = False
        pauses_until_mended(run, "does not follow", lambda: setattr(head, "obeys", True))
        head.reading = lambda angle: math.degrees(angle) + 50
        pauses_until_mended(run, "like degrees", lambda: setattr(head, "reading", float))
        frozen = head.world.sense()["image"]
        head.picture = lambda frame: frozen
        pauses_until_mended(run, "is frozen", lambda: setattr(head, "picture", np.asarray))
        run.ctrl_c()
        run.finish(1)
    assert np.abs(log(tmp_path / "run")["pan"]).max() < 1


def test_an_upside_down_camera_is_named_and_its_setting_mends_it(tmp_path):
    with running(Head, "/hanging") as head:
        head.picture, head.reading = lambda frame: frame[::-1, ::-1], lambda x: x % math.tau
        words = external("gaze", "hanging", "--steps=100")
        with started(*words, "--steps=9999", "--set=live.patience=0", out=tmp_path / "bad") as run:
            run.finish(1)
        assert "live.picture=upside_down" in summary(tmp_path / "bad")["reason"]
        head.world.servos.aim(head.world.scene.objects[0].pose)
        done = curiobot(*words, "--set=live.picture=upside_down", "--out", tmp_path / "good")
    assert "Paused" not in done.stderr
    assert max(map(max, head.targets)) > 6  # the short way, from a reading just under 2π
    steps = log(tmp_path / "good")
    looks = np.column_stack([steps["target_pan"], steps["target_tilt"]])
    spheres = [sphere.pose for sphere in head.world.scene.objects]
    assert sum(any(math.dist(look, at) < 0.04 for at in spheres) for look in looks) >= 3


def test_a_fixed_camera_commands_no_head(tmp_path):
    with running(Head, "/fixed") as head:
        words = external("gaze", "fixed", "--set=live.fixed_camera=true", "--steps=15")
        curiobot(*words, "--out", tmp_path)
    assert np.isfinite(log(tmp_path)["target_pan"]).any() and not head.targets


def test_with_other_joint_names_the_run_ends_with_the_ones_that_it_saw(tmp_path):
    with running(Head, "/renamed", names=("yaw", "pitch")):
        words = external("gaze", "renamed", "--set=step_timeout=6")
        curiobot(*words, "--out", tmp_path / "run", status=1)
    reason = summary(tmp_path / "run")["reason"]
    assert "'pitch', 'yaw'" in reason and "live.pan_joint" in reason


def test_a_base_is_waited_for_gets_its_own_type_and_is_paused_when_it_sticks(tmp_path):
    words = external("explore", "sticky", *QUICK, "--set=step_timeout=150")
    with (
        running(Base, "/sticky", kind=None) as base,
        started(*words, out=tmp_path / "run") as run,
    ):
        base.obeys, base.early = False, -37
        frozen = base.world.sense()["image"]
        base.picture = lambda frame: frozen
        pauses_until_mended(run, "reach no one", lambda: base.listen(Twist))
        pauses_until_mended(run, "is frozen", lambda: setattr(base, "picture", np.fliplr))
        run.ctrl_c()
        run.finish(1)
    assert any(rate for _, rate in base.commands) and base.rate == 0
    assert "s ahead" in " ".join(summary(tmp_path / "run")["notes"])
    assert abs(log(tmp_path / "run")["time"][-1] - time.time()) < 30


@pytest.mark.parametrize(
    ("number", "kind"),
    [(signal.SIGKILL, TwistStamped), (signal.SIGQUIT, Twist), (signal.SIGSTOP, TwistStamped)],
    ids=["kill -9", "quit", "suspend"],
)
def test_a_turning_base_is_told_to_stop_whatever_ends_the_learner(tmp_path, number, kind):
    long = "--set=base.duration=60", "--set=motors.turn_bins=2", "--set=step_timeout=150"
    with (
        running(Base, "/runaway", kind=kind) as base,
        started(*external("explore", "runaway", *long), out=tmp_path / "run") as run,
    ):
        going(run, lambda: base.rate)
        (watchdog,) = run.children()
        os.killpg(run.process.pid, number)
        wait_until(lambda: base.rate == 0)
        if number == signal.SIGSTOP:
            os.killpg(run.process.pid, signal.SIGCONT)
            going(run, lambda: base.rate)
            run.ctrl_c()
            run.finish(1)
            assert log(tmp_path / "run")["gap"][1] == 1  # the first turn was cut short
        wait_until(lambda: not alive(watchdog))
        wait_until(lambda: base.rate == 0)


def test_a_clock_that_goes_back_between_two_turns_is_a_gap(tmp_path):
    slow = "--set=use_sim_time=true", "--set=live.settling=5", "--set=step_timeout=150"
    words = external("explore", "reset", "--steps=3", *slow)
    with started(*words, out=tmp_path / "run") as run, outsider("/reset") as node:
        clock, rates, now = node.create_publisher(Clock, "/clock", 1), [], [1000 * 10**9]
        camera = node.create_publisher(Image, "camera/image_raw", 1)
        node.create_subscription(Twist, "cmd_vel", lambda m: rates.append(m.angular.z), 1000)

        def simulate(pace=10**8):
            now[0] += pace
            clock.publish(Clock(clock=header(now[0]).stamp))
            camera.publish(to_image(np.zeros((30, 40, 3), np.uint8), header(now[0])))
            time.sleep(0.02)
            node.spin()

        wait_until(lambda: rates, simulate)
        for _ in range(20):
            simulate()
        now[0] = 10**9
        wait_until(lambda: run.ended, simulate)
        run.finish()
    steps = log(tmp_path / "run")
    (back,) = np.flatnonzero(np.diff(steps["time"]) < 0)
    assert steps["gap"][back + 1] == 1


def test_the_doctor_examines_an_external_robot_without_moving_it():
    words = "doctor", "--robot=external", "--namespace"
    with running(Head, "/patient") as head, running(Base, "/rover", kind=Twist) as base:
        head.early = 0.6
        said = curiobot(*words, "patient").stdout
        assert "a head takes" in said and "after their stamps" in said and "pan 0.0°" in said
        assert "a base takes geometry_msgs/msg/Twist on" in curiobot(*words, "rover").stdout
        said = curiobot(*words, "nobody", status=1).stdout
        assert "reach no one" in said and "/patient/camera/image_raw" in said
    assert not head.targets and not base.commands
