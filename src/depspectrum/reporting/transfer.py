"""The exhibits on transfer: each source's score on each target."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib import figure, patches

from depspectrum.reporting.figure import Figure
from depspectrum.reporting.subject import Subject
from depspectrum.reporting.table import Best, Table, Text
from depspectrum.reporting.wording import listed, number, plural

_CONDITION = ["model", "size", "shots"]


def heat_map(subject: Subject) -> Figure:
    views = list(_matrices(subject, "las"))
    sources, targets = views[0][1].shape
    columns = min(len(views), max(1, 12 // (targets + 1)))
    rows = -(-len(views) // columns)
    size = (min(9, 2.6 + 0.62 * targets * columns), 0.9 + rows * (0.7 + 0.3 * sources))
    drawing = figure.Figure(figsize=size, layout="constrained")
    grid = list(drawing.subplots(rows, columns, squeeze=False, sharey=True).flat)
    for unused in grid[len(views) :]:
        unused.remove()
    for number_drawn, (axes, (title, means, seen)) in enumerate(zip(grid, views, strict=False)):
        image = axes.imshow(means, cmap="Blues", vmin=0, vmax=100, aspect="auto")
        for (row, column), las in np.ndenumerate(means):
            colour = "white" if las > 60 else "black"
            axes.text(column, row, number(las, 1), ha="center", va="center", size=8, color=colour)
            if seen.iloc[row, column]:
                box = patches.Rectangle((column - 0.45, row - 0.42), 0.9, 0.84, fill=False)
                axes.add_patch(box)
        named = number_drawn >= len(views) - columns
        names = [name if named else "" for name in means.columns]
        axes.set_xticks(range(targets), names, rotation=35, ha="right", rotation_mode="anchor")
        axes.set_yticks(range(sources), means.index)
        axes.set(title=title.replace(", ", ",\n", 1))
        axes.grid(False)
    drawing.supxlabel("Target", size=9)
    drawing.supylabel("Source", size=9)
    drawing.colorbar(image, ax=grid[: len(views)], label="LAS", aspect=30)
    caption = "Mean LAS over seeds. In a box, the source holds the target's own training set."
    return Figure("transfer", "Transfer from source to target", caption, drawing)


def transfer_table(subject: Subject, metric: str) -> Table:
    rows = []
    for title, means, seen in _matrices(subject, metric):
        unseen = means.mask(seen)
        for source, row in means.iterrows():
            cells = [
                f"({number(value, 1)})"
                if seen.loc[source, target]
                else (Best if value == unseen[target].max() else str)(number(value, 1))
                for target, value in row.items()
            ]
            rows.append([title, source, *cells, number(unseen.loc[source].mean(), 1)])
    caption = (
        "Means over seeds, with each target's best source in bold. In brackets, the source holds "
        "the target's own training set. A row's mean leaves those out."
    )
    headings = [Text("Model"), Text("Source"), *means.columns, "Mean"]
    title = f"Transfer, {metric.upper()}"
    return Table(f"transfer_{metric}", title, subject.caption(caption), headings, rows)


def best_sources(subject: Subject) -> Iterator[str]:
    for title, means, seen in _matrices(subject, "las"):
        unseen = means.mask(seen).dropna(axis=1, how="all")
        picks = [
            f"{column.idxmax()} for {target} ({number(column.max(), 1)} LAS)"
            for target, column in unseen.items()
        ]
        if picks:
            yield f"{title}: the highest-scoring other source is {listed(picks)}."


def _matrices(subject: Subject, metric: str) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame]]:
    """For each model, size and number of shots: its title, its means, and which were seen."""
    every = subject.transfers
    shape = {"index": every["source"].unique(), "columns": every["target"].unique()}
    for (model, size, shots), runs in every.sort_values("shots", kind="stable").groupby(
        _CONDITION, sort=False
    ):
        cells = runs.groupby(["source", "target"])
        means = cells[metric].mean().unstack().reindex(**shape)
        seen = cells["seen"].max().unstack().reindex(**shape) == 1
        names = {"index": subject.transfer_name, "columns": subject.transfer_name}
        sized = f" on {size} sentences" if every["size"].nunique() > 1 else ""
        after = f"after {plural(shots, 'target sentence')}" if shots else "with no target data"
        yield f"{subject.model(model)}{sized}, {after}", means.rename(**names), seen.rename(**names)
