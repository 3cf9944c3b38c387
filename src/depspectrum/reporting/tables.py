"""The paper's tables for any study, and the table that backs the answer."""

from typing import Any

import numpy as np
import pandas as pd

from depspectrum.analysis.curves import Curve
from depspectrum.analysis.evidence import CELL
from depspectrum.analysis.trends import Trend, z_scores
from depspectrum.config.parsers import GOLD_TAGS
from depspectrum.reporting.subject import Subject
from depspectrum.reporting.table import Best, Table, Text
from depspectrum.reporting.wording import ABSENT, listed, number, p_value

SCALING_COLUMNS = (
    *("model", "metric", "slope", "crossover", "spearman_rho", "spearman_p", "mattr_beta"),
    *("mattr_p", "lrt_chi2", "lrt_p", "crossover_low", "crossover_high", "slope_p", "baseline"),
    *("treebank", "note"),
)
_CELL_HEADINGS = [Text("Treebank"), "Sentences"]


def leaders(subject: Subject) -> Table:
    rows, data = [], []
    for leader in subject.findings.leaders:
        lead, interval, verdict = None, ABSENT, ABSENT
        low = high = None
        if leader.lead:
            lead = leader.lead.value
            if leader.lead.margin is not None:
                low, high = lead - leader.lead.margin, lead + leader.lead.margin
                interval = f"{number(low, 1)} to {number(high, 1)}"
                verdict = "not detectable" if leader.level_with else "clear"
        names = (leader.treebank, leader.size, leader.model, leader.las, leader.runner_up)
        data.append((*names, lead, low, high))
        rows.append(
            [
                *(subject.treebank(leader.treebank), number(leader.size)),
                *(Best(subject.model(leader.model)), number(leader.las, 1)),
                *(subject.model(leader.runner_up or ABSENT), number(lead, 1), interval, verdict),
            ]
        )
    headings = [*_CELL_HEADINGS, Text("Highest"), "LAS", Text("Runner-up"), "Lead"]
    if any(row[-1] != ABSENT for row in rows):
        headings += ["95% interval", Text("Difference")]
        varied = {
            "test sentences": subject.findings.evidence.counts,
            "seeds": subject.findings.means["runs"].max() > 1,
        }
        sources = listed(name for name, present in varied.items() if present)
        caption = (
            f"The interval allows for the choice of {sources}. "
            "A difference is clear if it is so against every other model."
        )
    else:
        caption = "There is no score for each seed, so the leads have no interval."
    columns = [*CELL, "model", "las", "runner_up", "lead", "lead_low", "lead_high"]
    return Table(
        "leaders",
        "The highest mean LAS at each size",
        _caption(subject, caption),
        headings,
        [row[: len(headings)] for row in rows],
        pd.DataFrame(data, columns=columns),
    )


def inputs(subject: Subject) -> Table:
    rows = [
        [subject.model(model), model, listed(subject.given.get(model, ["not recorded"]))]
        for model in subject.models
    ]
    headings: list[str] = [Text("Model"), Text("Name"), Text("Input")]
    caption = "The same input is needed when the model parses new text."
    return Table("inputs", "What each model was given", caption, headings, rows)


def splits(subject: Subject) -> Table:
    columns = ["train_sentences", "dev_sentences", "test_sentences"]
    data = subject.findings.evidence.treebanks.reindex(columns=["language", *columns])
    rows = [[row.language, name, *map(number, row[columns])] for name, row in data.iterrows()]
    headings = [Text("Language"), Text("Treebank"), "Train", "Dev", "Test"]
    caption = (
        _origin(subject) + "Sentences in each part. Smaller training sets are nested in train."
    )
    return Table("splits", "Table 1. Splits", caption, headings, rows, data.reset_index())


def mattr(subject: Subject) -> Table:
    data = subject.findings.evidence.treebanks.reindex(columns=["train_words", "mattr"])
    data = data.assign(mattr_z=z_scores(data["mattr"])).sort_values("mattr", ascending=False)
    rows = [
        [subject.treebank(name), number(words), number(value, 3), number(z, 3, signed=True)]
        for name, words, value, z in data.itertuples()
    ]
    caption = _origin(subject) + (
        "Moving-average type-token ratio of the train part, in windows of 500 words. "
        "A z-score needs several treebanks."
    )
    headings = [Text("Treebank"), "Words", "MATTR", "z-score"]
    return Table(
        "mattr", "Table 2. Morphological complexity", caption, headings, rows, data.reset_index()
    )


def scores(subject: Subject, metric: str) -> Table:
    means = subject.findings.means
    data = means[means["metric"] == metric].drop(columns="metric")
    found = {(t, size, model): (mean, sd) for t, size, model, mean, sd, _ in data.to_numpy()}
    rows = []
    for treebank, size in subject.findings.cells:
        values = [found.get((treebank, size, model), (np.nan, np.nan)) for model in subject.models]
        highest = pd.Series([mean for mean, _ in values]).max()
        row = [subject.treebank(treebank), number(size)]
        for mean, sd in values:
            text = number(mean, 2) + ("" if pd.isna(sd) else f" ± {sd:.2f}")
            row.append(Best(text) if mean == highest else text)
        rows.append(row)
    return Table(
        metric,
        f"Table 3{'a' if metric == 'las' else 'b'}. {metric.upper()}",
        _caption(subject, "Mean ± standard deviation over seeds, with the highest in bold."),
        [*_CELL_HEADINGS, *map(subject.model, subject.models)],
        rows,
        data,
    )


