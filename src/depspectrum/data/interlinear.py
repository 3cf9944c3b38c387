"""A passage as a sentence, with what its file says in the comments and MISC of spoken SUD."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from depspectrum.common.wording import listed, plural
from depspectrum.data import marks
from depspectrum.data.formats import model_lines
from depspectrum.data.formats.lines import placed
from depspectrum.data.formats.passages import SENT_ID, Passage, Word
from depspectrum.data.formats.roles import Role
from depspectrum.data.sentences import UPOS, XPOS, Sentence, Token
from depspectrum.data.tokeniser.running_text import sentence_of
from depspectrum.data.tokeniser.tokeniser import Tokeniser

log = logging.getLogger(__name__)

_UNIVERSAL_TAGS = {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"}
_UNIVERSAL_TAGS |= {"PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"}


def sentences_of_passages(
    given: Iterable[Passage], tokeniser: Tokeniser, file: object, as_predicted: bool = False
) -> Iterator[Sentence]:
    """With `as_predicted`, a model's lines stand in for the linguist's own."""
    unplaced, empty = defaultdict[Role, list[int]](list), list[str]()
    passages = [_with_words(passage, tokeniser, unplaced) for passage in given]
    tags = {word.cells[XPOS] for each in passages for word in each.words if XPOS in word.cells}
    for passage in passages:
        own = _sentence(passage, tokeniser, str(file), UPOS if tags <= _UNIVERSAL_TAGS else XPOS)
        if own is None:
            empty.append(str(passage.line))
        elif predicted := model_lines.sentence_of(passage.predicted, str(file), passage.line):
            yield _merged(own, predicted, passage, as_predicted)
        else:
            yield own
    if empty:
        log.warning(
            "%s: left out %d entries that have no text, at %s", file, len(empty), listed(empty, 10)
        )
    for role, lines in unplaced.items():
        log.warning(
            "%s: the %s of %s do not match the words one for one, at %s. They are kept in `# %s`.",
            *(file, role, plural(len(lines), "sentence"), listed(map(str, lines), 10), role),
        )


def as_running_text(passage: Passage) -> Passage:
    """For a model that is to find its own words. The linguist's annotation becomes comments."""
    names = dict.fromkeys(name for word in passage.words for name in word.cells)
    lines = {x: [word.cells.get(x, "_") for word in passage.words] for x in names} | {
        **passage.lines
    }
    comments = {name.lower(): " ".join(items) for name, items in lines.items()}
    return Passage(text_of(passage), passage.line, passage.comments | comments, passage.times)


def text_of(passage: Passage) -> str:
    return passage.text or " ".join(word.form for word in passage.words)


def _with_words(passage: Passage, tokeniser: Tokeniser, unplaced: dict[Role, list[int]]) -> Passage:
    if not (lines := {role: items for role, items in passage.lines.items() if items}):
        return passage
    own = [word.form.replace(" ", "\u2060") for word in passage.words]
    words, left = placed(" ".join(own) or passage.text, lines)
    if own and len(words) == len(own):
        pairs = zip(passage.words, words, strict=True)
        words = [word._replace(cells={**other.cells, **word.cells}) for word, other in pairs]
    elif own:
        words, left = list(passage.words), list(lines)
    elif not words:  # there may be an item for each of the treebank's tokens
        words, left = placed(" ".join(x.form for x in _tokens(passage.text, tokeniser)), lines)
    for role in left:
        unplaced[role].append(passage.line)
    comments = {role: " ".join(" ".join(lines[role]).split()) for role in left}
    return replace(passage, words=words, comments=passage.comments | comments)


def _tokens(text: str, tokeniser: Tokeniser) -> list[Token]:
    return list(tokeniser.tokens(" ".join(text.split()) + " "))


def _sentence(passage: Passage, tokeniser: Tokeniser, file: str, tags: str) -> Sentence | None:
    text, words = " ".join(passage.text.split()), passage.words
    tokens = _spaced([word.form for word in words], text) if words else _tokens(text, tokeniser)
    if not tokens:
        return None
    sentence = _with_times(sentence_of(tokens, file, passage.line), passage)
    for name in dict.fromkeys(name for word in words for name in word.cells):
        sentence = sentence.with_cells(
            tags if name == XPOS else name, [x.cells.get(name) for x in words]
        )
    comments = {SENT_ID: None, "text": sentence.text} | passage.comments
    if name := comments[SENT_ID] or "":
        comments[SENT_ID] = re.sub(r"[\s/]+", "_", name)
    if words and text != sentence.text:
        comments["transcription"] = text
    if passage.times:
        comments["sent_timecode"] = "{}, {}".format(*passage.times)
    return sentence.with_comments({"text": None}).with_comments(comments)


def _spaced(forms: Sequence[str], text: str) -> list[Token]:
    """Two words have no space between them where the text has none."""
    spans, reached, text = [], 0, text.lower()
    for form in map(str.lower, forms):
        start = text.find(form, reached, reached + len(form) + 8)
        spans.append((start, start + len(form)) if start >= 0 else (-1, -2))
        reached = start + len(form) if start >= 0 else reached + len(form)
    gaps = ["" if a[1] == b[0] else " " for a, b in zip(spans, [*spans[1:], (-1, -2)], strict=True)]
    return [Token(form, (form,), gap) for form, gap in zip(forms, gaps, strict=True)]


def _with_times(sentence: Sentence, passage: Passage) -> Sentence:
    words = passage.words or [Word("")] * len(sentence)
    starts, ends = ([x.times and str(x.times[edge]) for x in words] for edge in (0, 1))
    if passage.times:
        starts[0], ends[-1] = starts[0] or str(passage.times[0]), ends[-1] or str(passage.times[1])
    return sentence.with_misc("AlignBegin", starts).with_misc("AlignEnd", ends)


def _merged(own: Sentence, predicted: Sentence, passage: Passage, as_predicted: bool) -> Sentence:
    """What a person has corrected or accepted comes first, then their own tiers, then the rest."""
    is_corrected, further = not marks.is_intact(predicted), marks.marked_columns(predicted)
    columns = list(dict.fromkeys([*model_lines.FURTHER, *further, *_further_names(passage)]))
    if own.forms != predicted.forms:
        if passage.words and not (is_corrected or as_predicted):  # which have changed since
            return own
        spaced = sentence_of(_spaced(predicted.forms, own.text or ""), own.file, own.first_line)
        comments = dict(line[2:].split(" = ", 1) for line in own.lines if line[0] == "#")
        own = spaced.with_comments({"text": None}).with_comments(comments | {"text": spaced.text})
    if as_predicted:
        kept = {key: predicted.comment(key) for key in (marks.MARK, marks.KEPT)}
        return _filled(own, [predicted], columns).with_comments(kept)
    given = marks.peoples_cells(predicted)
    kept_cells = _filled(own, [given, own] if is_corrected else [own, given], columns)
    whole = _filled(own, [kept_cells, predicted], columns)
    return marks.marked(whole, kept_cells, columns).with_comments({marks.KEPT: None})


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
