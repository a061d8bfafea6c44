"""Writing a Gazebo world: an SDF file, with the robot, meshes and textures beside it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ElementTree, SubElement

import numpy as np
from PIL import Image

from curiobot.core.arrays import Rgb
from curiobot.core.geometry import Intrinsics
from curiobot.worlds.footage import load_footage
from curiobot.worlds.gazebo.settings import PHYSICS_STEP, GazeboSettings
from curiobot.worlds.gazebo.stepper import ROBOT
from curiobot.worlds.lit import Lit

BLACK, WHITE = (0.0, 0.0, 0.0, 1.0), (1.0, 1.0, 1.0, 1.0)
_ROBOT_ONLY, _ALL_BUT_ROBOT = 1, 0xFFFFFFFE  # visibility bits: a camera does not see its own robot

Tree = Mapping[str, Any]


def add(parent: Element, tree: Tree) -> Element:
    """Nested values as XML. `@key` is an attribute, a list repeats its tag, a tuple is a vector."""
    for key, value in tree.items():
        for entry in value if isinstance(value, list) else [value]:
            if isinstance(entry, Mapping):
                add(SubElement(parent, key), entry)
                continue
            text = " ".join(map(str, entry)) if isinstance(entry, tuple) else str(entry)
            text = text.lower() if isinstance(entry, bool) else text
            if key.startswith("@"):
                parent.set(key[1:], text)
            else:
                SubElement(parent, key).text = text
    return parent


def system(name: str, **options: Any) -> Tree:
    """One of Gazebo's own plugins, by its name in kebab case."""
    title = name.title().replace("-", "")
    return {"@filename": f"gz-sim-{name}-system", "@name": f"gz::sim::systems::{title}", **options}


def linear(colour: Iterable[float], alpha: float = 1.0) -> tuple[float, ...]:
    """The RGBA that Gazebo's sRGB output turns into `colour`, which is given out of 255."""
    shares = (channel / 255 for channel in colour)
    return (*(c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares), alpha)


