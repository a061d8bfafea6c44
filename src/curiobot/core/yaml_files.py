"""The one reader of users' YAML.

Scalars stay text, and the settings that receive them decide their type. So `1e-3` is a number,
`010` is ten, and an object may be called `no`, none of which YAML 1.1 would give.
"""

from pathlib import Path
from typing import Any

import yaml

from curiobot.core.errors import InputError, reading

MAX_BYTES = 1 << 20
MAX_DEPTH = 16
MAX_VALUES = 200_000  # counted with aliases expanded

_NULLS = {"", "~", "null", "Null", "NULL"}


class _RepeatedKey(str):
    """Equal to nothing but itself, so that a dictionary keeps it beside the first, in order."""

    __eq__, __hash__ = object.__eq__, object.__hash__


def read_yaml(path: Path, repeated_sections: bool = False) -> Any:
    """Dictionaries, lists, text and None from the file at `path`.

    With `repeated_sections` a key may head several mappings, as ROS allows.
    """
    with reading(path), path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    return parse_yaml(data, str(path), repeated_sections)


def parse_yaml(data: bytes | str, source: str, repeated_sections: bool = False) -> Any:
    if len(data) > MAX_BYTES:
        raise InputError(f"{source} is larger than {MAX_BYTES >> 20} MiB")
    try:
        _check_depth(data)
        return _Builder(repeated_sections).value(yaml.compose(data, yaml.CBaseLoader), 0)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        what = " ".join(filter(None, [error.context, error.problem]))
        if "cannot start any token" in what:
            what += "; indent with spaces, not tabs, and quote text that begins with @, ` or %"
        raise InputError(f"{source}{line}: {what}") from None
    except yaml.reader.ReaderError as error:
        raise InputError(f"{source} is not UTF-8 or UTF-16 text: {error.reason}") from None


def _refusal(problem: str, at: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=at.start_mark)


def _check_depth(data: bytes | str) -> None:
    """Composing recurses in C, so depth is checked on the event stream first."""
    depth = 0
    for event in yaml.parse(data, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise _refusal(f"nested more than {MAX_DEPTH} deep", event)


class _Builder:
    def __init__(self, repeated_sections: bool) -> None:
        self.count, self.repeated_sections = 0, repeated_sections

    def value(self, node: yaml.Node | None, depth: int) -> Any:
        if node is None:
            return None
        self.count += 1
        if depth > MAX_DEPTH or self.count > MAX_VALUES:
            raise _refusal(f"more than {MAX_VALUES} values or {MAX_DEPTH} levels", node)
        if isinstance(node, yaml.ScalarNode):
            return None if not node.style and node.value in _NULLS else node.value
        if isinstance(node, yaml.SequenceNode):
            return [self.value(item, depth + 1) for item in node.value]
        mapping: dict[str, Any] = {}
        for key, item in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _refusal("a key must be plain text", key)
            name, value = key.value, self.value(item, depth + 1)
            if name in mapping:
                if not (self.repeated_sections and isinstance(value, dict) and name != "<<"):
                    raise _refusal(f"'{name}' is given twice", key)
                name = _RepeatedKey(name)
            mapping[name] = value
        if isinstance(mapping.get("<<"), dict):  # a merge key: the mapping's own values win
            return mapping.pop("<<") | mapping
        return mapping
