"""The paper's figures, as drawn in both run reports and studies."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from curiobot.analysis.explore import metrics
from curiobot.analysis.figures import label
from curiobot.analysis.page import BLUE, GREEN, GREY, ORANGE, VERMILION, new_figure
from curiobot.analysis.words import counted
from curiobot.core.arrays import Floats
from curiobot.runs.log import Log

INK = {"red": VERMILION, "green": GREEN, "blue": BLUE, "yellow": ORANGE}
MOST_POINTS = 200  # in a line
MOST_DOTS = 3000


def window_of(log: Log) -> int:
    steps = len(log["step"])
    return max(min(metrics.WINDOW, steps // 20), steps // MOST_POINTS, 1)


def plot_windows(axes: Axes, log: Log, values: Floats, style: str = "-", **line: object) -> None:
    steps, means = (metrics.window_means(v, window_of(log)) for v in (log["step"], values))
    axes.plot(steps, means, style, **line)  # type: ignore[arg-type]


def plot_focus(axes: Axes, log: Log, colours: Sequence[str], colour: str) -> None:
    """How often a colour was chosen, and chosen while in view (Figs. 4 to 6)."""
    for events, style in [(metrics.chosen, "-"), (metrics.matched, ":")]:
        percent = 100 * events(log, colours, colour)
        plot_windows(axes, log, percent, style, color=INK[colour], label=events.__name__)
    axes.set(xlabel="step", ylabel="% of steps", ylim=(0, None))
    axes.legend(frameon=False, fontsize=8, ncols=2)


def gas_figure(
    moments: Sequence[tuple[int, Floats, np.ndarray]], inputs: Floats | None, names: Sequence[str]
) -> Figure:
    """The units and edges at each step, on the last units' two principal components (Fig. 7).

    `inputs` has a sensorimotor vector for each step, whose first columns say if `names` are seen.
    """
    centre = moments[-1][1].mean(axis=0)
    basis = np.linalg.svd(moments[-1][1] - centre)[2][:2].T
    figure, grid = new_figure(2, 3, height=5.6, sharex=True, sharey=True)
    for place, axes in enumerate(grid.flat):
        axes.set_axis_off()
        axes.set_visible(place < len(moments))
        axes.margins(0.15)
    for axes, (step, units, edges) in zip(grid.flat, moments, strict=False):
        if inputs is not None:
            shown = inputs[: step + 1 : 1 + step // MOST_DOTS]
            dots, seen = (shown - centre) @ basis, shown[:, : len(names)] > 0.5
            axes.scatter(*dots.T, s=3, color="#bbb", linewidths=0)
            for kind in np.unique(seen, axis=0):
                at = dots[(seen == kind).all(axis=1)].mean(axis=0)
                name = "+".join(np.array(names)[kind]) or "nothing"
                label(axes, name, at, color=VERMILION, zorder=4)
        points = (units - centre) @ basis
        axes.add_collection(LineCollection(list(points[edges]), colors=GREY, linewidths=0.5))
        axes.scatter(*points.T, s=12, color=BLUE, zorder=3)
        axes.set_title(f"Step {step}: {counted(len(units), 'category', 'categories')}", size=10)
    return figure
