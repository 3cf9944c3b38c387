"""LAS from bare words against CPU seconds, for recipes that learn from a few hundred sentences.

    python -m benchmarks.recipes path/to/treebanks hybrid hybrid_self_trained \\
        --masakhaner path/to/MasakhaNER2.0/data

Choose on dev, which is the default, and ask for `--part test` once. No run sees dev or test.
To try a change, name a model of your own in --configfile. Runs under --work are reused.
"""

from itertools import product
from pathlib import Path

from benchmarks.samples import CHOSEN_ON, LEFT_OUT, Sample
from benchmarks.small_runs import Runs, shared_options


def main() -> None:
    options = shared_options(__doc__)
    options.add_argument("models", nargs="+")
    options.add_argument("--masakhaner", type=Path)
    options.add_argument("--no-text", action="store_true")
    options.add_argument("--part", choices=("dev", "test"), default="dev")
    options.add_argument("--sizes", nargs="+", type=int, default=[400])
    options.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    options.add_argument("--own-split", action="store_true", help="and all of its training set")
    options.add_argument("--configfile", type=Path)
    given = options.parse_args()
    divide = Sample.as_released if given.own_split else Sample.shuffled
    work = given.work / ("own_split" if given.own_split else "shuffled")
    print("treebank,model,sentences,seed,las,cpu_seconds")
    for name in given.treebanks or CHOSEN_ON + (LEFT_OUT if given.part == "test" else ()):
        sample = divide(given.folder / name)
        most = len(sample.pool)
        sizes = [most] if given.own_split else [min(size, most) for size in given.sizes]
        for model, size, seed in product(given.models, sizes, given.seeds):
            runs = Runs(sample, model, work, not given.no_text, given.masakhaner, given.configfile)
            las, seconds = runs.las(size, given.part, "ud", seed), runs.seconds(size, seed)
            print(name, runs.name, size, seed, f"{las:.2f}", seconds, sep=",", flush=True)


if __name__ == "__main__":
    main()
