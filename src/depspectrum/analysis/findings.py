"""Every statistic of a study, computed once for the page, the tables and the figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from depspectrum.analysis.crossover import Contrast
from depspectrum.analysis.curves import Curve, fit_curve
from depspectrum.analysis.evidence import CELL, Evidence
from depspectrum.analysis.rer import rer_by_cell, rer_by_run
from depspectrum.analysis.trends import Trend, fit_trend
from depspectrum.analysis.uncertainty import Bootstrap, Estimate


@dataclass(frozen=True)
class Leader:
    """The model with the highest mean LAS in one cell."""

    treebank: str
    size: int
    model: str
    las: float
    runner_up: str | None
    lead: Estimate | None
    level_with: list[str]  # the models that it ties with, or does not detectably beat


@dataclass(frozen=True)
class Findings:
    evidence: Evidence
    pairs: Sequence[tuple[str, str]]
    means: pd.DataFrame  # treebank, train_sentences, model, metric, mean, sd, runs
    rer: pd.DataFrame  # treebank, train_sentences, baseline, model, metric, rer, note
    leaders: list[Leader]
    trends: list[Trend]
    curves: list[Curve]

    @property
    def cells(self) -> list[tuple[str, int]]:
        return list(dict.fromkeys(self.evidence.scores[CELL].itertuples(index=False, name=None)))


def find(evidence: Evidence, pairs: Sequence[tuple[str, str]]) -> Findings:
    """`pairs` are baselines with their rivals."""
    contrasts = [Contrast(*pair, metric) for metric in evidence.metrics for pair in pairs]
    runs = {contrast: rer_by_run(evidence.scores, *contrast) for contrast in contrasts}
    tests = {
        (treebank, metric): _bootstrap(evidence, treebank, metric)
        for treebank in evidence.scores["treebank"].unique()
        for metric in evidence.metrics
    }
    curves = list(_curves(contrasts, tests))
    # A lone treebank's curve says it all. Anything else gets a trend, or the reason for none.
    settled = {curve.contrast for curve in curves} if len(evidence.treebanks) == 1 else set()
    cells = [
        rer_by_cell(runs[each]).assign(baseline=each.baseline, model=each.rival, metric=each.metric)
        for each in contrasts
    ]
    columns = ["treebank", "model", "metric", "rer", "train_sentences", "baseline", "note"]
    return Findings(
        evidence=evidence,
        pairs=pairs,
        means=_means(evidence),
        rer=pd.concat(cells, ignore_index=True)[columns]
        if cells
        else pd.DataFrame(columns=columns),
        leaders=[
            leader
            for (treebank, metric), test in tests.items()
            if metric == "las"
            for leader in _leaders(treebank, test)
        ],
        trends=[fit_trend(c, runs[c], evidence.treebanks) for c in contrasts if c not in settled],
        curves=curves,
    )


def _bootstrap(evidence: Evidence, treebank: str, metric: str) -> Bootstrap:
    rows = evidence.scores[evidence.scores["treebank"] == treebank].dropna(subset=metric)
    groups = rows.groupby(["model", "train_sentences"], sort=False)[metric]
    counts = {(m, size): runs for (t, size, m), runs in evidence.counts.items() if t == treebank}
    return Bootstrap({group: runs.to_numpy(float) for group, runs in groups}, counts, metric)


def _curves(contrasts: list[Contrast], tests: dict[tuple[str, str], Bootstrap]) -> Iterator[Curve]:
    for contrast in contrasts:
        for (treebank, metric), test in tests.items():
            sizes = sorted(
                size
                for model, size in test.index
                if model == contrast.baseline and (contrast.rival, size) in test.index
            )
            if metric == contrast.metric and len(sizes) > 1:
                yield fit_curve(contrast, treebank, sizes, test)


def _leaders(treebank: str, test: Bootstrap) -> Iterator[Leader]:
    means = dict(zip(test.index, test.means, strict=True))
    for size in sorted({size for _, size in means}):
        best, *others = sorted((g for g in means if g[1] == size), key=lambda g: -means[g])
        leads = {other[0]: test.difference(best, other) for other in others}
        level = [model for model, lead in leads.items() if lead.may_be_zero]
        runner_up, lead = next(iter(leads.items()), (None, None))
        yield Leader(treebank, size, best[0], means[best], runner_up, lead, level)


def _means(evidence: Evidence) -> pd.DataFrame:
    groups = evidence.scores.groupby([*CELL, "model"], sort=False)
    tables = []
    for metric in evidence.metrics:
        table = groups[metric].agg(mean="mean", sd="std", runs="count")
        if f"{metric}_sd" in evidence.scores:  # a table of means brings its own
            table["sd"] = table["sd"].fillna(groups[f"{metric}_sd"].first())
        tables.append(table.reset_index().assign(metric=metric))
    return pd.concat(tables, ignore_index=True)
