"""The paper's three figures for any study, with learning curves and training curves."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes

from depspectrum.analysis.covariates import residuals_on_size
from depspectrum.analysis.crossover import Crossover
from depspectrum.analysis.curves import Curve
from depspectrum.analysis.evidence import CELL
from depspectrum.analysis.trends import Trend
from depspectrum.config.studies import COVARIATES
from depspectrum.reporting.comparison_tables import capacity_data
from depspectrum.reporting.figure import (
    GREY,
    Figure,
    label,
    legend,
    look,
    named_points,
    nth_look,
    panels,
    size_axis,
)
from depspectrum.reporting.subject import StudyRecords, Subject
from depspectrum.reporting.wording import number

SIZE = "Training sentences (log scale)"


def learning_curves(subject: Subject) -> Figure | None:
    means = subject.findings.means.dropna(subset="mean").sort_values("train_sentences")
    sizes = means.groupby("treebank", sort=False)["train_sentences"].unique()
    treebanks = [name for name in sizes.index if len(sizes[name]) > 1]
    if not treebanks:
        return None
    metrics = subject.findings.evidence.metrics if len(treebanks) == 1 else ["las"]
    views = [(treebank, metric) for treebank in treebanks for metric in metrics]
    drawing, grid = panels(subject, len(views), share_y="upos" not in metrics)
    for axes, (treebank, metric) in zip(grid, views, strict=True):
        rows = means[(means["treebank"] == treebank) & (means["metric"] == metric)]
        for model, line in rows.groupby("model", sort=False):
            x, y, spread = line["train_sentences"], line["mean"], line["sd"].fillna(0)
            axes.errorbar(x, y, spread, capsize=2, **look(subject, model))
        size_axis(axes, sizes[treebank].tolist())
        label(axes, f"{subject.treebank(treebank)}, {metric.upper()}", SIZE, "Score (%)")
    legend(drawing, [(subject.model(model), look(subject, model)) for model in subject.models])
    caption = "Mean test score, with one standard deviation over seeds."
    return Figure("learning_curves", "Scores by training size", caption, drawing)


def error_rates(subject: Subject) -> Figure:
    findings, title = subject.findings, "Figure 1. Relative error rate by size"
    if findings.rer["rer"].isna().all():
        return Figure("rer", title, "Not drawn: no two models can be compared.", None)
    cells = sorted(findings.cells, key=lambda cell: cell[1])
    metrics = [metric for metric in findings.evidence.metrics if findings.pairs_with(metric)]
    row_height = max(0.3, 0.07 * len(findings.pairs))
    drawing, grid = panels(subject, len(metrics), height=1.3 + row_height * len(cells))
    rates = findings.rer.set_index(["metric", "baseline", "model", "treebank", "train_sentences"])
    found = rates["rer"].to_dict()
    styles: list[dict[str, Any]] = [
        look(subject, rival)
        | {"linestyle": "", "fillstyle": "full" if baseline == findings.pairs[0][0] else "none"}
        for baseline, rival in findings.pairs
    ]
    for axes, metric in zip(grid, metrics, strict=True):
        for index, (pair, style) in enumerate(zip(findings.pairs, styles, strict=True)):
            rows = np.arange(len(cells)) + 0.6 * ((index + 0.5) / len(styles) - 0.5)
            values = [found.get((metric, *pair, *cell), np.nan) for cell in cells]
            axes.hlines(rows, 0, values, color=style["color"], linewidth=0.8)
            axes.plot(values, rows, **style)
        axes.axvline(0, color=GREY, linewidth=1)
        axes.set_yticks(range(len(cells)), [f"{subject.treebank(t)}, {n:,}" for t, n in cells])
        axes.set_ylim(len(cells) - 0.5, -0.5)
        label(axes, metric.upper(), "← fewer errors    RER    more →", "")
    legend(drawing, list(zip(map(subject.rival, findings.pairs), styles, strict=True)))
    caption = "Errors relative to the baseline's, from the smallest training set to the largest."
    return Figure("rer", title, caption, drawing)


def scaling(subject: Subject) -> Figure:
    title = "Figure 2. Where the models cross"
    trends = [trend for trend in _las_trends(subject) if trend.line is not None]
    curves = [curve for curve in subject.findings.curves if curve.contrast.metric != "uas"]
    if not trends and not curves:
        notes = [trend.notes[0] for trend in _las_trends(subject)]
        return Figure("scaling", title, _why_not(subject, notes), None)
    drawing, grid = panels(subject, len(trends) + len(curves), 3.4, not (trends and curves))
    for axes, trend in zip(grid, trends, strict=False):
        _draw_trend(subject, axes, trend)
    for axes, curve in zip(grid[len(trends) :], curves, strict=True):
        _draw_curve(subject, axes, curve)
    caption = (
        "Below zero the baseline is beaten. The shaded band is the 95% confidence band. "
        "A star marks a crossover, and the bar through it the sizes at which the band holds zero."
    )
    return Figure("scaling", title, caption, drawing)


def partial_regression(subject: Subject) -> Figure:
    findings, name = subject.findings, COVARIATES[subject.findings.covariate]
    title = f"Figure 3. {name}, once size is accounted for"
    effects = {
        t.contrast: findings.effects[t.contrast, findings.covariate] for t in _las_trends(subject)
    }
    fitted = [(contrast, e.beta, e.points) for contrast, e in effects.items() if e.beta is not None]
    if not fitted:
        return Figure("mattr", title, _why_not(subject, [e.note for e in effects.values()]), None)
    drawing, grid = panels(subject, len(fitted), height=3.4)
    for axes, (contrast, beta, points) in zip(grid, fitted, strict=True):
        x, y = (residuals_on_size(points, column) for column in ("z", "rer"))
        ends = np.array([x.min(), x.max()])
        style = look(subject, contrast.rival)
        axes.plot(ends, beta * ends, color=style["color"], linestyle=style["linestyle"])
        named_points(axes, pd.DataFrame({"x": x, "y": y, "name": points["treebank"]}), style)
        heading = f"{subject.rival(contrast)}, β = {number(beta, 3)}"
        label(axes, heading, f"{name}: z-score, residual", "RER (LAS), residual")
    caption = "Both variables are residuals from a regression on log size."
    return Figure("mattr", title, caption, drawing)


def capacity(subject: Subject) -> Figure | None:
    cells = capacity_data(subject).groupby(CELL, sort=False)
    if not len(cells):
        return None
    drawing, grid = panels(subject, len(cells))
    styles = {name: nth_look(index) for index, name in enumerate(subject.series)}
    for axes, ((treebank, size), models) in zip(grid, cells, strict=True):
        for name, line in models.groupby("series", sort=False):
            x, spread = line["parameters"] / 1e6, line["las_sd"].fillna(0)
            axes.errorbar(x, line["las"], spread, capsize=2, **styles[name])
        heading = f"{subject.treebank(treebank)}, {size:,} sentences"
        label(axes, heading, "Trained weights (millions)", "LAS")
    legend(drawing, list(styles.items()))
    caption = "Mean test score, with one standard deviation over seeds."
    return Figure("capacity", "LAS against the number of weights", caption, drawing)


def training_curves(subject: Subject, study: StudyRecords) -> Figure | None:
    runs = {
        key: run for key, run in study.runs.items() if run.best and run.best.dev_las is not None
    }
    if not runs:
        return None
    cells = subject.findings.cells
    drawing, grid = panels(subject, len(cells), height=2.6)
    by_cell = dict(zip(cells, grid, strict=True))
    for key, run in runs.items():
        if best := run.best:
            las = [epoch.dev_las or 0 for epoch in run.history]
            style = look(subject, key.model)
            style.update(linewidth=1, markevery=[best.epoch - 1])
            by_cell[key.treebank, run.train.sentences].plot(range(1, len(las) + 1), las, **style)
    for (treebank, size), axes in by_cell.items():
        axes.xaxis.set_major_locator(ticker.MaxNLocator(6, integer=True))
        label(axes, f"{subject.treebank(treebank)}, {size:,} sentences", "Epoch", "Dev LAS")
    models = dict.fromkeys(key.model for key in runs)
    legend(drawing, [(subject.model(model), look(subject, model)) for model in models])
    caption = "One line a seed. The marker is the epoch whose weights were kept."
    return Figure("training_curves", "Training curves", caption, drawing)


def _draw_trend(subject: Subject, axes: Axes, trend: Trend) -> None:
    assert trend.line is not None
    style, points = look(subject, trend.contrast.rival), trend.points
    sizes = np.geomspace(points["train_sentences"].min(), points["train_sentences"].max(), 100)
    fitted = trend.line[0] + trend.line[1] * np.log10(sizes)
    if trend.covariance is not None:
        margin = trend.margin(np.log10(sizes))
        axes.fill_between(
            sizes, fitted - margin, fitted + margin, color=style["color"], alpha=0.15, lw=0
        )
    axes.plot(sizes, fitted, color=style["color"], linestyle=style["linestyle"])
    size_axis(axes)
    named = {"x": points["train_sentences"], "y": points["rer"], "name": points["treebank"]}
    named_points(axes, pd.DataFrame(named), style)
    bounded = trend.crossover.low and trend.crossover.high and not trend.extrapolates
    _mark(axes, trend.crossover if bounded else Crossover(), sizes[0], sizes[-1])
    label(axes, subject.rival(trend.contrast), SIZE, "RER (LAS)")


def _draw_curve(subject: Subject, axes: Axes, curve: Curve) -> None:
    style = look(subject, curve.contrast.rival)
    if curve.margin is not None:
        low, high = curve.lead - curve.margin, curve.lead + curve.margin
        axes.fill_between(curve.sizes, low, high, color=style["color"], alpha=0.15, lw=0)
    axes.plot(curve.observed, np.interp(curve.observed, curve.sizes, curve.lead), **style)
    size_axis(axes, curve.observed)
    ends = curve.observed if curve.margin is not None else [curve.crossover.size or 0]
    _mark(axes, curve.crossover, ends[0], ends[-1])
    place = f"{subject.treebank(curve.treebank)}, {curve.contrast.metric.upper()}"
    heading = f"{subject.rival(curve.contrast)}: {place}"
    label(axes, heading, SIZE, "The baseline's lead (points)")


def _mark(axes: Axes, crossover: Crossover, smallest: float, largest: float) -> None:
    axes.axhline(0, color=GREY, linewidth=1)
    if crossover.size is not None:
        ends = [max(crossover.low or 0, smallest), min(crossover.high or largest, largest)]
        along_the_foot = axes.get_xaxis_transform()
        axes.axvline(crossover.size, ymin=0.04, color=GREY, linewidth=0.8, linestyle=":")
        axes.plot(ends, [0.04, 0.04], "|-", color="black", transform=along_the_foot)
        axes.plot(crossover.size, 0.04, "*", color="black", markersize=11, transform=along_the_foot)
        text = f"crossover at {number(crossover.size)}"
        axes.text(0.98, 0.97, text, transform=axes.transAxes, ha="right", va="top")


def _las_trends(subject: Subject) -> list[Trend]:
    return [trend for trend in subject.findings.trends if trend.contrast.metric == "las"]


def _why_not(subject: Subject, notes: list[str]) -> str:
    if not subject.findings.pairs:
        return "Not drawn: there is only one model."
    cause = notes[0].partition(": ")[2] if notes else "it compares languages, and there is only one"
    return f"Not drawn: {cause}."
