"""The glosser's accuracy from text alone, on seen and new words, beside the commonest gloss.

    python -m benchmarks.glossing path/to/2023glossingST --part test
    python -m benchmarks.glossing --treebank path/to/mSUD_Beja-Autogramm/SUD_Beja-Autogramm

The shared task's words are its text line, cut at spaces. Its own scorer checks ours.
"""

import argparse
import ast
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import depspectrum
from benchmarks.confidence import calibration_error
from depspectrum.data.formats.conllu import sentence_from_columns, write_sentences
from depspectrum.data.sentences import FORM, MORPHEME_GLOSSES, Sentence, word_key
from depspectrum.tasks import GLOSSING

LANGUAGES = ("Gitksan", "Lezgi", "Tsez", "Uspanteko")


def official_accuracy(repository: Path) -> Any:
    """Without the imports of its file, which only BLEU needs."""
    module = ast.parse((repository / "baseline/src/eval.py").read_text(encoding="utf-8"))
    module.body = [x for x in module.body if getattr(x, "name", "") == "eval_accuracy"]
    exec(compile(module, "eval.py", "exec"), names := {"List": list})
    return lambda found, gold: 100 * names["eval_accuracy"](found, gold)["accuracy"]


def records(path: Path) -> Iterator[dict[str, str]]:
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        yield {line[1]: line[3:] for line in block.split("\n") if line}


def glossed(model: str, train: Path, dev: Path | None, text: Sequence[Sentence]) -> list[Sentence]:
    with tempfile.TemporaryDirectory() as scratch:
        parser = depspectrum.train(model, train, dev, out=Path(scratch, "model"))
        write_sentences(file := Path(scratch, "text.conllu"), text)
        return parser.parse(file, replace=True, confidence=True)


def confidence(gold: Sequence[Sentence], found: Sequence[Sentence]) -> str:
    words = [
        (float(chance), expected == given)
        for a, b in zip(gold, found, strict=True)
        for expected, given, chance in zip(
            a.glosses, b.glosses, b.misc(GLOSSING.confidence), strict=True
        )
        if expected and chance
    ]
    chances, right = np.array(words, float).T
    return f"{chances.mean():.3f}, {right.mean():.3f}, {calibration_error(chances, right):.3f}"


def shared_task(repository: Path, languages: Sequence[str], part: str) -> None:
    accuracy = official_accuracy(repository)
    print("| Language | Model | Words | Morphemes | Confidence, right, error | CPU seconds |")
    for language in languages:
        folder, names = repository / "data" / language, ("train", "dev", part)
        train, dev, test = (next(folder.glob(f"*-{x}-track2-uncovered")) for x in names)
        lines = [each["g"].split() for each in records(test)]
        text = [
            sentence_from_columns({FORM: x["t"].split()}, "", 1).with_comments({"text_en": x["l"]})
            for x in records(test)
        ]
        gold = [
            each.with_misc(MORPHEME_GLOSSES, (line + [None] * len(each))[: len(each)])
            for each, line in zip(text, lines, strict=True)
        ]
        for model in ("commonest_gloss", "glosser"):
            started = time.process_time()
            found = glossed(model, train, dev, text)
            seconds, ours = (
                time.process_time() - started,
                [[x or "" for x in s.glosses] for s in found],
            )
            split = (
                [" ".join(x).replace("-", " ").split(" ") for x in side] for side in (ours, lines)
            )
            scores = accuracy(ours, lines), accuracy(*split)
            own = GLOSSING.scores(GLOSSING.count(zip(gold, found, strict=True), "strict"))
            same = (own["word_accuracy"], own["morpheme_accuracy"])
            shown = (f"{a:.2f} (ours: {b:.2f})" for a, b in zip(scores, same, strict=True))
            print(
                f"| {language}",
                model,
                *shown,
                confidence(gold, found),
                f"{seconds:.0f} |",
                sep=" | ",
                flush=True,
            )


def treebank(folder: Path) -> None:
    """Every fifth text is the test set. A word with no `MSeg` is one morpheme.

    Prosodic breaks are not scored, since the texts gloss them in different ways.
    """
    texts = [list(GLOSSING.read([file])) for file in sorted(folder.glob("*.conllu"))]
    train, gold = (
        [s for n, x in enumerate(texts) for s in x if (n % 5 == 4) == is_test]
        for is_test in (False, True)
    )
    seen = {word_key(form) for each in train for form in each.forms}
    print(f"{len(train)} sentences to train on, {len(gold)} to test")
    print("| Model | Words | Number | Morphemes | Glosses | Affixes' glosses |")
    with tempfile.TemporaryDirectory() as scratch:
        write_sentences(file := Path(scratch, "train.conllu"), train)
        for model in ("commonest_gloss", "glosser"):
            found = glossed(model, file, None, gold)
            for is_seen in (True, False):
                words = [
                    (
                        (a.morphemes[n] or form) == b.morphemes[n],
                        a.glosses[n] == b.glosses[n],
                        has_affixes(a.glosses[n], b.glosses[n]),
                    )
                    for a, b in zip(gold, found, strict=True)
                    for n, form in enumerate(a.forms)
                    if a.glosses[n] and a.tags[n] != "PUNCT" and (word_key(form) in seen) == is_seen
                ]
                shares = (f"{100 * share:.1f}" for share in np.mean(words, axis=0))
                print(
                    f"| {model}", "seen" if is_seen else "new", len(words), *shares, "", sep=" | "
                )


def has_affixes(gold: str | None, found: str | None) -> bool:
    """Right, but for a stem that is shown as unknown."""
    ours, theirs = (found or "").split("-"), (gold or "").split("-")
    pairs = zip(ours, theirs, strict=False)
    return len(ours) == len(theirs) and all(a == b or a.startswith("?") for a, b in pairs)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("repository", type=Path, nargs="?")
    options.add_argument("--languages", nargs="+", default=LANGUAGES)
    options.add_argument("--part", choices=("dev", "test"), default="dev")
    options.add_argument("--treebank", type=Path)
    given = options.parse_args()
    if given.repository:
        shared_task(given.repository, given.languages, given.part)
    if given.treebank:
        treebank(given.treebank)


if __name__ == "__main__":
    main()
