"""The one CoNLL-U reader and writer.

A sentence keeps its lines as they were written, so that parsing changes only the cells that it
predicts, and every message can name a line.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from depspectrum.errors import InputError
from depspectrum.files import atomic

ID, FORM, LEMMA, UPOS, HEAD, DEPREL, COLUMNS = 0, 1, 2, 3, 6, 7, 10
MAX_WORDS = 1000

_RANGE_OR_EMPTY_NODE = re.compile(r"[0-9]+[-.][0-9]+")
_SENT_ID = re.compile(r"#\s*sent_id\s*=\s*(.*)")
_UNDECODED_BYTE = re.compile("[\x00\udc80-\udcff]")


@dataclass(frozen=True, slots=True)
class Sentence:
    """`forms`, `tags`, `heads` and `labels` have one item a syntactic word; a blank cell is None.

    `str(sentence)` is its CoNLL-U.
    """

    forms: tuple[str, ...]
    tags: tuple[str | None, ...]
    heads: tuple[int | None, ...]
    labels: tuple[str | None, ...]
    lines: tuple[str, ...]
    word_lines: tuple[int, ...]  # where each word stands in `lines`
    file: str
    first_line: int

    def __len__(self) -> int:
        return len(self.forms)

    def __str__(self) -> str:
        return "\n".join(self.lines) + "\n\n"

    @property
    def lemmas(self) -> tuple[str | None, ...]:
        cells = (self.lines[index].split("\t")[LEMMA] for index in self.word_lines)
        return tuple(_annotation(cell.strip(" ")) for cell in cells)

    @property
    def sent_id(self) -> str | None:
        return next((found[1] for line in self.lines if (found := _SENT_ID.match(line))), None)

    @property
    def place(self) -> str:
        name = f" (sent_id {self.sent_id})" if self.sent_id else ""
        return f"{self.file}:{self.first_line}{name}"

    def lemmatised(self) -> Self:
        """With lemmas as its `forms`, where it has them. Its lines stay as they are."""
        pairs = zip(self.lemmas, self.forms, strict=True)
        return replace(self, forms=tuple(lemma or form for lemma, form in pairs))

    def with_tree(self, heads: Sequence[int], labels: Sequence[str]) -> Self:
        lines = self._with_cells({HEAD: heads, DEPREL: labels})
        return replace(self, heads=tuple(heads), labels=tuple(labels), lines=lines)

    def with_tags(self, tags: Sequence[str | None]) -> Self:
        return replace(self, tags=tuple(tags), lines=self._with_cells({UPOS: tags}))

    def _with_cells(self, columns: dict[int, Sequence[object]]) -> tuple[str, ...]:
        lines = list(self.lines)
        for index, *values in zip(self.word_lines, *columns.values(), strict=True):
            cells = lines[index].split("\t")
            for column, value in zip(columns, values, strict=True):
                cells[column] = "_" if value is None else str(value)
            lines[index] = "\t".join(cells)
        return tuple(lines)


def composed(text: str) -> str:
    """The spelling used for every look-up, so that decomposed diacritics make no difference."""
    return unicodedata.normalize("NFC", text)


def read_sentences(path: Path) -> Iterator[Sentence]:
    return (block for block in read_blocks(path) if len(block))


def read_blocks(path: Path) -> Iterator[Sentence]:
    """Sentences, and as wordless ones the comments that stand alone between blank lines."""
    lines: list[str] = []
    number = 0
    with path.open(encoding="utf-8", errors="surrogateescape") as file:
        for number, raw in enumerate(file, start=1):
            if _UNDECODED_BYTE.search(raw):
                raise InputError(
                    f"{path}:{number}: this is not UTF-8 text. Save the file as UTF-8."
                )
            # Files that were joined end to end have a byte-order mark in the middle.
            line = raw.lstrip("\ufeff \t").rstrip(" \t\n")
            if line and not line.isspace():
                lines.append(line)
            elif lines:
                yield sentence_from_lines(lines, str(path), number - len(lines))
                lines = []
    if lines:
        yield sentence_from_lines(lines, str(path), number + 1 - len(lines))


def write_sentences(path: Path, sentences: Iterable[Sentence]) -> None:
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(map(str, sentences))


def sentence_from_columns(columns: dict[int, Sequence[object]], file: str, line: int) -> Sentence:
    """A sentence from lists such as {FORM: [...], UPOS: [...]}; the other cells are blank."""
    if len({len(values) for values in columns.values()}) > 1:
        raise InputError(f"{file}:{line}: the words and their annotations differ in number")
    rows = [[str(word), *["_"] * (COLUMNS - 1)] for word in range(1, len(columns[FORM]) + 1)]
    for column, values in columns.items():
        for row, value in zip(rows, values, strict=True):
            row[column] = "_" if value is None else re.sub(r"[\t\r\n]", " ", str(value))
    return sentence_from_lines(["\t".join(row) for row in rows], file, line)


def sentence_from_lines(lines: Sequence[str], file: str, first_line: int) -> Sentence:
    def fault(index: int, cause: str) -> InputError:
        return InputError(f"{file}:{first_line + index}: {cause}")

    words: dict[int, list[str]] = {}
    for index, line in enumerate(lines):
        if line.startswith("#"):
            continue
        cells = [cell.strip(" ") or cell for cell in line.split("\t")]
        if len(cells) != COLUMNS:
            raise fault(index, _wrong_columns(line, len(cells)))
        if cells[ID] == str(len(words) + 1):
            words[index] = cells
        elif not _RANGE_OR_EMPTY_NODE.fullmatch(cells[ID]):
            mend = (
                "Put a blank line between sentences" if cells[ID] == "1" else "Renumber the words"
            )
            raise fault(index, f"expected ID {len(words) + 1}, but found {cells[ID]!r}. {mend}.")

    heads = []
    for index, cells in words.items():
        if not cells[FORM]:
            raise fault(index, "FORM is empty. Write the word, or _.")
        head = _annotation(cells[HEAD])
        if head is not None and not (head.isdecimal() and int(head[:9]) <= len(words)):
            raise fault(
                index,
                f"HEAD {head!r} is out of range. Give a number from 0 to {len(words)}, or _.",
            )
        heads.append(None if head is None else int(head))
    return Sentence(
        forms=tuple(cells[FORM] for cells in words.values()),
        tags=tuple(_annotation(cells[UPOS]) for cells in words.values()),
        heads=tuple(heads),
        labels=tuple(_annotation(cells[DEPREL]) for cells in words.values()),
        lines=tuple(lines),
        word_lines=tuple(words),
        file=file,
        first_line=first_line,
    )


def _annotation(cell: str) -> str | None:
    return None if cell in ("_", "") or cell.isspace() else composed(cell)


def _wrong_columns(line: str, found: int) -> str:
    if found < COLUMNS <= len(line.split()) and line[0].isdecimal():
        return "columns are separated by spaces. CoNLL-U needs one tab between columns."
    return f"expected {COLUMNS} tab-separated columns, but found {found}. Write _ in empty cells."
