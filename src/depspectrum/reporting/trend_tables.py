"""Tables of the fits on size: crossovers, covariates, and the fits with a language left out."""

from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd

from depspectrum.analysis.covariates import Effect
from depspectrum.analysis.crossover import Contrast
from depspectrum.analysis.curves import Curve
from depspectrum.analysis.trends import MIN_LANGUAGES, Trend
from depspectrum.config.studies import COVARIATES
from depspectrum.reporting.subject import Subject
from depspectrum.reporting.table import Table, Text
from depspectrum.reporting.wording import ABSENT, interval, number, p_value

SCALING_COLUMNS = (
    *("model", "metric", "slope", "crossover", "spearman_rho", "spearman_p", "mattr_beta"),
    *("mattr_p", "lrt_chi2", "lrt_p", "crossover_low", "crossover_high", "slope_p", "baseline"),
    *("treebank", "note", "slope_p_t", "spearman_p_permuted", "mattr_p_t"),
)
_CONTRAST_HEADINGS: list[str] = [Text("Model"), Text("Metric")]


def scaling_data(subject: Subject) -> pd.DataFrame:
    findings = subject.findings
    trends = [_trend_row(t, findings.effects[t.contrast, "mattr"]) for t in findings.trends]
    return pd.DataFrame([*trends, *map(_curve_row, findings.curves)], columns=SCALING_COLUMNS)


def crossovers(subject: Subject) -> Table:
    findings = subject.findings
    fits: list[Trend | Curve] = [*findings.trends, *findings.curves]
    rows = [
        [
            *_named(subject, fit.contrast),
            subject.treebank(fit.treebank) if isinstance(fit, Curve) else "all languages",
            number(fit.crossover.size and np.log10(fit.crossover.size), 3),
            number(fit.crossover.size),
            interval(fit.crossover.low, fit.crossover.high),
            "; ".join(fit.notes),
        ]
        for fit in fits
        if isinstance(fit, Curve) or fit.languages >= MIN_LANGUAGES
    ]
    caption = "Where a model and its baseline make equally many errors."
    if findings.trends:
        caption += (
            " Over all languages, that is the zero of the fitted line, with Fieller's interval."
        )
    if findings.curves:
        caption += " Within a treebank, the paired difference is interpolated on log size."
    headings = [*_CONTRAST_HEADINGS, Text("Over"), "log10", "Sentences", "95% interval"]
    columns = ["model", "metric", "baseline", "treebank", "crossover", "crossover_low"]
    return Table(
        "crossovers",
        "Table 6. Crossovers",
        subject.caption(caption),
        [*headings, Text("Note")],
        rows,
        scaling_data(subject)[[*columns, "crossover_high", "note"]],
    )


def mixed_models(subject: Subject) -> Table:
    findings = subject.findings
    rows = []
    notes: list[str] = []
    for trend in (each for each in findings.trends if each.languages >= MIN_LANGUAGES):
        effect = findings.effects[trend.contrast, findings.covariate]
        rows.append(
            [
                *_named(subject, trend.contrast),
                *(number(trend.slope, 3), _both(trend.slope_p, trend.slope_p_t)),
                *(
                    number(trend.spearman_rho, 3),
                    _both(trend.spearman_p, trend.spearman_p_permuted),
                ),
                *(number(effect.beta, 3), _both(effect.p, effect.p_t)),
                *(number(effect.lrt_chi2, 2), p_value(effect.lrt_p)),
            ]
        )
        notes += trend.notes if trend.line is None else [effect.note]
    name = COVARIATES[findings.covariate]
    caption = (
        "RER on log10(sentences) with a random intercept for language, Spearman's ρ, and the "
        f"effect of adding the z-score of a covariate ({name}), with its likelihood-ratio test. In "
        "brackets is the small-sample p: Student's on the number of languages, or by permutation."
    )
    gaps = "".join(f" {ABSENT}: {note}." for note in dict.fromkeys(notes) if note)
    return Table(
        "scaling",
        "Table 7. Size and morphology across languages",
        subject.caption(caption + gaps),
        [*_CONTRAST_HEADINGS, "Slope", "p", "ρ", "p", f"{name} β", "p", "χ²(1)", "p"],
        rows,
        scaling_data(subject),
    )


