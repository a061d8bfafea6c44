"""A pool scene as a Gazebo world, with the robot at the origin."""

import math
import zlib
from itertools import pairwise, product
from typing import Any

import cv2
import numpy as np

from curiobot.core.arrays import Floats, Rgb
from curiobot.worlds.descriptions import base_description
from curiobot.worlds.gaze.scene import Camera
from curiobot.worlds.gaze.sensor import GRAINS, Sensor
from curiobot.worlds.gazebo.includes import REACH, add_includes
from curiobot.worlds.gazebo.sdf import WorldFile, add
from curiobot.worlds.gazebo.sprites import cell, rectangle, texels
from curiobot.worlds.pool.painter import IN_FRONT
from curiobot.worlds.pool.rules import PoolRules
from curiobot.worlds.pool.scene import PoolScene, Tv

SIDES = 96  # flat pieces in the round wall
# A TV's rectangle is four equal tiles, one in each corner. A side from 0.1 to 1 of the screen
# takes the largest of these that fits, so that two of them cover it.
TILES = (0.09, 0.18, 0.36, 0.72)
CORNERS = tuple(product((-1, 1), repeat=2))


class PoolSdf:
    def __init__(self, scene: PoolScene) -> None:
        self.scene = scene
        pool, camera = scene.pool, scene.camera
        self._size = pool.radius + pool.height + camera.elevation
        self._far = max(2 * self._size, REACH * bool(scene.include))
        noise = scene.lit.noise if scene.lit else 0
        self._sensor = Sensor(Camera(width=camera.width, height=camera.height, noise=noise))

    def build(self, world: WorldFile) -> None:
        scene = self.scene
        world.light(scene.pool.background, scene.lit, self._size)
        world.overview = (-1.1 * scene.pool.radius, 0.0, 1.5 * scene.pool.radius, 0.0, 0.95, 0.0)
        self._add_robot(world)
        self._add_pool(world)
        for i, thing in enumerate(scene.objects):
            shape = {"cylinder": {"radius": thing.radius, "length": thing.height}}
            paint = world.surface(thing.colour, "gravel")
            world.thing(f"object_{i}", shape, paint, (*thing.place(), thing.height / 2), True)
        for i, tv in enumerate(scene.tvs):
            centre, right, down = _axes(tv)
            screen = world.mesh([rectangle(centre, right / 2, down / 2)])
            world.thing(f"tv_{i}", screen, world.glowing(tv.screen))
            tiles = [
                rectangle(cell(n, self._far), width * right / 2, height * down / 2)
                for n, (width, height) in enumerate(product(TILES, TILES))
            ]
            sprites = world.mesh(tiles)
            for corner in range(len(CORNERS)):
                world.thing(f"tv_{i}_{corner}", sprites, world.glowing(tv.colour))
        add_includes(world, scene.include)

    def poses(self, rules: PoolRules) -> dict[str, Any]:
        """Where the objects and the TVs' tiles stand now."""
        placed = zip(self.scene.objects, rules.places(), strict=True)
        poses: dict[str, Any] = {
            f"object_{i}": (*at, thing.height / 2, 0) for i, (thing, at) in enumerate(placed)
        }
        for i, (tv, picture) in enumerate(zip(self.scene.tvs, rules.pictures, strict=True)):
            centre, right, down = _axes(tv)
            centre[:2] *= IN_FRONT
            middle, sides = picture.reshape(2, 2).mean(axis=1) - 0.5, picture[1::2] - picture[::2]
            wide, high = np.searchsorted(TILES, sides, "right") - 1
            shown = cell(len(TILES) * wide + high, self._far)
            for corner, signs in enumerate(CORNERS):
                across, up = middle + (sides - (TILES[wide], TILES[high])) / 2 * signs
                at = centre + across * right - up * down - shown
                poses[f"tv_{i}_{corner}"] = (*at.tolist(), 0)
        return poses

    def expose(self, image: Rgb, rules: PoolRules) -> Rgb:
        """The frame at the room's brightness, with noise that depends on the time alone."""
        levels = np.minimum(np.arange(256) * rules.brightness + 0.5, 255).astype(np.uint8)
        grain = zlib.crc32(b"%d" % rules.time) % GRAINS
        return self._sensor.expose(np.asarray(cv2.LUT(image, levels), np.uint8), rules.time, grain)

    def _add_robot(self, world: WorldFile) -> None:
        robot, camera = base_description(self.scene), self.scene.camera
        pose = (0, 0, 0, 0, 0, math.radians(self.scene.robot.heading))
        world.robot(robot, pose, camera.intrinsics, (self._far / 2000, self._far))
        if world.settings.free_running:
            world.ground()
        for wheel in world.model.findall("link[collision]"):
            if world.settings.free_running:
                # An omni wheel grips as it rolls, and slides freely along its axle.
                grip = {"ode": {"mu": 0, "mu2": 1, "fdir1": (0, 0, 1)}}
                add(wheel.findall("collision")[0], {"surface": {"friction": grip}})
            else:  # it stays where it is put, whatever it touches
                wheel.remove(wheel.findall("collision")[0])

    def _add_pool(self, world: WorldFile) -> None:
        pool = self.scene.pool
        if self.scene.include and not pool.height:
            return  # the robot stands in the user's world alone
        turns = np.linspace(0, 1, SIDES + 1)
        rim = pool.radius * np.column_stack([np.cos(math.tau * turns), np.sin(math.tau * turns)])
        wedges = [[(0, 0), *rim[i : i + 3]] for i in range(0, SIDES, 2)]
        floor = world.mesh(np.pad(wedges, [(0, 0), (0, 0), (0, 1)]), np.array(wedges) / pool.radius)
        lift = 0.001 if self.scene.include else 0  # m, to lie over a floor of the user's
        world.thing("floor", floor, world.surface(pool.floor, "gravel"), (0, 0, lift))
        if top := pool.height:
            panels = [[(*b, top), (*b, 0), (*a, 0), (*a, top)] for a, b in pairwise(rim)]
            bricks = [texels(b, 0, a, 1) for a, b in pairwise(12 * turns)]
            world.thing("wall", world.mesh(panels, bricks), world.surface(pool.wall, "brick"))


def _axes(tv: Tv) -> tuple[Floats, Floats, Floats]:
    """A screen's centre, and the vectors along its whole width and height."""
    centre = np.array([*tv.place(), tv.height / 2])
    right = np.array([*tv.place(-tv.width), tv.height / 2]) - centre
    return centre, right, np.array([0, 0, -tv.height])
