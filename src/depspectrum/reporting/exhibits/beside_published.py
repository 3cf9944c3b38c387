"""A rerun's scores and fits beside the paper's."""

import pandas as pd

from depspectrum.analysis.score_tables import read_score_tables
from depspectrum.paths import PUBLISHED_SCALING, PUBLISHED_SCORES, PUBLISHED_TREEBANKS
from depspectrum.reporting.report_data import ReportData
from depspectrum.reporting.study_records import StudyRecords
from depspectrum.reporting.table import CONTRAST_HEADINGS, Table, Text
from depspectrum.wording import number


def tables(report: ReportData, study: StudyRecords) -> list[Table]:
    if not study.plan.study.beside_published:
        return []
    return [table for table in (_scores_beside(report), _crossovers_beside(report)) if table.rows]


def _scores_beside(report: ReportData) -> Table:
    published = read_score_tables(PUBLISHED_SCORES, PUBLISHED_TREEBANKS).scores
    ours = report.findings.means.pivot_table(
        "mean", ["treebank", "train_sentences", "model"], "metric", sort=False
    )
    data = ours.reset_index().merge(
        published[["treebank", "model", "las", "uas"]],
        on=["treebank", "model"],
        suffixes=("", "_published"),
    )
    rows = []
    for row in data.to_dict("records"):
        cells = [report.treebank(row["treebank"]), report.model(row["model"])]
        for metric in ("las", "uas"):
            rerun, theirs = row[metric], row[f"{metric}_published"]
            cells += [number(rerun, 2), number(theirs, 2), number(rerun - theirs, 2, signed=True)]
        rows.append(cells)
    headings: list[str] = [Text("Treebank"), Text("Model"), "LAS rerun", "LAS published", "LAS gap"]
    headings += ["UAS rerun", "UAS published", "UAS gap"]
    title = "The rerun beside the published scores"
    caption = report.caption(
        "The published scores are those of the paper's own models, on other test sentences."
    )
    return Table("beside_published", title, caption, headings, rows, data)


def _crossovers_beside(report: ReportData) -> Table:
    published = pd.read_csv(PUBLISHED_SCALING).set_index(["model", "metric"])
    rows = []
    for trend in report.findings.trends:
        key = (trend.contrast.rival, trend.contrast.metric)
        if key in published.index and trend.line is not None:
            rows.append(
                [
                    *(report.model(key[0]), key[1].upper()),
                    *(number(trend.line[1], 3), number(published.loc[key, "slope"], 3)),
                    *(number(trend.crossover.size), number(published.loc[key, "crossover"])),
                ]
            )
    headings = ["Slope rerun", "Slope published", "Crossover rerun", "Crossover published"]
    title = "The rerun beside the published fits"
    caption = "The published fits count French as 13,074 sentences."
    return Table("crossovers_beside_published", title, caption, CONTRAST_HEADINGS + headings, rows)
