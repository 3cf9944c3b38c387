"""A further round: how the last model did on the new sentences, beside what was forecast."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from depspectrum.advice.cross_validation import EVERYTHING, CrossValidation
from depspectrum.common.errors import InputError
from depspectrum.common.wording import interval, listed, plural
from depspectrum.data.formats.conllu import sentence_from_columns
from depspectrum.data.leaks import wording_hash
from depspectrum.data.raw_text import HeldOut, Unannotated, cut_at_stops, gather
from depspectrum.data.sentences import FORM, Sentence
from depspectrum.models.parser import Parser
from depspectrum.reports.statistics.uncertainty import Bootstrap
from depspectrum.storage.hashes import file_hash
from depspectrum.storage.paths import ModelFolder
from depspectrum.storage.records import Round
from depspectrum.tasks.columns import SCORE_NAMES, column_percentages, percentages_in_words
from depspectrum.tasks.task import Task

_MOST_CORRECTED = 0.2  # the share of sentences whose words may have changed since
FEW_SENTENCES = 20  # fewer cannot test a forecast


class Range(NamedTuple):
    score: float
    low: float
    high: float


def round_of(
    name: str, folds: CrossValidation, forecast: Iterable[tuple[int, float, float, float]]
) -> Round:
    return Round(
        model=name,
        weights=file_hash(ModelFolder(folds.folder.model).learnt),
        sentences=list(map(wording_hash, folds.sentences)),
        names=list(map(_name, folds.sentences)),
        forecast=[*forecast],
        had_text=folds.catalogue.uses_text(EVERYTHING, name),
        budget=folds.budget and folds.budget.model_copy(update={"models": [name]}),
    )


def require_earlier_sentences(sentences: Sequence[Sentence], last: Round, source: str) -> None:
    present = set(map(wording_hash, sentences))
    earlier = zip_longest(last.sentences, last.names, fillvalue="")
    missing = [name for words, name in earlier if words not in present]
    if len(missing) <= _MOST_CORRECTED * len(last.sentences):  # which keep their names
        current = set(map(_name, sentences))
        missing = [name for name in missing if name not in current]
    if missing:
        names = f": {listed(missing, 10)}" if last.names else ""
        raise InputError(
            f"{source} lacks {len(missing):,} of the {len(last.sentences):,} sentences that the "
            f"last model learnt from{names}. Give the earlier sentences too, or go on without "
            "them with `--force`."
        )


def _name(sentence: Sentence) -> str:
    return sentence.sent_id or sentence.short_place


def unread_sentences(new: Sequence[Sentence], folds: CrossValidation) -> list[Sentence]:
    """Those that were not in the last model's text. If that is gone, this round's is used."""
    stored = folds.catalogue.layout.data(EVERYTHING).text
    if stored.exists():
        text = Unannotated.read(stored)
    elif texts := folds.catalogue.texts(EVERYTHING):
        text = gather(texts, [])[0]
    else:
        return []
    held_out = HeldOut(new)
    shared = [line for line in text.lines if held_out.overlaps(line)]
    pieces = (piece for line in shared for piece in (line, *cut_at_stops(line)))
    read = HeldOut(sentence_from_columns({FORM: piece.split()}, "the text", 0) for piece in pieces)
    return [each for each in new if not any(map(read.overlaps, (each.surface, each.text or "")))]


def forecast_at(size: int, last: Round) -> Range | None:
    """None past the sizes that were forecast."""
    if not last.forecast or not last.forecast[0][0] <= size <= last.forecast[-1][0]:
        return None
    sizes, *columns = np.array(last.forecast).T
    return Range(*(float(np.interp(np.log(size), np.log(sizes), each)) for each in columns))


def how_it_did(parser: Parser, new: Sequence[Sentence], last: Round, task: Task) -> list[str]:
    """From their bare words."""
    pairs = list(zip(new, parser.parse([each.forms for each in new]), strict=True))
    counts, main = task.count(pairs, task.rule(task.advice_rule)), task.main_metric
    score, key = main.of(counts) or 0, ("last", 0)
    test = Bootstrap.of_counts({key: [counts]}, main)
    margins = test.margins(test.weights(key)[None]) if len(new) >= FEW_SENTENCES else None
    said = f"On {plural(len(new), 'new sentence')}, the last model "
    said += (
        f"had an F1 of {score:.1f}"
        if main.is_f1
        else f"got {score:.1f}% of {task.terms.items} right"
    )
    if margins is None:
        return [f"{said}. They are too few to test its forecast."]
    found = Range(score, max(0, score - margins[0]), min(100, score + margins[0]))
    lines = [f"{said} ({interval(found.low, found.high)})."]
    if columns := column_percentages(pairs, SCORE_NAMES):
        lines.append(f"It got {percentages_in_words(columns)} right.")
    return [*lines, _verdict(found, forecast_at(len(last.sentences), last))]


def what_to_expect(size: int, last: Round) -> str:
    said = f"The new model has learnt from {plural(size, 'sentence')}"
    if expected := forecast_at(size, last):
        return f"{said}, and should score about {_in_words(expected)}."
    return f"{said}. There is no forecast for so many; `advise` without `--update` makes one."


def _verdict(found: Range, expected: Range | None) -> str:
    """Each has its own doubt, so the gap is held to the two margins together."""
    if expected is None:
        return "There was no forecast for a model of its size."
    gap = found.score - expected.score
    said = f"The forecast was {_in_words(expected)}"
    if abs(gap) <= np.hypot(found.high - found.low, expected.high - expected.low) / 2:
        return f"{said}, and it held."
    if gap > 0:
        return (
            f"{said}, and it did better. A pre-annotation that is left unchanged counts as right."
        )
    return f"{said}, and it fell short. Another genre is harder, and so is a batch from `--rank`."


def _in_words(expected: Range) -> str:
    return f"{expected.score:.0f} ({interval(expected.low, expected.high)})"
