"""The Rovio's emulator against its published interface, and the driver against the emulator."""

import math
import time
from contextlib import closing
from types import SimpleNamespace

import pytest
import requests
from hypothesis import example, given
from hypothesis import strategies as st

from curiobot.core.errors import InputError
from curiobot.devices.addresses import ROVIO_LOGIN
from curiobot.devices.driver import Fault
from curiobot.devices.rovio import base as driver
from curiobot.devices.rovio.base import RovioBase
from curiobot.devices.rovio.client import Drive, Rovio, parse_report
from curiobot.devices.rovio.motion import REPEAT, Bursts, Velocity, plan_turn, turn_units
from curiobot.devices.rovio.video import rovio_camera
from curiobot.devices.settings import RovioSettings
from curiobot.worlds.pool.scene import load_pool_scene
from tests.devices import rigs
from tests.devices.rigs import fault, recovers, until


@pytest.fixture(autouse=True)
def quick_reports(monkeypatch):
    monkeypatch.setattr(driver, "POLL", 0.02)
    monkeypatch.setattr(driver, "REPEAT", 0.005)


def settings(rig, **changes):
    return rigs.settings(rig.data_sheet, {"rovio.timeout": 10}, {"rovio": changes}).rovio


@pytest.fixture(scope="module")
def lasting():
    with rigs.rovio() as rig, requests.Session() as session:
        session.trust_env = False
        yield rig, session, f"http://{rig.data_sheet['rovio.address']}"


def test_the_emulator_answers_as_the_specification_says(lasting):
    rig, session, origin = lasting

    def code(query):
        reply = session.get(f"{origin}/rev.cgi?Cmd=nav&{query}")
        assert reply.status_code == 200
        return reply.text.splitlines()

    assert code("action=18&drive=0") == ["Cmd = nav", "responses = 0"]
    assert code("action=99")[1] == "responses = 4"
    assert code("action=18&drive=1&speed=11")[1] == "responses = 22"
    assert code("action=18")[1] == "responses = 23"
    session.post(f"{origin}/rev.cgi", "Cmd=nav&action=18&drive=13")
    assert "|flags=0004" in (report := code("action=1"))[3]
    assert "|head_position=137|" in report[-1]
    code("action=18&drive=17&speed=1&angle=32")
    assert rig._left == math.inf  # the overflow
    code("action=33")
    assert not rig.moving


def test_the_emulators_stream_has_the_firmwares_framing(lasting):
    _, session, origin = lasting
    with session.get(f"{origin}/GetData.cgi", stream=True) as reply:
        assert reply.headers["Content-Type"] == "multipart/x-mixed-replace;boundary=WINBONDBOUDARY"
        data = reply.raw.read(20_000)
    head = b"--WINBONDBOUDARY\r\nContent-Type: image/jpeg\r\n\r\n\xff\xd8"
    assert data.startswith(head) and b"\xff\xd9" + head in data


def test_reports_are_read_across_line_breaks_with_any_keys():
    text = "Cmd = nav\r\nresponses = 0|x=-9|theta=-1.9\r\n|new=a|flags=0005\n|battery=131"
    report = parse_report(text + "\n|charging=72|head_position=202")
    assert (report.battery, report.charge, report.docked, report.head) == (131, 1, True, "down")
    with pytest.raises(Fault, match="no battery"):
        parse_report("responses = 0")


@pytest.mark.parametrize(
    ("velocity", "code", "speed"),
    [
        ((1, 0, 0), Drive.FORWARD, 1),
        ((-0.2, 0, 0), Drive.BACKWARD, 10),
        ((0, 0.28, 0), Drive.LEFT, 5),
        ((0.3, -0.3, 0), Drive.FORWARD_RIGHT, 1),
        ((-0.3, 0.3, 0), Drive.BACKWARD_LEFT, 1),
        ((0, 0, 2.2), Drive.SPIN_LEFT, 5),
        ((0, 0, -9), Drive.SPIN_RIGHT, 1),
    ],
)
def test_velocities_become_the_nearest_motion(velocity, code, speed):
    assert Bursts().next(Velocity(*velocity)) == (code, speed)


