"""A passage as a sentence, with what its file says in the comments and MISC of spoken SUD."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from depspectrum.common.wording import listed, plural
from depspectrum.data import marks
from depspectrum.data.corrections import merged
from depspectrum.data.formats import model_lines
from depspectrum.data.formats.lines import placed
from depspectrum.data.formats.passages import SENT_ID, Passage, Word
from depspectrum.data.formats.roles import Role
from depspectrum.data.sentences import UPOS, XPOS, Sentence, Token
from depspectrum.data.tokeniser.running_text import sentence_of, spaced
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
            yield merged(own, predicted, passage, as_predicted)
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
    bare = Passage(text_of(passage), passage.line, passage.comments | comments, passage.times)
    earlier = model_lines.sentence_of(passage.predicted, "", passage.line)
    if not (earlier and model_lines.is_corrected(earlier)):
        return bare
    comments = bare.comments | {marks.CORRECTIONS: "1"}
    return replace(bare, comments=comments, predicted=passage.predicted)


def text_of(passage: Passage) -> str:
    return passage.text or " ".join(word.form for word in passage.words)


def _with_words(passage: Passage, tokeniser: Tokeniser, unplaced: dict[Role, list[int]]) -> Passage:
    if not (lines := {role: items for role, items in passage.lines.items() if items}):
        return passage
    own = [word.form.replace(" ", "\u2060") for word in passage.words]
    fitting = {role: items for role, items in lines.items() if role not in passage.misfits}
    words, left = placed(" ".join(own) or passage.text, fitting)
    if own and len(words) == len(own):
        pairs = zip(passage.words, words, strict=True)
        words = [word._replace(cells={**other.cells, **word.cells}) for word, other in pairs]
    elif own:
        words, left = list(passage.words), list(lines)
    elif not words:  # there may be an item for each of the treebank's tokens
        words, left = placed(" ".join(x.form for x in _tokens(passage.text, tokeniser)), fitting)
    left = [role for role in lines if role in left or role in passage.misfits]
    for role in left:
        unplaced[role].append(passage.line)
    comments = {role: " ".join(" ".join(lines[role]).split()) for role in left}
    return replace(passage, words=words, comments=passage.comments | comments)


def _tokens(text: str, tokeniser: Tokeniser) -> list[Token]:
    return list(tokeniser.tokens(" ".join(text.split()) + " "))


def _sentence(passage: Passage, tokeniser: Tokeniser, file: str, tags: str) -> Sentence | None:
    text, words = " ".join(passage.text.split()), passage.words
    tokens = spaced([word.form for word in words], text) if words else _tokens(text, tokeniser)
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


def _with_times(sentence: Sentence, passage: Passage) -> Sentence:
    words = passage.words or [Word("")] * len(sentence)
    starts, ends = ([x.times and str(x.times[edge]) for x in words] for edge in (0, 1))
    if passage.times:
        starts[0], ends[-1] = starts[0] or str(passage.times[0]), ends[-1] or str(passage.times[1])
    return sentence.with_misc("AlignBegin", starts).with_misc("AlignEnd", ends)
