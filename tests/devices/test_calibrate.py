"""`calibrate` and `doctor` on emulated robots whose true values are known."""

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from curiobot.cli.commands import app
from curiobot.core.errors import InputError
from curiobot.core.geometry import Pose
from curiobot.devices.addresses import ROVIO_LOGIN
from curiobot.devices.calibrate import rovio
from curiobot.devices.calibrate.alignment import PAN, turn_between
from curiobot.explore.blobs import BlobFinder
from curiobot.jobs import make_job
from curiobot.worlds.pool.scene import load_pool_scene
from tests.devices import rigs


def curiobot(*words, status=0, **options):
    result = CliRunner().invoke(app, [*map(str, words)], catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return result.output


def test_a_head_that_is_wired_the_other_way_round(tmp_path):
    scene = rigs.small("room", fov_x=62, fov_y=44, latency=0.12)
    out = tmp_path / "head.yaml"
    with rigs.head(scene, lambda one, two: Pose(-two, one), model="MX-28") as rig:
        patient = {"webcam.timeout": 30, **rigs.servo_values(rig.bus)}
        said = curiobot(
            "calibrate", *rigs.sets(rig.data_sheet, patient), "--wait=0.5", "--out", out
        )
    plan = make_job("gaze", {}, out).plan
    pan, tilt = plan.run.servos.pan, plan.run.servos.tilt
    assert (pan.id, pan.reversed, tilt.id, tilt.reversed) == (2, True, 1, False)
    assert (plan.settings.camera.fov_x, plan.settings.camera.fov_y) == pytest.approx(
        (62, 44), abs=2
    )
    assert plan.run.webcam.latency == pytest.approx(0.12, abs=0.06)
    assert plan.run.robot == "hardware" and "swapped" in said
    with pytest.raises(InputError, match="never overwritten"):
        curiobot("calibrate", "head", "--params", out, "--out", out)


def test_a_blank_wall_measures_nothing():
    noise = np.random.default_rng(0).integers(100, 110, (2, 120, 160, 3), np.uint8)
    assert not turn_between(*noise, PAN, 50, -0.7, 0.7).clear


def test_the_rovios_turns(tmp_path, monkeypatch):
    monkeypatch.setattr(rovio, "REPEATS", 2)
    scene, out = load_pool_scene("pool"), tmp_path / "rovio.yaml"
    exact = scene.robot.model_copy(update={"turn_noise": 0, "heading": -50})
    scene = scene.model_copy(update={"robot": exact, "objects": scene.objects[:1]})
    with rigs.rovio(scene, speed=4) as rig:
        given = rigs.sets(rig.data_sheet, {"rovio.timeout": 30, "rovio.head": "middle"})
        curiobot("calibrate", *given, "--wait=0.3", "--out", out)
        assert rig.head == 137
    found = make_job("explore", {}, out).plan.run.rovio
    assert (found.turn_step, found.turn_offset) == pytest.approx((11.25, 11.25), abs=0.8)
    assert found.latency + found.turn_time > (0.15 + 0.1) / 4  # it waits until a turn is seen whole


def test_colour_thresholds_come_from_sample_views(tmp_path):
    rng, samples = np.random.default_rng(0), []
    faded = {"red": (150, 100, 112), "blue": (70, 105, 115)}  # which the defaults do not see
    views = {name: np.uint8(rng.normal(rgb, 2, (60, 80, 3))) for name, rgb in faded.items()}
    for name, view in {**views, "grey": np.full((60, 80, 3), 128, np.uint8)}.items():
        Image.fromarray(view).save(tmp_path / f"{name}.png")
        samples.append(f"--sample={name}={tmp_path / name}.png")
    curiobot("calibrate", *samples[:2], "--out", out := tmp_path / "colours.yaml")
    finder = BlobFinder(make_job("explore", {"robot": "sim"}, out).plan.settings.blobs)
    seen = [[blob and round(blob.area) for blob in finder.find(view)] for view in views.values()]
    assert seen == [[1, None], [None, 1]]
    for file, why in [("grey", "grey or dark"), ("red", "the same hue")]:
        with pytest.raises(InputError, match=why):
            green = f"--sample=green={tmp_path / file}.png"
            curiobot("calibrate", samples[0], green, "--out", tmp_path / "not.yaml")


def test_doctor_passes_a_sound_head_without_touching_it():
    with rigs.head(model="AX-12A", usb_latency=0.016) as rig:
        patient = {"webcam.timeout": 30, **rigs.servo_values(rig.bus)}
        said = curiobot("doctor", *rigs.sets(rig.data_sheet, patient))
        assert not any(servo.goals or servo["torque"] for servo in rig.servos)
    for words in ("ROS 2 imports", "160 x 120", "(ID 2): AX-12A", "latency_timer", "No fault"):
        assert words in said


def test_doctor_finds_servos_with_another_id_and_baud_rate():
    with (
        rigs.servo_bus("XL-320") as bus,
        rigs.fault(bus, "wrong-baud"),
        rigs.fault(bus, "wrong-id"),
    ):
        words = "doctor", f"--set=servos.port={bus.port}", "--set=servos.timeout=0.02"
        advice = "set servos.baud=115200 servos.protocol=2 servos.pan.id=1 servos.tilt.id=7"
        rigs.until(lambda: advice in curiobot(*words, status=1))


def test_doctor_says_how_to_mend_each_fault(tmp_path):
    with rigs.rovio(login=(b"me", b"secret")) as rig, rigs.fault(rig, "low-battery"):
        missing = {"servos.port": tmp_path / "ttyUSB0", "webcam.source": "/dev/curiobot-no-camera"}
        words = "doctor", *rigs.sets(rig.data_sheet, missing, {"rovio.timeout": 30})
        said = curiobot(*words, status=1)
        for advice in ("plug the webcam in", "Plug the adapter in", ROVIO_LOGIN, "3 to mend"):
            assert advice in said
        assert "charge it" in curiobot(*words, status=1, env={ROVIO_LOGIN: "me:secret"})
    with pytest.raises(InputError, match=r"blobs\.red_hue"):
        curiobot("doctor", "--set=blobs.red_hue=400")
