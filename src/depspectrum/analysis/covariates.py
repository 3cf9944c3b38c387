"""What a treebank's properties explain beyond its size, and how much rests on one language."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from depspectrum.analysis.crossover import Contrast
from depspectrum.analysis.evidence import pieces_column
from depspectrum.analysis.mixed import Floats
from depspectrum.analysis.trends import (
    MIN_LANGUAGES,
    NEGLIGIBLE,
    Trend,
    design_of,
    fit_line,
    regress,
    wald_tests,
)
from depspectrum.analysis.uncertainty import holm
from depspectrum.config.studies import COVARIATES, Covariate


@dataclass(frozen=True)
class Effect:
    """The change in RER for one standard deviation of a covariate, at a given size."""

    covariate: Covariate
    points: pd.DataFrame  # the trend's points that have a value, with its z-score as `z`
    note: str = ""
    beta: float | None = None
    p: float | None = None
    p_t: float | None = None
    p_holm: float | None = None  # `p_t`, corrected for the number of covariates
    lrt_chi2: float | None = None
    lrt_p: float | None = None

    @property
    def languages(self) -> int:
        return self.points["language"].nunique()


@dataclass(frozen=True)
class Omission:
    """The fits without one language."""

    language: str
    trend: Trend
    effect: Effect


def z_scores(values: pd.Series) -> pd.Series:
    spread = values.std(ddof=1)
    return (values - values.mean()) / (spread if spread > NEGLIGIBLE else math.nan)


def effects(trend: Trend, treebanks: pd.DataFrame) -> list[Effect]:
    """Each covariate is added on its own."""
    found = [_effect(trend, name, _z(treebanks, name, trend.contrast)) for name in COVARIATES]
    adjusted = holm([effect.p_t for effect in found])
    return [replace(effect, p_holm=p) for effect, p in zip(found, adjusted, strict=True)]


def leave_one_out(
    trend: Trend, treebanks: pd.DataFrame, covariate: Covariate
) -> Iterator[Omission]:
    if trend.line is None or trend.languages <= MIN_LANGUAGES:
        return
    z = _z(treebanks, covariate, trend.contrast)  # of all languages, so that the betas compare
    for language in trend.points["language"].unique():
        rest = fit_line(trend.contrast, trend.runs[trend.runs["language"] != language])
        yield Omission(language, rest, _effect(rest, covariate, z))


def residuals_on_size(points: pd.DataFrame, column: str) -> Floats:
    """What is left of a column once log size is accounted for, as a partial regression plots it."""
    design, values = design_of(points), points[column].to_numpy(float)
    return values - design @ np.linalg.lstsq(design, values)[0]


def _z(treebanks: pd.DataFrame, covariate: Covariate, contrast: Contrast) -> pd.Series:
    names: list[str] = [covariate]
    if covariate == "pieces_per_word":  # under the rival's encoder, or else under the baseline's
        names = [pieces_column(contrast.rival), pieces_column(contrast.baseline), covariate]
    column = next((name for name in names if name in treebanks), covariate)
    return z_scores(treebanks.reindex(columns=[column])[column].astype(float)).rename("z")


def _effect(trend: Trend, covariate: Covariate, z: pd.Series) -> Effect:
    points, rows = (t.join(z, on="treebank").dropna(subset="z") for t in (trend.points, trend.rows))
    languages = rows["language"].nunique()

    def absent(cause: str) -> Effect:
        return Effect(covariate, points, f"{COVARIATES[covariate]} not estimable: {cause}")

    if trend.line is None:
        return absent("there is no trend on size")
    if rows.empty:
        return absent("it is missing or does not vary")
    if languages <= MIN_LANGUAGES:
        return absent(f"it needs {MIN_LANGUAGES + 1} languages")
    if np.linalg.matrix_rank(design_of(rows, "z")) < 3:
        return absent("it follows size exactly")
    coefficients, fit = regress(rows, "z", reml=True)
    # REML likelihoods of different fixed effects cannot be compared.
    smaller, larger = (regress(rows, *extra, reml=False)[1] for extra in ([], ["z"]))
    if fit is None or smaller is None or larger is None:
        note = f"no test of {COVARIATES[covariate]}: the model fits exactly"
        return Effect(covariate, points, note, coefficients[2])
    chi2 = max(0, 2 * (larger.log_likelihood - smaller.log_likelihood))
    p, p_t = wald_tests(fit, 2, languages)
    return Effect(
        covariate, points, "", coefficients[2], p, p_t, None, chi2, stats.chi2.sf(chi2, 1)
    )
