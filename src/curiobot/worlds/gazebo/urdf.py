"""Our robots' URDF as an SDF model, for as much of URDF as they use.

Gazebo can convert it too, but finds an included file by its search path and not beside the world.
"""

from typing import Any
from xml.etree.ElementTree import Element

_KINDS = {"fixed": "fixed", "revolute": "revolute", "continuous": "revolute"}
# SDF would give a kilogram to a link that states no mass.
_WEIGHTLESS = {"mass": 1e-6, "inertia": {"ixx": 1e-9, "iyy": 1e-9, "izz": 1e-9}}


def sdf_model(urdf: Element) -> dict[str, Any]:
    """Nested values, as `sdf.add` takes them."""
    colours = {at.get("name"): at[0].get("rgba") for at in urdf.findall("material")}
    joints = [_joint(joint) for joint in urdf.findall("joint")]
    links = {link.get("name"): _link(link, colours) for link in urdf.findall("link")}
    for joint in joints:
        links[joint["child"]]["pose"] = {"@relative_to": joint["@name"]}
    return {"link": list(links.values()), "joint": joints}


def _pose(element: Element) -> str:
    origin = element.find("origin")
    return " ".join("0 0 0" if origin is None else origin.get(at, "0 0 0") for at in ("xyz", "rpy"))


def _link(link: Element, colours: dict[Any, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {"@name": link.get("name"), "inertial": _WEIGHTLESS}
    for inertial in link.findall("inertial"):
        mass, inertia = (inertial.findall(tag)[0].attrib for tag in ("mass", "inertia"))
        values["inertial"] = {"pose": _pose(inertial), "mass": mass["value"], "inertia": inertia}
    for tag in "visual", "collision":
        values[tag] = []
        for number, element in enumerate(link.findall(tag)):
            geometry = {shape.tag: shape.attrib for shape in element.findall("geometry/*")}
            entry = {"@name": f"{tag}_{number}", "pose": _pose(element), "geometry": geometry}
            for material in element.findall("material"):
                entry["material"] = dict.fromkeys(
                    ("ambient", "diffuse"), colours[material.get("name")]
                )
            values[tag].append(entry)
    return values


def _joint(joint: Element) -> dict[str, Any]:
    parent, child = (joint.findall(end)[0].get("link") for end in ("parent", "child"))
    values: dict[str, Any] = {
        "@name": joint.get("name"),
        "@type": _KINDS[joint.attrib["type"]],
        "pose": {"@relative_to": parent, "#text": _pose(joint)},
        "parent": parent,
        "child": child,
    }
    for axis in joint.findall("axis"):
        rest = {at.tag: at.attrib for at in joint if at.tag in ("limit", "dynamics")}
        values["axis"] = {"xyz": axis.get("xyz"), **rest}
    return values
