"""The tokeniser that a model folder holds. With nothing learnt, it follows rules of thumb."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import islice, pairwise

from depspectrum.data.characters import Alphabet, key, letters, pattern, visible
from depspectrum.data.sentences import MAX_WORDS, QUOTED, Token
from depspectrum.data.tokeniser.chunks import chunks, line_breaks, on_one_line, unwrapped
from depspectrum.data.tokeniser.multiword_tokens import Expansion
from depspectrum.data.tokeniser.regression import Weights
from depspectrum.data.tokeniser.sentence_ends import sentence_end
from depspectrum.data.tokeniser.token_ends import addresses, token_ends
from depspectrum.storage.records import Record

_REMEMBERED_CHUNKS, _LONGEST_REMEMBERED = 50_000, 50
_INITIALS = r"(\p{L}{1,2}\.)+\p{L}{1,2}"  # as in e.g.
_ABBREVIATION = r"\p{L}{1,6}"


class Tokeniser(Record):
    characters: str = ""  # without the look-alikes that the treebank does not tell apart
    words: list[str] = []
    token_ends: Weights = {}
    cuts_between_letters: bool = False  # as in a script with no spaces
    spaced_tokens: list[str] = []  # of several chunks
    sentence_ends: Weights = {}
    has_stops: bool = True  # if not, only a line break ends a sentence
    has_capitals: bool = False  # at the start of most sentences
    expansions: list[Expansion] = []
    expansion_of: dict[str, int | None] = {}  # for each token that training saw
    unseen_expansions: Weights = {}

    def tokens(self, text: str | Iterable[str], at_lines: bool = False) -> Iterator[Token]:
        """All of a text or of its lines, but for what is blank at its start.

        A token's form is as it was typed, so it may hold a line break. Its words never do.
        """
        at_lines |= not self.has_stops
        found = chunks([text] if isinstance(text, str) else text)
        if self.cuts_between_letters and not at_lines:
            tokens = (token for lines in unwrapped(found) for token in self._of_lines(lines))
        else:
            tokens = (token for chunk in found for token in self._of_chunk(*chunk))
        return self._with_spaced_ones(tokens, at_lines) if self.spaced_tokens else tokens

    def sentences(self, text: str | Iterable[str], at_lines: bool) -> Iterator[list[Token]]:
        """A blank line always ends one. One that is too long to parse is not held back."""
        sentence: list[Token] = []
        for token in self.tokens(text, at_lines):
            if sentence and (len(sentence) > MAX_WORDS or self._ends(sentence, token, at_lines)):
                yield sentence
                sentence = []
            sentence.append(token)
        if sentence:
            yield sentence

    def _ends(self, sentence: list[Token], following: Token, at_lines: bool) -> bool:
        breaks = line_breaks(sentence[-1].after)
        if breaks > 1 or (breaks and (at_lines or not self.has_stops)):
            return True
        if sentence[-1].form.isalnum() or not self.has_stops:
            return False
        case = sentence_end(sentence, following, self._alphabet)
        is_likely = case is not None and case.odds(self.sentence_ends) > 0
        return is_likely and not self._is_abbreviated(sentence[-2:], following)

    def _is_abbreviated(self, last: Sequence[Token], following: Token) -> bool:
        """Whether the stop belongs to an abbreviation that training never saw."""
        is_small = visible(following.form)[0].islower()
        if not (is_small and visible(last[-1].form) == "." and not last[0].after):
            return False
        word = self._key(last[0].form)
        is_unseen = self.has_capitals and word not in self.known_words
        return bool(
            pattern(f"{_INITIALS}|{_ABBREVIATION}" if is_unseen else _INITIALS).fullmatch(word)
        )

    def _of_chunk(self, chunk: str, after: str) -> list[Token]:
        cut = self._cut if len(chunk) > _LONGEST_REMEMBERED else self._remembered_cut
        *inner, last = cut(chunk)
        return [*inner, Token(last.form, last.words, after)]

    def _of_lines(self, lines: Sequence[tuple[str, str]]) -> Iterator[Token]:
        """Chunks that only the margin has parted are cut as one, and get their breaks back."""
        characters = deque(
            character + (after if place == len(chunk) else "")
            for chunk, after in lines
            for place, character in enumerate(chunk, start=1)
        )
        for token in self._of_chunk("".join(chunk for chunk, _ in lines), ""):
            *inner, last = (characters.popleft() for _ in token.form)
            yield Token("".join(inner) + last[0], token.words, last[1:])

    def _cut(self, chunk: str) -> list[Token]:
        parts = letters(chunk)
        is_known = self._known_tokens.__contains__ if self.cuts_between_letters else None
        cases = token_ends(parts, self._alphabet, is_known)
        ends = [place for place, case in cases if case.odds(self.token_ends) > 0]
        forms: list[str] = []
        for start, end in pairwise([0, *ends, len(parts)]):
            form = "".join(parts[start:end])
            forms += form if form in QUOTED else [form]  # which a reader would unquote
        return [Token(form, self._words(form), "") for form in forms]

    def _with_spaced_ones(self, tokens: Iterator[Token], at_lines: bool) -> Iterator[Token]:
        """The longest that training had is taken first."""
        ahead = deque(islice(tokens, self._most_chunks))
        while ahead:
            typed, spelling, size = "", "", 1
            whole = ahead[0]
            for number, token in enumerate(ahead, start=1):
                spelling += self._key(token.form)
                if number > 1 and spelling in self._spaced:
                    form, size = typed + token.form, number
                    whole = Token(form, (on_one_line(form),), token.after)
                spelling, typed = f"{spelling} ", typed + token.form + token.after
                is_parted = line_breaks(token.after) > (0 if at_lines else 1)
                if not token.after or is_parted or spelling not in self._spaced_starts:
                    break
            yield whole
            for _ in range(size):
                ahead.popleft()
            ahead.extend(islice(tokens, size))

    def _words(self, form: str) -> tuple[str, ...]:
        if not self.expansions or addresses(form):
            return (form,)
        read = self._alphabet.read(form)
        token, expansion = key(read), None
        if token not in self.expansion_of:
            fitting = (each for each in self.expansions if each.fits(token))
            odds = {e: e.case(read, self.known_words).odds(self.unseen_expansions) for e in fitting}
            expansion = max((e for e in odds if odds[e] > 0), key=odds.__getitem__, default=None)
        elif (number := self.expansion_of[token]) is not None:
            expansion = self.expansions[number]
        words = expansion.words(self._alphabet.spelt(form), read) if expansion else ()
        return words if words and all(words) else (form,)

    def _key(self, form: str) -> str:
        return key(self._alphabet.read(form))

    @cached_property
    def _alphabet(self) -> Alphabet:
        return Alphabet(self.characters)

    @cached_property
    def _remembered_cut(self) -> Callable[[str], list[Token]]:
        return lru_cache(_REMEMBERED_CHUNKS)(self._cut)

    @cached_property
    def known_words(self) -> set[str]:
        return set(self.words)

    @cached_property
    def _known_tokens(self) -> set[str]:
        return set(self.expansion_of or self.words)

    @cached_property
    def _spaced(self) -> set[str]:
        return set(self.spaced_tokens)

    @cached_property
    def _spaced_starts(self) -> set[str]:
        return {form[: n + 1] for form in self._spaced for n, x in enumerate(form) if x == " "}

    @cached_property
    def _most_chunks(self) -> int:
        return 1 + max(form.count(" ") for form in self.spaced_tokens)
