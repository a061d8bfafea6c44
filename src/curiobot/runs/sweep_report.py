"""A sweep's table of runs, and its report of means with intervals."""

from typing import Any

import numpy as np

from curiobot.runs.files import REPORT, write_text
from curiobot.runs.page import BLUE, Section, Table, new_figure, page
from curiobot.runs.statistics import Estimate, estimate
from curiobot.runs.sweep import Swept
from curiobot.runs.sweep_files import Sweep
from curiobot.runs.tables import write_table

PLOTTED = 40  # cells, at most


def write_report(sweep: Sweep, swept: Swept) -> Table:
    """Writes runs.csv and the report, and gives the report's table."""
    rows = [
        cell.values | {"seed": seed} | run
        for cell, runs in zip(sweep.cells, swept.runs, strict=True)
        for seed, run in zip(sweep.seeds, runs, strict=True)
    ]
    write_table(swept.folder / "runs.csv", rows)

    found = {key: None for runs in swept.runs for run in runs for key in run}
    measures = {
        key: [estimate(np.array([run.get(key) for run in runs], float)) for runs in swept.runs]
        for key in found
        if key not in ("actions_sha256", "error")
    }
    names = [
        ", ".join(f"{k} = {v}" for k, v in cell.values.items()) or "all" for cell in sweep.cells
    ]
    counts = [sum("error" not in run for run in runs) for runs in swept.runs]
    columns = [[_text(mean) for mean in means] for means in measures.values()]
    table = Table(
        ["Cell", "Runs", *measures], list(zip(names, map(str, counts), *columns, strict=True))
    )

    text = (
        "Means over seeds, with 95% bootstrap intervals. Rates are from the last 1000 whole steps."
    )
    sections = [Section("Cells", text, table=table)]
    if len(names) <= PLOTTED:
        sections += [Section(key, "", _plot(names, means)) for key, means in measures.items()]
    if failed := [[row["seed"], row["error"]] for row in rows if "error" in row]:
        text = "The same command tries them again. runs.csv says which cell each belongs to."
        sections.insert(
            0, Section("Failed runs", text, table=Table(["Seed", "Error"], failed[:50]))
        )
    plan = sweep.cells[0].plan
    shared = {
        key: x for key, x in plan.values().items() if key not in (*sweep.cells[0].values, "seed")
    }
    facts = {"stack": plan.stack.name, "seeds": f"{sweep.seeds[0]} to {sweep.seeds[-1]}"}
    lead = f"{sum(counts)} of {len(rows)} runs finished. The settings below are the first cell's."
    write_text(swept.folder / REPORT, page("curiobot sweep", lead, sections, facts, shared))
    return table


def _text(mean: Estimate) -> str:
    return "" if np.isnan(mean.value) else f"{mean:.4g}"


def _plot(names: list[str], means: list[Estimate]) -> Any:
    figure, axes = new_figure(height=0.8 + 0.3 * len(names))
    value, low, high = np.transpose(means)
    places = range(len(names))
    axes.hlines(places, low, high, color=BLUE)
    axes.plot(value, places, "o", color=BLUE)
    axes.set_yticks(places, [name[-70:] for name in names], parse_math=False)
    axes.set_ylim(len(names) - 0.5, -0.5)
    return figure
