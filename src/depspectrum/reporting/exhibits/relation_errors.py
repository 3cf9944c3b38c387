"""Errors by relation."""

from collections import Counter

import pandas as pd

from depspectrum.analysis.relations import relations
from depspectrum.reporting.error_groups import (
    OUTCOMES,
    POOLED,
    by_treebank,
    confusions,
    group_cells,
    pooled_arcs,
)
from depspectrum.reporting.figure import Figure, label, legend, panels
from depspectrum.reporting.report_data import ReportData
from depspectrum.reporting.study_records import StudyRecords
from depspectrum.reporting.table import Table, Text
from depspectrum.tasks.parsing.scoring import label_under
from depspectrum.wording import listed

RELATIONS_DRAWN, RELATIONS_LISTED = 15, 5


def figure(report: ReportData, study: StudyRecords) -> Figure:
    pooled = pooled_arcs(report, study)
    commonest, chosen = (
        [each.name for each in relations(sum(pooled.values(), Counter()))],
        _chosen(study),
    )
    names = (
        [name for name in chosen if name in commonest] if chosen else commonest[:RELATIONS_DRAWN]
    )
    title, caption = f"The {'chosen' if chosen else 'commonest'} relations", POOLED
    if absent := [name for name in chosen if name not in names]:
        caption += f" No scored test word has {listed(absent, joiner='or')}."
    if not names:
        return Figure("relations", title, caption, None)
    drawing, grid = panels(report, len(pooled), height=0.7 + 0.125 * len(names))
    for axes, (model, arcs) in zip(grid, pooled.items(), strict=True):
        found = {group.name: group.shares for group in relations(arcs)}
        shares = pd.DataFrame([found.get(name, [0, 0, 0]) for name in names])
        starts = shares.cumsum(axis=1) - shares
        for column, colour in enumerate(OUTCOMES.values()):
            axes.barh(shares.index, shares[column], left=starts[column], color=colour)
        axes.set_yticks(shares.index, names)
        axes.set(xlim=(0, 100), ylim=(len(names) - 0.5, -0.5))
        label(axes, report.model(model), "Words (%)", "")
    legend(drawing, [(name, {"color": c, "linewidth": 7}) for name, c in OUTCOMES.items()])
    return Figure("relations", title, caption, drawing)


def table(report: ReportData, study: StudyRecords) -> Table:
    rows, chosen = [], _chosen(study)
    for model, arcs in pooled_arcs(report, study).items():
        costliest = sorted(relations(arcs), key=lambda group: group.right - group.words)
        shown = [group for group in costliest[:RELATIONS_LISTED] if group.right < group.words]
        if chosen:
            shown = [group for name in chosen for group in costliest if group.name == name]
        rows += [[report.model(model), *group_cells(each), confusions(each)] for each in shown]
    headings = [Text("Model"), Text("Relation"), "Words", *OUTCOMES, Text("Label taken for")]
    caption = f"As percentages of a relation's words. {POOLED} The CSV has every relation."
    data = by_treebank(study, "relation", relations)
    title = (
        "Errors in the chosen relations" if chosen else "The relations that cost each model most"
    )
    return Table("relations", title, report.caption(caption), headings, rows, data)


def _chosen(study: StudyRecords) -> list[str]:
    wanted = study.plan.study
    return list(dict.fromkeys(label_under(x, wanted.scoring) or x for x in wanted.relations))
