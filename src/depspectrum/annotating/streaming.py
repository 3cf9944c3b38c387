"""Parsing any number of sentences, around the cells that are kept, and marking the result."""

from collections.abc import Iterable, Iterator

from depspectrum.data.marks import MARK, human_part, marked
from depspectrum.data.sentences import Sentence
from depspectrum.engine import Engine, ParseOptions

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

    for chunk in _chunks(sentences):
        given = list(map(to_keep, chunk)) if options.keep else chunk
        for before, parsed in zip(chunk, engine.annotate(given, options), strict=True):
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
