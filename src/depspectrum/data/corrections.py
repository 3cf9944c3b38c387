"""A sentence of a linguist's file, with a model's lines that they may have corrected since."""

import logging
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from depspectrum.data import marks
from depspectrum.data.formats import model_lines
from depspectrum.data.formats.passages import Passage
from depspectrum.data.sentences import UPOS, Sentence
from depspectrum.data.tokeniser.running_text import sentence_of, spaced

log = logging.getLogger(__name__)


def merged(own: Sentence, predicted: Sentence, passage: Passage, as_predicted: bool) -> Sentence:
    """What a person has corrected or accepted comes first, then their own tiers, then the rest."""
    is_corrected, further = model_lines.is_corrected(predicted), marks.marked_columns(predicted)
    columns = list(dict.fromkeys([*model_lines.FURTHER, *further, *_further_names(passage)]))
    given, has_new_words = marks.peoples_cells(predicted), False
    if own.forms != predicted.forms:
        is_recut = any(_is_recut(x, predicted.forms) for x in (own.forms, passage.text.split()))
        if as_predicted or (is_recut and (is_corrected or not passage.words)):
            own, has_new_words = _with_forms(own, predicted.forms), is_corrected
        elif is_corrected:
            log.warning(
                "%s:%d: the words have changed since the model's lines were corrected. Those "
                "lines count only for the words that are still there.",
                *(own.file, own.first_line),
            )
            given = predicted = _moved(given, own, columns)
        else:
            return own
    if as_predicted:
        kept = {key: predicted.comment(key) for key in (marks.MARK, marks.KEPT)}
        return _filled(own, [predicted], columns).with_comments(kept)
    kept_cells = _filled(own, [given, own] if is_corrected else [own, given], columns)
    whole = _filled(own, [kept_cells, predicted], columns)
    cells = (x for y in (UPOS, *columns) for x in zip(own.cells(y), whole.cells(y), strict=True))
    overridden = sum(old not in (None, new) for old, new in cells) + has_new_words
    if overridden:
        whole = whole.with_comments({marks.CORRECTIONS: str(overridden)})
    return marks.marked(whole, kept_cells, columns).with_comments({marks.KEPT: None})


def _is_recut(words: Sequence[str], forms: Sequence[str]) -> bool:
    """Whether they are the same text, perhaps with a token written out, as du is de and le."""
    steps = SequenceMatcher(None, words, forms, autojunk=False).get_opcodes()
    pairs = ((words[a:b], forms[c:d]) for _, a, b, c, d in steps)
    return _letters(words) == _letters(forms) or all(
        _letters(old) == _letters(new) or 0 < len(old) < len(new) for old, new in pairs
    )


def _letters(words: Sequence[str]) -> str:
    return "".join(filter(str.isalnum, "".join(words))).lower()


def _with_forms(own: Sentence, forms: Sequence[str]) -> Sentence:
    new = sentence_of(spaced(forms, own.text or ""), own.file, own.first_line)
    comments = dict(line[2:].split(" = ", 1) for line in own.lines if line[0] == "#")
    return new.with_comments({"text": None}).with_comments(comments | {"text": new.text})


def _moved(given: Sentence, own: Sentence, columns: Sequence[str]) -> Sentence:
    """The cells of the words that are the same, or only spelt anew."""
    steps = SequenceMatcher(None, own.forms, given.forms, autojunk=False).get_opcodes()
    places = {a + n: c + n for _, a, b, c, d in steps if b - a == d - c for n in range(b - a)}
    for column in (UPOS, *columns):
        cells = given.cells(column)
        own = own.with_cells(
            column, [cells[places[n]] if n in places else None for n in range(len(own))]
        )
    is_whole = len(places) == len(own) == len(given)
    return own.with_tree(given.heads, given.labels) if is_whole else own


def _further_names(passage: Passage) -> Iterator[str]:
    return (
        x for x in passage.predicted if x[0].isupper() and x not in ("FORM", UPOS, "HEAD", "DEPREL")
    )


def _filled(sentence: Sentence, sources: Sequence[Sentence], columns: Sequence[str]) -> Sentence:
    """Each cell from the first source that has it."""

    def first(*cells: Sequence[Any]) -> list[Any]:
        return [next((x for x in word if x is not None), None) for word in zip(*cells, strict=True)]

    for column in (UPOS, *columns):
        sentence = sentence.with_cells(column, first(*(x.cells(column) for x in sources)))
    return sentence.with_tree(
        first(*(x.heads for x in sources)), first(*(x.labels for x in sources))
    )
