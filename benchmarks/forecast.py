"""The forecast for 800 sentences, made as `advise` makes it from 400, beside the real score.

    python -m benchmarks.forecast path/to/treebanks

Models of 100 and 300 sentences parse 400 others. The real score is on the test set.
`slope_kept` is the share of the curve's steepness between those sizes that holds further on.
reports/statistics/curves.py takes its mean over the treebanks that are not left out.
"""

import numpy as np

from benchmarks.samples import CHOSEN_ON, LEFT_OUT, Sample
from benchmarks.small_runs import Runs, counts, shared_options
from depspectrum.reports.statistics.curves import extrapolate
from depspectrum.tasks import PARSING

MEASURED, SCORED, LATER = (100, 300), 400, 800


def main() -> None:
    options = shared_options(__doc__)
    options.add_argument("--model", default="annotator_small")
    given = options.parse_args()
    print("treebank,left_out,sentences,las_100,las_300,forecast,low,high,real,slope_kept")
    for name in given.treebanks or (*CHOSEN_ON, *LEFT_OUT):
        sample = Sample.shuffled(given.folder / name)
        runs, unseen = Runs(sample, given.model, given.work / "shuffled"), max(MEASURED)
        gold, curve = sample.pool[unseen:][:SCORED], {}
        for size in MEASURED:
            curve[size] = counts(
                gold, runs.parses(size, "rest")[unseen - size :][:SCORED], "strict"
            )
        later = min(LATER, len(sample.pool))
        [found] = extrapolate(curve, [later], PARSING.main_metric)
        measured = [PARSING.main_metric.of(each) or 0 for each in curve.values()]
        real = runs.las(later, "test", "strict")
        slopes = np.diff(np.log(100 - np.array([*measured, real]))) / np.diff(
            np.log([*curve, later])
        )
        figures = *measured, found.score, found.low, found.high, real, slopes[1] / slopes[0]
        print(name, name in LEFT_OUT, later, *(f"{x:.2f}" for x in figures), sep=",", flush=True)


if __name__ == "__main__":
    main()
