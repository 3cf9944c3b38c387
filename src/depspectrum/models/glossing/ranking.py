"""A log-linear choice among each word's candidates."""

from array import array
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from depspectrum.models.glossing.choices import Features

_NEGLIGIBLE = 0.01
_STEPS = 150
_OF_A_GENERAL_FEATURE = 0.05  # of the penalty, for one that names no word or gloss
# Before any learning, as with a handful of sentences: the commonest analysis, or the likeliest.
_PRIOR = {"share": 1.0, "behind False": 2.0, "behind True": 1.0}
_PRIOR |= {f"seen {uses}": 3.0 for uses in range(1, 5)}
BY_FREQUENCY = {"share": 1.0} | {f"seen {uses}": 50.0 for uses in range(1, 5)}


def chances(candidates: Iterable[Features], weights: Mapping[str, float]) -> list[float]:
    scores = np.array([sum(weights.get(x, 0) * v for x, v in each.items()) for each in candidates])
    shares = np.exp(scores - scores.max())
    return (shares / shares.sum()).tolist()


def fit(
    words: Iterable[tuple[Iterable[Features], Sequence[bool]]], penalty: float
) -> dict[str, float]:
    """From each word's candidates, and which of them are right."""
    from scipy import optimize, sparse

    numbers = {name: number for number, name in enumerate(_PRIOR)}
    columns, values, row_ends = array("i"), array("f"), [0]
    sizes, right = list[int](), list[bool]()
    for candidates, answers in words:
        for features in candidates:
            columns.extend(numbers.setdefault(name, len(numbers)) for name in features)
            values.extend(features.values())
            row_ends.append(len(columns))
        sizes.append(len(answers))
        right += answers
    if not sizes:
        return dict(_PRIOR)
    design = sparse.csr_array((values, columns, row_ends), shape=(len(right), len(numbers)))
    starts, is_right = np.cumsum([0, *sizes[:-1]]), np.array(right)
    prior = np.array([_PRIOR.get(name, 0) for name in numbers])
    penalties = penalty * np.array([1 if "\t" in x else _OF_A_GENERAL_FEATURE for x in numbers])

    def loss_and_gradient(change: np.ndarray) -> tuple[float, np.ndarray]:
        scores = (design @ (prior + change).astype(np.float32)).astype(float)
        shares = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(sizes)) + 1e-30
        of_all, of_right = (np.add.reduceat(x, starts) for x in (shares, shares * is_right))
        errors = shares / of_all.repeat(sizes) - shares * is_right / of_right.repeat(sizes)
        loss = np.log(of_all / of_right).sum() + penalties @ change**2 / 2
        return loss, design.T @ errors.astype(np.float32) + penalties * change

    options = {"maxiter": _STEPS, "maxcor": 5, "ftol": 1e-5}
    best = optimize.minimize(
        loss_and_gradient, 0 * prior, jac=True, method="L-BFGS-B", options=options
    )
    found = sorted(zip(numbers, (prior + best.x).round(3).tolist(), strict=True))
    return {name: weight for name, weight in found if abs(weight) > _NEGLIGIBLE}