def covariates(subject: Subject) -> Table:
    effects = subject.findings.effects
    tests = ("p", "p_t", "p_holm", "lrt_chi2", "lrt_p", "note")
    data = [
        _contrast_row(contrast)
        | {"covariate": name, "languages": effect.languages, "beta": effect.beta}
        | {test: getattr(effect, test) for test in tests}
        for (contrast, name), effect in effects.items()
    ]
    rows = [
        [
            *(subject.rival(contrast), COVARIATES[name], number(effect.languages)),
            *(number(effect.beta, 3), _both(effect.p, effect.p_t), p_value(effect.p_holm)),
        ]
        for (contrast, name), effect in effects.items()
        if contrast.metric == "las" and effect.beta is not None
    ]
    caption = (
        "The change in RER (LAS) for one standard deviation of each covariate, added to size on "
        "its own. The small-sample p is in brackets, and is corrected over each model's covariates."
    )
    headings = [Text("Model"), Text("Covariate"), "Languages", "β", "p", "Corrected p"]
    return Table(
        "covariates",
        "Every covariate",
        subject.caption(caption),
        headings,
        rows,
        pd.DataFrame(data),
    )


def leave_one_out(subject: Subject) -> Table:
    findings = subject.findings
    rows, data = [], []
    for contrast, group in groupby(findings.omissions, key=lambda each: each.trend.contrast):
        fits = [
            _contrast_row(contrast)
            | {
                "without": each.language,
                "slope": each.trend.slope,
                "slope_p_t": each.trend.slope_p_t,
            }
            | {"crossover": each.trend.crossover.size, "covariate": findings.covariate}
            | {"beta": each.effect.beta, "p_t": each.effect.p_t}
            for each in group
        ]
        data += fits
        table = pd.DataFrame(fits).set_index("without")
        rows.append(
            [
                *_named(subject, contrast),
                *(_span(table["slope"], 3), _weakest(table["slope_p_t"])),
                _span(table["crossover"], 0),
                *(_span(table["beta"], 3), _weakest(table["p_t"])),
            ]
        )
    caption = (
        "The range of each estimate as one language at a time is left out, and its largest "
        "small-sample p, with the language whose absence gives it."
    )
    name, largest = COVARIATES[findings.covariate], Text("Largest p")
    headings = [*_CONTRAST_HEADINGS, "Slope", largest, "Crossover", f"{name} β", largest]
    title = "Leaving one language out"
    return Table(
        "leave_one_out", title, subject.caption(caption), headings, rows, pd.DataFrame(data)
    )


def _named(subject: Subject, contrast: Contrast) -> tuple[str, str]:
    return subject.rival(contrast), contrast.metric.upper()


def _both(asymptotic: float | None, small_sample: float | None) -> str:
    return ABSENT if asymptotic is None else f"{p_value(asymptotic)} ({p_value(small_sample)})"


def _span(values: pd.Series, decimals: int) -> str:
    known = values.dropna()
    if known.empty:
        return ABSENT
    return interval(known.min(), known.max(), decimals) + ", or none" * (len(known) < len(values))


def _weakest(p_values: pd.Series) -> str:
    known = p_values.dropna().astype(float)
    return ABSENT if known.empty else f"{p_value(known.max())} ({known.idxmax()})"


def _contrast_row(contrast: Contrast) -> dict[str, Any]:
    return {"model": contrast.rival, "baseline": contrast.baseline, "metric": contrast.metric}


def _fit_row(fit: Trend | Curve, note: str) -> dict[str, Any]:
    return _contrast_row(fit.contrast) | {
        "crossover": fit.crossover.size,
        "crossover_low": fit.crossover.low,
        "crossover_high": fit.crossover.high,
        "note": "; ".join(filter(None, (*fit.notes, note))),
    }


def _trend_row(trend: Trend, mattr: Effect) -> dict[str, Any]:
    own = ("slope", "slope_p", "slope_p_t", "spearman_rho", "spearman_p", "spearman_p_permuted")
    return (
        _fit_row(trend, "" if trend.line is None else mattr.note)
        | {name: getattr(trend, name) for name in own}
        | {"mattr_beta": mattr.beta, "mattr_p": mattr.p, "mattr_p_t": mattr.p_t}
        | {"lrt_chi2": mattr.lrt_chi2, "lrt_p": mattr.lrt_p}
    )


def _curve_row(curve: Curve) -> dict[str, Any]:
    note = "within one treebank there is no slope, rank or MATTR test"
    return _fit_row(curve, note) | {"treebank": curve.treebank}
