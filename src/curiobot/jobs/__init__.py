"""From what a user asks for to a finished run folder. Here stacks, bags and plans meet."""

from collections.abc import Mapping
from typing import Any

from curiobot.jobs.request import make_job as make_job
from curiobot.runs.plan import Plan, build_plan
from curiobot.stacks import find_stack


def make_plan(stack: str, *layers: Mapping[str, Any], scene: Any = None) -> Plan:
    """`build_plan`, for the stack of that name."""
    return build_plan(find_stack(stack), *layers, scene=scene)
