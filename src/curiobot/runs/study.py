"""Studies: many runs on all cores, boiled down to claims with intervals."""

import csv
import io
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from joblib import Parallel, delayed
from rich.console import Console
from rich.progress import track

from curiobot import __version__
from curiobot.core.errors import InputError, suggestion
from curiobot.runs.folder import REPORT, SUMMARY, new_folder, write_json, write_text
from curiobot.runs.page import Section, Table, page

# Each is `study(seeds: range) -> Findings`.
STUDIES = {
    "gaze-paper": "curiobot.runs.gaze.paper_study:study",
    "explore-paper": "curiobot.runs.explore.paper_study:study",
    "explore-robust": "curiobot.runs.explore.robust_study:study",
}
FORMAT_VERSION = 1
FIRST_SEED = 1000  # values were tuned on lower seeds

Result = TypeVar("Result")


class Claim(NamedTuple):
    claim: str
    measured: str
    holds: bool | np.bool_ | None  # None: reported, but there is no threshold to judge it by

    @property
    def cells(self) -> tuple[str, str, str]:
        return (
            self.claim,
            self.measured,
            "" if self.holds is None else "yes" if self.holds else "no",
        )


class Findings(NamedTuple):
    method: str  # one paragraph on how the figures were made
    claims: Sequence[Claim]
    runs: Sequence[Mapping[str, Any]]  # a row of runs.csv for each run
    sections: Sequence[Section] = ()


def in_parallel(
    work: Callable[..., Result], jobs: Sequence[tuple[Any, ...]], label: str = "Runs"
) -> list[Result]:
    """`work(*job)` for each job, in order. LOKY_MAX_CPU_COUNT limits the cores that it takes."""
    results = Parallel(n_jobs=-1, return_as="generator")(delayed(work)(*job) for job in jobs)
    return list(track(results, label, total=len(jobs), console=Console(stderr=True)))


def run_study(name: str, seeds: int, out: Path | None) -> tuple[Findings, Path]:
    if (name := name.lower()) not in STUDIES:
        raise InputError(f"unknown study '{name}'; {suggestion(name, STUDIES)}")
    folder = new_folder(out, name)
    used = range(FIRST_SEED, FIRST_SEED + seeds)
    findings: Findings = pkgutil.resolve_name(STUDIES[name])(used)
    claims = findings.claims

    table = io.StringIO()
    writer = csv.DictWriter(table, list({key: None for run in findings.runs for key in run}))
    writer.writeheader()
    writer.writerows(findings.runs)
    write_text(folder / "runs.csv", table.getvalue())

    facts = {"curiobot": __version__, "seeds": f"{used[0]} to {used[-1]}"}
    summary = {"format_version": FORMAT_VERSION, "study": name, **facts}
    write_json(folder / SUMMARY, summary | {"claims": [claim._asdict() for claim in claims]})

    judged = [bool(claim.holds) for claim in claims if claim.holds is not None]
    lead = f"{sum(judged)} of {len(judged)} claims hold over {seeds} seeds."
    overview = Table(("Claim", "Measured [95% interval]", "Holds"), [c.cells for c in claims])
    sections = [Section("Claims", findings.method, table=overview), *findings.sections]
    write_text(folder / REPORT, page(f"curiobot study {name}", lead, sections, facts))
    return findings, folder
