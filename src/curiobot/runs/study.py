"""Studies: many runs on all cores, boiled down to claims with intervals."""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from curiobot import __version__
from curiobot.core.errors import InputError, RunError, suggestion
from curiobot.runs.batch import run_batch
from curiobot.runs.files import REPORT, SUMMARY, write_json, write_text
from curiobot.runs.folder import new_folder
from curiobot.runs.page import Section, Table, page
from curiobot.runs.tables import write_table

# Each is `study(seeds: range) -> Findings`.
STUDIES = {
    "gaze-paper": "curiobot.runs.gaze.paper_study:study",
    "gaze-robust": "curiobot.runs.gaze.robust_study:study",
    "gaze-ablation": "curiobot.runs.gaze.ablation_study:study",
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
    """`work(*job)` for each job, in order. A missing run would bias a study, so it stops."""
    results = {}
    for job, result, error in run_batch(work, jobs, label):
        if error:
            raise RunError(f"run {jobs[job]!r:.100} failed: {error}")
        results[job] = result
    return [results[job] for job in range(len(jobs))]


def claims_table(claims: Sequence[Claim]) -> Table:
    return Table(("Claim", "Measured [95% interval]", "Holds"), [claim.cells for claim in claims])


def run_study(name: str, seeds: int, out: Path | None) -> tuple[Findings, Path]:
    if (name := name.lower()) not in STUDIES:
        raise InputError(f"unknown study '{name}'; {suggestion(name, STUDIES)}")
    folder = new_folder(out, name)
    used = range(FIRST_SEED, FIRST_SEED + seeds)
    findings: Findings = pkgutil.resolve_name(STUDIES[name])(used)
    claims = findings.claims

    write_table(folder / "runs.csv", findings.runs)

    facts = {"curiobot": __version__, "seeds": f"{used[0]} to {used[-1]}"}
    summary = {"format_version": FORMAT_VERSION, "study": name, **facts}
    write_json(folder / SUMMARY, summary | {"claims": [claim._asdict() for claim in claims]})

    judged = [bool(claim.holds) for claim in claims if claim.holds is not None]
    lead = f"{sum(judged)} of {len(judged)} claims hold over {seeds} seeds."
    sections = [Section("Claims", findings.method, table=claims_table(claims)), *findings.sections]
    write_text(folder / REPORT, page(f"curiobot study {name}", lead, sections, facts))
    return findings, folder
