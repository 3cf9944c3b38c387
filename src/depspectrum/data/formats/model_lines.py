"""A model's work as further lines of a linguist's file: `model_FORM`, `model_MGloss` and so on.

Each is named for its column of CoNLL-U, and has an item a word. `model_mark` holds the sentence's
`# machine_tree`, so that a correction shows as it does in CoNLL-U.
"""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from depspectrum.common.errors import InputError
from depspectrum.data import marks
from depspectrum.data.formats.conllu import sentence_from_columns
from depspectrum.data.sentences import (
    COLUMNS,
    DEPREL,
    ENTITY,
    FEATS,
    FORM,
    GLOSS,
    HEAD,
    LEMMA,
    MORPHEME_GLOSSES,
    MORPHEMES,
    UPOS,
    XPOS,
    Sentence,
)

log = logging.getLogger(__name__)

PREFIX, MARK, CHANCE = "model_", "mark", "chance"
BLANK = "_"
FURTHER = (MORPHEMES, MORPHEME_GLOSSES, GLOSS, LEMMA, XPOS, FEATS, ENTITY)
_KNOWN = {name.lower(): name for name in (FORM, *FURTHER, UPOS, HEAD, DEPREL, MARK, CHANCE)}
_CORRECTED = "corrected "  # before a mark, where the lines override the linguist's own tiers
_SPACE_IN_AN_ITEM = "\u00a0"

ModelLines = Mapping[str, Sequence[str]]


def name_in(label: str) -> str | None:
    """Of the line that a tier, a marker or a column is, if it is a model's."""
    name = label.partition("@")[0].removeprefix(PREFIX) if label.startswith(PREFIX) else ""
    return _KNOWN.get(name.lower()) or (name if re.fullmatch(r"[A-Z]\w*", name) else None)


def as_text(name: str, items: Sequence[str]) -> str:
    return items[0] if name == MARK else " ".join(x.replace(" ", _SPACE_IN_AN_ITEM) for x in items)


def items_of(name: str, text: str) -> list[str]:
    """A spreadsheet may have put a quote before what looks like a formula."""
    text = re.sub(r"^'(?=[=+@-])", "", text.strip())
    items = [text] if name == MARK else re.split(r"[ \t\r\n]+", text)
    return [" ".join(item.split()) for item in items if item]


def by_passage(sentences: Iterable[Sentence]) -> dict[int, ModelLines]:
    """By each passage's `line`. Every one has the same names, but for its mark."""
    ordered = sorted(filter(len, sentences), key=lambda each: each.first_line)
    whole = [_as_one(list(own)) for _, own in groupby(ordered, lambda each: each.first_line)]
    marked = (name for each in whole for name in marks.marked_columns(each))
    names = dict.fromkeys([FORM, *FURTHER, UPOS, HEAD, DEPREL, *marked])
    filled = [name for name in names if name == FORM or any(any(x.cells(name)) for x in whole)]
    return {sentence.first_line: _lines(sentence, filled) for sentence in whole}


def names_of(passages: Mapping[int, ModelLines]) -> list[str]:
    names = dict.fromkeys(name for lines in passages.values() for name in lines)
    return sorted(names, key=lambda name: name == MARK)


def sentence_of(lines: ModelLines, file: str, line: int) -> Sentence | None:
    """None if the lines can no longer be told apart by word."""
    forms, cells = lines.get(FORM, ()), {x: lines[x] for x in lines if x not in (MARK, CHANCE)}
    uneven = [name for name, items in cells.items() if len(items) not in (0, len(forms))]
    if uneven:
        log.warning(
            "%s:%d: %s has %d items for the %d words of %s, so the model's lines are not read "
            "here. Write %s for a blank.",
            *(
                file,
                line,
                PREFIX + uneven[0],
                len(cells[uneven[0]]),
                len(forms),
                PREFIX + FORM,
                BLANK,
            ),
        )
    if uneven or not forms:
        return None
    try:
        own = {name: items for name, items in cells.items() if name in COLUMNS and items}
        sentence = sentence_from_columns(own, file, line)
    except InputError as error:
        log.warning("%s The model's lines are not read here.", error)
        return None
    for name in (name for name in cells if name not in COLUMNS and cells[name]):
        values = [None if x == BLANK else x.replace("|", "/") for x in cells[name]]
        sentence = sentence.with_misc(name, values)
    mark = " ".join(lines.get(MARK, ()))
    key, _, value = mark.removeprefix(_CORRECTED).partition(" = ")
    if key not in (marks.MARK, marks.KEPT):
        return sentence
    comments = {key: value, marks.CORRECTIONS: "1" if mark.startswith(_CORRECTED) else None}
    return marks.despite_deleted_columns(sentence.with_comments(comments))


def is_corrected(predicted: Sentence) -> bool:
    """Or accepted, or corrected before the last parse."""
    return bool(predicted.comment(marks.CORRECTIONS)) or not marks.is_intact(predicted)


def _lines(sentence: Sentence, names: Sequence[str]) -> ModelLines:
    lines = {name: [" ".join((x or BLANK).split()) for x in sentence.cells(name)] for name in names}
    if chances := next(filter(any, map(sentence.misc, _confidence_keys(sentence))), None):
        lines[CHANCE] = [each or BLANK for each in chances]
    stored = sentence_of(lines, sentence.file, sentence.first_line) or sentence
    opening = _CORRECTED if sentence.comment(marks.CORRECTIONS) else ""
    for key in (marks.MARK, marks.KEPT):
        if value := sentence.comment(key):
            if marks.is_intact(sentence):  # so that tidying a space does not pass for a correction
                further = [name for name in names if name in FURTHER]
                value = marks.covering(stored.with_comments({key: value}), further).comment(key)
            lines[MARK] = [f"{opening}{key} = {value}"]
    return lines


def _confidence_keys(sentence: Sentence) -> list[str]:
    return re.findall(r"\b[A-Za-z]+Confidence(?==)", "\n".join(sentence.lines))[:1]


def _as_one(sentences: Sequence[Sentence]) -> Sentence:
    """A passage that a person has split. It is theirs once all of its sentences are."""
    if not sentences[1:]:
        return sentences[0]
    columns: dict[str, list[object]] = {x: [] for x in (FORM, *FURTHER, UPOS, HEAD, DEPREL)}
    for sentence in map(marks.peoples_cells, sentences):
        columns[HEAD] += [head and head + len(columns[FORM]) for head in sentence.heads]
        for name in columns.keys() - {HEAD}:
            columns[name] += sentence.cells(name)
    own = {name: cells for name, cells in columns.items() if name in COLUMNS}
    whole = sentence_from_columns(own, sentences[0].file, sentences[0].first_line)
    for name in columns.keys() - own.keys():
        whole = whole.with_misc(name, [x and str(x) for x in columns[name]])  # type: ignore[misc]
    return whole