def error_rates(subject: Subject, metric: str) -> Table:
    findings = subject.findings
    data = findings.rer[findings.rer["metric"] == metric]
    found = data.set_index([*CELL, "baseline", "model"])["rer"].to_dict()
    rows = [
        [
            subject.treebank(treebank),
            number(size),
            *(number(found[treebank, size, *pair], 3, signed=True) for pair in findings.pairs),
        ]
        for treebank, size in findings.cells
    ]
    baselines = listed(dict.fromkeys(subject.model(baseline) for baseline, _ in findings.pairs))
    gaps = "".join(f" {ABSENT}: {note}." for note in data["note"].unique() if note)
    caption = f"Extra errors as a share of the errors of {baselines}. Negative favours the column."
    return Table(
        f"rer_{metric}",
        f"Table {4 if metric == 'las' else 5}. Relative error rate, {metric.upper()}",
        _caption(subject, caption + gaps),
        [*_CELL_HEADINGS, *map(subject.rival, findings.pairs)],
        rows,
        data,
    )


def scaling_data(subject: Subject) -> pd.DataFrame:
    findings = subject.findings
    rows = [*map(_trend_row, findings.trends), *map(_curve_row, findings.curves)]
    return pd.DataFrame(rows, columns=SCALING_COLUMNS)


def crossovers(subject: Subject) -> Table:
    findings = subject.findings
    fits: list[Trend | Curve] = [*findings.trends, *findings.curves]
    rows = []
    for fit in fits:
        low, high, size = fit.crossover.low, fit.crossover.high, fit.crossover.size
        rows.append(
            [
                subject.rival(fit.contrast),
                fit.contrast.metric.upper(),
                subject.treebank(fit.treebank) if isinstance(fit, Curve) else "all languages",
                number(size and np.log10(size), 3),
                number(size),
                f"{number(low)} to {number(high)}".replace(ABSENT, "?") if low or high else ABSENT,
                "; ".join(note for note in fit.notes if "MATTR" not in note),
            ]
        )
    caption = "Where a model and its baseline make equally many errors."
    if findings.trends:
        caption += (
            " Over all languages, that is the zero of the fitted line, with Fieller's interval."
        )
    if findings.curves:
        caption += " Within a treebank, the paired difference is interpolated on log size."
    headings = [Text("Model"), Text("Metric"), Text("Over"), "log10", "Sentences", "95% interval"]
    columns = ["model", "metric", "baseline", "treebank", "crossover", "crossover_low"]
    return Table(
        "crossovers",
        "Table 6. Crossovers",
        _caption(subject, caption),
        [*headings, Text("Note")],
        rows,
        scaling_data(subject)[[*columns, "crossover_high", "note"]],
    )


def mixed_models(subject: Subject) -> Table:
    rows = []
    for trend in subject.findings.trends:
        row = _trend_row(trend)
        cells = [subject.rival(trend.contrast), trend.contrast.metric.upper()]
        for value, p, decimals in (
            ("slope", "slope_p", 3),
            ("spearman_rho", "spearman_p", 3),
            ("mattr_beta", "mattr_p", 3),
            ("lrt_chi2", "lrt_p", 2),
        ):
            cells += [number(row.get(value), decimals), p_value(row.get(p))]
        rows.append(cells)
    notes = dict.fromkeys(n for t in subject.findings.trends for n in t.notes if "estimable" in n)
    caption = (
        "RER on log10(sentences) with a random intercept for language, Spearman's ρ, and the "
        "effect of adding MATTR's z-score, with its likelihood-ratio test."
    )
    headings = ["Slope", "p", "ρ", "p", "MATTR β", "p", "χ²(1)", "p"]
    return Table(
        "scaling",
        "Table 7. Size and morphology across languages",
        _caption(subject, caption + "".join(f" {ABSENT}: {note}." for note in notes)),
        [Text("Model"), Text("Metric"), *headings],
        rows,
        scaling_data(subject),
    )


def _common_row(fit: Trend | Curve) -> dict[str, Any]:
    return {
        "model": fit.contrast.rival,
        "baseline": fit.contrast.baseline,
        "metric": fit.contrast.metric,
        "crossover": fit.crossover.size,
        "crossover_low": fit.crossover.low,
        "crossover_high": fit.crossover.high,
        "note": "; ".join(fit.notes),
    }


def _trend_row(trend: Trend) -> dict[str, Any]:
    row = _common_row(trend) | {
        "slope": None if trend.line is None else trend.line[1],
        "slope_p": trend.slope_p,
        "spearman_rho": trend.spearman_rho,
        "spearman_p": trend.spearman_p,
    }
    if effect := trend.mattr:
        row |= {"mattr_beta": effect.beta, "mattr_p": effect.p}
        row |= {"lrt_chi2": effect.lrt_chi2, "lrt_p": effect.lrt_p}
    return row


def _curve_row(curve: Curve) -> dict[str, Any]:
    notes = (*curve.notes, "within one treebank there is no slope, rank or MATTR test")
    return _common_row(curve) | {"treebank": curve.treebank, "note": "; ".join(notes)}


def _origin(subject: Subject) -> str:
    return "From the published figures. " if subject.published else ""


def _caption(subject: Subject, text: str) -> str:
    """A table may travel without its page, so each says whose scores it holds and who had tags."""
    origin = "From the published scores. " if subject.published else ""
    tagged = [subject.model(model) for model, given in subject.given.items() if GOLD_TAGS in given]
    given = f" Given {GOLD_TAGS}: {listed(tagged) or 'none'}." if subject.given else ""
    rule = f" Scoring rule: {subject.study.plan.study.scoring}." if subject.study else ""
    return origin + text + given + rule
