"""A run's summary and report, made from its folder."""

import pkgutil
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from curiobot.analysis.circumstances import is_replay, replay_sentence
from curiobot.runs.files import CHECKPOINT, REPORT, STEPS, SUMMARY, write_json, write_text
from curiobot.runs.log import Log, read_log
from curiobot.runs.plan import Plan


def summarise(plan: Plan, log: Log | None) -> dict[str, Any]:
    """The entries of summary.json that the log shows."""
    found = {"verdict": "The run ended before its first step."}
    if log:
        found = plan.stack.summarise(plan, log)
    if is_replay(plan):
        found["verdict"] = f"{replay_sentence(plan)} {found['verdict']}"
    return found


def write_results(
    plan: Plan, folder: Path, summary: dict[str, Any], without_model: str = ""
) -> dict[str, Any]:
    """`summary` says how the run went. What its log shows is added, and the whole returned.

    `without_model` is a reason not to open the checkpoint or build the model.
    """
    log = read_log(folder / STEPS, summary["steps"]) if summary["steps"] else None
    summary |= summarise(plan, log)
    write_json(folder / SUMMARY, summary)

    from curiobot.analysis.page import page  # Matplotlib is slow to import

    notes = [*_verification(plan, summary), *summary.get("notes", ())]
    if without_model:
        notes.append(f"Figures that need the model are left out: {without_model}.")
    checkpoint = None if without_model else folder / CHECKPOINT
    sections = _sections(plan, log, checkpoint, summary["status"] == "failed") if log else []
    title, facts = f"curiobot {plan.stack.name}", _facts(plan, summary)
    write_text(
        folder / REPORT, page(title, summary["verdict"], sections, facts, plan.values(), notes)
    )
    return summary


def _sections(plan: Plan, log: Log, checkpoint: Path | None, failed: bool) -> Any:
    draw = pkgutil.resolve_name(plan.stack.report)
    # Some figures run the model again, and what failed the run must not also hide its report.
    for source in checkpoint, None:
        with suppress(Exception) if failed else nullcontext():
            return draw(plan, log, source)
    return []


def _verification(plan: Plan, summary: Mapping[str, Any]) -> list[str]:
    if "verification" in summary:
        return [summary["verification"]]
    if is_replay(plan) and plan.run.replay.verify:
        return [f"Not verified: {summary['reason'] or 'the replay left no result of its check'}."]
    return []


def _facts(plan: Plan, summary: Mapping[str, Any]) -> dict[str, Any]:
    facts = {key: summary[key] for key in ("preset", "robot", "seed", "steps")}
    facts["status"] = ": ".join(filter(None, [summary["status"], summary["reason"]]))
    if summary["checkpoint_step"] != summary["steps"]:
        saved = summary["checkpoint_step"]
        facts["checkpoint"] = "none" if saved is None else f"at step {saved}"
    if speed := summary["steps_per_second"]:
        facts["steps a second"] = round(speed) if speed >= 10 else speed
    facts["actions"] = summary["actions_sha256"][:12]
    if is_replay(plan):
        facts["replay of"] = plan.run.replay.source
    return facts
