"""A kind of head that is defined wholly here, and what the driver guarantees for any such."""

import math
import re
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from curiobot.core.errors import InputError
from curiobot.core.geometry import Pose
from curiobot.core.settings import configure
from curiobot.devices.camera.driver import webcam
from curiobot.devices.driver import Fault
from curiobot.devices.heads.head import Head
from curiobot.devices.heads.pan_tilt import PanTilt
from curiobot.devices.settings import DeviceSettings
from curiobot.gaze import GazeAgent
from curiobot.jobs import make_job
from curiobot.nodes.graph import describe_graph
from tests.devices import rigs
from tests.devices.rigs import until
from tests.devices.test_calibrate import curiobot
from tests.harness import log, summary

TOY = {"pan_tilt.kind": f"{__name__}:Toy"}
LIMITS = math.radians(20), math.radians(10)


class Toy(Head):
    """It jumps to any goal at once, so it has no limits and no speed cap of its own."""

    hardware = "a toy"
    pose, goals, plugged_in, released = Pose(0.0, 0.0), (), True, False

    def connect(self):
        self.read()

    def move(self, goal):
        Toy.pose = goal
        Toy.goals.append((time.monotonic(), *goal))

    def read(self):
        if not Toy.plugged_in:
            raise Fault("the toy is unplugged")
        return Toy.pose

    def release(self):
        Toy.released = True


class Stuck(Toy):
    def move(self, goal):
        Toy.goals.append(goal)


@pytest.fixture(autouse=True)
def new_toy():
    Toy.pose, Toy.goals, Toy.plugged_in, Toy.released = Pose(0.0, 0.0), [], True, False


def toy(*layers, limits=LIMITS):
    return PanTilt(configure(DeviceSettings, TOY, *layers), limits)


def filming(mounting=Pose, scene="spheres"):
    """An emulated webcam on the toy. The emulator's servos are left alone."""
    return rigs.head(rigs.small(scene), lambda *servos: mounting(*Toy.pose))


def camera_of(rig):
    values = {key: x for key, x in rig.data_sheet.items() if key.startswith("webcam.")}
    return values | {"webcam.timeout": 30}


def run(out, values):
    from curiobot.nodes.bringup.running import run_graph

    job = make_job("gaze", TOY | values, out=out)
    run_graph(describe_graph(job, "toy"))


def assert_bounded(since, speed):
    times, *angles = np.array([(since, 0, 0), *Toy.goals]).T
    for path, limit in zip(angles, LIMITS, strict=True):
        assert abs(path).max() <= limit
        assert (abs(np.diff(path)).cumsum() <= math.radians(speed) * (times[1:] - since)).all()


def test_it_serves_the_agent_with_no_ros():
    agent, start, reached = GazeAgent("paper"), time.monotonic(), set()
    with filming() as rig, webcam(rigs.settings(camera_of(rig)).webcam) as camera, toy() as head:
        while len(reached) < 3:
            frame, (pose, _) = camera.frame_after(time.monotonic()), head.newest
            if target := agent.step(frame.rgb, *pose, frame.time).target:
                assert head.aim(target)
                wanted = tuple(np.clip(target, np.negative(LIMITS), LIMITS))
                until(lambda wanted=wanted: head.newest[0] == wanted)
                reached.add(wanted)
    assert_bounded(start, 180)


def test_it_serves_a_whole_run_and_is_not_imported_by_a_resume(tmp_path):
    out, start = tmp_path / "run", time.monotonic()
    limits = {"head.pan_limit": 20, "head.tilt_limit": 10, "servos.speed": 120}
    with filming() as rig:
        run(out, camera_of(rig) | limits | {"robot": "hardware", "steps": 25})
        assert not any(servo.goals for servo in rig.servos)
    assert summary(out)["status"] == "finished" and np.ptp(log(out)["pan"]) > 0.02
    assert_bounded(start, 120)
    with pytest.raises(InputError, match="never imports code by itself"):
        make_job("gaze", {"steps": 50}, resume=out)
    assert make_job("gaze", {"steps": 50} | TOY, resume=out).resume == out


