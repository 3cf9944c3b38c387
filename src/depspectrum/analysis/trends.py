"""Across languages: RER on log size with a random intercept for language, and then MATTR."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import stats

from depspectrum.analysis.crossover import CONFIDENCE, Contrast, Crossover
from depspectrum.analysis.evidence import CELL
from depspectrum.analysis.mixed import Fit, Floats, fit_random_intercept

MIN_LANGUAGES = 3  # a line through two has nothing left to judge it by
_LARGEST_LOG_SIZE = 9
_MOST_PERMUTED = 7
_NEGLIGIBLE = 1e-9


@dataclass(frozen=True)
class Covariate:
    beta: float
    p: float | None = None
    lrt_chi2: float | None = None
    lrt_p: float | None = None


@dataclass(frozen=True)
class Trend:
    contrast: Contrast
    points: pd.DataFrame  # each cell's mean: treebank, language, train_sentences, rer, mattr_z
    notes: tuple[str, ...] = ()
    line: Floats | None = None  # intercept and slope, on log10(size)
    covariance: Floats | None = None
    slope_p: float | None = None
    crossover: Crossover = Crossover()  # noqa: RUF009 (it is frozen)
    spearman_rho: float | None = None
    spearman_p: float | None = None
    mattr: Covariate | None = None

    @property
    def languages(self) -> int:
        return self.points["language"].nunique()

    @property
    def critical_value(self) -> float:
        return stats.t.ppf((1 + CONFIDENCE) / 2, self.languages - 2)

    @property
    def extrapolates(self) -> bool:
        sizes, size = self.points["train_sentences"], self.crossover.size
        return size is not None and not sizes.min() <= size <= sizes.max()

    def margin(self, log_sizes: Floats) -> Floats:
        """Half the width of the line's confidence band."""
        assert self.covariance is not None
        design = _design(log_sizes)
        return self.critical_value * np.sqrt(((design @ self.covariance) * design).sum(1))

    def noting(self, note: str) -> "Trend":
        return replace(self, notes=(*self.notes, note))


def z_scores(values: pd.Series) -> pd.Series:
    spread = values.std(ddof=1)
    return (values - values.mean()) / (spread if spread > _NEGLIGIBLE else math.nan)


def fit_trend(contrast: Contrast, runs: pd.DataFrame, treebanks: pd.DataFrame) -> Trend:
    facts = treebanks[["language"]].assign(mattr_z=z_scores(treebanks["mattr"]))
    runs = runs.dropna(subset="rer").join(facts, on="treebank")
    points = runs.groupby(CELL, sort=False, as_index=False).agg(
        {"rer": "mean", "language": "first", "mattr_z": "first"}
    )
    trend = Trend(contrast, points)
    if trend.languages < MIN_LANGUAGES:
        return trend.noting(
            f"not estimable: a trend needs {MIN_LANGUAGES} languages, and has {trend.languages}"
        )
    if points["train_sentences"].nunique() < 2:
        return trend.noting("not estimable: every treebank has the same training size")
    # Seeds are replicates within a language only when it has a single cell, and they differ.
    replicates = len(points) == trend.languages and runs["rer"].nunique() > len(points)
    rows = runs if replicates else points
    return _with_mattr(_with_ranks(_with_line(trend, rows)), rows)


def _with_line(trend: Trend, rows: pd.DataFrame) -> Trend:
    line, fit = _regress(rows, [], reml=True)
    trend = replace(trend, line=line)
    intercept, slope = line
    low = high = None
    if fit is None:
        trend = trend.noting("no test or interval: the points lie exactly on the line")
    else:
        trend = replace(trend, covariance=fit.covariance, slope_p=_wald_p(fit, 1))
        low, high = _fieller(fit, trend.critical_value)
    size = _size(-intercept / slope) if abs(slope) > _NEGLIGIBLE else None
    if size is None:
        return trend.noting("no crossover: the line does not reach zero at any real size")
    trend = replace(trend, crossover=Crossover(size, low, high, rival_gains=slope < 0))
    if trend.extrapolates:
        trend = trend.noting("the crossover is outside the observed sizes")
    if fit is not None and None in (low, high):
        trend = trend.noting("the interval is unbounded")
    return trend


