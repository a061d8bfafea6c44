"""Asking `curiobot-describe` what to launch. `ros2 launch` imports it: standard library only.

`ros2` runs under the system's Python, whatever environment is active. The executable runs under
the Python that built the package, which has curiobot's libraries.
"""

import json
import subprocess
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from curiobot.core.errors import InputError, RunError

REPLAY = "replay"


class Layout(NamedTuple):
    """A graph as plain data, which is all that launch needs of it."""

    namespace: str
    nodes: list[str]
    supervisor: str
    parameters: dict[str, Any]
    environment: dict[str, str]
    state_publisher: dict[str, Any] | None
    displays: dict[str, list[tuple[str, str]]]  # the nodes for RViz, each with its remappings


def ask_layout(command: Sequence[str], kind: str, arguments: Mapping[str, str]) -> Layout:
    words = [f"{name}:={value}" for name, value in arguments.items()]
    done = subprocess.run([*command, kind, *words], stdout=subprocess.PIPE, check=False)
    if not done.stdout:
        raise RunError(f"{command[-1]} ended with status {done.returncode}, and gave no answer")
    answer = json.loads(done.stdout)
    if done.returncode:
        raise (InputError if done.returncode == 2 else RunError)(answer["error"])
    return Layout(**answer)
