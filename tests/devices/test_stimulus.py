"""The stimulus page in Chromium, watched by a head that is told nothing about where it is."""

import math
import re
import threading
import time
from contextlib import suppress

import numpy as np
import pytest
import requests
import yaml

from curiobot.core.camera import Intrinsics, Pose
from curiobot.core.errors import InputError
from curiobot.core.settings import validate
from curiobot.devices.settings import StimulusSettings
from curiobot.sensing.jpeg import decode_jpeg
from curiobot.viewer import stimulus_search
from curiobot.viewer.stimulus import Stimulus
from curiobot.viewer.stimulus_page import flat_camera
from curiobot.worlds.gaze_scene import GazeScene, pose_of
from curiobot.worlds.pictures import PicturePainter
from tests.browser import browser
from tests.devices import rigs
from tests.devices.rigs import until
from tests.harness import log, started, summary

SCENE = {
    "objects": [{"name": "button", "position": [-6, 3], "colour": "blue"}],
    "lights": [{"name": "lamp", "position": [6, -3], "button": "button", "hold": 1000}],
}
MONITOR, SPAN = pose_of((38, 10)), 24  # off to the right, out of the head's first view; degrees


class Eye:
    """Its camera sees the browser's screenshots on a monitor in a grey room."""

    fov, limits = (47.0, 37.0), (math.radians(47), math.radians(14))

    def __init__(self, tab):
        self.tab, self.pose = tab, Pose(0.0, 0.0)
        self.monitor = PicturePainter(
            MONITOR, SPAN, 9 / 16, Intrinsics.from_fov(320, 240, *self.fov)
        )

    @property
    def joints(self):
        return self.pose, time.monotonic()

    def aim(self, target):
        self.pose = target

    def picture(self, after):
        frame = np.full((240, 320, 3), 90, np.uint8)
        self.monitor.paint(frame, self.pose, self.tab.screenshot())
        return frame


def on_the_page(scene, thing):
    """Where it is, in shares of the page's width from the centre."""
    lens = flat_camera(scene).intrinsics
    x, y, z = thing.pose.direction()
    return -y / x * lens.fx / lens.width, -z / x * lens.fy / lens.width


def test_the_head_finds_the_pages_things_and_a_look_at_the_button_lights_the_lamp(monkeypatch):
    monkeypatch.setattr(stimulus_search, "REST", 0)
    scene, truths = validate(GazeScene, SCENE), []
    with browser() as tab:
        tab.resize(320, 180)
        stimulus = Stimulus(
            scene, StimulusSettings(delay=0), eye := Eye(tab), np.random.default_rng(0)
        )
        stimulus.on_truth = truths.append

        def colour_of(thing):
            right, down = on_the_page(scene, thing)
            return tab.screenshot()[round(90 + 320 * down), round(160 + 320 * right)].tolist()

        with stimulus:
            assert stimulus.health.reason == "the stimulus page is not open"
            tab.go(stimulus.page.url)
            until(lambda: stimulus.health.state == "working")
            found = stimulus.found.objects + stimulus.found.lights
            for thing, seen in zip(scene.objects + scene.lights, found, strict=True):
                across = 2 * math.tan(math.radians(SPAN / 2))
                ray = [*np.multiply(on_the_page(scene, thing), across), 1] @ MONITOR.optical_axes()
                error = math.acos(ray @ seen.pose.direction() / np.linalg.norm(ray))
                assert math.degrees(error) < 0.3
                assert seen.radius == pytest.approx(2.2, abs=0.3)

            until(lambda: colour_of(scene.objects[0]) == pytest.approx([0, 0, 255], abs=6))
            assert colour_of(scene.lights[0]) == [0, 0, 0]
            eye.aim(found[0].pose)
            until(lambda: colour_of(scene.lights[0]) == [255, 255, 255])
            until(lambda: sum(truth["causal_lights"] for truth in truths) == 1)
            assert tab.errors == []

            tab.evaluate("document.body.click()")
            until(lambda: tab.evaluate("document.fullscreenElement !== null"))
            tab.resize(400, 180)
            until(lambda: stimulus.health.faults)  # so the run pauses, and the head looks again
        until(lambda: "ended" in tab.evaluate("document.body.innerText"))


class Monitor:
    """Shows the page to an emulated head, in place of that head's own scene."""

    def __init__(self, lens):
        self.painter = PicturePainter(pose_of((5, -4)), SPAN, 9 / 16, lens)
        self.room = np.full((lens.height, lens.width, 3), 90, np.uint8)
        self.picture = np.zeros((9, 16, 3), np.uint8)

    def sweep(self, start, gaze, now, levels):
        self.painter.paint(frame := self.room.copy(), gaze, self.picture)
        return frame

    def follow(self, url):
        """As the page's script does, at a small part of a browser's cost."""
        with requests.Session() as session, suppress(requests.RequestException):
            session.trust_env, shown = False, 0
            while True:
                if (reply := session.get(f"{url}picture?shown={shown}")).content:
                    self.picture = decode_jpeg(reply.content)[::4, ::4].copy()
                    shown = reply.headers["Picture-Number"]


def test_a_run_waits_for_the_page_and_logs_its_lights(tmp_path):
    (scene := tmp_path / "scene.yaml").write_text(yaml.safe_dump(SCENE))
    out, given = tmp_path / "run", {"stimulus.scene": scene, "stimulus.delay": 0.1}
    given["webcam.timeout"] = 30  # the emulator shares this process with the monitor
    with rigs.head(model="AX-12A") as rig:
        rig.painter = monitor = Monitor(rig.scene.camera.intrinsics)
        words = rigs.sets(
            rig.data_sheet, rigs.servo_values(rig.bus), given, {"checkpoint_every": 5}
        )
        with started("run", "gaze", "--robot=hardware", "--preset=robust", *words, out=out) as run:
            url = until(lambda: re.search(r"Open (\S+)", run.output))[1]
            threading.Thread(target=monitor.follow, args=[url], daemon=True).start()
            until(lambda: run.ended or (out / "steps.csv").stat().st_size)
            assert not run.ended, run.output
            run.ctrl_c()
            run.finish(1)
    found = re.search(r"button at pan (.*?)°, tilt (.*?)°", run.output)
    assert [float(angle) for angle in found.groups()] == pytest.approx([1.7, -0.7], abs=0.6)
    assert summary(out)["status"] == "interrupted" and "onset_lamp" in log(out)


def test_a_scene_that_surrounds_the_head_does_not_fit_a_monitor():
    scene = validate(GazeScene, {"objects": [{"name": "behind", "position": [120, 0]}]})
    with pytest.raises(InputError, match="'behind' is too far out"):
        flat_camera(scene)
