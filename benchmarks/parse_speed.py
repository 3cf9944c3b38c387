"""From raw text to every column beside UDPipe 1: CPU seconds of a whole process, on one thread.

    python -m benchmarks.parse_speed path/to/UD_Wolof-WTB

The commands take turns, so that each meets the same machine. Models under --work are reused.
UDPipe has its default sizes, which decide its speed, and a short training.
"""

import argparse
import statistics
from itertools import cycle
from pathlib import Path

import torch

from benchmarks.raw_text import split, train_ours, train_udpipe
from benchmarks.speed import DEPSPECTRUM, REPEATS, Bench
from depspectrum.data.formats.conllu import write_sentences
from depspectrum.data.treebank import read_treebank
from depspectrum.storage.files import write_text

WORDS = 50_000
SHORT_TRAINING = ("epochs=5", "iterations=3", "iterations=1")
UDPIPE = """
import sys
from pathlib import Path
from ufal.udpipe import Model, Pipeline
model, text, out = sys.argv[1:]
loaded = Model.load(model)
pipeline = Pipeline(loaded, "tokenize", Pipeline.DEFAULT, Pipeline.DEFAULT, "conllu")
Path(out).write_text(pipeline.process(Path(text).read_text("utf-8")), "utf-8")
"""


def running_text(treebank: Path, words: int) -> str:
    texts = []
    for sentence in cycle(read_treebank([treebank])):
        texts.append(sentence.surface)
        if (words := words - len(sentence)) <= 0:
            break
    return " ".join(texts) + "\n"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("treebank", type=Path)
    options.add_argument("--models", nargs="+", default=("annotator_small", "annotator"))
    options.add_argument("--work", type=Path, default=Path("results/benchmarks/parse_speed"))
    given = options.parse_args()
    torch.set_num_threads(1)
    work = given.work / given.treebank.resolve().name
    write_sentences(train := work / "train.conllu", split(given.treebank)["train"])
    write_text(long := work / "long.txt", running_text(given.treebank, WORDS))
    write_text(short := work / "short.txt", running_text(given.treebank, 1))
    if not (work / "udpipe").exists():
        train_udpipe(train, work / "udpipe", SHORT_TRAINING)
    out = work / "parsed.conllu"
    commands: dict[str, tuple[object, ...]] = {
        "import torch": ("-c", "import torch"),
        "UDPipe 1": ("-c", UDPIPE, work / "udpipe", long, out),
    }
    for model in given.models:
        if not (work / model / "parser.json").exists():
            train_ours(model, train, work / model)
        parse = (*DEPSPECTRUM, "parse", "--raw", "--force", "-o", out, work / model)
        commands |= {model: (*parse, long), f"{model}, one sentence": (*parse, short)}
    bench = Bench(given.treebank, work, "cpu")
    turns = [[bench.process(*each) for each in commands.values()] for _ in range(REPEATS)]
    print("| Command | CPU seconds | MB |")
    for name, runs in zip(commands, zip(*turns, strict=True), strict=True):
        seconds, megabytes = (statistics.median(run[place] for run in runs) for place in (1, 3))
        print(f"| {name} | {seconds:.1f} | {megabytes:,.0f} |")


if __name__ == "__main__":
    main()
