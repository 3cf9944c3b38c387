"""Tokens as CoNLL-U, with enough of their spacing in MISC to give the text back."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from depspectrum.common.errors import InputError
from depspectrum.data.characters import is_blank
from depspectrum.data.formats.conllu import sentence_from_lines
from depspectrum.data.formats.input_files import TextFile, read_lines
from depspectrum.data.sentences import MAX_WORDS, Sentence, Token
from depspectrum.data.tokeniser.chunks import blank_start, on_one_line
from depspectrum.data.tokeniser.tokeniser import Tokeniser

# As UDPipe writes them.
_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": r"\\"}


def sentences_of_text(text: str, tokeniser: Tokeniser, at_lines: bool) -> Iterator[Sentence]:
    return _sentences(tokeniser.sentences(text, at_lines), "the text", blank_start([text]))


def sentences_of_file(path: TextFile, tokeniser: Tokeniser, at_lines: bool) -> Iterator[Sentence]:
    """It is streamed. Each line ends in one line feed, and has no spaces at its ends."""

    def lines() -> Iterator[str]:
        return (f"{line.strip()}\n" for _, line in read_lines(path))

    return _sentences(tokeniser.sentences(lines(), at_lines), str(path), blank_start(lines()))


def sentence_of(
    tokens: Sequence[Token], source: str, line: int, before: str = "", notes: Sequence[str] = ()
) -> Sentence:
    """`notes` has a further item of MISC for each token."""
    if sum(len(token.words) for token in tokens) > MAX_WORDS:
        raise InputError(
            f"{source}:{line}: no sentence ends within {MAX_WORDS:,} words. Split it, or if a "
            "line is a sentence, give `--lines`."
        )
    forms = [on_one_line(token.form) for token in tokens]
    text = "".join(form + " " * bool(x.after) for form, x in zip(forms, tokens, strict=True))
    lines, count = [f"# text = {text.rstrip()}"], 0
    for form, token, note in zip_longest(forms, tokens, notes):
        misc = (
            "|".join([*_spacing("" if count else before, token, form), *([note] if note else [])])
            or "_"
        )
        if len(token.words) > 1:
            lines.append(_row(f"{count + 1}-{count + len(token.words)}", form, misc))
            misc = "_"
        lines += (_row(str(n), word, misc) for n, word in enumerate(token.words, count + 1))
        count += len(token.words)
    return sentence_from_lines(lines, source, line)


def text_of_tokens(sentence: Sentence) -> str:
    """As it was typed, with the spaces after it."""
    text = ""
    for token, misc in zip(sentence.tokens, sentence.misc_of_tokens, strict=True):
        typed = (misc.get(key) for key in ("SpacesBefore", "SpacesInToken", "SpacesAfter"))
        before, inside, after = (each and _unescaped(each) for each in typed)
        text += (before or "") + (inside or token.form) + (after or token.after)
    return text


def _sentences(groups: Iterable[list[Token]], source: str, before: str) -> Iterator[Sentence]:
    line = 1 + before.count("\n")
    for tokens in groups:
        yield sentence_of(tokens, source, line, before)
        line += sum((token.form + token.after).count("\n") for token in tokens)
        before = ""


def _row(number: str, form: str, misc: str) -> str:
    return "\t".join([number, form, *"_______", misc])


def _spacing(before: str, token: Token, form: str) -> list[str]:
    items = [f"SpacesBefore={_escaped(before)}"] if before else []
    if token.form != form:
        items.append(f"SpacesInToken={_escaped(token.form)}")
    if token.after != " ":
        items.append(f"SpacesAfter={_escaped(token.after)}" if token.after else "SpaceAfter=No")
    return items


def _escaped(text: str) -> str:
    def by_number(character: str) -> str:
        number = ord(character)
        return f"\\u{number:04X}" if number <= 0xFFFF else f"\\U{number:08X}"

    return "".join(_ESCAPES.get(x) or (by_number(x) if is_blank(x) else x) for x in text)


def _unescaped(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        by_number = chr(int(found[0][2:], 16)) if found[0][2:] else found[0]
        return next((x for x, escape in _ESCAPES.items() if escape == found[0]), by_number)

    return re.sub(r"\\(u(?!D[89A-F])[0-9A-F]{4}|U000[1-9A-F][0-9A-F]{4}|.)", character, text)


def spaced(forms: Sequence[str], text: str) -> list[Token]:
    """Two words have no space between them where the text has none."""
    spans, reached, text = [], 0, text.lower()
    for form in map(str.lower, forms):
        start = text.find(form, reached, reached + len(form) + 8)
        spans.append((start, start + len(form)) if start >= 0 else (-1, -2))
        reached = start + len(form) if start >= 0 else reached + len(form)
    gaps = ["" if a[1] == b[0] else " " for a, b in zip(spans, [*spans[1:], (-1, -2)], strict=True)]
    return [Token(form, (form,), gap) for form, gap in zip(forms, gaps, strict=True)]
