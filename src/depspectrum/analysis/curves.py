"""Within one treebank: the paired difference between two models, interpolated on log size."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from depspectrum.analysis.crossover import Contrast, Crossover
from depspectrum.analysis.mixed import Floats
from depspectrum.analysis.uncertainty import Bootstrap

_POINTS_A_SEGMENT = 200

CurveNote = Literal[
    "no_crossing", "crossings", "unbounded_range", "one_seed", "seeds_only", "sentences_only"
]


@dataclass(frozen=True)
class Curve:
    contrast: Contrast
    treebank: str
    observed: list[int]
    sizes: Floats  # a fine grid through the observed sizes
    lead: Floats  # the baseline's score less the rival's; as with RER, negative favours the rival
    margin: Floats | None
    crossover: Crossover
    crossings: int
    notes: tuple[CurveNote, ...]

    @property
    def ever_ahead(self) -> set[str]:
        """The models that detectably lead at some size."""
        sure = self.lead if self.margin is None else self.lead[np.abs(self.lead) > self.margin]
        baseline, rival, _ = self.contrast
        return {baseline if lead > 0 else rival for lead in sure if lead != 0}

    @property
    def undecided(self) -> Floats:
        """The sizes at which no difference can be detected."""
        return self.sizes if self.margin is None else self.sizes[np.abs(self.lead) <= self.margin]


def fit_curve(contrast: Contrast, treebank: str, test: Bootstrap) -> Curve:
    """The interval holds every size at which the difference's confidence band holds zero."""
    sizes = test.shared_sizes(contrast.baseline, contrast.rival)
    knots = np.log10(sizes)
    segments = [np.linspace(a, b, _POINTS_A_SEGMENT, endpoint=False) for a, b in pairwise(knots)]
    pairs = np.array(
        [test.weights((contrast.baseline, n)) - test.weights((contrast.rival, n)) for n in sizes]
    )
    leads = pairs @ test.means
    crossings = _crossings(knots, leads)
    grid = np.unique(np.concatenate([*segments, knots[-1:], [at for at, _ in crossings]]))
    weights = np.column_stack([np.interp(grid, knots, column) for column in pairs.T])
    lead, margin = weights @ test.means, test.margins(weights)

    notes: list[CurveNote] = []
    crossover, count = Crossover(), len(crossings)
    if not crossings:
        notes.append("no_crossing")
    else:
        at, rival_gains = max(reversed(crossings), key=lambda each: _swing(each[0], knots, leads))
        low = high = None
        if count > 1:
            notes.append("crossings")
        if margin is not None:
            plausible = grid[np.abs(lead) <= margin + 1e-9]
            low = 10 ** plausible[0] if plausible[0] > grid[0] else None
            high = 10 ** plausible[-1] if plausible[-1] < grid[-1] else None
            if None in (low, high):
                notes.append("unbounded_range")
        crossover = Crossover(10**at, low, high, rival_gains)
    if margin is None:
        notes.append("one_seed")
    elif not test.has_sentences:
        notes.append("seeds_only")
    elif test.seeds.max() < 2:
        notes.append("sentences_only")
    return Curve(contrast, treebank, sizes, 10**grid, lead, margin, crossover, count, tuple(notes))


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
