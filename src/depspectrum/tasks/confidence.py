"""The chance that a word's annotation is right, and how it is written."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from depspectrum.config.settings import ParserSettings
from depspectrum.data.sentences import Sentence
from depspectrum.tasks.columns import NOTHING, answers
from depspectrum.tasks.task import Task

Outcomes = dict[str, list[tuple[float, bool]]]  # by key: a word's confidence, and if it was right

# In a cross-validated run, the chance that the annotator is right where the model differs.
ANNOTATION_CHANCE = "AnnotationChance"
_OF_A_COLUMN = re.compile(r"Confidence\[[^=|]+\](?==)")


def without_confidence(sentence: Sentence, task: Task) -> Sentence:
    """Without those in MISC, for a sentence whose annotation is about to change."""
    of_columns = {
        key for x in sentence.lines if "Confidence[" in x for key in _OF_A_COLUMN.findall(x)
    }
    for key in (task.confidence, ANNOTATION_CHANCE, *of_columns):
        sentence = sentence.with_misc(key, None)
    return sentence


def confidence_key(column: str) -> str:
    return f"Confidence[{column}]"


def head_key(head: int) -> str:
    """For each word's chance of having this head. It is never written."""
    return f"head {head}"


def confidence_keys(settings: ParserSettings, task: Task) -> list[str]:
    return [task.confidence, *map(confidence_key, settings.predicted_columns)]


def written(sentence: Sentence, keys: Iterable[str]) -> Sentence:
    """With these confidences in MISC."""
    for key in keys:
        if chances := sentence.confidences.get(key):
            digits = ".3g" if key == ANNOTATION_CHANCE else ".3f"
            sentence = sentence.with_misc(
                key, [x if x is None else format(x, digits) for x in chances]
            )
    return sentence


def read_back(sentence: Sentence, keys: Iterable[str]) -> Sentence:
    """For a parse that was stored with them."""
    for key in keys:
        sentence = sentence.with_confidences(
            key, [float(x) if x else None for x in sentence.misc(key)]
        )
    return sentence


def outcomes(
    gold: Sequence[Sentence], parsed: Sequence[Sentence], task: Task, settings: ParserSettings
) -> Outcomes:
    cells: dict[str, Callable[[Sentence], Sequence[object]]] = {task.confidence: task.targets}
    cells |= {
        confidence_key(column): partial(answers, column=column)
        for column in settings.predicted_columns
    }
    return {
        key: [
            (chance, expected == (found or NOTHING))
            for a, b in zip(gold, parsed, strict=True)
            for expected, found, chance in zip(
                of(a), of(b), b.confidences.get(key, ()), strict=False
            )
            if chance is not None and expected is not None
        ]
        for key, of in cells.items()
    }
