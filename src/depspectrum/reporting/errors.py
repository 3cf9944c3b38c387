"""The exhibits on where each model goes wrong."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from depspectrum.analysis.evidence import FAULT_COLUMNS
from depspectrum.analysis.relations import LENGTHS, Group, Tally, lengths, relations
from depspectrum.reporting.figure import Figure, label, legend, look, panels
from depspectrum.reporting.subject import StudyRecords, Subject
from depspectrum.reporting.table import Table, Text
from depspectrum.reporting.wording import confusions, number

RELATIONS_DRAWN, RELATIONS_LISTED = 15, 5
OUTCOMES = {"Right": "#0072B2", "Wrong label only": "#E69F00", "Wrong head": "#bdbdbd"}
_POOLED = "Pooled over seeds and treebanks, each at its largest size."


def relation_bars(subject: Subject, study: StudyRecords) -> Figure:
    pooled = _pooled(subject, study)
    names = [group.name for group in relations(sum(pooled.values(), Counter()))[:RELATIONS_DRAWN]]
    drawing, grid = panels(subject, len(pooled), height=0.9 + 0.17 * len(names))
    for axes, (model, arcs) in zip(grid, pooled.items(), strict=True):
        found = {group.name: group.shares for group in relations(arcs)}
        shares = pd.DataFrame([found.get(name, [0, 0, 0]) for name in names])
        starts = shares.cumsum(axis=1) - shares
        for column, colour in enumerate(OUTCOMES.values()):
            axes.barh(shares.index, shares[column], left=starts[column], color=colour)
        axes.set_yticks(shares.index, names)
        axes.set(xlim=(0, 100), ylim=(len(names) - 0.5, -0.5))
        label(axes, subject.model(model), "Words (%)", "")
    legend(drawing, [(name, {"color": c, "linewidth": 7}) for name, c in OUTCOMES.items()])
    return Figure("relations", "The commonest relations", _POOLED, drawing)


def relation_table(subject: Subject, study: StudyRecords) -> Table:
    rows = [
        [subject.model(model), *group_cells(group), confusions(group.taken_for, group.words)]
        for model, arcs in _pooled(subject, study).items()
        for group in sorted(relations(arcs), key=lambda g: g.right - g.words)[:RELATIONS_LISTED]
        if group.right < group.words
    ]
    headings = [Text("Model"), Text("Relation"), "Words", *OUTCOMES, Text("Label taken for")]
    caption = f"As percentages of a relation's words. {_POOLED} The CSV has every relation."
    data = pd.DataFrame(_rows(study, "relation", relations))
    title = "The relations that cost each model most"
    return Table("relations", title, subject.caption(caption), headings, rows, data)


def length_curves(subject: Subject, study: StudyRecords) -> Figure:
    drawing, [axes] = panels(subject, 1, height=3.1 + 0.1 * len(subject.models))
    names, pooled = list(LENGTHS.values()), _pooled(subject, study)
    for model, arcs in pooled.items():
        right = {names.index(group.name): group.shares[0] for group in lengths(arcs)}
        style = look(subject, model)
        axes.plot(0, right.pop(0, float("nan")), **style)  # the root is not a length
        axes.plot(list(right), list(right.values()), **style)
    axes.set_xticks(range(len(names)), names)
    label(axes, "", "Distance to the right head, in words", "LAS")
    legend(drawing, [(subject.model(model), look(subject, model)) for model in pooled])
    return Figure("arc_lengths", "Accuracy by arc length", _POOLED, drawing)


def length_table(study: StudyRecords) -> Table:
    """For its CSV alone, since the figure says the same."""
    return Table("arc_lengths", "", "", [], [], pd.DataFrame(_rows(study, "length", lengths)))


def malformed_replies(subject: Subject) -> Table | None:
    scores = subject.findings.evidence.scores
    if "replies" not in scores:
        return None
    sums = scores.dropna(subset="replies").groupby("model", sort=False).sum(numeric_only=True)
    kinds = list(FAULT_COLUMNS.values())
    rows = [
        [subject.model(model), number(row["replies"]), *map(number, row[kinds])]
        for model, row in sums.iterrows()
    ]
    headings = [Text("Model"), "Replies", *(kind[0].upper() + kind[1:] for kind in FAULT_COLUMNS)]
    caption = (
        "Each reply counts under its first fault. No reply is dropped: a cell that it fails to "
        "give is an error, and the cells that it gives are scored as they are."
    )
    return Table("replies", "Malformed replies", caption, headings, rows)


def group_cells(group: Group) -> list[str]:
    return [group.name, number(group.words), *(number(share, 1) for share in group.shares)]


def as_rows(groups: list[Group]) -> list[dict[str, Any]]:
    columns = ("name", "words", "right", "wrong_label", "wrong_head", "taken_for")
    return [{column: getattr(group, column) for column in columns} for group in groups]


def as_text(arcs: Tally) -> str:
    """For the terminal."""
    outcomes = [name.lower() for name in OUTCOMES]
    by_relation = [[*group_cells(g), confusions(g.taken_for, g.words)] for g in relations(arcs)]
    tables = (
        pd.DataFrame(by_relation, columns=["relation", "words", *outcomes, "label taken for"]),
        pd.DataFrame(map(group_cells, lengths(arcs)), columns=["arc length", "words", *outcomes]),
    )
    return "\n\n".join(table.to_string(index=False) for table in tables)


def _pooled(subject: Subject, study: StudyRecords) -> dict[str, Tally]:
    pooled: dict[str, Tally] = {model: Counter() for model in subject.models}
    for (_, model), arcs in study.arcs.items():
        pooled[model].update(arcs)
    return {model: arcs for model, arcs in pooled.items() if arcs}


def _rows(
    study: StudyRecords, by: str, grouped: Callable[[Tally], list[Group]]
) -> Iterator[dict[str, object]]:
    for (treebank, model), arcs in study.arcs.items():
        for row in as_rows(grouped(arcs)):
            row["taken_for"] = confusions(row["taken_for"], row["words"])
            yield {"treebank": treebank, "model": model, by: row.pop("name"), **row}
