"""Glossing: each word's morphemes and their glosses, scored as in SIGMORPHON's task of 2023."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from operator import eq
from pathlib import Path
from statistics import mode
from typing import ClassVar

from depspectrum.common.errors import InputError
from depspectrum.common.registry import Registry
from depspectrum.config.base import Rule
from depspectrum.config.settings import Answers, ParserSettings
from depspectrum.config.treebanks import Partial, RootCount
from depspectrum.data.checks import Fault, check_sentences, first_of_each_kind, problem_at
from depspectrum.data.formats.input_files import InputFile
from depspectrum.data.formats.registry import is_interlinear
from depspectrum.data.marks import marked_columns, peoples_part
from depspectrum.data.morphemes import AFFIX, has_unknown, parts_of
from depspectrum.data.sentences import GLOSS, MISC, MORPHEME_GLOSSES, MORPHEMES, Column, Sentence
from depspectrum.storage.records import CheckResult, Problem
from depspectrum.tasks.columns import blanked
from depspectrum.tasks.metrics import Metric
from depspectrum.tasks.task import Outcome, Task, Terms

_STEM = "(a stem)"


def _glossed_words(gold: Sentence, predicted: Sentence) -> list[tuple[str, str]]:
    pairs = zip(peoples_part(gold).glosses, predicted.glosses, strict=True)
    return [(expected, found or "") for expected, found in pairs if expected]


def _count_words(gold: Sentence, predicted: Sentence) -> tuple[int, int]:
    pairs = _glossed_words(gold, predicted)
    return sum(expected == found for expected, found in pairs), len(pairs)


def _count_morphemes(gold: Sentence, predicted: Sentence) -> tuple[int, int]:
    """By place in the sentence, so one morpheme too many makes those after it wrong."""
    pairs = _glossed_words(gold, predicted)
    expected, found = ([x for pair in pairs for x in pair[side].split(AFFIX)] for side in (0, 1))
    return sum(map(eq, expected, found)), len(expected)


def _count_segmentations(gold: Sentence, predicted: Sentence) -> tuple[int, int]:
    pairs = zip(peoples_part(gold).morphemes, predicted.morphemes, strict=True)
    right = [expected.lower() == (found or "").lower() for expected, found in pairs if expected]
    return sum(right), len(right)


class Glossing(Task):
    name = "glossing"
    terms = Terms(
        title="glosser",
        model="model",
        data="data set",
        annotation="sentence",
        item="word",
        items="words",
        scored="words",
        group="morpheme",
        wrong_label="Wrong",
        wrong_place=None,
        wrong_place_key="missed",
        input_tags=None,
        explanation="the percentage of words whose glosses are all right.",
    )
    columns: ClassVar[tuple[Column, ...]] = ("glosses", "morphemes", "translation")
    predicts: ClassVar[Answers] = "glosses"
    answer_columns: ClassVar[Mapping[Column, str]] = {"glosses": MISC}
    metrics = Registry(
        "metric",
        Metric.share("word_accuracy", "Words right", _count_words, role="main"),
        Metric.share("morpheme_accuracy", "Morphemes right", _count_morphemes),
        Metric.share("segmentation", "Words cut rightly", _count_segmentations, needs=(MORPHEMES,)),
    )
    rules: ClassVar[Mapping[Rule, str]] = {"strict": "on every glossed word, punctuation included"}
    candidates: ClassVar[tuple[str, ...]] = ("glosser",)
    confidence = "GlossConfidence"

    def recognises(self, path: Path) -> bool:
        return is_interlinear(InputFile(path))

    def check(
        self, sentences: Sequence[Sentence], need_tags: bool, partial: Partial, roots: RootCount
    ) -> tuple[list[Sentence], CheckResult]:
        """A word without a gloss is passed over, since few corpora have a gloss for every one."""
        own = list(map(_with_peoples_glosses, sentences))
        usable, result = check_sentences(
            own,
            lambda x: first_of_each_kind(x, _faults(x)),
            lambda x: any(x.glosses),
            False,
            partial,
        )
        doubts = [problem for sentence in usable for problem in _doubts(sentence)]
        return usable, result.model_copy(update={"problems": [*result.problems, *doubts]})

    def require_learnable(
        self, train: Sequence[Sentence], source: object, settings: ParserSettings
    ) -> None:
        if all(has_unknown(gloss) for each in train for gloss in each.glosses if gloss):
            raise InputError(f"{source} has only unknown glosses, so there is nothing to learn")

    def answers(self, sentence: Sentence) -> Sequence[str | None]:
        return sentence.glosses

    def is_complete(self, sentence: Sentence) -> bool:
        return all(
            gloss or _is_sign(form)
            for form, gloss in zip(sentence.forms, sentence.glosses, strict=True)
        )

    def blank(self, sentence: Sentence, settings: ParserSettings) -> Sentence:
        return blanked(sentence, (MORPHEMES, MORPHEME_GLOSSES, GLOSS))

    def vote(self, parses: Sequence[Sentence]) -> Sentence:
        words = zip(*(zip(x.morphemes, x.glosses, strict=True) for x in parses), strict=True)
        morphemes, glosses = zip(*map(mode, words), strict=True)
        return parses[0].with_misc(MORPHEMES, morphemes).with_misc(MORPHEME_GLOSSES, glosses)

    def outcomes(self, gold: Sentence, predicted: Sentence, rule: Rule) -> Iterator[Outcome]:
        """For each morpheme. The stems are too many to list, and count as one."""
        for expected, found in _glossed_words(gold, predicted):
            ours, theirs = parts_of(expected), parts_of(found)
            for place, gloss in enumerate(ours):
                given = (
                    gloss if gloss in theirs else theirs[place] if len(theirs) == len(ours) else ""
                )
                name = gloss if gloss.isupper() else _STEM
                wrong = given if given.isupper() else "(another stem)" if given else "(none)"
                yield Outcome(name, "", name if given == gloss else wrong)


def _is_sign(form: str) -> bool:
    return not any(map(str.isalnum, form))


def _with_peoples_glosses(sentence: Sentence) -> Sentence:
    """Its tree may be a parser's and its glosses a person's, or the other way round."""
    own = peoples_part(sentence)
    is_models = not any(own.glosses) and {GLOSS, MORPHEME_GLOSSES} & {*marked_columns(sentence)}
    if own is sentence and not is_models:
        return sentence
    return replace(own, unreviewed=bool(is_models), as_saved=sentence)


def _faults(sentence: Sentence) -> Iterator[Fault]:
    if len(sentence) and not any(sentence.glosses):
        yield 1, "missing_label", "no word has a gloss"


def _doubts(sentence: Sentence) -> Iterator[Problem]:
    pairs = zip(sentence.morphemes, sentence.misc(MORPHEME_GLOSSES), strict=True)
    for word, (morphemes, glosses) in enumerate(pairs, start=1):
        if morphemes and glosses and len(parts_of(morphemes)) != len(parts_of(glosses)):
            message = f"{morphemes!r} and {glosses!r} differ in their number of parts"
            yield problem_at(sentence, word, "uneven_glosses", message, "warning")
