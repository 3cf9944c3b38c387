"""From raw text to every column, with 400 training sentences, beside UDPipe 1 and under udeval.

    python -m benchmarks.raw_text path/to/UD_Wolof-WTB [--part dev] [--systems annotator udpipe]

`hybrid_self_trained` is `annotator` without its further columns. Models under --work are reused.
"""

import argparse
import io
import json
import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from udtools import udeval
from ufal import udpipe

import depspectrum
from depspectrum.data.formats.conllu import write_sentences
from depspectrum.data.sentences import DEPS, GLOSS, Sentence, composed
from depspectrum.data.treebank import read_treebank
from depspectrum.tasks import PARSING

TRAIN, HELD_OUT = 400, 300  # sentences; dev and test each have up to so many
METRICS = ("Words", "Sentences", "UPOS", "UFeats", "Lemmas", "LAS")
SYSTEMS = ("annotator", "hybrid_self_trained", "udpipe")


def split(treebank: Path, size: int = TRAIN) -> dict[str, list[Sentence]]:
    """Of the whole trees whose tokens spell their `# text`, which udeval needs."""
    whole = PARSING.usable(read_treebank([treebank]), treebank)[0]
    fit = [s for s in whole if "".join(s.surface.split()) == "".join((s.text or "").split())]
    sentences = list({sentence.wording: _plain(sentence) for sentence in fit}.values())
    random.Random(0).shuffle(sentences)
    train, rest = sentences[:size], sentences[size:]
    return {"train": train, "dev": rest[::2][:HELD_OUT], "test": rest[1::2][:HELD_OUT]}


def _plain(sentence: Sentence) -> Sentence:
    """Without empty nodes and enhanced edges, which neither system makes."""
    sentence = sentence.with_cells(DEPS, [None] * len(sentence))
    lines = [x for x in sentence.lines if x[0] == "#" or "." not in x.partition("\t")[0]]
    words = {sentence.lines[index] for index in sentence.word_lines}
    word_lines = tuple(index for index, line in enumerate(lines) if line in words)
    return replace(sentence, lines=tuple(lines), word_lines=word_lines)


def train_udpipe(train: Path, out: Path, options: Sequence[str] = ("", "", "")) -> None:
    """Like ours with no dev set. The options are its tokeniser's, tagger's and parser's."""
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    # It can keep to one root only if that has no subtype.
    reader.setText(re.sub(r"\t0\troot[^\t]+", "\t0\troot", train.read_text(encoding="utf-8")))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.push_back(sentence)
    error = udpipe.ProcessingError()
    parts = sentences, udpipe.Sentences()
    model = udpipe.Trainer.train("morphodita_parsito", *parts, *options, error)
    if error.occurred():
        raise RuntimeError(error.message)
    out.write_bytes(model)


def annotate_with(system: str, model: Path, text: str) -> str:
    if system != "udpipe":
        return "".join(map(str, depspectrum.load(model).parse_text(text)))
    loaded, usual = udpipe.Model.load(str(model)), udpipe.Pipeline.DEFAULT
    return udpipe.Pipeline(loaded, "tokenize", usual, usual, "conllu").process(text)


def minutes_of(work: Callable[[], object], note: Path) -> float:
    if not note.exists():
        start = time.process_time()
        work()
        note.write_text(json.dumps((time.process_time() - start) / 60))
    return json.loads(note.read_text())


def gloss_errors(parts: dict[str, list[Sentence]], part: str, model: Path) -> str:
    """From gold words, beside each word's commonest gloss in training. A blank is an error."""
    seen = defaultdict[str, Counter[str]](Counter)
    for form, gloss in _glosses(parts["train"]):
        seen[form.lower()].update([gloss] if gloss else [])
    parsed = depspectrum.load(model).parse(sentence.forms for sentence in parts[part])
    rows = [
        (*a, b[1]) for a, b in zip(_glosses(parts[part]), _glosses(parsed), strict=True) if a[1]
    ]
    usual = {form: counts.most_common(1)[0][0] for form, counts in seen.items() if counts}
    ours = sum(gold != found for _, gold, found in rows)
    commonest = sum(gold != usual.get(form.lower()) for form, gold, _ in rows)
    unseen = sum(form.lower() not in usual for form, _, _ in rows)
    return f"of {len(rows)} glosses, {ours} wrong; by the commonest {commonest}; unseen {unseen}"


def _glosses(sentences: Sequence[Sentence]) -> list[tuple[str, str | None]]:
    return [x for s in sentences for x in zip(map(composed, s.forms), s.cells(GLOSS), strict=True)]


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("treebank", type=Path)
    options.add_argument("--part", choices=("dev", "test"), default="test")
    options.add_argument("--systems", nargs="+", default=SYSTEMS)
    options.add_argument("--work", type=Path, default=Path("results/benchmarks/raw_text"))
    arguments = options.parse_args()
    torch.set_num_threads(1)
    work, parts = arguments.work / arguments.treebank.resolve().name, split(arguments.treebank)
    write_sentences(train := work / "train.conllu", parts["train"])
    gold = parts[arguments.part]
    text = " ".join(sentence.text or "" for sentence in gold)
    print(f"{work.name}, {len(gold)} sentences")
    print("| System", *METRICS, "CPU minutes |", sep=" | ")
    for system in arguments.systems:
        model = work / system
        trainer = train_udpipe if system == "udpipe" else partial(train_ours, system)
        minutes = minutes_of(partial(trainer, train, model), work / f"{system}.minutes")
        sides = "".join(map(str, gold)), annotate_with(system, model, text)
        found = udeval.evaluate(*(udeval.load_conllu(io.StringIO(x), "", {}) for x in sides))
        scores = (f"{100 * found[metric].f1:.1f}" for metric in METRICS)
        print(f"| {system}", *scores, f"{minutes:.1f} |", sep=" | ", flush=True)
        if system.startswith("annotator") and any(gloss for _, gloss in _glosses(gold)):
            print(gloss_errors(parts, arguments.part, model))


def train_ours(model: str, train: Path, out: Path) -> None:
    depspectrum.train(model, train, None, out=out, calibration=False)


if __name__ == "__main__":
    main()
