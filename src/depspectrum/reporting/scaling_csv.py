"""The unrounded fits on size, which several exhibits and `analyse` give out."""

from typing import Any

import pandas as pd

from depspectrum.analysis.covariates import Effect
from depspectrum.analysis.crossover import Contrast
from depspectrum.analysis.curves import Curve
from depspectrum.analysis.trends import Trend
from depspectrum.reporting.notes import note_on_effect, notes_on
from depspectrum.reporting.report_data import ReportData

SCALING_COLUMNS = (
    *("model", "metric", "slope", "crossover", "spearman_rho", "spearman_p", "mattr_beta"),
    *("mattr_p", "lrt_chi2", "lrt_p", "crossover_low", "crossover_high", "slope_p", "baseline"),
    *("treebank", "note", "slope_p_t", "spearman_p_permuted", "mattr_p_t"),
)


def scaling_data(report: ReportData) -> pd.DataFrame:
    findings = report.findings
    trends = [_trend_row(t, findings.effects[t.contrast, "mattr"]) for t in findings.trends]
    return pd.DataFrame([*trends, *map(_curve_row, findings.curves)], columns=SCALING_COLUMNS)


def contrast_columns(contrast: Contrast) -> dict[str, Any]:
    return {"model": contrast.rival, "baseline": contrast.baseline, "metric": contrast.metric}


def _fit_row(fit: Trend | Curve, note: str) -> dict[str, Any]:
    return contrast_columns(fit.contrast) | {
        "crossover": fit.crossover.size,
        "crossover_low": fit.crossover.low,
        "crossover_high": fit.crossover.high,
        "note": "; ".join(filter(None, (*notes_on(fit), note))),
    }


def _trend_row(trend: Trend, mattr: Effect) -> dict[str, Any]:
    own = ("slope", "slope_p", "slope_p_t", "spearman_rho", "spearman_p", "spearman_p_permuted")
    return (
        _fit_row(trend, "" if trend.line is None else note_on_effect(mattr))
        | {name: getattr(trend, name) for name in own}
        | {"mattr_beta": mattr.beta, "mattr_p": mattr.p, "mattr_p_t": mattr.p_t}
        | {"lrt_chi2": mattr.lrt_chi2, "lrt_p": mattr.lrt_p}
    )


def _curve_row(curve: Curve) -> dict[str, Any]:
    note = "within one treebank there is no slope, rank or MATTR test"
    return _fit_row(curve, note) | {"treebank": curve.treebank}