def test_an_emulated_run_leaves_it_alone(tmp_path):
    Toy.plugged_in = False
    run(tmp_path / "run", {"robot": "emulator", "steps": 3, "servos.timeout": 0.5})
    assert summary(tmp_path / "run")["status"] == "finished" and not Toy.goals


@given(
    targets=st.lists(st.tuples(st.floats() | st.floats(-1, 1), st.floats()), max_size=3),
    speed=st.floats(5, 360),
)
def test_no_input_takes_it_past_the_limits_or_the_speed_cap(targets, speed):
    Toy.pose, Toy.goals, start = Pose(0.0, 0.0), [], time.monotonic()
    head = toy({"servos.speed": speed, "servos.rate": 200}, limits=LIMITS)
    head.connect()
    head.work()
    for target in targets:
        assert head.aim(Pose(*target)) == all(map(math.isfinite, target))
        head.work()
        head.work()
    head.disconnect()
    assert_bounded(start, speed)


def test_from_beyond_a_limit_it_comes_in_with_no_jump():
    Toy.pose = Pose(1.0, 0.0)
    with toy() as head:
        head.aim(Pose(2.0, 0.0))
        until(lambda: head.newest[0].pan == LIMITS[0])
    steps = np.diff([1.0, *(pan for _, pan, _ in Toy.goals)])
    assert -math.radians(180) * 2 / 50 - 1e-9 <= steps.min() and steps.max() <= 0


def test_on_exit_a_slow_head_is_stopped_where_it_is():
    with toy({"pan_tilt.kind": f"{__name__}:Stuck", "servos.on_exit": "release"}) as head:
        head.aim(Pose(*LIMITS))
        until(lambda: LIMITS in Toy.goals)
    assert Toy.goals[-1] == (0, 0) and Toy.released


def test_after_a_fault_it_reconnects_and_forgets_its_target():
    with toy({"servos.speed": 5}) as head:
        head.aim(Pose(*LIMITS))
        until(lambda: Toy.goals)
        Toy.plugged_in = False
        until(lambda: "unplugged" in head.health.reason)
        Toy.plugged_in, count, now = True, len(Toy.goals), time.monotonic()
        until(lambda: head.newest[1] > now + 0.1)
        assert len(Toy.goals) == count
        Toy.pose = Pose(math.nan, 0.0)
        until(lambda: "points at (nan" in head.health.reason)


def test_doctor_and_calibrate_take_it(tmp_path):
    assert "a toy is at pan 0.0°" in curiobot("doctor", *rigs.sets(TOY)) and not Toy.goals
    with pytest.raises(InputError, match="no IDs"):
        curiobot("calibrate", "id", *rigs.sets(TOY))
    with filming(lambda pan, tilt: Pose(pan, -tilt), "room") as rig:
        words = *rigs.sets(TOY, camera_of(rig)), "--wait=0.3", "--out", tmp_path / "head.yaml"
        with pytest.raises(Fault, match="tilt turns the camera the wrong way"):
            curiobot("calibrate", *words)


@pytest.mark.parametrize(
    ("kind", "why"),
    [
        ("dynamixl", "did you mean 'dynamixel'"),
        ("no.such:Head", "cannot import"),
        ("io:BytesIO", "Head"),
    ],
)
def test_a_kind_that_is_no_head_is_refused_before_the_run(kind, why):
    with pytest.raises(InputError, match=rf"pan_tilt\.kind: .*{why}"):
        make_job("gaze", {"robot": "hardware", "webcam.source": 99, "pan_tilt.kind": kind})


def test_the_manuals_example(tmp_path, monkeypatch):
    page = Path(__file__).parents[2] / "docs/how-to/add-a-head.md"
    head, program = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    (tmp_path / "my_head.py").write_text(head)
    monkeypatch.syspath_prepend(tmp_path)
    exec(program, names := {})
    assert names["driver"].newest[0] == pytest.approx((0.5, 0.1), abs=0.01)
