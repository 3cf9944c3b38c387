"""A trained parser, as users hold it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path

from depspectrum.confidence import CONFIDENCE, without_confidence
from depspectrum.data.checks import check_parsable
from depspectrum.data.documents import Order, require_weighing
from depspectrum.data.marks import MARK, marked, peoples_part
from depspectrum.data.sentences import FORM, UPOS, Sentence, sentence_from_columns
from depspectrum.errors import InputError
from depspectrum.parsers.annotation import Wishes
from depspectrum.parsers.engine import Engine

CHUNK_WORDS = 50_000  # sorted by length together; this bounds the memory that parsing takes

Words = str | Sequence[str]
File = str | PathLike[str]


class Parser:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._settings = engine.settings

    def parse(
        self,
        sentences: File | Iterable[Words],
        tags: Iterable[Words] | None = None,
        *,
        keep: bool = False,
        confidence: bool = False,
    ) -> list[Sentence]:
        """Parse a file, or sentences given as lists of words, with their UPOS if needed.

        A sentence given as one string is split at spaces.
        """
        if isinstance(sentences, str | PathLike):
            given = list(
                filter(len, Order.checked(Path(sentences), None, self._settings, keep).document)
            )
        else:
            given = _from_lists(list(sentences), None if tags is None else list(tags))
            check_parsable(given, "the input", self._settings.inputs)
        require_weighing(self._settings, keep, confidence)
        wishes = Wishes(keep=keep, confidence=confidence)
        return list(annotate_in_chunks(self._engine, given, wishes))

    def parse_file(
        self,
        source: File,
        out: File,
        *,
        keep: bool = False,
        confidence: bool = False,
        rank: bool = False,
        upload: bool = False,
        trees: Sequence[str] = (),
    ) -> None:
        """Stream a file of any size into `out`. The options are those of `depspectrum parse`."""
        options = keep, confidence, rank, upload, trees
        self._fill(Order.checked(Path(source), Path(out), self._settings, *options))

    def _fill(self, order: Order) -> None:
        wishes = Wishes(keep=order.keep, confidence=order.confidence or order.rank)
        parsed = annotate_in_chunks(self._engine, order.sentences(), wishes, mark=order.upload)
        if order.rank:
            parsed = _ranked(parsed)
        order.write(parsed if order.confidence else map(without_confidence, parsed))


def annotate_in_chunks(
    engine: Engine, sentences: Iterable[Sentence], wishes: Wishes, mark: bool = False
) -> Iterator[Sentence]:
    tags_too = engine.settings.inputs.tags == "predicted"

    def to_keep(sentence: Sentence) -> Sentence:
        if wishes.keep and not sentence.unreviewed:
            return sentence
        return (wishes.keep and tags_too and peoples_part(sentence)) or sentence.unannotated(
            tags_too
        )

    for chunk in _chunks(sentences):
        given = list(map(to_keep, chunk)) if wishes.keep else chunk
        for before, parsed in zip(chunk, engine.annotate(given, wishes), strict=True):
            # An earlier mark would no longer match, and the new tree would pass for a person's.
            yield marked(parsed, to_keep(before)) if mark or before.comment(MARK) else parsed


def _chunks(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    chunk: list[Sentence] = []
    words = 0
    for sentence in sentences:
        chunk.append(sentence)
        words += max(1, len(sentence))
        if words >= CHUNK_WORDS:
            yield chunk
            chunk, words = [], 0
    yield chunk


def _ranked(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """By expected errors over the root of the length, and with repeats of a sentence last.

    Errors alone would pick the longest sentences, and errors a word the shortest.
    """
    seen = set()

    def order(sentence: Sentence) -> tuple[bool, float]:
        repeated = sentence.wording in seen
        seen.add(sentence.wording)
        errors = sum(1 - float(chance) for chance in sentence.misc(CONFIDENCE) if chance)
        return repeated, -errors / math.sqrt(len(sentence))

    for place, sentence in enumerate(sorted(sentences, key=order), start=1):
        yield sentence.with_comments({"annotation_rank": str(place)})


def _from_lists(sentences: list[Words], tags: list[Words] | None) -> list[Sentence]:
    def listed(words: Words) -> Sequence[str]:
        return words.split() if isinstance(words, str) else words

    if tags is not None and len(tags) != len(sentences):
        raise InputError(f"there are {len(sentences)} sentences, but {len(tags)} lists of tags")
    return [
        sentence_from_columns(
            {FORM: listed(words)} | ({} if tags is None else {UPOS: listed(tags[index])}),
            f"sentence {index + 1}",
            1,
        )
        for index, words in enumerate(sentences)
    ]
