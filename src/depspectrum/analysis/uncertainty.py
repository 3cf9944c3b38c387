"""How sure a difference between models on one test set is, given new sentences and new seeds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from depspectrum.analysis.crossover import CONFIDENCE
from depspectrum.analysis.mixed import Floats
from depspectrum.records import Counts

RESAMPLES = 2000

Group = tuple[str, int]  # a model at a training size


@dataclass(frozen=True)
class Estimate:
    value: float
    margin: float | None  # half the interval's width

    @property
    def may_be_zero(self) -> bool:
        return abs(self.value) <= (self.margin or 0) + 1e-9


class Bootstrap:
    """The spread of any weighted sum of the groups' mean scores.

    Test sentences are resampled, the same ones for every run, so differences are paired. The
    variance from resampling seeds has a closed form. A handful of seeds makes percentiles far too
    narrow, so the interval is Student's, with Satterthwaite's degrees of freedom.
    """

    def __init__(
        self,
        scores: Mapping[Group, Floats],
        counts: Mapping[Group, Sequence[Counts]],
        metric: str,
    ) -> None:
        self.index = {group: number for number, group in enumerate(scores)}
        self.means = np.array([runs.mean() for runs in scores.values()])
        self.seeds = np.array([len(runs) for runs in scores.values()])
        spread = [runs.var(ddof=1) if len(runs) > 1 else 0 for runs in scores.values()]
        self.seed_variance = np.array(spread) / self.seeds
        self.sentence_covariance = np.zeros((len(scores), len(scores)))
        self.has_sentences = bool(counts) and all(group in counts for group in scores)
        if self.has_sentences:
            self._resample_sentences([counts[group] for group in scores], metric)

    def difference(self, first: Group, second: Group) -> Estimate:
        weights = self.weights(first) - self.weights(second)
        margins = self.margins(weights[None])
        return Estimate(weights @ self.means, None if margins is None else margins[0])

    def weights(self, group: Group) -> Floats:
        return (np.arange(len(self.index)) == self.index[group]).astype(float)

    def margins(self, weights: Floats) -> Floats | None:
        """For each row of weights; None if nothing shows how much the scores vary."""
        if not self.has_sentences and (self.seeds[weights.any(0)] < 2).any():
            return None
        variance = ((weights @ self.sentence_covariance) * weights).sum(1).clip(min=0)
        variance += weights**2 @ self.seed_variance
        doubt = (weights**2 * self.seed_variance) ** 2 @ (1 / np.maximum(self.seeds - 1, 1))
        freedom = np.maximum(variance**2 / np.maximum(doubt, 1e-30), 1)
        return stats.t.ppf((1 + CONFIDENCE) / 2, np.minimum(freedom, 1e6)) * np.sqrt(variance)

    def _resample_sentences(self, groups: Sequence[Sequence[Counts]], metric: str) -> None:
        words = np.array(groups[0][0].words)
        scored = words > 0
        chances = np.full(scored.sum(), 1 / scored.sum())
        draws = np.random.default_rng(0).multinomial(len(chances), chances, RESAMPLES).astype(float)
        shares = 100 * draws / (draws @ words[scored])[:, None]
        means, shared = [], []
        for runs in groups:
            right = np.array([run.labelled if metric == "las" else run.heads for run in runs])
            resampled = shares @ right[:, scored].T  # [resamples, seeds]
            means.append(resampled.mean(1))
            gaps = resampled - means[-1][:, None]
            shared.append(gaps.var(0, ddof=1).sum() / max(len(runs) - 1, 1) / len(runs))
        self.sentence_covariance = np.atleast_2d(np.cov(means))
        # Seeds differ partly by luck on these sentences, which resampling has counted already.
        self.seed_variance = (self.seed_variance - shared).clip(min=0)
