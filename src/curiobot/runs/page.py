"""Self-contained HTML pages, for the reports of runs and studies."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import jinja2
from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart for colour-blind readers.
BLUE, VERMILION, GREEN, ORANGE, GREY = "#0072b2", "#d55e00", "#009e73", "#e69f00", "#777777"


class Table(NamedTuple):
    head: Sequence[str]
    rows: Sequence[Sequence[Any]]


class Section(NamedTuple):
    title: str
    text: str
    figure: Figure | None = None
    table: Table | None = None


def new_figure(rows: int = 1, columns: int = 1, height: float = 3.4, **shared: Any) -> Any:
    """A figure as wide as the page, and its axes."""
    figure = Figure(figsize=(9, height), dpi=110, layout="constrained")
    axes = figure.subplots(rows, columns, **shared)
    for plot in figure.axes:
        plot.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _data_uri(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png", metadata={"Software": None})
    return "data:image/png;base64," + base64.b64encode(image.getvalue()).decode()


def page(
    title: str,
    lead: str,
    sections: Sequence[Section],
    facts: Mapping[str, Any],
    settings: Mapping[str, Any] | None = None,
) -> str:
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    templates.filters["data_uri"] = _data_uri
    return templates.get_template("page.html").render(
        title=title, lead=lead, sections=sections, facts=facts, settings=settings
    )


def run_page(
    summary: Mapping[str, Any], sections: Sequence[Section], settings: Mapping[str, Any]
) -> str:
    facts = {key: summary[key] for key in ("preset", "robot", "seed", "steps")}
    facts["status"] = ": ".join(filter(None, [summary["status"], summary["reason"]]))
    facts["steps a second"] = round(summary["steps_per_second"])
    facts["actions"] = summary["actions_sha256"][:12]
    if "notes" in summary:
        facts["notes"] = " ".join(summary["notes"])
    return page(f"curiobot {summary['stack']}", summary["verdict"], sections, facts, settings)