def test_slow_and_mixed_velocities_share_the_time():
    bursts = Bursts()
    codes = [burst and burst.code for burst in map(bursts.next, [Velocity(0.1, 0, 0.265)] * 100)]
    counts = [codes.count(code) for code in (Drive.FORWARD, Drive.SPIN_LEFT, None)]
    assert counts == pytest.approx([50, 25, 25], abs=1)


def test_the_default_turns_are_those_of_the_makers_page():
    assert [turn_units(n * math.pi / 4, RovioSettings()) for n in (1, 2, 3, 4)] == [3, 7, 11, 15]


def test_the_explorers_turns_each_have_their_own_size():
    angles = [math.radians(degrees) for degrees in range(0, 31, 10)]
    assert [plan_turn(angle, RovioSettings()) for angle in angles] == [(), (2, -1), (1,), (2,)]
    no_offset = RovioSettings(turn_offset=0)
    assert [plan_turn(-angle, no_offset) for angle in angles] == [(), (-1,), (-2,), (-3,)]


@given(st.floats(-180, 180))
def test_by_default_every_turn_is_made_to_within_half_a_unit(degrees):
    turns = plan_turn(math.radians(degrees), RovioSettings())
    turned = sum(math.copysign(11.25 * (abs(units) + 1), units) for units in turns)
    assert abs(turned - degrees) <= 11.25 / 2 + 1e-9


@given(
    st.floats(), st.floats(3, 45), st.floats(-20, 20), st.integers(), st.tuples(*[st.floats()] * 3)
)
@example(math.inf, 3, -20, 32, (math.nan, 0, 0))
@example(1e308, 3, -20, -(2**40), (1.7e308, 1.7e308, -math.inf))
def test_no_input_sends_an_angle_that_overflows(lasting, angle, step, offset, units, velocity):
    rig = lasting[0]
    base = RovioBase(settings(rig, turn_step=step, turn_offset=offset, turn_time=0.001))
    base.connect()
    rig.commands.clear()
    base.closing.set()  # so that it does not wait for its turns
    for sizes in (plan_turn(angle, base.settings), [units]):
        base.turn(*sizes)
        base.work()
    base.drive(Velocity(*velocity))
    base.work()
    base.disconnect()
    for _, command in rig.commands:
        assert 1 <= command.get("angle", 1) <= 30 and 1 <= command["speed"] <= 10
        assert command["drive"] in (0, 17, 18) or all(map(math.isfinite, velocity))
    assert not rig.moving


def test_it_stops_within_half_a_second_of_the_last_command(lasting, monkeypatch):
    """Stepped by hand, on a clock that a busy machine cannot blur."""
    rig, clock = lasting[0], SimpleNamespace(now=100.0)
    monkeypatch.setattr(driver, "time", SimpleNamespace(monotonic=lambda: clock.now))
    base = RovioBase(settings(rig))
    base.connect()
    base.drive(Velocity(spin=3))
    for elapsed, code in [(0, Drive.SPIN_LEFT), (0.29, Drive.SPIN_LEFT), (0.31, Drive.STOP)]:
        clock.now = 100 + elapsed
        base.work()
        assert rig.commands[-1][1]["drive"] == code
        assert base.health.state == ("working" if code == Drive.STOP else "waiting")
    base.disconnect()
    with pytest.raises(InputError, match="command_timeout"):
        rigs.settings({"rovio.command_timeout": 0.5 - REPEAT / 4})


def test_a_turn_is_sent_once_and_is_repeatable():
    scene = load_pool_scene("pool")
    scene = scene.model_copy(update={"robot": scene.robot.model_copy(update={"turn_noise": 0})})
    with rigs.rovio(scene, speed=20) as rig, RovioBase(settings(rig)) as base:
        done, start = [], rig.rules.heading
        base.on_turned = lambda: done.append(True)
        for count, units in enumerate([[-3], [0], [7], [], [2, -1]], 1):
            base.turn(*units)
            until(lambda count=count: len(done) == count and not rig.moving)
        assert math.degrees(rig.rules.heading - start) % 360 == pytest.approx(-45 + 90 + 11.25)
        sent = [command["angle"] for _, command in rig.commands if "angle" in command]
        assert sent == [3, 7, 2, 1]


