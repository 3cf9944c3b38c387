"""Table 3: each model's mean score, in a table for each metric."""

from string import ascii_lowercase

import numpy as np

from depspectrum.analysis.score_tables import METRICS
from depspectrum.reporting.report_data import ReportData
from depspectrum.reporting.table import CELL_HEADINGS, Table, with_deviations
from depspectrum.wording import number


def table(report: ReportData, metric: str) -> Table:
    means = report.findings.means
    data = means[means["metric"] == metric].drop(columns="metric")
    found = {(t, size, model): (mean, sd) for t, size, model, mean, sd, _ in data.to_numpy()}
    taggers = report.findings.score_tables.models_with(metric)
    models = [model for model in report.models if metric != "upos" or model in taggers]
    rows = []
    for treebank, size in report.findings.cells:
        values = [found.get((treebank, size, model), (np.nan, np.nan)) for model in models]
        rows.append([report.treebank(treebank), number(size), *with_deviations(values)])
    title = f"Table 3{ascii_lowercase[METRICS.index(metric)]}. {metric.upper()}"
    caption = report.caption("Mean ± standard deviation over seeds, with the highest in bold.")
    return Table(metric, title, caption, [*CELL_HEADINGS, *map(report.model, models)], rows, data)
