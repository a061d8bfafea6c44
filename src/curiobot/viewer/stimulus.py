"""A monitor as a device: it shows a scene, and switches its lights by where a real head points."""

import math
import time
from collections.abc import Callable

import numpy as np

from curiobot.core.clock import nanoseconds
from curiobot.devices.driver import Driver, Fault
from curiobot.devices.settings import StimulusSettings
from curiobot.viewer.stimulus_page import StimulusPage
from curiobot.viewer.stimulus_search import Eye, Search
from curiobot.worlds.gaze_scene import GazeScene
from curiobot.worlds.lights import Lights

PERIOD = 1 / 30  # s


class Stimulus(Driver):
    """Whenever the page is opened, moved or resized, the head finds its things afresh."""

    name = "stimulus page"

    def __init__(
        self, scene: GazeScene, settings: StimulusSettings, eye: Eye, rng: np.random.Generator
    ) -> None:
        super().__init__(patience=math.inf)
        self.page, self.hardware = StimulusPage(scene, settings.port), "a browser"
        self.on_truth: Callable[[dict[str, float]], None] = lambda truth: None
        self.on_news: Callable[[str], None] = lambda news: None
        self.found: GazeScene | None = None  # the scene as the head sees it
        self._scene, self._settings, self._eye = scene, settings, eye
        self._lights = Lights(scene, rng)
        self.no_events = dict.fromkeys(self._lights.truth(), 0.0)

    def connect(self) -> None:
        while not self.page.open:
            self.waiting("the stimulus page is not open")
            if self.closing.wait(0.05):
                return
        self._window = self.page.window
        self.waiting("the head is finding the things on the stimulus page")
        search = Search(self.page, self._eye, self._settings.delay, self._check)
        self.found = found = search.locate(self._scene)
        state, self._lights = self._lights.state(), Lights(found, self._lights.rng)
        self._lights.restore(state)  # so that the scene's time goes on
        self.readings = {
            thing.name: "pan {:.1f}°, tilt {:.1f}°".format(*map(math.degrees, thing.pose))
            for thing in found.objects + found.lights
        }
        places = (f"{name} at {place}" for name, place in self.readings.items())
        self.on_news(f"Found {'; '.join(places)}")
        self._draw()
        self.closing.wait(self._settings.delay)
        self._time = time.monotonic()

    def work(self) -> None:
        self._check()
        assert self._eye.joints is not None
        before, self._time = self._time, time.monotonic()
        self._lights.advance(nanoseconds(self._time - before), self._eye.joints[0])
        self._draw()
        self.working()
        self.on_truth(self._lights.truth())
        self.closing.wait(self._time + PERIOD - time.monotonic())

    def disconnect(self) -> None:
        self.page.show(self.page.black)

    def close(self) -> None:
        super().close()
        self.page.close()

    def _draw(self) -> None:
        self.page.show(self.page.scene(self._lights.now, self._lights.levels()))

    def _check(self) -> None:
        if self.closing.is_set() or not self.page.open:
            raise Fault("the stimulus page is closed or hidden")
        if self.page.window != self._window:
            raise Fault("the stimulus page was moved or resized")
