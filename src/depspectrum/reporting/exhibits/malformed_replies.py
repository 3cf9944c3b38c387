"""How often a language model's replies were malformed, by their first fault."""

from depspectrum.analysis.score_tables import FAULT_COLUMNS
from depspectrum.reporting.report_data import ReportData
from depspectrum.reporting.table import Table, Text
from depspectrum.wording import number


def table(report: ReportData) -> Table | None:
    scores = report.findings.score_tables.scores
    if "replies" not in scores:
        return None
    sums = scores.dropna(subset="replies").groupby("model", sort=False).sum(numeric_only=True)
    kinds = list(FAULT_COLUMNS.values())
    rows = [
        [report.model(model), number(row["replies"]), *map(number, row[kinds])]
        for model, row in sums.iterrows()
    ]
    headings = [Text("Model"), "Replies", *(kind[0].upper() + kind[1:] for kind in FAULT_COLUMNS)]
    caption = (
        "Each reply counts under its first fault. No reply is dropped: a cell that it fails to "
        "give is an error, and the cells that it gives are scored as they are."
    )
    return Table("replies", "Malformed replies", caption, headings, rows)
