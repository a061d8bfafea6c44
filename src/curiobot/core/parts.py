"""Replaceable parts: a setting names a built-in one, or a user's own class by import path."""

import pkgutil
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from curiobot.core.errors import InputError, suggestion

Part = TypeVar("Part")


def is_import_path(name: str) -> bool:
    return ":" in name or "." in name


def imported(name: str) -> Any:
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"cannot import '{name}': {error}") from None


def find_part(name: str, built_in: Mapping[str, Callable[..., Part]]) -> Callable[..., Part]:
    """The class that `name` stands for: a key of `built_in`, or `package.module:Class`."""
    if not is_import_path(name):
        if name.lower() not in built_in:
            hint = suggestion(name, built_in)
            raise InputError(f"unknown part '{name}' (your own is 'module:Class'); {hint}")
        return built_in[name.lower()]
    if not isinstance(found := imported(name), type):
        raise InputError(f"'{name}' is not a class")
    return found
