"""ROS 2 parameter files, read without ROS.

A run has one set of settings, so it does not matter under which of its nodes a key stands.
"""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import yaml

from curiobot.core.errors import InputError, suggestion
from curiobot.core.settings import check_keys, flatten
from curiobot.core.yaml_files import read_yaml
from curiobot.runs.plan import descriptions
from curiobot.runs.robots import ROBOTS, STIMULUS
from curiobot.runs.stacks import Stack

SECTION = "ros__parameters"
# Settings that name a file, which may lie beside the parameter file.
FILES = ["scene", "weights", "stimulus.scene", "webcam.calibration", "rovio.calibration"]
ROS_OWN = ("start_type_description_service", "qos_overrides.")


def read_params(path: Path, stack: Stack) -> dict[str, Any]:
    """The values that the file gives to the nodes of `stack`. Other nodes' entries are left."""
    ends = {name for robot in ROBOTS.values() for name in robot.ends[stack.name]}
    ours = [
        "supervisor",
        "recorder",
        "viewer",
        STIMULUS,
        *ends,
        *(stage.name for stage in stack.wiring(stack.settings()).stages),
    ]
    known = [entry.key for entry in descriptions(stack)]
    if (tree := read_yaml(path)) is None:
        raise InputError(f"{path} is empty")
    values: dict[str, Any] = {}
    try:
        entries = list(_nodes(tree, ""))
        for node, given in entries:
            given = {key: value for key, value in given.items() if not key.startswith(ROS_OWN)}
            if node not in (*ours, "*", "**"):
                if get_close_matches(node, ours, cutoff=0.8) or any(
                    "." in key and key in known for key in given
                ):
                    raise InputError(f"there is no node '{node}'; {suggestion(node, ours)}")
                continue
            for key, value in given.items():
                if values.setdefault(key, value) != value:
                    raise InputError(f"'{key}' is both {values[key]} and {value}; a run has one")
        if entries and not any(node in (*ours, "*", "**") for node, _ in entries):
            raise InputError(f"'{entries[0][0]}' is not a node of this run; write '/**' for all")
        if str(values.get("stack", stack.name)).lower() == stack.name:
            check_keys(values, known)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return beside(path.parent, values)


def beside(folder: Path, values: Mapping[str, Any]) -> dict[str, Any]:
    """`values`, with each file that lies in or relative to `folder` named by its full path."""
    names = {key: name for key in FILES if isinstance(name := values.get(key), str) and name}
    paths = {key: (folder / name).resolve() for key, name in names.items()}
    # A folder that has a built-in scene's name is not that scene.
    found = (key for key, at in paths.items() if at.is_file() or (key == "weights" and at.is_dir()))
    return {**values, **{key: str(paths[key]) for key in found}}


def _nodes(tree: Any, name: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each node's name, without its namespace, and its parameters."""
    if not isinstance(tree, dict):
        where = f"'{name}' is not" if name else "nothing is"
        raise InputError(f"{where} under a node's '{SECTION}:', as in a ROS 2 parameter file")
    for key, below in tree.items():
        if key.lower() != SECTION:
            yield from _nodes(below, key)
        elif name and isinstance(below or {}, dict):
            yield name.rsplit("/", 1)[-1].lower(), flatten(below or {})
        else:
            raise InputError(f"'{SECTION}:' needs a node or '/**:' above it and keys below it")


class _Dumper(yaml.SafeDumper):
    """Also quotes the text that ROS, unlike YAML, would take for a number or a truth value."""


_Dumper.add_implicit_resolver("!ros", re.compile(r"[-+.\d]|(y|n|inf|infinity|nan)$", re.I), None)


def params_text(values: Mapping[str, Any]) -> str:
    tree = {"/**": {SECTION: dict(values)}}
    return yaml.dump(tree, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
