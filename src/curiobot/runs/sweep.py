"""Running a sweep into its folder, where an interrupted one carries on."""

import fcntl
import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

from curiobot import __version__
from curiobot.core.errors import InputError
from curiobot.core.settings import flatten
from curiobot.runs.batch import run_batch
from curiobot.runs.folder import checkpoint_in, new_folder
from curiobot.runs.log import ActionDigest
from curiobot.runs.plan import Plan
from curiobot.runs.request import Job
from curiobot.runs.sweep_files import Cell, Sweep

FORMAT_VERSION = 1
JOURNAL = "results.jsonl"  # a line for each finished run


class Swept(NamedTuple):
    folder: Path
    runs: list[list[dict[str, Any]]]  # by cell, then by seed; a failed run has only `error`
    reused: int

    @property
    def errors(self) -> list[str]:
        return [run["error"] for cell in self.runs for run in cell if "error" in run]


def measure(plan: Plan) -> dict[str, Any]:
    """One run's digest, and the numbers in its summary. Of rates, the last 1000 whole steps'."""
    log, digest = Job(plan).simulation().run(), ActionDigest()
    digest.add_log(log, plan.stack.action_columns)
    figures: dict[str, Any] = {}
    for key, value in flatten(plan.stack.summarise(plan, log)).items():
        if key.endswith("_per_1000"):
            figures[key] = value[plan.run.steps // 1000 - 1] if plan.run.steps >= 1000 else None
        elif value is None or isinstance(value, int | float):
            figures[key] = value
    return figures | {"actions_sha256": str(digest)}


def _fingerprint(cell: Cell) -> str:
    """Of all that the cell's results depend on, with each file by its content and not its path."""
    plan = cell.plan
    values = {key: x for key, x in plan.values().items() if key not in ("scene", "weights")}
    with TemporaryDirectory() as folder:
        scene = plan.stack.export_scene(plan.scene, Path(folder))
        digest = hashlib.sha256(json.dumps([__version__, values, scene]).encode())
        weights = [checkpoint_in(plan.run.weights)] if plan.run.weights else []
        for file in *sorted(Path(folder).iterdir()), *weights:
            digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


@contextmanager
def _journal(folder: Path) -> Iterator[tuple[IO[bytes], dict[tuple[str, int], Any]]]:
    """The file, locked and ready to append to, and the results that it holds."""
    with (folder / JOURNAL).open("a+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another sweep is running in {folder}") from None
        file.seek(0)
        whole = file.read().rpartition(b"\n")  # a crash may have left half a line
        try:
            entries = [json.loads(line) for line in whole[0].splitlines()]
            results = {(entry["cell"], entry["seed"]): entry["figures"] for entry in entries}
            if any(entry["format_version"] > FORMAT_VERSION for entry in entries):
                raise ValueError("it is from a newer curiobot")
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"cannot read {folder / JOURNAL}: {error}") from None
        file.truncate(len(whole[0] + whole[1]))
        yield file, results


def sweep_folder(out: Path | None) -> Path:
    return out if out and (out / JOURNAL).is_file() else new_folder(out, "sweep")


def run_sweep(sweep: Sweep, folder: Path) -> Swept:
    """Runs whatever the folder lacks, which includes any run that failed before."""
    marks = [_fingerprint(cell) for cell in sweep.cells]
    wanted: Mapping[tuple[str, int], Cell] = {
        (mark, seed): cell
        for seed in sweep.seeds
        for mark, cell in zip(marks, sweep.cells, strict=True)
    }
    with _journal(folder) as (file, results):
        if not results.keys() <= wanted.keys():
            raise InputError(
                f"{folder} holds runs that are not in this sweep, or are of another version of "
                "curiobot; name a new folder. A sweep may only gain seeds and grid values"
            )
        reused, missing = len(results), [key for key in wanted if key not in results]
        jobs = [(wanted[key].seeded(key[1]),) for key in missing]
        for job, figures, error in run_batch(measure, jobs):
            mark, seed = missing[job]
            results[mark, seed] = {"error": error} if error else figures
            if not error:
                entry = {"format_version": FORMAT_VERSION, "curiobot": __version__, "cell": mark}
                file.write(json.dumps(entry | {"seed": seed, "figures": figures}).encode() + b"\n")
                file.flush()
    return Swept(folder, [[results[mark, seed] for seed in sweep.seeds] for mark in marks], reused)
