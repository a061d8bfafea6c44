"""The stacks that there are. Each is one `Stack`, which is all that generic code knows of it."""

from dataclasses import replace
from importlib import import_module
from pathlib import Path

from curiobot.core.errors import InputError, suggestion
from curiobot.core.parts import imported, is_import_path
from curiobot.runs.stack import Stack

STACKS = ("gaze", "explore")  # modules of this package. The first is the default


def find_stack(name: str) -> Stack:
    """The stack that a user names: one of ours, or their own as `package.module:STACK`."""
    if name.lower() in STACKS:
        return getattr(import_module(f".{name.lower()}", __name__), name.upper())
    if not is_import_path(name):
        hint = suggestion(name, STACKS)
        raise InputError(f"unknown stack '{name}' (your own is 'module:STACK'); {hint}")
    if not isinstance(stack := imported(name), Stack):
        raise InputError(f"'{name}' is not a Stack")
    if stack.name in STACKS or not (stack.name.isidentifier() and stack.name.islower()):
        raise InputError(f"'{name}' needs a lower-case name of its own, not '{stack.name}'")
    return replace(stack, import_path=name)


def stored_stack(source: Path, name: str) -> Stack:
    """The stack that a stored run names. That never imports a user's code."""
    if name.lower() not in STACKS:
        raise InputError(
            f"{source} is of the stack '{name:.60}', and a stored run never imports code by "
            "itself. If you trust that stack, name it with --stack module:STACK"
        )
    return find_stack(name)
