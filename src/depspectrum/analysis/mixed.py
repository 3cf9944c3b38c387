"""A linear model with one random intercept.

The likelihood is profiled down to the ratio of the two variances and searched directly. A general
optimiser, such as that of statsmodels' MixedLM, can report coefficients of exactly 0 as converged
when the groups' variance is near zero.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar

Floats = NDArray[np.float64]
_LOG_RATIOS = np.linspace(-16, 16, 33)


@dataclass(frozen=True)
class Fit:
    coefficients: Floats
    covariance: Floats
    log_likelihood: float


def fit_random_intercept(y: Floats, design: Floats, groups: NDArray[np.intp], reml: bool) -> Fit:
    """`groups` numbers the rows' groups from 0. The design must leave some residual."""
    sizes = np.bincount(groups)
    data = np.column_stack([design, y])
    means = np.column_stack([np.bincount(groups, column) / sizes for column in data.T])[groups]
    freedom = len(y) - design.shape[1] * reml

    def at(log_ratio: float) -> Fit:
        inflation = 1 + sizes * np.exp(log_ratio)
        whitened = data - (1 - inflation**-0.5)[groups, None] * means
        x, target = whitened[:, :-1], whitened[:, -1]
        coefficients = np.linalg.lstsq(x, target)[0]
        variance = np.sum((target - x @ coefficients) ** 2) / freedom
        deviance = freedom * (1 + np.log(2 * np.pi * variance)) + np.log(inflation).sum()
        deviance += reml * np.linalg.slogdet(x.T @ x)[1]
        return Fit(coefficients, variance * np.linalg.inv(x.T @ x), -deviance / 2)

    rough = max(_LOG_RATIOS, key=lambda log_ratio: at(log_ratio).log_likelihood)
    best = minimize_scalar(lambda r: -at(r).log_likelihood, bounds=(rough - 1, rough + 1))
    return at(best.x)
