"""Writes reference.md from the code:  python -m docs.reference"""

from pathlib import Path

from curiobot.core.settings import describe
from curiobot.jobs import make_plan
from curiobot.nodes.base.ports import PLOTTED
from curiobot.nodes.base.protocol import SERVICES, TOPICS
from curiobot.nodes.bringup.launch_names import ARGUMENTS, REPLAY_ARGUMENTS
from curiobot.nodes.conversions.messages import codec
from curiobot.nodes.graph import roles, signals
from curiobot.runs.robots import ROBOTS, end_nodes
from curiobot.runs.settings import RunSettings
from curiobot.stacks import STACKS, find_stack

PAGE = Path(__file__).with_suffix("") / "settings.md"


def table(head, rows):
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join(
        "| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines
    )


def code(*names):
    return ", ".join(f"`{name}`" for name in names)


def shown(value):
    if value == "":
        return ""
    return code(str(value).lower() if isinstance(value, bool) else value)


def meaning(entry):
    return entry.meaning + (f" ({entry.unit})" if entry.unit else "")


def graph_sections(name):
    plan = make_plan(name, {"preset": "robust"})
    nodes, known = roles(plan), signals(plan)

    def topics(names):
        return code(*(known[name].topic for name in names))

    yield f"### Nodes of {name}"
    yield table(
        ["Node", "Subscribes", "Publishes"],
        [[code(node), topics(role.reads), topics(role.writes)] for node, role in nodes.items()],
    )
    ends = [
        [code(robot), code(*end_nodes(plan.stack, row)) or "Your own"]
        for robot, row in ROBOTS.items()
    ]
    yield table(["Robot", "Nodes in place of the simulator"], ends[1:])
    yield f"### Topics of {name}"
    rows = []
    for node, role in nodes.items():
        for kind, topic, text in (known[signal] for signal in role.writes):
            fields = getattr(kind, "_fields", ())
            detail = f": {code(*fields)}" if fields else ""
            detail += (
                f"; 32-bit floats, {' x '.join(map(str, kind))}" if type(kind) is tuple else ""
            )
            rows.append([code(topic), code(codec(kind).message.__name__), text + detail])
            rows += [
                [code(f"{node}/{f}"), "`Float32`", "For plots"] for f in fields if f in PLOTTED
            ]
    yield table(["Topic", "Type", "Meaning"], rows)


def protocol_sections():
    yield "### The supervisor's topics and services"
    yield "A `String` holds a JSON object with the fields that are listed."
    rows = []
    for topic in TOPICS:
        fields = getattr(topic.value, "__annotations__", ())
        detail = f". Fields: {code(*fields)}" if fields else ""
        rows.append([code(topic.name), code(topic.message.__name__), topic.meaning + detail])
    yield table(["Topic", "Type", "Meaning"], rows)
    rows = [[code(name), code(kind.__name__), meaning] for name, kind, meaning in SERVICES]
    yield table(["Service", "Type", "Meaning"], rows)


def stack_settings(name):
    stack = find_stack(name)
    paper, robust = (make_plan(name, {"preset": preset}).values() for preset in ("paper", "robust"))
    rows = [
        [
            code(entry.key),
            shown(paper[entry.key]) + " †" * entry.paper,
            shown(robust[entry.key]) if robust[entry.key] != paper[entry.key] else "",
            entry.allowed,
            meaning(entry),
        ]
        for entry in describe(stack.settings)
    ]
    yield f"## Settings of {name}"
    yield "† marks a value that the paper gives. `robust` is shown where it differs."
    yield table(["Setting", "`paper`", "`robust`", "Range", "Meaning"], rows)


def sections():
    yield "# Reference"
    yield "`python -m docs.reference` writes this page from the code."
    yield "## Nodes and topics"
    yield (
        "These are the `robust` graphs in simulation. Every topic is relative to the run's "
        "namespace. The supervisor's services are under [controls](../how-to/run.md#controls)."
    )
    for name in STACKS:
        yield from graph_sections(name)
    yield from protocol_sections()
    yield "## Launch arguments"
    for files, arguments in ("gaze and explore", ARGUMENTS), ("replay", REPLAY_ARGUMENTS):
        yield table([f"Of {files}", "Meaning"], [[code(k), text] for k, text in arguments.items()])
    yield "## Settings of a run"
    yield "Each setting is a ROS parameter, a key of `--set` and a key of a parameter file."
    defaults = [make_plan(name).values() for name in STACKS]
    rows = [
        [
            code(entry.key),
            " or ".join(dict.fromkeys(shown(values[entry.key]) for values in defaults)),
            entry.allowed,
            meaning(entry),
        ]
        for entry in describe(RunSettings)
    ]
    yield table(["Setting", "Default, for gaze or explore", "Range", "Meaning"], rows)
    for name in STACKS:
        yield from stack_settings(name)


def text():
    return "\n\n".join(sections()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(text(), encoding="utf-8")
