"""Studies and sweeps as seen from a terminal."""

import signal
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from curiobot.runs.batch import on_cluster
from curiobot.runs.files import REPORT
from curiobot.runs.page import Table
from curiobot.runs.study import claims_table, run_study
from curiobot.runs.sweep import run_sweep, sweep_folder
from curiobot.runs.sweep_files import read_sweep
from curiobot.runs.sweep_report import write_report


def _show(table: Table, folder: Path) -> None:
    shown = RichTable(box=box.HORIZONTALS, show_lines=True)
    for title in table.head:
        shown.add_column(Text(title), overflow="fold")
    for row in table.rows:
        shown.add_row(*map(Text, row))
    Console().print(shown)
    print(f"Report: {(folder / REPORT).resolve()}")


def show_study(name: str, seeds: int, out: Path | None, scheduler: str | None) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the workers end too
    try:
        with on_cluster(scheduler):
            findings, folder = run_study(name, seeds, out)
    except KeyboardInterrupt:
        print("The study was interrupted.")
        return 1
    _show(claims_table(findings.claims), folder)
    return 0


def show_sweep(file: Path, out: Path | None, scheduler: str | None) -> int:
    sweep = read_sweep(file)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with on_cluster(scheduler):
        folder = sweep_folder(out)
        try:
            swept = run_sweep(sweep, folder)
        except KeyboardInterrupt:
            print(f"The sweep was interrupted. Carry on with: --out {folder}")
            return 1
    if swept.reused:
        print(f"{swept.reused} runs were already in {folder}.")
    _show(write_report(sweep, swept), folder)
    if errors := swept.errors:
        print(f"{len(errors)} runs failed, the first with {errors[0]}")
        print(f"Try them again with: --out {folder}")
    return int(bool(errors))