def _with_ranks(trend: Trend) -> Trend:
    if np.ptp(trend.points["rer"]) < _NEGLIGIBLE:
        return trend.noting("no rank correlation: RER is the same everywhere")
    ranks = [stats.rankdata(trend.points[column]) for column in ("train_sentences", "rer")]
    # The usual approximation gives p = 0 to three points in order, so few get the exact test.
    exact = stats.PermutationMethod(np.inf) if len(trend.points) <= _MOST_PERMUTED else None
    test = stats.pearsonr(*ranks, method=exact)
    return replace(trend, spearman_rho=test.statistic, spearman_p=test.pvalue)


def _with_mattr(trend: Trend, rows: pd.DataFrame) -> Trend:
    if trend.languages <= MIN_LANGUAGES:
        return trend.noting(f"MATTR not estimable: it needs {MIN_LANGUAGES + 1} languages")
    if rows["mattr_z"].isna().any():
        return trend.noting("MATTR not estimable: it is missing or does not vary")
    if np.linalg.matrix_rank(_design(np.log10(rows["train_sentences"]), rows["mattr_z"])) < 3:
        return trend.noting("MATTR not estimable: it follows size exactly")
    coefficients, fit = _regress(rows, ["mattr_z"], reml=True)
    # REML likelihoods of different fixed effects cannot be compared.
    smaller, larger = (_regress(rows, extra, reml=False)[1] for extra in ([], ["mattr_z"]))
    if fit is None or smaller is None or larger is None:
        exact = replace(trend, mattr=Covariate(coefficients[2]))
        return exact.noting("no test of MATTR: the model fits exactly")
    chi2 = max(0, 2 * (larger.log_likelihood - smaller.log_likelihood))
    tested = Covariate(coefficients[2], _wald_p(fit, 2), chi2, stats.chi2.sf(chi2, 1))
    return replace(trend, mattr=tested)


def residuals_on_size(points: pd.DataFrame, column: str) -> Floats:
    """What is left of a column once log size is accounted for, as a partial regression plots it."""
    design, values = _design(np.log10(points["train_sentences"])), points[column].to_numpy(float)
    return values - design @ np.linalg.lstsq(design, values)[0]


def _regress(rows: pd.DataFrame, extra: list[str], reml: bool) -> tuple[Floats, Fit | None]:
    """The coefficients, and the mixed model unless they leave no residual to model."""
    design = _design(np.log10(rows["train_sentences"]), *(rows[column] for column in extra))
    y = rows["rer"].to_numpy(float)
    exact = np.linalg.lstsq(design, y)[0]
    if np.abs(y - design @ exact).max() < _NEGLIGIBLE:
        return exact, None
    fit = fit_random_intercept(y, design, pd.factorize(rows["language"])[0], reml)
    return fit.coefficients, fit


def _design(*columns: Floats) -> Floats:
    return np.column_stack([np.ones(len(columns[0])), *columns])


def _wald_p(fit: Fit, index: int) -> float:
    return 2 * stats.norm.sf(abs(fit.coefficients[index]) / math.sqrt(fit.covariance[index, index]))


def _fieller(fit: Fit, critical: float) -> tuple[float | None, float | None]:
    """The sizes at which the line's confidence band holds zero: the roots of a quadratic."""
    form = np.outer(fit.coefficients, fit.coefficients) - critical**2 * fit.covariance
    if form[1, 1] <= 0:  # the slope itself may be zero
        return None, None
    low, high = sorted(np.roots([form[1, 1], 2 * form[0, 1], form[0, 0]]).real)
    return _size(low), _size(high)


def _size(log_size: float) -> float | None:
    return 10**log_size if 0 <= log_size <= _LARGEST_LOG_SIZE else None
