"""Running a sweep into its folder, where an interrupted one carries on."""

import hashlib
import json
from collections.abc import Mapping
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import yaml

from curiobot.core.errors import InputError
from curiobot.core.settings import describe, flatten
from curiobot.experiments.journal import open_journal
from curiobot.experiments.sweep_files import Cell, Sweep, write_cells
from curiobot.jobs.folder import checkpoint_in
from curiobot.jobs.request import Job
from curiobot.runs.log import ActionDigest
from curiobot.runs.plan import Plan


class Run(NamedTuple):
    cell: Mapping[str, Any]  # the values of the settings that vary
    seed: int
    figures: Mapping[str, Any]  # a failed run has only `error`

    @property
    def name(self) -> str:
        return ", ".join(f"{key} = {value}" for key, value in self.cell.items()) or "all"


class Swept(NamedTuple):
    folder: Path
    runs: list[Run]  # by cell, then by seed
    reused: int

    @property
    def errors(self) -> list[str]:
        return [run.figures["error"] for run in self.runs if "error" in run.figures]


def measure(plan: Plan) -> dict[str, Any]:
    """One run's digest, and the numbers in its summary. Of rates, those of the last 1000 steps."""
    log, digest = Job(plan).simulation().run(), ActionDigest()
    digest.add_log(log, plan.stack.action_columns)
    figures = {
        key.replace("_final_rate", "_per_1000"): value
        for key, value in flatten(plan.stack.report.summarise(plan, log)).items()
        if value is None or isinstance(value, int | float)
    }
    return figures | {"actions_sha256": str(digest)}


@cache
def _first_settings() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name("sweep_fingerprint.yaml").read_bytes())


def _fingerprint(cell: Cell) -> str:
    """Of all that the cell's results depend on, with each file by its content and not its path.

    A setting that later releases added counts only where it is changed, so their journals agree.
    """
    plan, first = cell.plan, _first_settings()
    now, own = plan.values(), first.get(plan.stack.name, ())
    values = {key: now[key] for key in first["run"]} | first["unused"]
    values |= {key: now.get(key) for key in own}
    added = [entry for entry in describe(plan.stack.settings) if entry.key not in own]
    values |= {key: now[key] for key, default, *_ in added if now[key] != default}
    with TemporaryDirectory() as folder:
        scene = plan.stack.export_scene(plan.scene, Path(folder))
        digest = hashlib.sha256(json.dumps(["0.1.0", values, scene]).encode())
        weights = [checkpoint_in(plan.run.weights)] if plan.run.weights else []
        for file in *sorted(filter(Path.is_file, Path(folder).rglob("*"))), *weights:
            digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def had_other_rates(stack: str, steps: int) -> bool:
    """Release 0.1.0 took gaze's rates from the last whole thousand steps. Those are run again."""
    return stack == "gaze" and steps % 1000 > 0


def run_sweep(sweep: Sweep, folder: Path) -> Swept:
    """Runs whatever the folder lacks, which includes any run that failed before."""
    prints = [_fingerprint(cell) for cell in sweep.cells]
    uneven = [had_other_rates(cell.plan.run.stack, cell.plan.run.steps) for cell in sweep.cells]
    marks = [f"{mark}.2" if odd else mark for mark, odd in zip(prints, uneven, strict=True)]
    jobs = {
        (mark, seed): (cell.seeded(seed),)
        for seed in sweep.seeds
        for mark, cell in zip(marks, sweep.cells, strict=True)
    }
    with open_journal(folder) as journal:
        if not journal.results.keys() <= {*jobs, *product(prints, sweep.seeds)}:
            raise InputError(
                f"{folder} holds runs that are not in this sweep; name a new folder. A sweep may "
                "only gain seeds and grid values"
            )
        write_cells(folder, sweep, prints)
        reused = len(journal.results.keys() & jobs.keys())
        failed = {key: {"error": error} for key, error in journal.complete(measure, jobs)}
    results = journal.results | failed
    pairs = product(zip(sweep.cells, marks, strict=True), sweep.seeds)
    runs = [Run(cell.values, seed, results[mark, seed]) for (cell, mark), seed in pairs]
    return Swept(folder, runs, reused)
