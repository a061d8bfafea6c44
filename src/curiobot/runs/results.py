"""A run's summary and report, made from its folder."""

import pkgutil
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from curiobot.runs.files import CHECKPOINT, REPORT, STEPS, SUMMARY, write_json, write_text
from curiobot.runs.log import read_log
from curiobot.runs.plan import Plan


def write_results(plan: Plan, folder: Path, summary: dict[str, Any]) -> dict[str, Any]:
    """`summary` says how the run went. What its log shows is added, and the whole returned."""
    log = read_log(folder / STEPS) if summary["steps"] else None
    if log:
        summary |= plan.stack.summarise(plan, log)
    write_json(folder / SUMMARY, summary)

    from curiobot.runs.page import Section, run_page  # Matplotlib is slow to import

    draw = pkgutil.resolve_name(plan.stack.report)
    sections: list[Section] = []
    # The figures run the model again, and what failed the run must not also hide its report.
    with suppress(Exception) if summary["status"] == "failed" else nullcontext():
        sections = draw(plan, log, folder / CHECKPOINT) if log else []
    write_text(folder / REPORT, run_page(summary, sections, plan.values()))
    return summary
