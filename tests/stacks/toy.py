"""A whole stack that curiobot knows nothing of: a dimmer that learns how bright to make a lamp."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from curiobot.analysis.results import Results
from curiobot.core.gate import Gate
from curiobot.core.geometry import Intrinsics
from curiobot.core.settings import Settings, setting, validate
from curiobot.core.state import Stateful
from curiobot.core.wiring import Signal, Stage, Wiring
from curiobot.core.yaml_files import read_yaml
from curiobot.runs.stack import Stack


class DimmerSettings(Settings):
    wanted: float = setting(0.5, "The brightness to reach", ge=0, le=1)
    rate: float = setting(0.3, "The share of the error that one step corrects", gt=0, le=1)


class ToySettings(Settings):
    dimmer: DimmerSettings = DimmerSettings()


class Scene(Settings):
    efficiency: float = setting(0.8, "Brightness for each unit of power")


class View(NamedTuple):
    stamp: float
    gap: bool
    learning: bool


class Power(NamedTuple):
    asked: float


class Lamp(Stateful):
    remembers = ("brightness", "rng")
    intrinsics = Intrinsics.from_fov(8, 6, 40, 30)

    def __init__(self, scene, period, rng):
        self.scene, self.rng, self.brightness = scene, rng, 0.0

    def sense(self):
        image = np.full((6, 8, 3), round(255 * self.brightness), np.uint8)
        return {"image": image, "truth": {"brightness": self.brightness}}

    def act(self, power):
        flicker = 0.01 * self.rng.standard_normal()
        self.brightness = float(np.clip(self.scene.efficiency * power.asked + flicker, 0, 1))


class ToyGate(Gate):
    def __init__(self, settings, rng):
        super().__init__()

    def step(self, image, stamp):
        gap = self.admit(stamp)
        return image, View(self.stamp, gap, self.learning)


class Dimmer(Stateful):
    remembers = ("power", "rng")

    def __init__(self, settings, rng):
        self.settings, self.rng, self.power = settings.dimmer, rng, 0.0

    def step(self, frame, view):
        if view.learning:
            self.power += self.settings.rate * (self.settings.wanted - frame.mean() / 255)
        return (Power(self.power + 0.01 * self.rng.standard_normal()),)


WIRING = Wiring(
    (
        Stage("gate", ToyGate, ("image", "stamp"), ("frame", "view")),
        Stage("dimmer", Dimmer, ("frame", "view"), ("power",), sections=("dimmer",)),
    ),
    {
        "image": Signal("rgb", "camera/image_raw", "The camera's frame"),
        "frame": Signal("rgb", "gate/image", "The admitted frame"),
        "view": Signal(View, "gate/view", "Its time, and whether to learn from it"),
        "power": Signal(Power, "dimmer/power", "What the lamp is given"),
    },
)


def summarise(plan, log):
    if "brightness" not in log:  # only a simulator knows the truth
        return {"verdict": "The dimmer had no lamp."}
    final = float(log["brightness"][-10:].mean())
    return {"verdict": f"The lamp settled at {final:.1f}.", "brightness": final}


def sections(plan, log, checkpoint):
    from curiobot.analysis.page import Section, new_figure

    figure, axes = new_figure()
    axes.plot(log["step"], log["power"])
    return [Section("Power", "As the dimmer learns.", figure)]


TOY = Stack(
    name="toy",
    settings=ToySettings,
    presets={"gentle": {}, "brisk": {"dimmer.rate": 0.9}},
    defaults={"preset": "gentle", "scene": "lamp", "steps": 40, "period": 0.1},
    wiring=lambda settings: WIRING,
    load_scene=lambda name: Scene() if name == "lamp" else validate(Scene, read_yaml(Path(name))),
    world=Lamp,
    command="power",
    action="power",
    action_columns=("power",),
    report=Results(summarise, sections),
)