class WorldFile:
    def __init__(self, folder: Path, name: str, settings: GazeboSettings) -> None:
        self.folder, self.name, self.settings = folder, name, settings
        self.lit: Lit | None = None
        self.overview = (-1.0, 0.0, 0.5, 0.0, 0.3, 0.0)  # where the window's camera starts
        self._far = 0.0
        self._root = Element("sdf", version="1.9")
        plugins = [system("physics"), system("user-commands"), system("sensors")]
        # A real-time factor of 0 is as fast as it is stepped.
        physics = {"@type": "ignored", "max_step_size": PHYSICS_STEP / 1e9, "real_time_factor": 0}
        plugins += [system("scene-broadcaster")] * settings.gui
        self._world = SubElement(self._root, "world", name=name)
        gravity = 0, 0, -9.8 if settings.free_running else 0
        add(self._world, {"physics": physics, "gravity": gravity, "plugin": plugins})

    def light(self, background: Sequence[int], lit: Lit | None, reach: float) -> None:
        """Light all within `reach` metres. Without `lit`, everything glows in its own colour."""
        self.lit = lit
        ambient = (*(math.pi * lit.ambient if lit else 0,) * 3, 1)  # Ogre divides it by pi
        scene = {"ambient": ambient, "background": linear(background), "grid": False}
        add(self._world, {"scene": scene})
        if lit:
            # A distant spotlight, since a directional light's shadows depend on the frame before.
            # With a short range, Ogre loses the shadows of things that stand on the floor.
            sun = {
                "@name": "sun",
                "@type": "spot",
                "pose": (*(-4 * reach * ray for ray in lit.rays), 0, 0, 0),
                "direction": lit.rays,
                "spot": {"inner_angle": 0.5, "outer_angle": 0.6, "falloff": 1},
                "attenuation": {"range": 1e3 * reach, "constant": 1, "linear": 0, "quadratic": 0},
                "diffuse": WHITE,
                "specular": BLACK,
                "intensity": lit.sun,
                "cast_shadows": True,
                "visualize": False,
            }
            add(self._world, {"light": sun})

    def glowing(self, colour: Sequence[float] = (255,) * 3, picture: Rgb | None = None) -> Tree:
        """A material that light does not change."""
        maps = {} if picture is None else self._maps("emissive_map", picture)
        return {"diffuse": BLACK, "specular": BLACK, "emissive": linear(colour), **maps}

    def surface(self, colour: Sequence[float], texture: str | Rgb) -> Tree:
        """A material that takes the light. Its `texture` is a picture or a built-in photograph."""
        if self.lit is None:
            return self.glowing(colour, None if isinstance(texture, str) else texture)
        if isinstance(texture, str):
            grey = load_footage(texture).frames[0][..., 1]
            darkness = np.interp(grey, np.percentile(grey, [5, 80]), [self.lit.texture, 0])
            texture = np.dstack([np.rint(255 * (1 - darkness)).astype(np.uint8)] * 3)
        return {"diffuse": linear(colour), "specular": BLACK, **self._maps("albedo_map", texture)}

    def _maps(self, kind: str, picture: Rgb) -> Tree:
        path = self._new_file("png")
        Image.fromarray(picture).save(path, compress_level=1)
        return {"pbr": {"metal": {kind: path, "metalness": 0, "roughness": 1}}}

    def _new_file(self, suffix: str) -> Path:
        return self.folder / f"{len(list(self.folder.iterdir()))}.{suffix}"

    def mesh(self, quads: Any, texels: Any = None) -> Tree:
        """Quads with corners anticlockwise from the front, each with its (u, v) on the texture."""
        corners = np.array(quads, float)
        places = np.zeros((len(corners), 4, 2)) if texels is None else np.array(texels)
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        lines = [f"v {x} {y} {z}" for x, y, z in corners.reshape(-1, 3).tolist()]
        lines += [f"vt {u} {1 - v}" for u, v in places.reshape(-1, 2).tolist()]
        lines += [f"vn {x} {y} {z}" for x, y, z in normals.tolist()]
        for quad in range(len(corners)):
            a, b, c, d = (f"{4 * quad + i}/{4 * quad + i}/{quad + 1}" for i in (1, 2, 3, 4))
            lines += [f"f {a} {b} {c}", f"f {a} {c} {d}"]
        path = self._new_file("obj")
        path.write_text("\n".join(lines) + "\n")
        return {"mesh": {"uri": path}}

    def thing(
        self,
        name: str,
        geometry: Tree,
        material: Tree,
        at: Sequence[float] = (0, 0, 0),
        shadow: bool = False,
    ) -> None:
        """A model that stays where it is put."""
        visual = {"geometry": geometry, "material": material, "cast_shadows": shadow}
        link = {"@name": f"{name}_link", "visual": {"@name": "visual", **visual}}
        pose = (*at[:3], 0, 0, 0)
        add(self._world, {"model": {"@name": name, "static": True, "pose": pose, "link": link}})

    def ground(self) -> None:
        solid = {"@name": "solid", "geometry": {"plane": {"normal": (0, 0, 1), "size": (9, 9)}}}
        link = {"@name": "ground_link", "collision": solid}
        add(self._world, {"model": {"@name": "ground", "static": True, "link": link}})

    def motor(self, controller: str, joint: str, **options: Any) -> Tree:
        """A controller that the stepper's `motors` order reaches under the joint's name."""
        return system(controller, joint_name=joint, topic=f"/{self.name}/{joint}", **options)

    def robot(
        self, urdf: Element, pose: Sequence[float], lens: Intrinsics, clip: tuple[float, float]
    ) -> None:
        """Include the description, with a camera on its camera_link that sees within `clip`."""
        self._far = clip[1]
        size = {"width": lens.width, "height": lens.height}
        # Gazebo counts from the image's corner, and ROS from the first pixel's centre.
        pinhole = {"fx": lens.fx, "fy": lens.fy, "cx": lens.cx + 0.5, "cy": lens.cy + 0.5, "s": 0}
        camera = {
            "horizontal_fov": 2 * math.atan(lens.width / 2 / lens.fx),
            "image": {**size, "format": "R8G8B8", "anti_aliasing": 1},
            "clip": {"near": clip[0], "far": clip[1]},
            "lens": {"intrinsics": pinhole},
            "visibility_mask": _ALL_BUT_ROBOT,
        }
        # Gazebo truncates a frame's period, so the rate is a hair low.
        rate = 1e9 / self.settings.frame_period * (1 - 1e-10)
        sensor: Tree = {"@name": "camera", "@type": "camera", "topic": f"/{self.name}/camera"}
        glow = {} if self.lit else {"material": {"emissive": linear((90, 90, 90))}}
        extras: list[Tree] = [
            {"@reference": link.attrib["name"], "visual": {"visibility_flags": _ROBOT_ONLY, **glow}}
            for link in urdf.findall("link[visual]")
        ]
        sensor = {**sensor, "update_rate": rate, "camera": camera}
        extras.append({"@reference": "camera_link", "sensor": sensor})
        ElementTree(add(urdf, {"gazebo": extras})).write(path := self.folder / "robot.urdf")
        add(self._world, {"include": {"uri": path, "name": ROBOT, "pose": tuple(pose)}})

    def save(self) -> None:
        ElementTree(self._root).write(self.folder / "world.sdf")

    def save_gui(self) -> Path:
        """A view of the world and the camera's picture. Pausing is the run's business."""
        layout = (Path(__file__).parent / "gui.xml").read_text()
        pose = " ".join(map(str, self.overview))
        path = self.folder / "gui.config"
        path.write_text(layout.format(pose=pose, far=2 * self._far, topic=f"/{self.name}/camera"))
        return path
