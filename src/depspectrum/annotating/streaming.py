"""Parsing any number of sentences, around the cells that are kept, and marking the result."""

from collections.abc import Iterable, Iterator

from depspectrum.data.checks import first_conflict
from depspectrum.data.marks import MARK, human_part, marked
from depspectrum.data.sentences import Sentence
from depspectrum.engine import Engine, ParseOptions
from depspectrum.records import Problem, Roots

CHUNK_WORDS = 50_000  # sorted by length together; this bounds the memory that parsing takes


def annotate_in_chunks(
    engine: Engine, sentences: Iterable[Sentence], options: ParseOptions, mark: bool = False
) -> Iterator[Sentence]:
    tags_too = engine.settings.inputs.tags == "predicted"

    def to_keep(sentence: Sentence) -> Sentence:
        if options.keep and not sentence.unreviewed:
            return sentence
        if options.keep and tags_too and (part := human_part(sentence)):
            return part
        return sentence.unannotated(tags_too)

    for chunk in [list(sentences)] if engine.settings.TRAINED_ELSEWHERE else _chunks(sentences):
        is_left = [why_left_alone(each, options.keep, engine.roots) is not None for each in chunk]
        given = [each for each, left in zip(chunk, is_left, strict=True) if not left]
        parses = iter(
            engine.annotate(list(map(to_keep, given)) if options.keep else given, options)
        )
        for before, left in zip(chunk, is_left, strict=True):
            if left:
                yield before
            elif mark or before.comment(MARK):  # with a stale mark, it would pass for a person's
                yield marked(next(parses), to_keep(before))
            else:
                yield next(parses)


def why_left_alone(sentence: Sentence, keep: bool, roots: Roots) -> Problem | None:
    """A sentence is not parsed if it is malformed, or if no tree can hold what is to be kept."""
    if sentence.malformed or (keep and not sentence.unreviewed):
        return first_conflict(sentence, roots)
    return None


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
