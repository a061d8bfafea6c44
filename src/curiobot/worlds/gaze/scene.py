"""A gaze scene: what stands round a pan-tilt camera, and the lights that switch on there.

Positions are [x, y] in degrees from straight ahead, x right and y down, as in an image.
"""

import csv
import math
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import numpy as np
from pydantic import Field, model_validator

from curiobot.core.clock import nanoseconds
from curiobot.core.errors import InputError, suggestion
from curiobot.core.geometry import Intrinsics, Pose
from curiobot.core.settings import Settings, setting
from curiobot.worlds.colours import Colour
from curiobot.worlds.footage import Footage, find_source, load_footage
from curiobot.worlds.lit import Lit
from curiobot.worlds.scene_files import Name, SceneFile, check_names, find_scene, read_scene

MAX_THINGS = 256
MAX_SCREENS = 8

Position = tuple[Annotated[float, Field(ge=-180, le=180)], Annotated[float, Field(ge=-90, le=90)]]
Seconds = Annotated[float, Field(ge=0, le=1e9)]


def pose_of(position: tuple[float, float]) -> Pose:
    return Pose(-math.radians(position[0]) + 0.0, math.radians(position[1]))


class Camera(Settings):
    width: int = setting(640, "Width of a frame", unit="px", paper=True, ge=16, le=4096)
    height: int = setting(480, "Height of a frame", unit="px", paper=True, ge=16, le=4096)
    fov_x: float = setting(47.0, "Horizontal field of view", unit="deg", paper=True, ge=5, le=150)
    fov_y: float = setting(37.0, "Vertical field of view", unit="deg", paper=True, ge=5, le=150)
    noise: float = setting(0.0, "Standard deviation of the noise", unit="of 255", ge=0, le=100)
    exposure_drift: float = setting(0.0, "Share by which the brightness swings", ge=0, le=1)
    exposure_period: float = setting(20.0, "Time for one such swing", unit="s", ge=0.001, le=1e6)
    blur: float = setting(0.0, "Standard deviation of the soft focus", unit="deg", ge=0, le=2)
    shutter: float = setting(0.0, "Exposure time, which smears a turn", unit="s", ge=0, le=1)
    latency: float = setting(
        0.0, "How far frames lag the joints, rounded to whole steps", unit="s", ge=0, le=5
    )

    @property
    def intrinsics(self) -> Intrinsics:
        return Intrinsics.from_fov(self.width, self.height, self.fov_x, self.fov_y)


class Head(Settings):
    pan_limit: float = setting(47.0, "Travel to either side", unit="deg", paper=True, ge=0, le=180)
    tilt_limit: float = setting(52.0, "Travel up and down", unit="deg", paper=True, ge=0, le=90)
    start: Position = setting((0.0, 0.0), "Where the camera points at first", unit="deg")
    settling: float = setting(0.0, "Time constant of a turn", unit="s", ge=0, le=10)
    backlash: float = setting(0.0, "Play in the gears, end to end", unit="deg", ge=0, le=10)

    @model_validator(mode="after")
    def _starts_within_limits(self) -> "Head":
        if abs(self.start[0]) > self.pan_limit or abs(self.start[1]) > self.tilt_limit:
            raise ValueError(f"start {list(self.start)} lies beyond pan_limit or tilt_limit")
        return self


class Backdrop(Settings):
    """A flat wall straight ahead. Beyond its edges the picture repeats in mirror image."""

    source: str = setting(..., "A photograph or video: a file beside the scene, or a built-in name")
    width: float = setting(100.0, "The angle that the picture spans", unit="deg", ge=1, le=170)


class Thing(Settings):
    name: Name = setting(..., "What buttons, logs and reports call it")
    position: Position = setting(..., "Its centre, as [right, down]", unit="deg")
    colour: Colour = setting((255, 255, 255), "A CSS name, '#rrggbb' or [r, g, b]")

    @property
    def pose(self) -> Pose:
        return pose_of(self.position)


class Sphere(Thing):
    radius: float = setting(2.0, "Its angular radius", unit="deg", ge=0.05, le=45)


class Screen(Thing):
    """A flat picture that faces the head. With no source it is a plain colour, 4 wide by 3 high."""

    source: str | None = setting(None, "A photograph or video, as for the backdrop")
    width: float = setting(12.0, "The angle that it spans", unit="deg", ge=0.1, le=170)
    flicker: float = setting(
        0.0, "It goes black for the second half of every such period", unit="s", ge=0, le=1e6
    )

    def footage(self) -> Footage:
        plain = Footage((np.full((3, 4, 3), self.colour, np.uint8),))
        return load_footage(self.source) if self.source else plain

    def is_on(self, now: int) -> bool:
        """Whether it shows its picture at `now` nanoseconds."""
        period = nanoseconds(self.flicker)
        return period == 0 or 2 * (now % period) < period


