"""The paper's tables of data and scores for any study, and the table that backs the answer."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from depspectrum.analysis.covariates import z_scores
from depspectrum.analysis.evidence import CELL, METRICS, pieces_column
from depspectrum.config.studies import COVARIATES
from depspectrum.reporting.subject import Subject
from depspectrum.reporting.table import Best, Table, Text
from depspectrum.reporting.wording import ABSENT, interval, listed, number

_CELL_HEADINGS = [Text("Treebank"), "Sentences"]
_RER_NUMBERS = {"las": "Table 4. ", "uas": "Table 5. "}  # as in the paper


def leaders(subject: Subject) -> Table:
    rows, data = [], []
    for leader in subject.findings.leaders:
        lead = leader.lead.value if leader.lead else None
        low, high = leader.lead.ends if leader.lead else (None, None)
        verdict = ABSENT if low is None else "not detectable" if leader.level_with else "clear"
        names = (leader.treebank, leader.size, leader.model, leader.las, leader.runner_up)
        data.append((*names, lead, low, high))
        rows.append(
            [
                *(subject.treebank(leader.treebank), number(leader.size)),
                *(Best(subject.model(leader.model)), number(leader.las, 1)),
                *(subject.model(leader.runner_up or ABSENT), number(lead, 1)),
                *(interval(low, high, 1), verdict),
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
            "A difference is clear if it is so against every other model, with Holm's "
            "correction for the number of rows."
        )
    elif any(leader.runner_up for leader in subject.findings.leaders):
        caption = "There is no score for each seed, so the leads have no interval."
    else:
        caption, headings = "No other model has a score to compare.", headings[:-2]
    columns = [*CELL, "model", "las", "runner_up", "lead", "lead_low", "lead_high"]
    return Table(
        "leaders",
        "The highest mean LAS at each size",
        subject.caption(caption),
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


def complexity(subject: Subject) -> Table:
    treebanks = subject.findings.evidence.treebanks
    measures: dict[str, str] = {n: label for n, label in COVARIATES.items() if n != "mattr"}
    measures |= {pieces_column(m): f"Pieces a word, {subject.model(m)}" for m in subject.models}
    others = treebanks.reindex(columns=list(measures)).dropna(axis=1, how="all")
    # Models with one encoder have the same pieces.
    repeated = others.T.duplicated() & others.columns.str.startswith(pieces_column(""))
    others = others.loc[:, ~repeated]
    data = treebanks.reindex(columns=["train_words", "mattr"])
    data = data.assign(mattr_z=z_scores(data["mattr"])).join(others)
    data = data.sort_values("mattr", ascending=False)
    rows = [
        [
            *(subject.treebank(name), number(words), number(value, 3), number(z, 3, signed=True)),
            *(number(each, 2) for each in rest),
        ]
        for name, words, value, z, *rest in data.itertuples()
    ]
    caption = _origin(subject) + (
        "Moving-average type-token ratio of the train part, in windows of 500 words. "
        "A z-score needs several treebanks."
    )
    if len(others.columns):
        caption += " Entropy is in bits; coverage and non-projectivity are percentages."
    headings = [Text("Treebank"), "Words", "MATTR", "z-score", *(measures[name] for name in others)]
    return Table(
        "mattr", "Table 2. Morphological complexity", caption, headings, rows, data.reset_index()
    )


def scores(subject: Subject, metric: str) -> Table:
    means = subject.findings.means
    data = means[means["metric"] == metric].drop(columns="metric")
    found = {(t, size, model): (mean, sd) for t, size, model, mean, sd, _ in data.to_numpy()}
    taggers = subject.findings.evidence.models_with(metric)
    models = [model for model in subject.models if metric != "upos" or model in taggers]
    rows = []
    for treebank, size in subject.findings.cells:
        values = [found.get((treebank, size, model), (np.nan, np.nan)) for model in models]
        rows.append([subject.treebank(treebank), number(size), *_with_deviations(values)])
    return Table(
        metric,
        f"Table 3{'abc'[METRICS.index(metric)]}. {metric.upper()}",
        subject.caption("Mean ± standard deviation over seeds, with the highest in bold."),
        [*_CELL_HEADINGS, *map(subject.model, models)],
        rows,
        data,
    )


def macro_averages(subject: Subject) -> Table | None:
    """Only of models that have a score on every treebank, or the averages could not be compared."""
    means, metrics = subject.findings.means, subject.findings.evidence.metrics[::-1]
    treebanks = means["treebank"].nunique()
    if treebanks == 1:
        return None
    sizes = means["train_sentences"]
    largest = sizes == sizes.groupby(means["treebank"]).transform("max")
    groups = means[largest].dropna(subset="mean").groupby(["model", "metric"], sort=False)
    data = groups.agg(mean=("mean", "mean"), sd=("sd", "mean"))[groups.size() == treebanks]
    columns = [
        _with_deviations(
            [data.T.get((model, metric), (np.nan, np.nan)) for model in subject.models]
        )
        for metric in metrics
    ]
    rows = [[subject.model(m), *cells] for m, *cells in zip(subject.models, *columns, strict=True)]
    caption = (
        f"The mean over {treebanks} treebanks, each at its largest size, ± their mean standard "
        "deviation over seeds."
    )
    headings = [Text("Model"), *map(str.upper, metrics)]
    title = "Macro-averages"
    return Table("macro", title, subject.caption(caption), headings, rows, data.reset_index())


def _with_deviations(values: Sequence[tuple[float, float]]) -> list[str]:
    highest = pd.Series([mean for mean, _ in values]).max()
    return [
        (Best if mean == highest else str)(
            number(mean, 2) + ("" if pd.isna(sd) else f" ± {sd:.2f}")
        )
        for mean, sd in values
    ]


def error_rates(subject: Subject, metric: str) -> Table:
    findings = subject.findings
    data = findings.rer[findings.rer["metric"] == metric]
    found = data.set_index([*CELL, "baseline", "model"])["rer"].to_dict()
    pairs = findings.pairs_with(metric)
    rows = [
        [
            subject.treebank(treebank),
            number(size),
            *(number(found[treebank, size, *pair], 3, signed=True) for pair in pairs),
        ]
        for treebank, size in findings.cells
    ]
    baselines = listed(dict.fromkeys(subject.model(baseline) for baseline, _ in pairs))
    gaps = "".join(f" {ABSENT}: {note}." for note in data["note"].unique() if note)
    caption = f"Extra errors as a share of the errors of {baselines}. Negative favours the column."
    return Table(
        f"rer_{metric}",
        f"{_RER_NUMBERS.get(metric, '')}Relative error rate, {metric.upper()}",
        subject.caption(caption + gaps),
        [*_CELL_HEADINGS, *map(subject.rival, pairs)],
        rows,
        data,
    )


def _origin(subject: Subject) -> str:
    return "From the published figures. " if subject.published else ""
