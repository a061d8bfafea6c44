"""A study's results as JSON that keeps their arrays and records, so that no pickle is needed."""

import base64
import io
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np


def to_json(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        np.save(file := io.BytesIO(), value, allow_pickle=False)
        return {"array": base64.b64encode(file.getvalue()).decode()}
    if isinstance(value, Mapping):
        return {"dict": [[to_json(key), to_json(item)] for key, item in value.items()]}
    if isinstance(value, tuple):
        kind = type(value)
        return {"tuple": to_json(list(value)), "of": [kind.__module__, kind.__name__]}
    return [to_json(item) for item in value] if isinstance(value, list) else value


def from_json(value: Any) -> Any:
    """It imports nothing, and builds no class but a named tuple."""
    match value:
        case {"array": text}:
            return np.load(io.BytesIO(base64.b64decode(text)), allow_pickle=False)[()]
        case {"dict": pairs}:
            return dict(from_json(pairs))
        case {"tuple": items, "of": [module, name]}:
            kind = vars(sys.modules[module])[name]
            if kind is not tuple and not (issubclass(kind, tuple) and hasattr(kind, "_make")):
                raise TypeError(f"{name} is not a named tuple")
            return getattr(kind, "_make", tuple)(from_json(items))
        case list():
            return [from_json(item) for item in value]
    return value