def test_it_recovers_from_passing_faults_and_waits_for_a_charge():
    with rigs.rovio() as rig, RovioBase(settings(rig, timeout=0.3)) as base:
        recovers(base, rig, "timeout", "timed out")
        recovers(base, rig, "error-code", "error 1")
        with fault(rig, "low-battery"):
            until(lambda: "battery is low" in base.health.reason)
            base.turn(2)
            rig.charging = 80
            until(lambda: "dock" in base.health.reason)
        until(lambda: base.readings["battery"] > 120)
        assert base.health.state == "waiting"
        rig.charging, rig.state = 0, 1
        until(lambda: "homing" in base.health.reason)
        rig.state = 0
        until(lambda: base.health.state == "working")
        assert not any("angle" in command for _, command in rig.commands)


def test_the_login_comes_from_the_environment_and_is_never_quoted(monkeypatch):
    with rigs.rovio(login=(b"admin", "sé:same".encode())) as rig:
        for login, why in [("", "wants a login"), ("admin:hunter2", "refused the login")]:
            monkeypatch.setenv(ROVIO_LOGIN, login)
            with pytest.raises(Fault, match=why) as caught, RovioBase(settings(rig)):
                pass
            assert "hunter2" not in str(caught.value)
        monkeypatch.setenv(ROVIO_LOGIN, "admin:sé:same\r\n")
        monkeypatch.setenv("http_proxy", f"http://{rig.data_sheet['rovio.address']}/not-a-proxy")
        with closing((rovio := Rovio(settings(rig))).web):
            assert rovio.report().battery > 120  # through a proxy, the path would be unknown


@pytest.mark.parametrize("video", ["stills", "stream"])
def test_its_camera(video, monkeypatch):
    monkeypatch.setattr(driver, "HEAD_TIME", 0)
    with rigs.rovio() as rig:
        chosen = settings(rig, video=video, resolution="352x288", head="up", fps=60, timeout=0.3)
        with RovioBase(chosen) as base, rovio_camera(chosen) as camera:
            until(lambda: camera.newest.rgb.shape == (288, 352, 3))
            assert (rig.head, base.warnings) == (65, ())
            assert camera.newest.time <= time.monotonic() - chosen.latency
            recovers(camera, rig, "stall", "")
            recovers(camera, rig, "freeze", "frozen")


def test_stuck_wheels_take_a_turn_and_do_not_make_it():
    with (
        rigs.rovio(speed=20) as rig,
        fault(rig, "stuck-wheels"),
        closing((rovio := Rovio(settings(rig))).web),
    ):
        start = rig.rules.heading
        rovio.turn(3, 5)
        until(lambda: not rig.moving)
        assert rig.rules.heading == start


def test_dead_reckoning_agrees_with_the_emulators_turns_and_follows_driving():
    scene = load_pool_scene("pool")
    scene = scene.model_copy(update={"robot": scene.robot.model_copy(update={"turn_noise": 0})})
    with rigs.rovio(scene) as rig, closing(RovioBase(settings(rig))) as base:
        start, travel = rig.rules.heading, base.reckoning.travel
        base.start()
        until(lambda: base.health.state == "working")
        base.turn(3, -1)
        until(lambda: not base.turning and not rig.moving and rig.rules.heading != start)
        turned = math.remainder(rig.rules.heading - start, math.tau)
        assert turned > 0 and travel() == pytest.approx([0, 0, turned], abs=1e-6)
        until(lambda: base.drive(Velocity(left=-0.3)) or travel()[1] < -0.1)
        until(lambda: base.drive(Velocity(spin=-2.0)) or travel()[2] < turned - 0.5)
        assert travel()[0] == pytest.approx(0, abs=1e-9)