class Light(Sphere):
    """A sphere that appears at once and fades away. Any of its triggers switches it on."""

    effect: Literal["appear", "vanish"] = setting(
        "appear", "With vanish it shows all the time, goes out at once, and fades back in"
    )
    hold: float = setting(0.0, "Time before it starts to fade", unit="s", ge=0, le=1e6)
    fade: float = setting(1.0, "Time to fade out, linearly", unit="s", ge=0.001, le=1e6)
    button: Name | None = setting(None, "The object that switches it on when looked at")
    margin: float = setting(
        1.1,
        "The gaze presses the button when it enters this near its edge",
        unit="deg",
        ge=0,
        le=45,
    )
    delay: float = setting(0.0, "Time from a press to the onset", unit="s", ge=0, le=60)
    reliability: float = setting(1.0, "Chance that a press works", ge=0, le=1)
    until: Seconds | None = setting(None, "When the button stops working", unit="s")
    rate: float = setting(0.0, "Random onsets", unit="1/s", ge=0, le=1000)
    times: tuple[Seconds, ...] = setting((), "Onsets at fixed times", unit="s")
    yoked_to: str | None = setting(None, "A run folder whose onsets of this light are repeated")


Picture = TypeVar("Picture", Backdrop, Screen)


class GazeScene(SceneFile):
    camera: Camera = Camera()
    head: Head = Head()
    background: Colour = setting((0, 0, 0), "The colour behind everything", paper=True)
    backdrop: Backdrop | None = setting(None, "A wall in front of the background")
    screens: tuple[Screen, ...] = setting((), "Drawn over the backdrop", max_length=MAX_SCREENS)
    objects: tuple[Sphere, ...] = setting((), "Always in view", max_length=MAX_THINGS)
    lights: tuple[Light, ...] = setting((), "Drawn over the objects", max_length=MAX_THINGS)
    lit: Lit | None = setting(None, "Sunlight, shadows and textures, in Gazebo")

    @model_validator(mode="after")
    def _names_agree(self) -> "GazeScene":
        check_names(thing.name for thing in self.screens + self.objects + self.lights)
        objects = [sphere.name for sphere in self.objects]
        for light in self.lights:
            if light.button is not None and light.button not in objects:
                hint = suggestion(light.button, objects)
                raise ValueError(f"the button of '{light.name}' is not an object; {hint}")
            if not (light.button or light.rate or {"times", "yoked_to"} & light.model_fields_set):
                raise ValueError(f"'{light.name}' needs a button, a rate, times or yoked_to")
        return self

    def named(self, name: str) -> Sphere:
        return next(thing for thing in self.objects + self.lights if thing.name == name)

    def with_sources(self, change: Callable[[str], str]) -> "GazeScene":
        """This scene with `change` applied to the source of every photograph and video."""

        def changed(picture: Picture) -> Picture:
            return picture.model_copy(update={"source": picture.source and change(picture.source)})

        backdrop = self.backdrop and changed(self.backdrop)
        screens = tuple(changed(screen) for screen in self.screens)
        return self.model_copy(update={"backdrop": backdrop, "screens": screens})


def onset_column(light: Light) -> str:
    """The column of a run's log that marks the steps at which `light` came on."""
    return f"onset_{light.name}"


def load_gaze_scene(name: str | Path) -> GazeScene:
    """A scene file or a built-in scene, with its pictures found and yoked onsets filled in."""
    path = find_scene(name)
    scene = read_scene(GazeScene, path).with_sources(lambda at: find_source(at, path.parent))
    lights = tuple(_yoke(light, path.parent) if light.yoked_to else light for light in scene.lights)
    return scene.model_copy(update={"lights": lights})


def _yoke(light: Light, folder: Path) -> Light:
    log, column = folder / Path(str(light.yoked_to)).expanduser() / "steps.csv", onset_column(light)
    try:
        with log.open(newline="", encoding="utf-8-sig") as file:
            onsets = [float(row["time"]) for row in csv.DictReader(file) if float(row[column])]
    except OSError as error:
        raise InputError(f"'{light.name}' is yoked to {log}: {error.strerror}") from None
    except (KeyError, TypeError, ValueError, csv.Error):
        raise InputError(f"{log} has no whole 'time' and '{column}' columns to yoke to") from None
    return light.model_copy(update={"times": (*light.times, *onsets), "yoked_to": None})
