"""The forecast for 800 sentences, made as `advise` makes it from 400, beside the real score.

    python -m benchmarks.forecast path/to/treebanks

Models of 100 and 300 sentences parse 400 others. The real score is on the test set.
`PRIOR` in analysis/extrapolation.py is fitted to the treebanks that are not left out.
"""

from benchmarks.samples import CHOSEN_ON, LEFT_OUT, Sample
from benchmarks.small_runs import Runs, counts, shared_options
from depspectrum.analysis.extrapolation import extrapolate
from depspectrum.tasks import PARSING

MODEL, MEASURED, SCORED, LATER = "lstm_self_trained", (100, 300), 400, 800


def main() -> None:
    given = shared_options(__doc__).parse_args()
    print("treebank,left_out,las_100,las_300,sentences,forecast,low,high,real")
    for name in given.treebanks or (*CHOSEN_ON, *LEFT_OUT):
        sample = Sample.shuffled(given.folder / name)
        runs, unseen = Runs(sample, MODEL, given.work / "shuffled"), max(MEASURED)
        gold, curve = sample.pool[unseen:][:SCORED], {}
        for size in MEASURED:
            curve[size] = counts(
                gold, runs.parses(size, "rest")[unseen - size :][:SCORED], "strict"
            )
        later = min(LATER, len(sample.pool))
        [found] = extrapolate(curve, [later], PARSING.main_metric)
        measured = (f"{PARSING.main_metric.of(each):.2f}" for each in curve.values())
        scores = found.score, found.low, found.high, runs.las(later, "test", "strict")
        row = name, name in LEFT_OUT, *measured, later, *(f"{score:.2f}" for score in scores)
        print(*row, sep=",", flush=True)


if __name__ == "__main__":
    main()
