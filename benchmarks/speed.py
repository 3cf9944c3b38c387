"""Speed and memory beside stock SuPar: CPU seconds on one thread, or wall seconds on a GPU.

    python -m benchmarks.speed path/to/UD_Wolof-WTB

Each measurement has a process of its own. It runs once to warm up, and the median of the next
three is reported. An epoch includes the evaluation on dev.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path

from benchmarks import made_up
from depspectrum.config.sources import Source
from depspectrum.config.treebanks import Corpus
from depspectrum.data.formats.conllu import read_sentences, write_sentences
from depspectrum.data.sentences import Sentence
from depspectrum.storage.paths import DataFolder
from depspectrum.study.splitting import prepare_treebank

REPEATS = 3
WORDS = 100_000
DEPSPECTRUM = ("-m", "depspectrum")
WORKER = ("-m", "benchmarks.worker")
# A child's peak memory starts at its parent's, so a small process stands between.
LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:])
used, wall = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - started
print("", used.ru_utime + used.ru_stime, wall, used.ru_maxrss * 1024 / 1e6, file=sys.stderr)
sys.exit(status)
"""


class Bench:
    def __init__(self, treebank: Path, work: Path, device: str) -> None:
        self.treebank, self.work, self.device = treebank, work, device
        self.environment = os.environ | {"OMP_NUM_THREADS": "1"}
        if device == "cpu":
            self.environment["CUDA_VISIBLE_DEVICES"] = ""  # or SuPar would take a GPU

    def data(self, sentences: int) -> DataFolder:
        """Train of the given size, and dev an eighth of it, as an 80/10/10 split has."""
        folder = DataFolder(self.work / str(sentences))
        prepare_treebank(Corpus(source=Source(path=self.treebank), cap=sentences), folder)
        dev = list(read_sentences(folder.part("dev")))[: sentences // 8]
        write_sentences(folder.part("dev"), dev)
        return folder

    def process(self, *arguments: object) -> tuple[str, float, float, float]:
        """A Python process's output, its seconds, its wall seconds and its peak megabytes."""
        command = [sys.executable, "-S", "-c", LAUNCHER, sys.executable, *map(str, arguments)]
        done = subprocess.run(
            command, capture_output=True, text=True, env=self.environment, check=False
        )
        if done.returncode:
            sys.exit(done.stderr)
        seconds, wall, megabytes = map(float, done.stderr.split()[-3:])
        return done.stdout, seconds if self.device == "cpu" else wall, wall, megabytes

    def whole(self, *arguments: object) -> list[float]:
        """The medians of `process`."""
        runs = [self.process(*arguments)[1:] for _ in range(1 + REPEATS)][1:]
        return [statistics.median(column) for column in zip(*runs, strict=True)]

    def epoch(self, side: str, model: str, data: DataFolder) -> dict[str, float]:
        out, _, _, megabytes = self.process(*WORKER, "epochs", side, model, data.path, 1 + REPEATS)
        result = json.loads(out.splitlines()[-1])
        seconds = statistics.median(result.pop("seconds")[1:])
        return result | {"seconds": seconds, "megabytes": result.get("gpu_megabytes", megabytes)}


def compared(name: str, stock: Sequence[float], ours: Sequence[float]) -> str:
    return (
        f"{name}: stock {stock[0]:.1f} s, {stock[1]:,.0f} MB; ours {ours[0]:.1f} s, "
        f"{ours[1]:,.0f} MB; {stock[0] / ours[0]:.2f}x, in {ours[1] / stock[1]:.0%} of the memory"
    )


def epochs(bench: Bench, model: str, data: DataFolder) -> tuple[str, dict[str, float]]:
    stock, ours = (bench.epoch(side, model, data) for side in ("stock", "ours"))
    figures = ([side["seconds"], side["megabytes"]] for side in (stock, ours))
    return compared(f"{model}, an epoch", *figures), ours


def lstm(bench: Bench, options: argparse.Namespace) -> Iterator[str]:
    data = bench.data(options.sentences)
    line, ours = epochs(bench, "biaffine", data)
    yield line
    rate = ours["operations"] / ours["seconds"]
    yield (
        f"  {rate / 1e9:.0f} GFLOP/s, which is {rate / ours['limit']:.0%} of the "
        f"{ours['limit'] / 1e9:.0f} GFLOP/s of one large matrix product"
    )
    pointer = bench.epoch("ours", "stack_pointer", data)["seconds"]
    yield f"stack_pointer, an epoch: {pointer:.1f} s; {pointer / ours['seconds']:.2f}x biaffine"


def parsing(bench: Bench, options: argparse.Namespace) -> Iterator[str]:
    data = bench.data(options.sentences)
    if not all((data.path / f"{side}-biaffine").exists() for side in ("stock", "ours")):
        epochs(bench, "biaffine", data)  # which leaves both models behind

    def text(words: int) -> Path:
        def repeated() -> Iterator[Sentence]:
            left = words
            for sentence in cycle(read_sentences(data.part("train"))):
                if left <= 0:
                    return
                left -= len(sentence)
                yield sentence

        write_sentences(path := bench.work / f"{words}.conllu", repeated())
        return path

    out, short = bench.work / "parsed.conllu", text(WORDS)
    parse = (*DEPSPECTRUM, "parse", "-o", out, data.path / "ours-biaffine")
    stock = bench.whole(*WORKER, "stock-parse", data.path / "stock-biaffine", short, out)[::2]
    ours = bench.whole(*parse, short)[::2]
    yield compared(f"parsing {WORDS:,} words", stock, ours)
    _, seconds, _, megabytes = bench.process(*parse, text(10 * WORDS))
    yield f"ten times the words: {seconds:.1f} s, {megabytes:,.0f} MB; {seconds / ours[0]:.1f}x"


def encoder(bench: Bench, options: argparse.Namespace) -> Iterator[str]:
    yield epochs(bench, options.encoder, bench.data(options.encoder_sentences))[0]


def startup(bench: Bench, options: argparse.Namespace) -> Iterator[str]:
    yield f"depspectrum --help: {bench.whole(*DEPSPECTRUM, '--help')[1]:.2f} s wall"


PARTS = {part.__name__: part for part in (lstm, parsing, encoder, startup)}


def main() -> None:
    from depspectrum.cli.messages import plain_messages
    from depspectrum.models.devices import choose_device

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebank", type=Path, nargs="?", help="By default, a made-up one.")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--sentences", type=int, default=736)
    parser.add_argument("--encoder", default="FacebookAI/xlm-roberta-base")
    parser.add_argument("--encoder-sentences", type=int, default=92)
    options = parser.parse_args()
    with plain_messages(), tempfile.TemporaryDirectory() as work:
        choose_device(options.device)
        treebank = options.treebank or Path(work, "made_up.conllu")
        if not options.treebank:
            write_sentences(treebank, made_up.sentences(1000))
        bench = Bench(treebank, Path(work), options.device)
        for part in options.parts:
            for line in PARTS[part](bench, options):
                print(line, flush=True)


if __name__ == "__main__":
    main()
