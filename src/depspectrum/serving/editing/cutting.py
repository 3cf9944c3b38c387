"""Splitting and joining words and sentences. Arcs that no longer have both ends are dropped."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from depspectrum.common.errors import InputError
from depspectrum.data.formats.conllu import sentence_from_lines
from depspectrum.data.marks import CORRECTIONS, REVIEWED
from depspectrum.data.sentences import COLUMNS, DEPREL, FORM, HEAD, ID, MAX_WORDS, MISC, Sentence
from depspectrum.serving.editing.folder import PASSAGE
from depspectrum.serving.editing.review import corrections_in

_OF_THE_SPACE_AFTER = ("SpaceAfter", "SpacesAfter", "AlignEnd")
_OF_ONE_SENTENCE = ("sent_id", "text", PASSAGE, CORRECTIONS, REVIEWED)


@dataclass(eq=False)
class _Row:
    cells: dict[str, str]
    head: "_Row | None" = None
    words: "list[_Row]" = field(default_factory=list)  # of a multiword token

    @classmethod
    def bare(cls, form: str, misc: Sequence[str] = ()) -> "_Row":
        return cls(dict.fromkeys(COLUMNS, "_") | {FORM: form, MISC: "|".join(misc) or "_"})

    def misc(self, of_the_space_after: bool) -> list[str]:
        items = (x for x in self.cells[MISC].split("|") if x != "_")
        return [
            x for x in items if (x.partition("=")[0] in _OF_THE_SPACE_AFTER) == of_the_space_after
        ]


_ROOT = _Row({})


def split_word(sentence: Sentence, word: int, typed: str) -> Sentence:
    """Parts that do not spell the word become a multiword token, as du is de and le."""
    tokens, words = _rows(sentence)
    old, forms = words[word - 1], typed.split()
    if len(forms) < 2:
        raise InputError("Put a space where the word is to be split.")
    token = _token_of(old, tokens)
    parts = [old, *map(_Row.bare, forms[1:])]
    form, spacing, rest = old.cells[FORM], old.misc(True), old.misc(False)
    old.cells |= {FORM: forms[0], MISC: "|".join(rest) or "_"}
    if token is not old:
        place = token.words.index(old)
        token.words[place : place + 1] = parts
    elif forms == form.split() or "".join(forms) == form:
        for part in parts:
            gap = spacing if part is parts[-1] else [] if " " in form else ["SpaceAfter=No"]
            part.cells[MISC] = "|".join([*part.misc(False), *gap]) or "_"
        tokens[tokens.index(old) : tokens.index(old) + 1] = parts
    else:
        tokens[tokens.index(old)] = token = _Row.bare(form, spacing)
        token.words = parts
    return _sentence(sentence, tokens)


def join_words(sentence: Sentence, word: int) -> Sentence:
    """With the next one. The new word has the annotation of whichever is the higher."""
    tokens, words = _rows(sentence)
    if word == len(words):
        raise InputError("There is no word after this one to join it with.")
    first, second = words[word - 1 : word + 1]
    token, other = _token_of(first, tokens), _token_of(second, tokens)
    kept, lost = (second, first) if first.head is second else (first, second)
    form = first.cells[FORM] + second.cells[FORM]
    if token is other and len(token.words) > 2:
        token.words.remove(lost)
    elif token is other:
        form, tokens[tokens.index(token)] = token.cells[FORM], kept
        kept.cells[MISC] = "|".join([*kept.misc(False), *token.misc(True)]) or "_"
    elif token.words or other.words:
        raise InputError("One of these words is part of a longer token. Join its parts first.")
    else:
        gap = "" if "SpaceAfter=No" in first.misc(True) else " "
        form = first.cells[FORM] + gap + second.cells[FORM]
        kept.cells[MISC] = "|".join([*kept.misc(False), *second.misc(True)]) or "_"
        tokens.remove(lost)
    kept.cells[FORM] = form
    for each in words:
        each.head = kept if each.head is lost and each is not kept else each.head
    return _sentence(sentence, tokens)


def split_sentence(sentence: Sentence, word: int, new_name: str) -> list[Sentence]:
    """Before this word. Both parts keep the comments."""
    tokens, words = _rows(sentence)
    token = _token_of(words[word - 1], tokens)
    if word == 1 or (token.words and token.words[0] is not words[word - 1]):
        raise InputError("Choose the word that is to begin the second sentence.")
    place = tokens.index(token)
    later = sentence.with_comments({"sent_id": new_name, CORRECTIONS: None})
    return [_sentence(sentence, tokens[:place]), _sentence(later, tokens[place:], is_whole=False)]


def join_sentences(first: Sentence, second: Sentence) -> Sentence:
    (tokens, words), (later, later_words) = _rows(first), _rows(second)
    if any(word.head is _ROOT for word in words):
        for word in (each for each in later_words if each.head is _ROOT):
            word.head, word.cells[DEPREL] = None, "_"
    names = (line[1:].partition("=")[0].strip() for line in second.lines if line[0] == "#")
    comments = {CORRECTIONS: str(corrections_in(first) + corrections_in(second))}
    for name in (name for name in names if name not in _OF_ONE_SENTENCE):
        values = dict.fromkeys(filter(None, (first.comment(name), second.comment(name))))
        comments |= {name: " ".join(values)} if values else {}
    return _sentence(first.with_comments(comments), [*tokens, *later])


def _rows(sentence: Sentence) -> tuple[list[_Row], list[_Row]]:
    """Its tokens, and its words."""
    tokens, words, covered = list[_Row](), list[_Row](), 0
    for line in sentence.without_enhanced_graph().lines:
        if line[0] == "#" or "." in line.partition("\t")[0]:
            continue
        row = _Row(dict(zip(COLUMNS, line.split("\t"), strict=True)))
        if "-" in row.cells[ID]:
            covered = int(row.cells[ID].partition("-")[2])
            tokens.append(row)
        else:
            words.append(row)
            (tokens[-1].words if len(words) <= covered else tokens).append(row)
    for word, head in zip(words, sentence.heads, strict=True):
        word.head = None if head is None else [_ROOT, *words][head]
    return tokens, words


def _token_of(word: _Row, tokens: Sequence[_Row]) -> _Row:
    return next(token for token in tokens if token is word or word in token.words)


def _sentence(like: Sentence, tokens: Sequence[_Row], is_whole: bool = True) -> Sentence:
    words = [word for token in tokens for word in token.words or [token]]
    if len(words) > MAX_WORDS:
        raise InputError(f"A sentence may have {MAX_WORDS:,} words.")
    numbers: dict[_Row | None, int] = {row: n for n, row in enumerate([_ROOT, *words])}
    opening = () if is_whole else ("# newdoc", "# newpar")
    lines = [line for line in like.lines if line[0] == "#" and not line.startswith(opening)]
    for token in tokens:
        if token.words:
            span = f"{numbers[token.words[0]]}-{numbers[token.words[-1]]}"
            lines.append("\t".join((token.cells | {ID: span}).values()))
        for word in token.words or [token]:
            cells = word.cells | {ID: str(numbers[word]), HEAD: str(numbers.get(word.head, "_"))}
            cells[DEPREL] = "_" if word.head and word.head not in numbers else cells[DEPREL]
            lines.append("\t".join(cells.values()))
    sentence = sentence_from_lines(lines, like.file, like.first_line)
    return sentence.with_comments({"text": sentence.surface, REVIEWED: None})
