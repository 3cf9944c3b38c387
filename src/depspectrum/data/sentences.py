"""A sentence of CoNLL-U.

It keeps its lines as they were written, so that parsing changes only the cells that it
predicts, and every message can name a line.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = COLUMNS
GLOSS, MORPHEMES, MORPHEME_GLOSSES = "Gloss", "MSeg", "MGloss"  # keys of MISC
MAX_WORDS = 1000
QUOTED = {'""""': '"', '","': ",", '";"': ";"}  # cells, as a spreadsheet saves them
FAULT = "reply_fault"  # the comment that says what was wrong with a language model's reply
FAULTS = ("cut off", "no JSON list", "other words", "missing cells", "not a tree")


ENTITY = "NER"  # the key of MISC that holds a word's entity label
ENTITY_LABEL = re.compile(r"O|[BIESLU]-[^\s|]+")
_ENTITY_ITEM = re.compile(rf"(?:^|\|){ENTITY}=([^|]+)")
_QUOTE_OR_SPACE = re.compile('[" ]')
_COMMENT = re.compile(r"#\s*(\w+)\s*=\s*(.*)")
_TRANSLATION = re.compile(r"#\s*text(?:_[a-z]{2,3}|\[\w+\])\s*=\s*(.*)")


class Token(NamedTuple):
    form: str
    words: tuple[str, ...]
    after: str  # the space that follows it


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
    columns: tuple[str, ...] = COLUMNS  # others come from `# global.columns`
    malformed: tuple[tuple[int, str], ...] = ()  # each bad line and its fault. It then has no words
    user: str = ""  # in an export, whose tree this is
    sample: str = ""  # in an export, the name of the file that it is uploaded in
    is_vouched_for: bool = True  # if not, only `--trees` lets it count as a person's
    # The same sentence, where a reader has blanked a model's cells in this one.
    as_saved: "Sentence | None" = field(default=None, compare=False, repr=False)
    # By the key of MISC that each is written under: every word's chance of being right.
    confidences: Mapping[str, Sequence[float | None]] = field(
        default_factory=dict, compare=False, repr=False
    )

    def __len__(self) -> int:
        return len(self.forms)

    def __str__(self) -> str:
        return "\n".join(self.lines) + "\n\n"

    @property
    def is_sentence(self) -> bool:
        """Otherwise it is comments that stand alone between blank lines."""
        return bool(self.forms or self.malformed)

    @property
    def has_arcs(self) -> bool:
        return any(head is not None for head in self.heads)

    @property
    def lemmas(self) -> tuple[str | None, ...]:
        return self.cells(LEMMA)

    @property
    def features(self) -> tuple[str | None, ...]:
        return tuple(map(cell_value, self._column(FEATS)))

    @property
    def xpos(self) -> tuple[str | None, ...]:
        return tuple(map(cell_value, self._column(XPOS)))

    @property
    def entities(self) -> tuple[str | None, ...]:
        """Each word's entity label, such as B-PER."""
        found = map(_ENTITY_ITEM.search, self._column(MISC))
        return tuple(cell_value(each[1]) if each else None for each in found)

    @property
    def morphemes(self) -> tuple[str | None, ...]:
        """Each word's, such as lupe-ta."""
        return self.misc(MORPHEMES)

    @property
    def glosses(self) -> tuple[str | None, ...]:
        """Those of each word's morphemes, such as eat-PST, or else the word's own."""
        pairs = zip(self.misc(MORPHEME_GLOSSES), self.misc(GLOSS), strict=True)
        return tuple(of_morphemes or own for of_morphemes, own in pairs)

    @property
    def translation(self) -> str:
        """In every language that it has."""
        found = (_TRANSLATION.match(line) for line in self.lines if line[0] == "#")
        return " ".join(each[1] for each in found if each)

    @property
    def sent_id(self) -> str | None:
        return self.comment("sent_id")

    @property
    def text(self) -> str | None:
        return self.comment("text")

    @property
    def tokens(self) -> list[Token]:
        """As they stand in the text, where a multiword token has several words."""
        return [
            Token(cells[FORM], self.forms[words], "" if _is_joined(cells.get(MISC, "_")) else " ")
            for cells, words in self._token_rows()
        ]

    @property
    def misc_of_tokens(self) -> list[dict[str, str | None]]:
        return [_misc_items(cells.get(MISC, "_")) for cells, _ in self._token_rows()]

    @property
    def surface(self) -> str:
        """Its text, as its tokens and their spacing give it."""
        return "".join(token.form + token.after for token in self.tokens).rstrip(" ")

    @property
    def wording(self) -> tuple[str, ...]:
        """What two copies of a sentence have in common."""
        if len(self) > 1 and len(set(self.forms)) == 1:  # in place of words that are not published
            return tuple(map(str, zip(self.forms, self.lemmas, *self.annotation, strict=True)))
        return tuple(map(word_key, self.forms))

    @property
    def annotation(self) -> tuple[tuple[Any, ...], ...]:
        return self.tags, self.heads, self.labels

    @property
    def place(self) -> str:
        name = f" (sent_id {self.sent_id})" if self.sent_id else ""
        return f"{self.file}:{self.first_line}{name}"

    @property
    def short_place(self) -> str:
        """The file's name, in an export under its user, and the line."""
        return f"{Path(self.user, Path(self.file).name).as_posix()}:{self.first_line}"

    def comment(self, key: str) -> str | None:
        found = (_COMMENT.match(line) for line in self.lines if line[0] == "#" and key in line)
        return next((each[2] for each in found if each and each[1] == key), None)

    def cells(self, column: str) -> tuple[str | None, ...]:
        """Of one of the ten columns, or else of that key of MISC."""
        return (
            tuple(map(cell_value, self._column(column))) if column in COLUMNS else self.misc(column)
        )

    def misc(self, key: str) -> tuple[str | None, ...]:
        """Each word's value for one key of MISC."""
        return tuple(_misc_items(x).get(key) if key in x else None for x in self._column(MISC))

    def in_ten_columns(self) -> Self:
        """As plain CoNLL-U, without any columns of its file's own."""
        if self.columns == COLUMNS or self.malformed:
            return self
        rows = ("\t".join(cells.get(name, "_") for name in COLUMNS) for cells in self._rows())
        lines = tuple(line if line[0] == "#" else next(rows) for line in self.lines)
        return replace(self, lines=lines, columns=COLUMNS)

    def lemmatised(self) -> Self:
        """With lemmas as its `forms`, where it has them. Its lines stay as they are."""
        pairs = zip(self.lemmas, self.forms, strict=True)
        return replace(self, forms=tuple(lemma or form for lemma, form in pairs))

    def with_tree(self, heads: Sequence[int | None], labels: Sequence[str | None]) -> Self:
        lines = self._with_cells({HEAD: heads, DEPREL: labels})
        return replace(self, heads=tuple(heads), labels=tuple(labels), lines=lines)

    def with_tags(self, tags: Sequence[str | None]) -> Self:
        if UPOS not in self.columns:
            return self
        return replace(self, tags=tuple(tags), lines=self._with_cells({UPOS: tags}))

    def with_cells(self, column: str, values: Sequence[str | None]) -> Self:
        """For LEMMA, UPOS, XPOS, FEATS, or a key of MISC."""
        if column == UPOS:
            return self.with_tags(values)
        if column not in COLUMNS:
            return self.with_misc(column, values)
        return replace(self, lines=self._with_cells({column: values}))

    def with_entities(self, labels: Sequence[str | None]) -> Self:
        return self.with_misc(ENTITY, labels)

    def with_confidences(self, key: str, chances: Sequence[float | None]) -> Self:
        return replace(self, confidences={**self.confidences, key: chances})

    def with_lemmas(self, lemmas: Sequence[str | None]) -> Self:
        return replace(self, lines=self._with_cells({LEMMA: lemmas}))

    def unannotated(self, tags_too: bool) -> Self:
        blanks = [None] * len(self)
        return (self.with_tags(blanks) if tags_too else self).with_tree(blanks, blanks)

    def without_enhanced_graph(self) -> Self:
        """DEPS and empty nodes belong to the tree, and must not outlive it."""
        if not any(cell != "_" for cell in self._column(DEPS)):
            return self
        place = self.columns.index(ID)
        lines = self._with_cells({DEPS: [None] * len(self)})
        return self._with_lines(
            [lines[index] for index in self.word_lines],
            [line for line in lines if line[0] == "#" or "." not in line.split("\t")[place]],
        )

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
        return self._with_lines([self.lines[index] for index in self.word_lines], lines)

    def _with_lines(self, word_lines: Sequence[str], lines: Sequence[str]) -> Self:
        words = set(word_lines)
        places = tuple(index for index, line in enumerate(lines) if line in words)
        return replace(self, lines=tuple(lines), word_lines=places)

    def _rows(self) -> Iterator[dict[str, str]]:
        """Words, ranges and empty nodes, with their cells by column."""
        for line in self.lines:
            if line[0] != "#":
                cells = (cell.strip(" ") or cell for cell in line.split("\t"))
                yield {x: QUOTED.get(c, c) for x, c in zip(self.columns, cells, strict=False)}

    def _token_rows(self) -> Iterator[tuple[dict[str, str], slice]]:
        covered = 0
        for cells in self._rows():
            first, _, last = cells[ID].partition("-")
            if first.isdecimal() and int(first) > covered:
                covered = int(last or first)
                yield cells, slice(int(first) - 1, covered)

    def _column(self, column: str) -> Sequence[str]:
        if column not in self.columns or not self.word_lines:
            return ["_"] * len(self)
        cells = _as_typed(self.lines, self.word_lines)[self.columns.index(column)]
        if not _QUOTE_OR_SPACE.search("".join(cells)):
            return cells
        return [QUOTED.get(cell, cell) for cell in (each.strip(" ") for each in cells)]

    def _with_cells(self, columns: dict[str, Sequence[object]]) -> tuple[str, ...]:
        """A cell that already has its value stays as it was typed."""
        lines = list(self.lines)
        for column in columns.keys() & set(self.columns) if self.word_lines else ():
            place = self.columns.index(column)
            typed = _as_typed(self.lines, self.word_lines)[place]
            for index, old, value in zip(self.word_lines, typed, columns[column], strict=True):
                new = "_" if value is None else str(value)
                if new != old and (old == "_" or composed(new) != composed(QUOTED.get(old, old))):
                    cells = lines[index].split("\t")
                    cells[place] = new
                    lines[index] = "\t".join(cells)
        return tuple(lines)


