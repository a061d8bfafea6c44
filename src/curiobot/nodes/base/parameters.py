"""Settings as described ROS parameters."""

import math
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.node import Node

from curiobot.core.settings import Description
from curiobot.runs.plan import Plan, descriptions


def declare_settings(node: Node, plan: Plan, sections: tuple[str, ...] | None) -> None:
    """Declare the sections or keys in `sections`, or all: read-only, so a run stays repeatable."""
    values = plan.values()
    declared: list[Any] = [
        (entry.key, values[entry.key], _descriptor(entry, values[entry.key]))
        for entry in descriptions(plan.stack)
        if (sections is None or entry.key in sections or entry.key.split(".")[0] in sections)
        and not node.has_parameter(entry.key)  # use_sim_time
        and values[entry.key] not in (None, [])  # ROS has no type for these
    ]
    node.declare_parameters("", declared, ignore_override=True)


def _descriptor(entry: Description, value: Any) -> ParameterDescriptor:
    unit = f" [{entry.unit}]" if entry.unit else ""
    origin = " The paper gives this value." if entry.paper and value == entry.default else ""
    descriptor = ParameterDescriptor(
        description=f"{entry.meaning}{unit}.{origin}",
        additional_constraints=entry.allowed,
        read_only=True,
    )
    low = entry.bounds.get("ge", entry.bounds.get("gt", -math.inf))
    high = entry.bounds.get("le", entry.bounds.get("lt", math.inf))
    if math.isfinite(high - low) and type(value) is int:
        descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=int(high))]
    elif math.isfinite(high - low) and type(value) is float:
        span = FloatingPointRange(from_value=float(low), to_value=float(high))
        descriptor.floating_point_range = [span]
    return descriptor
