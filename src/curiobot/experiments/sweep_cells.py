"""What a sweep's folder says of its cells, which its journal knows only by their fingerprints."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from curiobot.core.errors import InputError
from curiobot.experiments.sweep_files import Sweep
from curiobot.runs.files import write_json

FORMAT_VERSION = 1
CELLS = "cells.json"


class Cells(NamedTuple):
    stack: str
    seeds: int  # runs of each cell
    values: dict[str, dict[str, Any]]  # of the settings that vary, by fingerprint
    shared: dict[str, Any]  # the first cell's other settings


def write_cells(folder: Path, sweep: Sweep, fingerprints: Sequence[str]) -> None:
    first = sweep.cells[0]
    shared = {k: x for k, x in first.plan.values().items() if k not in (*first.values, "seed")}
    values = {mark: cell.values for mark, cell in zip(fingerprints, sweep.cells, strict=True)}
    cells = Cells(first.plan.stack.name, len(sweep.seeds), values, shared)
    write_json(folder / CELLS, {"format_version": FORMAT_VERSION, **cells._asdict()})


def read_cells(folder: Path) -> Cells:
    """Empty for a folder of release 0.1.0."""
    if not (path := folder / CELLS).exists():
        return Cells("", 0, {}, {})
    try:
        stored = json.loads(path.read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise ValueError("it is from a newer curiobot")
        return Cells(
            stored["stack"], int(stored["seeds"]), {**stored["values"]}, {**stored["shared"]}
        )
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"cannot read {path}: {error}") from None