@lru_cache(4)  # one sentence is asked for several columns in a row
def _as_typed(lines: tuple[str, ...], word_lines: tuple[int, ...]) -> list[tuple[str, ...]]:
    """The words' cells, by column."""
    return list(zip(*(lines[index].split("\t") for index in word_lines), strict=False))


# A column, by the name of its attribute.
Column = Literal[
    "forms",
    "lemmas",
    "tags",
    "heads",
    "labels",
    "text",
    "xpos",
    "features",
    "entities",
    "tokens",
    "morphemes",
    "glosses",
    "translation",
]


def composed(text: str) -> str:
    """The spelling used for every look-up, so that decomposed diacritics make no difference."""
    return unicodedata.normalize("NFC", text)


def word_key(form: str) -> str:
    """The spelling under which a word is looked up, in vectors and in a model's vocabulary."""
    return composed(form.lower())


def cell_value(cell: str) -> str | None:
    return None if cell in ("_", "") or cell.isspace() else composed(cell)


def _is_joined(misc: str) -> bool:
    return "SpaceAfter" in misc and _misc_items(misc).get("SpaceAfter") == "No"


def _misc_items(cell: str) -> dict[str, str | None]:
    """A value may hold `=`, as the gloss of a clitic does."""
    items = (item.partition("=") for item in cell.split("|"))
    return {key: cell_value(value) for key, _, value in items}
