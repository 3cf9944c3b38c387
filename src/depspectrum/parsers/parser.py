"""A trained parser, as users hold it."""

from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path

from depspectrum.data.checks import check_parsable, check_parsable_file
from depspectrum.data.sentences import (
    FORM,
    UPOS,
    Sentence,
    read_blocks,
    sentence_from_columns,
    write_sentences,
)
from depspectrum.errors import InputError
from depspectrum.parsers.network import Network

CHUNK_WORDS = 50_000  # sorted by length together; this bounds the memory that parsing takes

Words = str | Sequence[str]


class Parser:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._inputs = network.settings.inputs

    def parse(
        self,
        sentences: str | PathLike[str] | Iterable[Words],
        tags: Iterable[Words] | None = None,
    ) -> list[Sentence]:
        """Parse a CoNLL-U file, or sentences given as lists of words, with their UPOS if needed.

        A sentence given as one string is split at spaces.
        """
        if isinstance(sentences, str | PathLike):
            check_parsable_file(Path(sentences), self._inputs)
            return [sentence for sentence in self._stream(Path(sentences)) if len(sentence)]
        given = _from_lists(list(sentences), None if tags is None else list(tags))
        check_parsable(given, "the input", self._inputs)
        return list(annotate_in_chunks(self._network, given))

    def parse_file(self, source: str | PathLike[str], out: str | PathLike[str]) -> None:
        """Stream a CoNLL-U file of any size into `out`, changing only the predicted cells."""
        check_parsable_file(Path(source), self._inputs)
        if Path(out).exists() and Path(out).samefile(source):
            for sentence in read_blocks(Path(source)):
                tags = sentence.tags if self._inputs.tags == "predicted" else ()
                if any(cell is not None for cell in (*sentence.heads, *sentence.labels, *tags)):
                    raise InputError(
                        f"{sentence.place} has annotation that would be lost. Write elsewhere."
                    )
        write_sentences(Path(out), self._stream(Path(source)))

    def _stream(self, source: Path) -> Iterator[Sentence]:
        return annotate_in_chunks(self._network, read_blocks(source))


def annotate_in_chunks(network: Network, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    chunk: list[Sentence] = []
    words = 0
    for sentence in sentences:
        chunk.append(sentence)
        words += max(1, len(sentence))
        if words >= CHUNK_WORDS:
            yield from network.annotate(chunk)
            chunk, words = [], 0
    yield from network.annotate(chunk)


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
