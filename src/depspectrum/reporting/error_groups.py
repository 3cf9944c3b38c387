"""Errors by relation or by arc length, as the report and `score --errors` show them."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from pandas import DataFrame

from depspectrum.analysis.relations import Group, Tally, lengths, relations
from depspectrum.reporting.report_data import ReportData
from depspectrum.reporting.study_records import StudyRecords
from depspectrum.reporting.table import Text, terminal_table
from depspectrum.wording import number

OUTCOMES = {"Right": "#0072B2", "Wrong label only": "#E69F00", "Wrong head": "#bdbdbd"}
POOLED = "Pooled over a model's runs at each treebank's largest size."


def group_cells(group: Group) -> list[str]:
    return [group.name, number(group.words), *(number(share, 1) for share in group.shares)]


def as_row(group: Group) -> dict[str, Any]:
    columns = ("name", "words", "right", "wrong_label", "wrong_head", "taken_for")
    return {column: getattr(group, column) for column in columns}


def pooled_arcs(report: ReportData, study: StudyRecords) -> dict[str, Tally]:
    pooled: dict[str, Tally] = {model: Counter() for model in report.models}
    for (_, model), arcs in study.arcs.items():
        pooled[model].update(arcs)
    return {model: arcs for model, arcs in pooled.items() if arcs}


def confusions(group: Group) -> str:
    commonest = group.taken_for.most_common(3)
    return ", ".join(f"{label} ({100 * count / group.words:.1f})" for label, count in commonest)


def by_treebank(study: StudyRecords, by: str, grouped: Callable[[Tally], list[Group]]) -> DataFrame:
    rows = []
    for (treebank, model), arcs in study.arcs.items():
        for group in grouped(arcs):
            row = as_row(group) | {"taken_for": confusions(group)}
            rows.append({"treebank": treebank, "model": model, by: row.pop("name"), **row})
    return DataFrame(rows)


def as_text(arcs: Tally) -> str:
    outcomes = ["words", *(name.lower() for name in OUTCOMES)]
    by_relation = [[*group_cells(group), confusions(group)] for group in relations(arcs)]
    first = terminal_table([Text("relation"), *outcomes, Text("label taken for")], by_relation)
    second = terminal_table([Text("arc length"), *outcomes], map(group_cells, lengths(arcs)))
    return f"{first}\n\n{second}"
