"""A figure, and the look that all share: each model has its own colour, marker and dash."""

import io
import math
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib import figure, ticker
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from depspectrum.reporting.report_data import ReportData

# Okabe and Ito's colours, ordered so that neighbours also differ in lightness.
_COLOURS = ("#0072B2", "#E69F00", "#000000", "#CC79A7", "#009E73", "#D55E00", "#56B4E9")
_MARKERS = "osD^vPX*"
_DASHES = ("-", "--", ":", "-.", (0, (5, 1, 1, 1, 1, 1)))
GREY = "#666666"
SIZES = "Training sentences (log scale)"
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a name with $ in it stays text
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#ececec",
    "lines.markersize": 5,
    "lines.linewidth": 1.5,
    "pdf.fonttype": 42,
}


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    caption: str
    drawing: figure.Figure | None  # without one, the caption says why

    def encoded(self, extension: str) -> bytes:
        assert self.drawing is not None
        buffer = io.BytesIO()
        with mpl.rc_context(STYLE):
            self.drawing.savefig(buffer, format=extension, dpi=170)
        return buffer.getvalue()


def look(report: ReportData, model: str) -> dict[str, Any]:
    return nth_look(report.models.index(model))


def nth_look(index: int) -> dict[str, Any]:
    return {
        "color": _COLOURS[index % len(_COLOURS)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "linestyle": _DASHES[index % len(_DASHES)],
    }


def panels(
    report: ReportData, count: int, height: float = 3.1, share_y: bool = True
) -> tuple[figure.Figure, list[Axes]]:
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    size = (9 if columns > 1 else 6, 0.3 + height * rows)
    drawing = figure.Figure(figsize=size, layout="constrained")
    grid = list(drawing.subplots(rows, columns, squeeze=False, sharey=share_y).flat)
    for unused in grid[count:]:
        unused.remove()
    if report.published:
        drawing.suptitle("From the published scores", x=0.995, ha="right", size=8, color=GREY)
    return drawing, grid[:count]


def label(axes: Axes, title: str, x: str, y: str) -> None:
    axes.set_title(textwrap.fill(title, 38))
    axes.set_xlabel(x)
    if (place := axes.get_subplotspec()) and place.is_first_col():
        axes.set_ylabel(y)


def legend(drawing: figure.Figure, entries: Sequence[tuple[str, dict[str, Any]]]) -> None:
    longest = 10 + max(len(name) for name, _ in entries)  # in characters, with its line
    drawing.legend(
        [Line2D([], [], **style) for _, style in entries],
        [name for name, _ in entries],
        loc="outside lower center",
        ncols=int(np.clip(15 * drawing.get_figwidth() // longest, 1, 4)),
        frameon=False,
        handlelength=3,
    )


def size_axis(axes: Axes, ticks: Iterable[int] | None = None) -> None:
    axes.set_xscale("log")
    chosen = ticker.FixedLocator(list(ticks)) if ticks else ticker.LogLocator(subs=(1, 3))
    axes.xaxis.set_major_locator(chosen)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_locator(ticker.NullLocator())


def named_points(axes: Axes, points: pd.DataFrame, style: dict[str, Any]) -> None:
    """Plot `x` and `y`, with each `name` on the side of its point that has the most room."""
    axes.plot(points["x"], points["y"], color=style["color"], marker=style["marker"], linestyle="")
    axes.margins(x=0.12)
    axes.autoscale_view()
    places = axes.transData.transform(points[["x", "y"]].to_numpy(float)) * 72 / axes.figure.dpi
    sides = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
    taken = list(places)
    for place, (x, y, name) in zip(places, points.itertuples(index=False), strict=True):
        half = np.array([4 + 2 * len(name), 7])  # of the name's box, in points
        gaps = np.abs((place + sides * half)[:, None] - np.array(taken)) / np.add(half, (6, 0))
        crowding = (1 - gaps.max(2)).clip(min=0).sum(1)
        offset = sides[crowding.round(1).argmin()] * half
        taken.append(place + offset)
        axes.annotate(
            name, (x, y), offset, textcoords="offset points", ha="center", va="center", size=7
        )
