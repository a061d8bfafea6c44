"""A user's own SDF models and worlds, placed in a scene's world."""

import math
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from xml.etree.ElementTree import Element

from curiobot.core.errors import InputError
from curiobot.worlds.gazebo.sdf import WHITE, WorldFile, add
from curiobot.worlds.scene_files import INCLUDED, Include, copy_includes
from curiobot.worlds.sdf_files import read_xml, write_xml

REACH = 50.0  # m that the camera sees, at least, in a scene that includes something
_ENTITIES = ("model", "light", "actor")
_SDF_AMBIENT = "0.4 0.4 0.4 1"  # the default of the SDF specification


def add_includes(world: WorldFile, includes: Sequence[Include]) -> None:
    """Comes last, so that it is a user's thing that is renamed if two share a name."""
    if not includes:
        return
    copies, folder = copy_includes(includes, world.folder), world.folder / INCLUDED
    ambient, lights = _SDF_AMBIENT, False
    for path in sorted(folder.glob("*.sdf")):
        root = read_xml(path)
        _remove(root, "sensor")  # nothing reads it
        if not world.settings.free_running:
            _freeze(root, path.name)
        write_xml(root, path)
        ambient = root.findtext("world/scene/ambient", ambient)
        lights |= root.find(".//light") is not None
    for copy in copies:
        _place(world.element, list(_entries(world.folder / copy.uri)), copy)
    if world.lit is None:
        world.element.findall("scene/ambient")[0].text = ambient
        if not lights:
            rays = {"direction": (0.5, 0.2, -0.8), "diffuse": WHITE, "visualize": False}
            add(world.element, {"light": {"@name": "daylight", "@type": "directional", **rays}})


def _remove(root: Element, tag: str) -> None:
    for parent in root.findall(f".//{tag}/.."):
        parent[:] = [child for child in parent if child.tag != tag]


def _freeze(root: Element, source: str) -> None:
    """In lock-step a frame depends on the saved state alone, so nothing else may move."""
    for tag in "actor", "particle_emitter":
        if root.find(f".//{tag}") is not None:
            raise InputError(f"{source} has a moving <{tag}>, so set gazebo.free_running=true")
    for tag in "plugin", "static":
        _remove(root, tag)
    for model in root.iter("model"):
        add(model, {"static": True})
    for sun in root.findall(".//light[@type='directional']"):
        _remove(sun, "cast_shadows")  # its shadows depend on the frame before


def _entries(path: Path) -> Iterator[Element]:
    """What a file adds to a world, each with a pose: mostly <include>s, and a world's frames.

    A world's things get a file each, so that Gazebo reads them in their own version of SDF.
    """
    root = read_xml(path)
    if (world := root.find("world")) is None:
        yield _completed(add(Element("include"), {"uri": path.name}), path.parent)
        return
    for number, child in enumerate(world):
        if child.tag in _ENTITIES:
            part, entry = path.with_suffix(f".{number}.sdf"), Element("include")
            entry.extend(child.findall("pose"))
            child[:] = [at for at in child if at.tag != "pose"]
            root[:] = [child]
            write_xml(root, part)
            yield _completed(add(entry, {"uri": part.name}), path.parent)
        elif child.tag == "include":
            yield _completed(child, path.parent)
        elif child.tag in ("frame", "joint"):
            yield child


def _completed(include: Element, folder: Path) -> Element:
    """With the name and the pose that it would otherwise take from its file."""
    name = include.findtext("uri", "")
    entity = next((at for at in read_xml(folder / name) if at.tag in _ENTITIES), None)
    if entity is None:
        raise InputError(f"{name} is a world, which another world cannot <include>")
    if include.find("name") is None:
        add(include, {"name": entity.get("name", "")})
    if include.find("pose") is None:
        include.extend(entity.findall("pose"))
    return include


def _place(world: Element, entries: list[Element], include: Include) -> None:
    taken = {at.get("name") or at.findtext("name") for at in world} | {"daylight"}
    renamed = {}
    for entry in entries:
        if (name := entry.find("name")) is not None:
            names = (f"{name.text}{f'_{n}' * (n > 1)}" for n in count(1))
            renamed[name.text] = new = next(at for at in names if at not in taken)
            name.text = new
            taken.add(name.text)
    for entry in entries:
        if entry.find("pose") is None:
            add(entry, {"pose": ""})
        pose = entry.findall("pose")[0]
        older = pose.attrib.pop("frame", "")  # its name until SDF 1.7
        if (frame := pose.get("relative_to", older) or "world") != "world":
            pose.set("relative_to", renamed.get(frame, frame))
        elif entry.tag != "joint" and entry.get("attached_to", "world") == "world":
            _move(pose, include)
    world.extend(entries)


def _move(pose: Element, include: Include) -> None:
    """Turn a pose about the vertical, and shift it. An actor would ignore a frame that did so."""
    quaternion, degrees = pose.get("rotation_format") == "quat_xyzw", pose.get("degrees")
    yaw = math.radians(include.yaw)
    try:
        x, y, z, *turn = map(float, (pose.text or "").split() or [0] * 6 + [1] * quaternion)
        if quaternion:
            (a, b, c, w), cos, sin = turn, math.cos(yaw / 2), math.sin(yaw / 2)
            turn = [cos * a - sin * b, cos * b + sin * a, cos * c + sin * w, cos * w - sin * c]
        else:
            roll, pitch, heading = turn
            turn = [roll, pitch, heading + (include.yaw if degrees in ("true", "1") else yaw)]
    except ValueError:
        raise InputError(f"{Path(include.uri).name}: '{pose.text}' is no <pose>") from None
    turned = x * math.cos(yaw) - y * math.sin(yaw), x * math.sin(yaw) + y * math.cos(yaw), z
    place = (at + shift for at, shift in zip(turned, include.xyz, strict=True))
    pose.text = " ".join(map(str, (*place, *turn)))
