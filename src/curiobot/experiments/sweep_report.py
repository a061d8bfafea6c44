"""A sweep's table of runs, and its report of means with intervals."""

import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from curiobot.analysis.page import BLUE, Section, Table, new_figure, page
from curiobot.analysis.statistics import Estimate, estimate
from curiobot.analysis.tables import read_table, write_table
from curiobot.analysis.words import counted
from curiobot.core.errors import InputError
from curiobot.experiments.journal import Key, open_journal
from curiobot.experiments.sweep import Run, Swept, had_other_rates
from curiobot.experiments.sweep_files import Cells, read_cells
from curiobot.runs.files import REPORT, SUMMARY, write_text

RUNS = "runs.csv"
PLOTTED = 40  # cells, at most
LONGEST_NAME = 60  # characters of a cell's name that fit in a plot
_TEXTS = "actions_sha256", "error"


def write_report(swept: Swept) -> Table:
    """Writes runs.csv and the report, and gives the report's table."""
    _write_runs(swept.folder / RUNS, swept.runs)
    return _write_page(swept.folder, swept.runs, read_cells(swept.folder))[1]


def report_sweep(folder: Path) -> str:
    """The same from the folder alone. Gives the report's first sentence."""
    with open_journal(folder) as journal:
        if (folder / SUMMARY).exists() or any(" " in str(mark) for mark, _ in journal.results):
            raise InputError(f"{folder} holds a study: `curiobot study` with this --out reports it")
        stored = read_cells(folder)
        results = _current(journal.results, stored)
        runs = _read_runs(folder / RUNS) if (folder / RUNS).exists() else []
        failed = [run for run in runs if "error" in run.figures]
        if stored.values or len(runs) - len(failed) < len(results):
            runs = _named(results, stored, runs)
            done = {(run.name, run.seed) for run in runs}
            runs += [run for run in failed if (run.name, run.seed) not in done]
            _write_runs(folder / RUNS, runs)
        return _write_page(folder, runs, stored)[0]


def _current(results: Mapping[Key, Any], stored: Cells) -> dict[Key, Any]:
    """By fingerprint and seed, without the runs of release 0.1.0 that a sweep would repeat."""
    outdated = {mark.partition(".")[0] for mark, _ in results if "." in mark}
    for mark, values in stored.values.items():
        if had_other_rates(stored.stack, (stored.shared | values)["steps"]):
            outdated.add(mark)
    kept = (key for key in results if key[0] not in outdated)
    return {(mark.partition(".")[0], seed): results[mark, seed] for mark, seed in kept}


def _named(results: Mapping[Key, Any], stored: Cells, earlier: Sequence[Run]) -> list[Run]:
    """A cell that cells.json lacks is known by its runs in runs.csv, or else by its fingerprint."""
    cells = dict(stored.values)
    listed: dict[tuple[int, Any], list[Run]] = {}
    for run in earlier:
        listed.setdefault((run.seed, run.figures.get("actions_sha256")), []).append(run)
    for (mark, seed), figures in results.items():
        if len(alike := listed.get((seed, figures["actions_sha256"]), [])) == 1:
            cells.setdefault(mark, dict(alike[0].cell))
    for mark, _ in results:
        cells.setdefault(mark, {"cell": mark})
    order = {mark: place for place, mark in enumerate(cells)}
    keys = sorted(results, key=lambda key: (order[key[0]], key[1]))
    return [Run(cells[mark], seed, results[mark, seed]) for mark, seed in keys]


def _write_runs(path: Path, runs: Sequence[Run]) -> None:
    varied = {key: None for run in runs for key in run.cell}
    write_table(path, [{**varied, **run.cell, "seed": run.seed, **run.figures} for run in runs])


def _read_runs(path: Path) -> list[Run]:
    runs = []
    try:
        for row in read_table(path):
            items, split = list(row.items()), list(row).index("seed")
            figures = {k: x if k in _TEXTS else float(x) for k, x in items[split + 1 :] if x}
            runs.append(Run({k: x for k, x in items[:split] if x}, int(row["seed"]), figures))
    except ValueError as error:
        raise InputError(f"cannot read {path}: {error}. Move it away to get a new one") from None
    return runs


