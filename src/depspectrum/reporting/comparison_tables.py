"""Tables that set models side by side: each comparison's test, and accuracy against model size."""

import pandas as pd

from depspectrum.analysis.crossover import Contrast
from depspectrum.analysis.differences import Difference, mean_over_languages
from depspectrum.analysis.evidence import CELL
from depspectrum.reporting.subject import Subject
from depspectrum.reporting.table import Table, Text
from depspectrum.reporting.wording import ABSENT, interval, number, p_value

NO_DIFFERENCE = "no detectable difference"
_RANKS = {"lstm_rank": "BiLSTM rank", "arc_rank": "Arc MLP rank"}


def comparisons(subject: Subject, metric: str) -> Table:
    rows = []
    data: list[tuple[object, ...]] = []
    for pair in subject.findings.pairs:
        found = subject.findings.differences_in(Contrast(*pair, metric))
        names = list(map(subject.model, pair))
        for each in found:
            lead = each.lead
            place = [subject.treebank(each.treebank), number(each.size)]
            tests = [p_value(lead.p), p_value(each.p_holm), _verdict(subject, each)]
            rows.append([*names, *place, number(lead.value, 1), interval(*lead.ends, 1), *tests])
            data.append(
                (*pair, each.treebank, each.size, lead.value, *lead.ends, lead.p, each.p_holm)
            )
        if mean := mean_over_languages(found, subject.findings.evidence.treebanks["language"]):
            estimate = [number(mean.value, 1), interval(*mean.ends, 1)]
            rows.append([*names, "Mean of languages", "", *estimate, p_value(mean.p), "", ""])
            data.append((*pair, None, None, mean.value, *mean.ends, mean.p, None))
    headings = [Text("Baseline"), Text("Rival"), Text("Treebank"), "Sentences", "Lead"]
    caption = (
        "The lead is the baseline's score less the rival's. Each interval stands alone; the "
        "verdict follows Holm's correction over every treebank's test in this table."
    )
    columns = ["baseline", "model", *CELL, "lead", "lead_low", "lead_high", "p", "p_holm"]
    return Table(
        f"comparisons_{metric}",
        f"Every comparison, {metric.upper()}",
        subject.caption(caption),
        [*headings, "95% interval", "p", "Corrected p", Text("Ahead")],
        rows,
        pd.DataFrame(data, columns=columns),
    )


def capacity_data(subject: Subject) -> pd.DataFrame:
    """The models of each series, at each treebank and size."""
    members = [(name, model) for name, models in subject.series.items() for model in models]
    scores = subject.findings.evidence.scores
    runs = scores.reindex(columns=[*CELL, "model", "las", "parameters", *_RANKS])
    groups = runs.groupby([*CELL, "model"], sort=False)
    means = groups.mean().assign(las_sd=groups["las"].std()).reset_index()
    return pd.DataFrame(members, columns=["series", "model"]).merge(means)


def capacity(subject: Subject) -> Table:
    data = capacity_data(subject)
    rows = [
        [
            *(subject.treebank(row["treebank"]), number(row["train_sentences"])),
            *(subject.model(row["model"]), number(row["parameters"] / 1e6, 2)),
            *(number(row[column], 1) for column in ("las", *_RANKS)),
        ]
        for row in data.to_dict("records")
    ]
    headings = [Text("Treebank"), "Sentences", Text("Model"), "Trained weights (M)", "LAS"]
    caption = (
        "Means over seeds. A rank is the exponential of the entropy of a matrix's singular values, "
        "averaged over that part's matrices."
    )
    title = "Accuracy, size and effective rank"
    return Table(
        "capacity", title, subject.caption(caption), [*headings, *_RANKS.values()], rows, data
    )


def _verdict(subject: Subject, difference: Difference) -> str:
    if difference.p_holm is None:
        return ABSENT
    return subject.model(difference.ahead) if difference.detectable else NO_DIFFERENCE
