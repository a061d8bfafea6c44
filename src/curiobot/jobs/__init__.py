"""Work that is asked for by a stack's name. Here stacks, bags and the run machinery meet."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from curiobot.core.state import State
from curiobot.runs.plan import Plan, build_plan
from curiobot.runs.request import Job, build_job
from curiobot.runs.stack import Stack
from curiobot.stacks import find_stack


class _Bags:
    """Most runs read no bag, so its libraries load late."""

    def start(self, plan: Plan) -> State:
        from curiobot.bags.recording import recorded_start

        return recorded_start(plan)

    def actions(self, stack: Stack, source: Path) -> Iterator[Sequence[float]]:
        from curiobot.bags.actions import executed_actions

        return executed_actions(stack, source)


def make_plan(stack: str, *layers: Mapping[str, Any], scene: Any = None) -> Plan:
    """`build_plan`, for the stack of that name."""
    return build_plan(find_stack(stack), *layers, scene=scene)


def job_of(plan: Plan, out: Path | None = None, resume: Path | None = None) -> Job:
    """The job of a plan that needs no more checking."""
    return Job(plan, _Bags(), out, resume)


def make_job(
    stack: str,
    values: Mapping[str, Any],
    params: Path | None = None,
    out: Path | None = None,
    resume: Path | None = None,
    *,
    namespace: str | None = None,
) -> Job:
    """`values` override the parameter file, which overrides the settings of a resumed run."""
    return build_job(find_stack(stack), _Bags(), values, params, out, resume, namespace)
