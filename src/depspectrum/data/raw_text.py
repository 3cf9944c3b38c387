"""Raw text for training vectors: its lines, their words, and which lines give away a test."""

import csv
import gzip
import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from depspectrum.config.treebanks import Text
from depspectrum.data.sentences import Sentence, read_sentences
from depspectrum.data.vectors import word_key
from depspectrum.errors import InputError, unknown
from depspectrum.file_kinds import FileKind, file_kind

OVERLAP = 30  # letters in a row, which two lines seldom share by chance
DISTINCTIVE = 12  # letters; a shorter sentence, such as "Na so", is inside many others
_NOT_A_LETTER = re.compile(r"[\W\d_]+")
_SENTENCE_END = re.compile(r"[.!?…።。؟।]+")


class HeldOut:
    """Compares letters alone: a corpus differs from a treebank in spacing, case and accents."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        spellings = (text for s in sentences for text in (" ".join(s.forms), s.text))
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
        kind = file_kind(path)
        try:
            if kind == "conllu":
                yield from (" ".join(sentence.forms) for sentence in read_sentences(path))
            elif kind in ("parquet", "csv", "tsv", "jsonl"):
                yield from _cells(path, kind, text.column)
            else:
                opened = gzip.open if path.suffix.lower() == ".gz" else open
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


def _cells(path: Path, kind: FileKind, column: str) -> Iterator[str]:
    import pandas as pd

    def named(table: pd.DataFrame) -> list[str]:
        alike = [name for name in table if str(name).strip().casefold() == column.casefold()]
        return [column] if column in table else alike

    if kind == "parquet":
        table = pd.read_parquet(path)
    elif kind == "jsonl":
        table = pd.read_json(path, lines=True, dtype=False, encoding="utf-8-sig")
    else:
        read = partial(pd.read_csv, path, dtype=str, keep_default_na=False, skipinitialspace=True)
        if kind == "tsv":  # a quotation mark is text: one left open would swallow later rows
            table = read(sep="\t", quoting=csv.QUOTE_NONE)
        else:  # spreadsheets save CSV with the separator of their locale
            table = read(sep=next((s for s in ",;\t" if named(read(sep=s, nrows=0))), ","))
    names = named(table)
    if len(names) != 1:
        raise InputError(f"{path}: {unknown('column', column, map(str, table.columns))}")
    cells = (cell for cell in table[names[0]] if isinstance(cell, str))
    return (line for cell in cells for line in cell.splitlines())


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFD", text.casefold()))


def _runs(letters: str) -> Iterator[str]:
    starts = max(1, len(letters) - OVERLAP + 1) if len(letters) >= DISTINCTIVE else 0
    return (letters[start : start + OVERLAP] for start in range(starts))
