"""Sweep files: a grid of settings and scenes, each cell of which runs with every seed."""

import json
import logging
import math
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, product
from pathlib import Path
from typing import Any, NamedTuple

from curiobot.core.errors import InputError, located
from curiobot.core.settings import Settings, flatten, setting, validate
from curiobot.core.yaml_files import read_yaml
from curiobot.jobs.request import Job
from curiobot.runs.files import write_json
from curiobot.runs.params_files import beside
from curiobot.runs.plan import Plan, build_plan
from curiobot.stacks import find_stack

CELLS, FORMAT_VERSION = "cells.json", 1
MAX_CELLS, MAX_RUNS = 1000, 100_000


class SweepFile(Settings):
    stack: str = setting(..., "gaze, explore, or your own as module:STACK")
    seeds: int = setting(10, "Runs of each cell", ge=1, le=MAX_RUNS)
    first_seed: int = setting(0, "The seeds count up from this one", ge=0, le=2**62)
    settings: dict[str, Any] | None = setting(None, "Values that every run has")
    grid: dict[str, Any] | None = setting(None, "A list of values for each setting that varies")


class Cell(NamedTuple):
    values: dict[str, Any]  # of the settings that vary
    plan: Plan

    def seeded(self, seed: int) -> Plan:
        return replace(self.plan, run=self.plan.run.model_copy(update={"seed": seed}))


class Sweep(NamedTuple):
    cells: list[Cell]
    seeds: range


def read_sweep(path: Path, begun: bool = False) -> Sweep:
    """Every cell is checked before any runs. One that has `begun` may always be finished."""
    if (values := read_yaml(path)) is None:
        raise InputError(f"{path} is empty")
    given = validate(SweepFile, values, str(path))
    with located(f"{path}: "):
        cells = _cells(given, path.parent)
        for sentence in _ignored(cells, flatten(given.settings or {})):
            if not begun:
                raise InputError(sentence)
            logging.getLogger(__name__).warning(f"{path}: {sentence}")
    return Sweep(cells, range(given.first_seed, given.first_seed + given.seeds))


def _ignored(cells: list[Cell], fixed: Collection[str]) -> Collection[str]:
    """Every cell must read what varies, but what is fixed may be meant for only some of them."""
    idle = [key for key in fixed if all(key in cell.plan.settings.unread() for cell in cells)]
    idle += [key for key in fixed if any(key in cell.plan.stack.preset_keys for cell in cells)]
    found = (cell.plan.ignored([*cell.values, *idle]).items() for cell in cells)
    return dict(chain.from_iterable(found)).values()


def _cells(given: SweepFile, folder: Path) -> list[Cell]:
    fixed, grid = flatten(given.settings or {}), flatten(given.grid or {})
    if "seed" in fixed | grid:
        raise InputError("give the seeds as 'seeds' and 'first_seed', not as a setting")
    for key, values in grid.items():
        if not (isinstance(values, list) and values):
            raise InputError(f"grid.{key} should be a list of values, as in [1, 2]")
        if key in fixed:
            raise InputError(f"'{key}' is both in the settings and in the grid")
    count = math.prod(map(len, grid.values()))
    if count > MAX_CELLS or count * given.seeds > MAX_RUNS:
        raise InputError(f"a sweep has at most {MAX_CELLS} cells and {MAX_RUNS} runs")

    stack, cells, seen = find_stack(given.stack), [], set()
    load_scene = cache(stack.load_scene)
    for choice in product(*grid.values()):
        varied = dict(zip(grid, choice, strict=True))
        values = beside(folder, fixed | varied)
        scene = load_scene(str(values.get("scene", stack.defaults["scene"])))
        plan = build_plan(stack, values, scene=scene)
        Job(plan).check_direct()
        Job(plan).rehearse()
        read = {key: plan.values()[key] for key in varied}
        if "scene" in varied:
            read["scene"] = varied["scene"]  # as the user wrote it, not as a full path
        if repr(read) in seen:
            raise InputError(f"the grid has the same cell twice: {read}")
        seen.add(repr(read))
        cells.append(Cell(read, plan))
    return cells


class Cells(NamedTuple):
    """What a folder says of its cells, which its journal knows only by their fingerprints."""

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
