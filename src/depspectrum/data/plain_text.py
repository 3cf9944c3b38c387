"""Tokenised text: a sentence a line, or a word a line."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path

from depspectrum.data.conllu_files import sentence_from_columns
from depspectrum.data.lines import read_lines
from depspectrum.data.sentences import FORM, MAX_WORDS, MISC, UPOS, Sentence
from depspectrum.errors import InputError
from depspectrum.file_kinds import WORD_AND_TAG

# Any space but the no-break ones, which people put inside a word such as 10 000.
_BETWEEN_WORDS = re.compile("[^\\S\u00a0\u2007\u202f]+")
_ENTITY_LABEL = re.compile(r"O|[BIES]-[\w-]+")


def split_words(text: str) -> list[str]:
    return [word for piece in _BETWEEN_WORDS.split(text) if (word := piece.strip())]


def read_sentence_lines(path: Path) -> Iterator[Sentence]:
    for number, line in _lines(path):
        if words := split_words(line):
            _refuse_long(words, path, number)
            if len(words) == 1 and len(line.split()) > 2 and any(map(str.isalpha, line)):
                raise InputError(
                    f"{path}:{number}: only no-break spaces part these words, so they are one. "
                    "Use ordinary spaces."
                )
            yield sentence_from_columns({FORM: words}, str(path), number)


def read_word_lines(path: Path) -> Iterator[Sentence]:
    """A blank line ends a sentence. A tag after a word is its UPOS, unless it marks an entity."""
    for is_blank, group in groupby(_lines(path), key=lambda each: not each[1].strip()):
        if is_blank:
            continue
        lines = list(islice(group, MAX_WORDS + 1))
        _refuse_long(lines, path, lines[0][0])
        forms, tags = [], []
        for number, line in lines:
            if not (found := WORD_AND_TAG.fullmatch(line.strip())):
                raise InputError(
                    f"{path}:{number}: the other lines have one word, and perhaps its tag. Write "
                    "this one so too, or put every sentence on one line."
                )
            forms.append(found[1])
            tags.append(found[2] or found[3])
        columns: dict[str, Sequence[object]] = {FORM: forms, UPOS: tags}
        if all(_ENTITY_LABEL.fullmatch(tag or "") for tag in tags):
            columns = {FORM: forms, MISC: [f"NER={tag}" for tag in tags]}
        yield sentence_from_columns(columns, str(path), lines[0][0])


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    """Word processors and the web also end lines with U+2028 and its like."""
    for number, line in read_lines(path):
        for part in line.splitlines() or [""]:
            yield number, part


def _refuse_long(words: Sequence[object], path: Path, line: int) -> None:
    if len(words) > MAX_WORDS:
        raise InputError(f"{path}:{line}: the sentence has over {MAX_WORDS:,} words. Split it.")
