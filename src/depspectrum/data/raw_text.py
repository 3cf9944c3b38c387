"""Raw text for training vectors: its lines, their words, and which lines give away a test."""

import csv
import gzip
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from depspectrum.config.treebanks import Text
from depspectrum.data.sentences import Sentence, read_sentences
from depspectrum.data.vectors import word_key
from depspectrum.errors import InputError, unknown

OVERLAP = 30  # letters in a row, which two lines seldom share by chance
DISTINCTIVE = 12  # letters; a shorter sentence, such as "Na so", is inside many others
_NOT_A_LETTER = re.compile(r"[\W\d_]+")
_SENTENCE_END = re.compile(r"[.!?…።。؟।]+")


class HeldOut:
    """Compares letters alone: a corpus differs from a treebank in spacing, case and accents."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        spellings = (text for s in sentences for text in (" ".join(s.forms), s.comment("text")))
        self.whole = {_letters(text) for text in spellings if text} - {""}
        self.runs: dict[str, list[str]] = {}  # by how they begin
        for run in {run for letters in self.whole for run in _runs(letters)}:
            self.runs.setdefault(run[:DISTINCTIVE], []).append(run)

    def overlaps(self, line: str) -> bool:
        letters = _letters(line)
        pieces = letters, *map(_letters, _SENTENCE_END.split(line))
        return not self.whole.isdisjoint(pieces) or any(
            letters.startswith(run, start)
            for start in range(len(letters))
            for run in self.runs.get(letters[start : start + DISTINCTIVE], ())
        )


def lines_of(text: Text) -> Iterator[str]:
    for path in text.files().values():
        try:
            if path.suffix == ".conllu":
                yield from (" ".join(sentence.forms) for sentence in read_sentences(path))
            elif path.suffix in (".parquet", ".csv", ".tsv", ".jsonl"):
                yield from _cells(path, text.column)
            else:
                opened = gzip.open if path.suffix == ".gz" else open
                with opened(path, "rt", encoding="utf-8-sig") as file:
                    yield from file
        except UnicodeDecodeError:
            raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
        except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise InputError(f"{path} is cut off or damaged: {error}") from None


def words_in(line: str) -> list[str]:
    """Split at spaces, with the punctuation at a word's ends apart from it, as in treebanks."""
    words: list[str] = []
    for chunk in word_key(line).split():
        inner = [n for n, sign in enumerate(chunk) if unicodedata.category(sign)[0] != "P"]
        start, end = (inner[0], inner[-1] + 1) if inner else (0, len(chunk))
        words += [*chunk[:start], chunk[start:end], *chunk[end:]]
    return words


def _cells(path: Path, column: str) -> Iterator[str]:
    import pandas as pd

    if path.suffix == ".parquet":
        table = pd.read_parquet(path)
    elif path.suffix == ".jsonl":
        table = pd.read_json(path, lines=True, dtype=False, encoding="utf-8-sig")
    else:
        # In TSV a quotation mark is text, and one left open would swallow the rows after it.
        tabs = {"sep": "\t", "quoting": csv.QUOTE_NONE} if path.suffix == ".tsv" else {}
        table = pd.read_csv(path, dtype=str, keep_default_na=False, **tabs)
    if column not in table:
        raise InputError(f"{path}: {unknown('column', column, map(str, table.columns))}")
    return (line for cell in table[column] if isinstance(cell, str) for line in cell.splitlines())


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFD", text.casefold()))


def _runs(letters: str) -> Iterator[str]:
    starts = max(1, len(letters) - OVERLAP + 1) if len(letters) >= DISTINCTIVE else 0
    return (letters[start : start + OVERLAP] for start in range(starts))
