"""How far the fits move when one language at a time is left out."""

from itertools import groupby

import pandas as pd

from depspectrum.reporting.report_data import ReportData
from depspectrum.reporting.scaling_csv import contrast_columns
from depspectrum.reporting.table import CONTRAST_HEADINGS, Table, Text
from depspectrum.wording import ABSENT, COVARIATE_NAMES, interval, p_value


def table(report: ReportData) -> Table:
    findings = report.findings
    rows, data = [], []
    for contrast, group in groupby(findings.left_out_fits, key=lambda each: each.trend.contrast):
        fits = [
            contrast_columns(contrast)
            | {"without": each.language, "slope": each.trend.slope}
            | {"slope_p_t": each.trend.slope_p_t, "crossover": each.trend.crossover.size}
            | {"covariate": findings.covariate, "beta": each.effect.beta, "p_t": each.effect.p_t}
            for each in group
        ]
        data += fits
        table = pd.DataFrame(fits).set_index("without")
        rows.append(
            [
                *report.contrast_cells(contrast),
                *(_span(table["slope"], 3), _weakest(table["slope_p_t"])),
                _span(table["crossover"], 0),
                *(_span(table["beta"], 3), _weakest(table["p_t"])),
            ]
        )
    caption = (
        "The range of each estimate as one language at a time is left out, and its largest "
        "small-sample p, with the language whose absence gives it."
    )
    name, largest = COVARIATE_NAMES[findings.covariate], Text("Largest p")
    headings = [*CONTRAST_HEADINGS, "Slope", largest, "Crossover", f"{name} β", largest]
    title, frame = "Leaving one language out", pd.DataFrame(data)
    return Table("leave_one_out", title, report.caption(caption), headings, rows, frame)


def _span(values: pd.Series, decimals: int) -> str:
    known = values.dropna()
    if known.empty:
        return ABSENT
    span = interval(known.min(), known.max(), decimals)
    return f"{span}, or none" if len(known) < len(values) else span


def _weakest(p_values: pd.Series) -> str:
    known = p_values.dropna().astype(float)
    return ABSENT if known.empty else f"{p_value(known.max())} ({known.idxmax()})"
