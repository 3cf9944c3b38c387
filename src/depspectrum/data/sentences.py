"""The one CoNLL-U reader and writer.

A sentence keeps its lines as they were written, so that parsing changes only the cells that it
predicts, and every message can name a line.
"""

import re
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from depspectrum.errors import InputError
from depspectrum.files import atomic

ID, FORM, LEMMA, UPOS, HEAD, DEPREL, MISC, COLUMNS = 0, 1, 2, 3, 6, 7, 9, 10
MAX_WORDS = 1000
FAULT = "reply_fault"  # the comment that says what was wrong with a language model's reply
FAULTS = ("cut off", "no JSON list", "other words", "missing cells", "not a tree")

TextFile = Path | zipfile.Path

_RANGE_OR_EMPTY_NODE = re.compile(r"[0-9]+[-.][0-9]+")
_COMMENT = re.compile(r"#\s*(\w+)\s*=\s*(.*)")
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
    unreviewed: bool = False  # the tree is a parser's, or may be

    def __len__(self) -> int:
        return len(self.forms)

    def __str__(self) -> str:
        return "\n".join(self.lines) + "\n\n"

    @property
    def lemmas(self) -> tuple[str | None, ...]:
        return tuple(map(_annotation, self._column(LEMMA)))

    @property
    def sent_id(self) -> str | None:
        return self.comment("sent_id")

    @property
    def text(self) -> str | None:
        return self.comment("text")

    @property
    def wording(self) -> tuple[str, ...]:
        """What two copies of a sentence have in common."""
        return tuple(composed(form.lower()) for form in self.forms)

    @property
    def annotation(self) -> tuple[tuple[Any, ...], ...]:
        return self.tags, self.heads, self.labels

    @property
    def place(self) -> str:
        name = f" (sent_id {self.sent_id})" if self.sent_id else ""
        return f"{self.file}:{self.first_line}{name}"

    @property
    def short_place(self) -> str:
        """The file with its folder, which in an export is its user, and the line."""
        return f"{'/'.join(Path(self.file).absolute().parts[-2:])}:{self.first_line}"

    def comment(self, key: str) -> str | None:
        found = (_COMMENT.match(line) for line in self.lines if line[0] == "#")
        return next((each[2] for each in found if each and each[1] == key), None)

    def misc(self, key: str) -> tuple[str | None, ...]:
        """Each word's value for one key of MISC."""
        from conllu.parser import parse_dict_value  # which the rule files must do without

        return tuple((parse_dict_value(cell) or {}).get(key) for cell in self._column(MISC))

    def lemmatised(self) -> Self:
        """With lemmas as its `forms`, where it has them. Its lines stay as they are."""
        pairs = zip(self.lemmas, self.forms, strict=True)
        return replace(self, forms=tuple(lemma or form for lemma, form in pairs))

    def with_tree(self, heads: Sequence[int | None], labels: Sequence[str | None]) -> Self:
        lines = self._with_cells({HEAD: heads, DEPREL: labels})
        return replace(self, heads=tuple(heads), labels=tuple(labels), lines=lines)

    def with_tags(self, tags: Sequence[str | None]) -> Self:
        return replace(self, tags=tuple(tags), lines=self._with_cells({UPOS: tags}))

    def with_lemmas(self, lemmas: Sequence[str | None]) -> Self:
        return replace(self, lines=self._with_cells({LEMMA: lemmas}))

    def unannotated(self, tags_too: bool) -> Self:
        blanks = [None] * len(self)
        return (self.with_tags(blanks) if tags_too else self).with_tree(blanks, blanks)

    def with_misc(self, key: str, values: Sequence[str | None] | None) -> Self:
        """Sets one key of MISC, or with None takes it out. The other items stay as written."""
        if values is None and not any(f"{key}=" in line for line in self.lines):
            return self
        cells = []
        for cell, value in zip(self._column(MISC), values or [None] * len(self), strict=True):
            items = [item for item in cell.split("|") if item.partition("=")[0] not in (key, "_")]
            if value:
                items.append(f"{key}={value}")
            cells.append("|".join(items) or None)
        return replace(self, lines=self._with_cells({MISC: cells}))

    def with_comments(self, values: Mapping[str, str | None]) -> Self:
        """Sets each `# key = value` where it stands or before the words; None takes it out."""
        waiting, lines = dict(values), []
        for line in self.lines:
            found = _COMMENT.match(line)
            if not found or found[1] not in values:
                lines.append(line)
            elif (value := waiting.pop(found[1], None)) is not None:
                lines.append(line if value == found[2] else f"# {found[1]} = {value}")
        start = next((index for index, line in enumerate(lines) if line[0] != "#"), len(lines))
        lines[start:start] = [f"# {key} = {value}" for key, value in waiting.items() if value]
        words = (n for n, line in enumerate(lines) if line.partition("\t")[0].strip().isdecimal())
        return replace(self, lines=tuple(lines), word_lines=tuple(words))

    def _column(self, column: int) -> list[str]:
        return [self.lines[index].split("\t")[column].strip(" ") for index in self.word_lines]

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


def read_sentences(path: TextFile) -> Iterator[Sentence]:
    return (block for block in read_blocks(path) if len(block))


def read_lines(path: TextFile) -> Iterator[tuple[int, str]]:
    with path.open("r", encoding="utf-8", errors="surrogateescape") as file:
        for number, raw in enumerate(file, start=1):
            if _UNDECODED_BYTE.search(raw):
                raise InputError(f"{path}:{number}: this is not UTF-8 text. Save it as UTF-8.")
            # Files that were joined end to end have a byte-order mark in the middle.
            yield number, raw.lstrip("\ufeff \t").rstrip(" \t\n")


def read_blocks(path: TextFile) -> Iterator[Sentence]:
    """Sentences, and as wordless ones the comments that stand alone between blank lines."""
    lines: list[str] = []
    number = 0
    for number, line in read_lines(path):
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
            mend = "Renumber the words"
            if cells[ID] == "1":
                mend = "Put a blank line between sentences"
            raise fault(index, f"expected ID {len(words) + 1}, but found {cells[ID]!r}. {mend}.")

    heads = []
    for index, cells in words.items():
        if not cells[FORM]:
            raise fault(index, "FORM is empty. Write the word, or _.")
        head = _annotation(cells[HEAD])
        if head is not None and not (head.isdecimal() and int(head[:9]) <= len(words)):
            mend = f"Give a number from 0 to {len(words)}, or _."
            raise fault(index, f"HEAD {head!r} is out of range. {mend}")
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
