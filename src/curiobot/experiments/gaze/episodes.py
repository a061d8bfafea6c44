"""The experiments behind the robust preset's studies, each run through the Python API."""

import math
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

import cv2
import numpy as np

from curiobot.analysis.gaze.metrics import BLOCK
from curiobot.analysis.gaze.truth import lamp_of
from curiobot.core.arrays import Rgb
from curiobot.core.geometry import Pose
from curiobot.core.state import stream
from curiobot.gaze import GazeAgent
from curiobot.worlds.gaze.scene import GazeScene, load_gaze_scene, onset_column
from curiobot.worlds.gaze.things import Light
from curiobot.worlds.gaze.world import GazeWorld
from curiobot.worlds.rooms import FLICKERS, HELD_OUT_PHOTOS, TUNING_PHOTOS, random_room

PERIOD = 0.1  # s
LIMIT = 8000  # steps
PRACTICE = 400  # steps between finding a button and its being moved
RECALLS, RECALL_STEPS = 12, 30

ROOM, SPHERES, THREE = "room", "the paper's scene", "three buttons"
DARK, LATE, UNRELIABLE = "a darkening effect", "a delay of 8 steps", "a button that works 70%"
NO_CAUSE, YOKED, FLICKER = "no causal light", "yoked lights", "a flickering screen"
LAMPS: Mapping[str, tuple[Mapping[str, Any], ...]] = {
    ROOM: ({},),
    THREE: ({}, {}, {}),
    DARK: ({"effect": "vanish"},),
    LATE: ({"delay": 8 * PERIOD},),
    UNRELIABLE: ({"reliability": 0.7},),
    NO_CAUSE: ({"button": None, "rate": 0.1},),
    FLICKER: (),
}


def scene_of(case: str, seed: int, layout: int = 0) -> GazeScene:
    """Seeds from 1000 have backdrops that were never used for tuning."""
    if case == SPHERES:
        return load_gaze_scene("spheres")
    photos = HELD_OUT_PHOTOS if seed >= 1000 else TUNING_PHOTOS
    screen = {"flicker": FLICKERS[seed // 3 % len(FLICKERS)]} if case == FLICKER else None
    return random_room(seed, photos[seed % len(photos)], LAMPS[case], screen, layout)


def captioned(frame: Rgb) -> Rgb:
    """With the kind of label that a surveillance camera burns into its frames."""
    frame, (height, width, _) = frame.copy(), frame.shape
    left, top = width // 8, height // 8
    frame[top : 2 * top, left : 3 * left] = 0
    cv2.putText(frame, "CAM", (left + 1, 2 * top - 2), 0, top / 30, (255, 255, 255), 2)
    return frame


class Episode:
    """An agent in a scene, whose skills are scored against the scene's truth as they arise."""

    def __init__(
        self,
        scene: GazeScene,
        seed: int,
        agent: GazeAgent | None = None,
        camera: Callable[[Rgb], Rgb] = lambda frame: frame,
    ) -> None:
        self.scene, self.camera = scene, camera
        self.world = GazeWorld(scene, PERIOD, np.random.default_rng(seed))
        self.agent = agent or GazeAgent("robust", seed)
        self.agent.interrupt()
        self.buttons = [light.name for light in scene.lights if light.button]
        self.steps = self.free = 0  # all, and those that were on no trial
        self.lights: list[int] = []  # the step of each light that the gaze caused
        self.named: dict[str, int] = {}  # the step at which each light's cause was first named
        self.false = 0  # new skills that were true of nothing
        self._count, self._untrue = self._score()

    def step(self) -> dict[str, float]:
        seen = self.world.sense()
        decision = self.agent.step(self.camera(seen["image"]), *seen["joints"])
        self.world.act(decision.target)
        self.steps += 1
        self.lights += [self.steps] * int(seen["truth"]["causal_lights"])
        intent = decision.signals.get("intent")
        self.free += not (intent and intent.on_trial)
        if intent and intent.skill_count != self._count:
            self._count, untrue = self._score()
            self.false, self._untrue = self.false + max(untrue - self._untrue, 0), untrue
        truth: dict[str, float] = seen["truth"]
        return truth

    def _score(self) -> tuple[int, int]:
        """Note what is named. Returns how many skills there are, and how many are untrue."""
        lamps = [lamp_of(self.scene, skill) for skill in self.agent.skills]
        self.named = {lamp.name: self.steps for lamp in lamps if lamp} | self.named
        return len(lamps), lamps.count(None)

    def run(self, steps: int) -> "Episode":
        for _ in range(steps):
            self.step()
        return self

    def find(self, limit: int = LIMIT) -> float:
        """The step at which every button has been named, or infinity if not by `limit`."""
        while len(self.named) < len(self.buttons):
            if self.steps >= limit:
                return math.inf
            self.step()
        return max(self.named.values())

    def rate(self, steps: int = BLOCK) -> float:
        """Causal lights per 1000 steps in the next `steps`."""
        before = len(self.lights)
        return (len(self.run(steps).lights) - before) * BLOCK / steps

    def kept(self) -> dict[Light, Pose]:
        """The effect of the skill that the agent now holds for each light."""
        pairs = ((lamp_of(self.scene, skill), skill.effect) for skill in self.agent.skills)
        return {lamp: effect for lamp, effect in pairs if lamp}

    def recalls(self, rng: np.random.Generator) -> list[float]:
        """Ask for effects at random moments. Returns the steps that each took, or infinity."""
        waits = []
        for _ in range(RECALLS):
            if kept := list(self.run(int(rng.integers(60))).kept().items()):
                lamp, effect = kept[rng.integers(len(kept))]
                self.agent.recall(effect)
                self.step()  # whose frame was taken before the request
                lit = (n for n in range(1, RECALL_STEPS + 1) if self.step()[onset_column(lamp)])
                waits.append(next(lit, math.inf))
        return waits


def random_looks(scene: GazeScene, seed: int) -> float:
    """Causal lights per 1000 steps when the gaze goes anywhere at all, every fifth step."""
    rng = stream(seed, "random looks")
    world, lights = GazeWorld(scene, PERIOD, rng), 0
    for step in range(LIMIT):
        world.act(None if step % 5 else Pose(*rng.uniform(-1, 1, 2) * world.limits))
        lights += world.lights.caused
    return lights * BLOCK / LIMIT


def yoked_to(donor: Episode) -> GazeScene:
    """The donor's scene, with its lights repeated in a loop whatever the camera looks at."""
    steps = (lit + start for start in range(0, LIMIT, donor.steps) for lit in donor.lights)
    yoked = {"button": None, "times": tuple(step * PERIOD for step in steps)}
    lights = [
        light.model_copy(update=yoked) if light.button else light for light in donor.scene.lights
    ]
    return donor.scene.model_copy(update={"lights": tuple(lights)})


def rearranged(seed: int, trained: GazeAgent, disguised: bool, layout: int = 1) -> Episode:
    """A copy of `trained` in its room, with everything moved. A `disguised` button has swapped
    its colour and size with another ball."""
    scene = scene_of(ROOM, seed, layout)
    balls = list(scene.objects)
    if disguised:
        looks = [ball.model_dump(include={"colour", "radius"}) for ball in balls[:2]]
        balls[:2] = (
            ball.model_copy(update=look) for ball, look in zip(balls, looks[::-1], strict=False)
        )
    return Episode(scene.model_copy(update={"objects": tuple(balls)}), seed, deepcopy(trained))