def _write_page(folder: Path, runs: Sequence[Run], stored: Cells) -> tuple[str, Table]:
    cells: dict[str, list[Mapping[str, Any]]] = {run.name: [] for run in runs}
    for run in runs:
        if "error" not in run.figures:
            cells[run.name].append(run.figures)
    keys = {key: None for run in runs for key, x in run.figures.items() if x is not None}
    measures = {
        key: [estimate(np.array([one.get(key) for one in cell], float)) for cell in cells.values()]
        for key in keys
        if key not in _TEXTS
    }
    counts = [len(cell) for cell in cells.values()]
    columns = [[_text(mean) for mean in means] for means in measures.values()]
    rows = list(zip(cells, map(str, counts), *columns, strict=True))

    head = ["Cell", "Runs", *map(_title, measures)]
    sections = [Section("Cells", _method(measures, stored), table=Table(head, rows))]
    if measures and len(cells) <= PLOTTED:
        sections.append(
            Section("Means", "The table's figures, a panel each.", _plot(list(cells), measures))
        )
    if failed := [[r.name, r.seed, r.figures["error"]] for r in runs if "error" in r.figures]:
        table = Table(["Cell", "Seed", "Error"], failed[:50])
        sections.insert(0, Section("Failed runs", "The same sweep tries them again.", table=table))

    seeds = sorted({run.seed for run in runs})
    lead = f"{counted(sum(counts), 'run')} finished."
    if (planned := stored.seeds * len(stored.values)) >= max(len(runs), 1):
        lead = f"{sum(counts)} of {counted(planned, 'run')} finished."
    facts = {"stack": stored.stack} if stored.stack else {}
    if seeds:
        facts["seeds"] = f"{seeds[0]} to {seeds[-1]}" if seeds[1:] else str(seeds[0])
    whose = " The settings below are the first cell's." * bool(stored.shared)
    write_text(
        folder / REPORT, page("curiobot sweep", lead + whose, sections, facts, stored.shared)
    )
    return lead, Table(["Cell", "Runs", *measures], rows)


def _method(measures: Mapping[str, list[Estimate]], stored: Cells) -> str:
    text = "Means over seeds."
    if any(mean.low < mean.high for means in measures.values() for mean in means):
        text = "Means over seeds, with a 95% interval where several seeds gave different values."
    if not any(key.endswith("_per_1000") for key in measures):
        return text
    if stored.values:
        return f"{text} Rates are from the last 1000 steps, or from the whole of a shorter run."
    return (
        f"{text} If release 0.1.0 made these runs, a rate is from the last whole block of 1000 "
        "steps, counted from step 0. Run the sweep into this folder again for the final rates."
    )


def _title(key: str) -> str:
    return re.sub("[_.]", " ", key).capitalize()


def _text(mean: Estimate) -> str:
    if math.isnan(mean.value):
        return ""
    return f"{mean if mean.low < mean.high else Estimate(mean.value):.4g}"


def _plot(names: list[str], measures: Mapping[str, list[Estimate]]) -> Figure:
    rows, places = math.ceil(len(measures) / 2), np.arange(len(names))
    figure, grid = new_figure(rows, 2, rows * (0.8 + 0.4 * len(names)), squeeze=False)
    for axes, (key, means) in zip(grid.flat, measures.items(), strict=False):
        value, low, high = np.transpose(means)
        axes.hlines(places, low, high, color=BLUE)
        axes.plot(value, places, "o", color=BLUE)
        for place, name in enumerate(names):
            short = name if len(name) <= LONGEST_NAME else re.sub(r"\S+ = ", "", name)
            at: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "in_layout": False}
            axes.text(0.01, place - 0.2, short[-LONGEST_NAME:], size=8, parse_math=False, **at)
        axes.set(yticks=[], ylim=(len(names) - 0.6, -0.7))
        axes.set_title(_title(key), size=10)
    for axes in grid.flat[len(measures) :]:
        axes.set_visible(False)
    return figure
