"""Within one treebank: the paired difference between two models, interpolated on log size."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from depspectrum.analysis.crossover import Contrast, Crossover
from depspectrum.analysis.mixed import Floats
from depspectrum.analysis.uncertainty import Bootstrap

_POINTS_A_SEGMENT = 200


@dataclass(frozen=True)
class Curve:
    contrast: Contrast
    treebank: str
    observed: list[int]
    sizes: Floats  # a fine grid through the observed sizes
    lead: Floats  # the baseline's score less the rival's; as with RER, negative favours the rival
    margin: Floats | None
    crossover: Crossover
    notes: tuple[str, ...]

    @property
    def ever_ahead(self) -> set[str]:
        """The models that detectably lead at some size."""
        sure = self.lead if self.margin is None else self.lead[np.abs(self.lead) > self.margin]
        return {
            self.contrast.baseline if lead > 0 else self.contrast.rival for lead in sure if lead
        }

    @property
    def undecided(self) -> Floats:
        """The sizes at which no difference can be detected."""
        return (
            self.sizes[np.abs(self.lead) <= self.margin] if self.margin is not None else self.sizes
        )


def fit_curve(contrast: Contrast, treebank: str, test: Bootstrap) -> Curve:
    """The interval holds every size at which the difference's confidence band holds zero."""
    sizes = test.shared_sizes(contrast.baseline, contrast.rival)
    knots = np.log10(sizes)
    segments = [np.linspace(a, b, _POINTS_A_SEGMENT, endpoint=False) for a, b in pairwise(knots)]
    pairs = np.array(
        [test.weights((contrast.baseline, n)) - test.weights((contrast.rival, n)) for n in sizes]
    )
    crossings = _crossings(knots, leads := pairs @ test.means)
    grid = np.unique(np.concatenate([*segments, knots[-1:], [at for at, _ in crossings]]))
    weights = np.column_stack([np.interp(grid, knots, column) for column in pairs.T])
    lead, margin = weights @ test.means, test.margins(weights)

    notes = []
    crossover = Crossover()
    if not crossings:
        notes.append("no crossing in this range")
    else:
        at, rival_gains = max(reversed(crossings), key=lambda each: _swing(each[0], knots, leads))
        low = high = None
        if len(crossings) > 1:
            notes.append(f"the curves cross {len(crossings)} times, and this is the clearest")
        if margin is not None:
            plausible = grid[np.abs(lead) <= margin + 1e-9]
            low = 10 ** plausible[0] if plausible[0] > grid[0] else None
            high = 10 ** plausible[-1] if plausible[-1] < grid[-1] else None
            if None in (low, high):
                notes.append("the interval is unbounded: it runs past the observed sizes")
        crossover = Crossover(10**at, low, high, rival_gains)
    if margin is None:
        notes.append("no interval: there is one seed, and no count for each sentence")
    elif not test.has_sentences:
        notes.append("the interval covers seeds only, not the choice of test sentences")
    elif test.seeds.max() < 2:
        notes.append("the interval covers test sentences only, since there is one seed")
    return Curve(contrast, treebank, sizes, 10**grid, lead, margin, crossover, tuple(notes))


def _swing(at: float, knots: Floats, leads: Floats) -> float:
    """The smaller of the leads that the two models have, each on its own side of a crossing."""
    before, after = leads[knots < at], leads[knots > at]
    sign = np.sign(after[after != 0][0])
    return min((-sign * before).max(), (sign * after).max())


def _crossings(knots: Floats, lead: Floats) -> list[tuple[float, bool]]:
    """Where the lead changes hands, and whether it passes to the rival. A tie is no change."""
    found = []
    for before, after in pairwise(np.flatnonzero(np.abs(lead) > 1e-9)):
        if lead[before] * lead[after] < 0:
            share = lead[before] / (lead[before] - lead[before + 1])
            at = knots[before] + share * (knots[before + 1] - knots[before])
            found.append((float(at), bool(lead[after] < 0)))
    return found
