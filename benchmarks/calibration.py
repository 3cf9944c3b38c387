"""How often the intervals and the paired test are right, on simulated studies with a known truth.

python -m benchmarks.calibration
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from depspectrum.analysis.crossover import Contrast, Crossover
from depspectrum.analysis.curves import fit_curve
from depspectrum.analysis.trends import fit_line
from depspectrum.analysis.uncertainty import ALPHA, Bootstrap, ModelAtSize
from depspectrum.records import Counts

SIMULATIONS = 1000
CROSSOVER = 500
SIZES = (100, 300, 1000, 3000)
LANGUAGE_SIZES = np.geomspace(240, 10_000, 10).round()  # the span of the paper's treebanks
CONTRAST = Contrast("a", "b", "las")


@dataclass(frozen=True)
class CrossValidation:
    sentences: int
    seeds: int
    seed_spread: float  # LAS points, beyond the luck of single words


DESIGNS = (
    CrossValidation(46, 5, 0.5),
    CrossValidation(120, 2, 0.5),
    CrossValidation(500, 2, 1),
    CrossValidation(500, 3, 0.5),
    CrossValidation(500, 5, 1.5),
)


def simulated_runs(
    rng: np.random.Generator, truth: dict[ModelAtSize, float], design: CrossValidation
) -> Bootstrap:
    """Sentences differ in difficulty, for all models and for each; seeds differ in quality."""
    words = rng.integers(5, 30, design.sentences)
    difficulty = rng.normal(0, 6, design.sentences)
    tastes = {model: rng.normal(0, 4, design.sentences) for model in "ab"}
    scores, counts = {}, {}
    for group, mean in truth.items():
        luck = rng.normal(0, design.seed_spread, (design.seeds, 1))
        right = rng.binomial(
            words, (mean + difficulty + tastes[group[0]] + luck).clip(0, 100) / 100
        )
        scores[group] = 100 * right.sum(1) / words.sum()
        counts[group] = [Counts(words=words.tolist(), heads=r, labelled=r) for r in right.tolist()]
    return Bootstrap(scores, counts, "las")


def within_a_treebank(design: CrossValidation) -> list[Crossover]:
    rng = np.random.default_rng(0)
    truth = {("a", size): 70.0 for size in SIZES}
    truth |= {("b", size): 70 + 10 * np.log10(size / CROSSOVER) for size in SIZES}
    tests = (simulated_runs(rng, truth, design) for _ in range(SIMULATIONS))
    return [fit_curve(CONTRAST, "t", test).crossover for test in tests]


def across_languages() -> list[Crossover]:
    """With the slope and the scatter of the published scores, and five seeds."""
    rng = np.random.default_rng(0)
    languages = np.repeat(range(len(LANGUAGE_SIZES)), 5)
    sizes = LANGUAGE_SIZES[languages]
    runs = pd.DataFrame({"treebank": languages, "language": languages, "train_sentences": sizes})
    line = -0.32 * np.log10(sizes / CROSSOVER)
    scatters = (
        rng.normal(0, 0.08, len(LANGUAGE_SIZES))[languages] + rng.normal(0, 0.03, len(runs))
        for _ in range(SIMULATIONS)
    )
    return [fit_line(CONTRAST, runs.assign(rer=line + each)).crossover for each in scatters]


def false_positives(design: CrossValidation) -> float:
    """The percentage of studies of two equal models in which a difference is found."""
    rng = np.random.default_rng(1)
    equal = {("a", 1): 70.0, ("b", 1): 70.0}
    tests = (simulated_runs(rng, equal, design).difference(*equal) for _ in range(SIMULATIONS))
    return 100 * sum(test.p is not None and test.p <= ALPHA for test in tests) / SIMULATIONS


def covered(found: list[Crossover]) -> float:
    """A study that finds no crossing counts as a miss."""
    hits = (c.size is not None and (c.low or 0) <= CROSSOVER <= (c.high or np.inf) for c in found)
    return 100 * sum(hits) / len(found)


def bounded(found: list[Crossover]) -> float:
    return 100 * sum(None not in (each.low, each.high) for each in found) / len(found)


def main() -> None:
    for design in DESIGNS:
        found = within_a_treebank(design)
        rates = f"covered {covered(found)}%, bounded {bounded(found)}%"
        print(f"{design}: {rates}, false positives {false_positives(design)}%", flush=True)
    found = across_languages()
    print(f"Ten languages: covered {covered(found)}%, bounded {bounded(found)}%")


if __name__ == "__main__":
    main()
