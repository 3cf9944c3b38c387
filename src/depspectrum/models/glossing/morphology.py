"""The analyses that a word may have: a bigram model of morphemes, each with its allomorphs."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise, takewhile
from operator import attrgetter, eq
from typing import NamedTuple

from depspectrum.data.morphemes import AFFIX, CLITIC, UNKNOWN, parts_of, signs_of
from depspectrum.models.glossing.alignment import LONGEST_WORD

_BEAM, _MOST_KNOWN, _MOST_UNKNOWN = 12, 10, 3
_MARGIN = 9  # of log-probability, behind the best path of its kind
_MOST_ALTERNATIONS, _MOST_HOMOPHONES = 40, 16
_REMEMBERED_STEPS = 200_000
_LETTERS = 50  # in an alphabet, roughly
_UNSEEN_ALLOMORPH = 0.5  # as if it had been seen so often


class Morpheme(NamedTuple):
    form: str
    gloss: str


class Analysis(NamedTuple):
    morphemes: str
    glosses: str


class Entry(NamedTuple):
    """A word of the training data, or of a lexicon."""

    word: str
    morphemes: str
    glosses: str
    pieces: tuple[str, ...]  # of the word, one for each morpheme. Empty if it cannot be cut
    uses: int

    @property
    def parts(self) -> list[Morpheme]:
        return list(map(Morpheme, parts_of(self.morphemes), parts_of(self.glosses)))


class Composed(NamedTuple):
    score: float  # its log-probability
    parts: tuple[Morpheme, ...]
    new_allomorphs: int = 0
    has_unknown: bool = False


class _Alternation(NamedTuple):
    """A change at one end of a stem."""

    at_start: bool
    underlying: str
    surface: str

    def applied(self, form: str) -> str | None:
        if self.at_start and form.startswith(self.underlying):
            return self.surface + form[len(self.underlying) :]
        if not self.at_start and form.endswith(self.underlying):
            return form[: len(form) - len(self.underlying)] + self.surface
        return None


_EDGE, _STEM, _NEW = (Morpheme("", name) for name in ("edge", "stem", UNKNOWN))


class _Followers(dict[object, Counter[object]]):
    def add(self, before: object, after: object) -> None:
        if before not in self:
            self[before] = Counter()
        self[before][after] += 1

    def chance(self, before: object, after: object, fallback: float) -> float:
        """Witten and Bell's smoothing."""
        if not (seen := self.get(before)):
            return fallback
        return (seen[after] + 2 * len(seen) * fallback) / (seen.total() + 2 * len(seen))


class Morphology:
    """It counts each different word once, since new words are like the rare ones."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        words = [(entry, entry.parts) for entry in entries if entry.pieces]
        self.uses = Counter(part for _, parts in words for part in parts)
        as_stem = Counter(min(parts, key=self._as_affix) for _, parts in words)
        self.stems = {x: self.uses[x] for x in as_stem if _is_stem(x, as_stem[x] / self.uses[x])}
        self._stem_uses = sum(self.stems.values()) + len(self.stems) + 1
        self._followers, self._signs = _Followers(), defaultdict[object, Counter[str]](Counter)
        self._step = lru_cache(_REMEMBERED_STEPS)(self._of_step)
        next_to = defaultdict[Morpheme, Counter[Morpheme]](Counter)
        spelt = Counter[tuple[str, Morpheme]]()
        for entry, parts in words:
            spelt.update(zip(entry.pieces, parts, strict=True))
            for a, b in pairwise([_EDGE, *parts, _EDGE]) if entry.uses else ():
                next_to[a][self._kind(b)] += 1
            for sign, (a, b) in zip(signs_of(entry.glosses), pairwise(parts), strict=True):
                self._signs[self._kind(a), self._kind(b)][sign] += 1
                self._signs["after", a][sign] += 1
                self._signs["before", b][sign] += 1
        # A stem's commonest affix stands for its part of speech.
        self.classes = {
            stem: max(next_to[stem], key=lambda x: (x != _EDGE, next_to[stem][x])).gloss
            for stem in self.stems
            if stem in next_to
        }
        for a, followers in next_to.items():
            for b in followers.elements():
                for context in self._contexts(a):
                    self._followers.add(context, b)
        self._allomorphs = self._with_alternations(spelt)
        self._letters, self._letter = _Followers(), cache(self._of_letter)
        for stem in self.stems:
            for before, letter in pairwise(f" {stem.form} "):
                self._letters.add(before, letter)
                self._letters.add(None, letter)

    def compose(self, word: str) -> list[Composed]:
        """The likeliest analyses with known morphemes, and those with one unknown stem."""
        if len(word) > LONGEST_WORD:
            return []
        paths: list[list[Composed]] = [[Composed(0, ())], *([] for _ in word)]
        for start in range(len(word) + 1):
            here = _best(paths[start], _BEAM, _BEAM // 3)
            here = _best([*here, *self._extended(here, "")], _BEAM, _BEAM // 3)
            for end in range(start + 1, len(word) + 1):
                paths[end] += self._extended(here, word[start:end])
            prefixes = [
                x for x in here if not x.has_unknown and self.stems.keys().isdisjoint(x.parts)
            ]
            for end, spelling in enumerate(
                self._spellings(word[start:]) if prefixes else (), start + 1
            ):
                stem = Morpheme(word[start:end], UNKNOWN)
                for score, parts, new_ones, _ in prefixes[:_MOST_UNKNOWN]:
                    score += spelling + self._step(_last(parts), _NEW)
                    paths[end].append(Composed(score, (*parts, stem), new_ones, True))
        ended = (x._replace(score=x.score + self._step(_last(x.parts), _EDGE)) for x in here)
        return _best(ended, _MOST_KNOWN, _MOST_UNKNOWN)

    def written(self, parts: Sequence[Morpheme]) -> Analysis:
        morphemes, glosses = parts[0]
        for a, b in pairwise(parts):
            seen = self._signs.get((self._kind(a), self._kind(b)))
            sides = (self._signs.get(x, Counter()) for x in (("after", a), ("before", b)))
            seen = seen or max(sides, key=Counter.total)
            sign = CLITIC if seen[CLITIC] > seen[AFFIX] else AFFIX
            morphemes, glosses = morphemes + sign + b.form, glosses + sign + b.gloss
        return Analysis(morphemes, glosses)

    def _as_affix(self, part: Morpheme) -> tuple[bool, int, int]:
        return _is_grammatical(part), self.uses[part], -len(part.form)

    def _kind(self, part: Morpheme) -> Morpheme:
        return _STEM if part in self.stems or part.gloss == UNKNOWN else part

    def _contexts(self, part: Morpheme) -> list[object]:
        """From the widest to the narrowest."""
        if self._kind(part) is _STEM:
            return [None, _STEM, self.classes.get(part, ""), part]
        return [None, ("gloss", part.gloss), part]

    def _of_step(self, before: Morpheme, after: Morpheme) -> float:
        """The log-probability of the next morpheme. An unknown stem is given as `_NEW`."""
        kind, chance = self._kind(after), 1 / (len(self.uses) + 2)
        for context in self._contexts(before):
            chance = self._followers.chance(context, kind, chance)
        if kind is _STEM:
            chance *= self.stems.get(after, len(self.stems) + 1) / self._stem_uses
        return math.log(chance)

    def _extended(self, paths: Sequence[Composed], piece: str) -> Iterator[Composed]:
        allomorphs = self._allomorphs.get(piece, ())
        for score, parts, new_ones, has_unknown in paths if allomorphs else ():
            last = _last(parts)
            for part, chance, is_new in allomorphs:
                # A morpheme is silent only where it has been seen to follow.
                if piece or not parts or (self._kind(last), part) in self._signs:
                    total = score + chance + self._step(last, part)
                    yield Composed(total, (*parts, part), new_ones + is_new, has_unknown)

    def _spellings(self, letters: str) -> Iterator[float]:
        """The log-probability of each beginning of `letters` as a new stem."""
        total = 0.0
        for a, b in pairwise(f" {letters}"):
            total += self._letter(a, b)
            yield total + self._letter(b, " ")

    def _of_letter(self, before: str, letter: str) -> float:
        alone = self._letters.chance(None, letter, 1 / _LETTERS)
        return math.log(self._letters.chance(before, letter, alone))

    def _with_alternations(
        self, spelt: Counter[tuple[str, Morpheme]]
    ) -> dict[str, list[tuple[Morpheme, float, bool]]]:
        """By spelling: each morpheme, its log-probability of being so spelt, and if that is new."""
        changes = (_alternation(x.form.lower(), piece) for piece, x in spelt if x in self.stems)
        common = Counter(filter(None, changes)).most_common(_MOST_ALTERNATIONS)
        weights: dict[tuple[str, Morpheme], float] = dict(spelt)
        for part in self.uses:
            weights.setdefault((part.form.lower(), part), _UNSEEN_ALLOMORPH)
        for change, count in common:
            results = [(change.applied(stem.form.lower()), stem) for stem in self.stems]
            fitting = [(piece, stem) for piece, stem in results if piece and piece[1:]]
            for key in fitting if count > 1 else ():
                weights.setdefault(key, _UNSEEN_ALLOMORPH * count / len(fitting))
        found = defaultdict[str, list[tuple[Morpheme, float, bool]]](list)
        for (piece, part), weight in sorted(weights.items(), key=lambda each: -each[1]):
            chance = math.log(weight / (self.uses[part] + _UNSEEN_ALLOMORPH))
            if len(found[piece]) < _MOST_HOMOPHONES and (piece or part not in self.stems):
                found[piece].append((part, chance, (piece, part) not in spelt))
        return dict(found)


def _last(parts: Sequence[Morpheme]) -> Morpheme:
    return _EDGE if not parts else _NEW if parts[-1].gloss == UNKNOWN else parts[-1]


def _is_grammatical(part: Morpheme) -> bool:
    return part.gloss == part.gloss.upper() != part.gloss.lower()


def _is_stem(part: Morpheme, share_as_stem: float) -> bool:
    return share_as_stem >= (0.9 if _is_grammatical(part) else 0.5)


def _alternation(form: str, piece: str) -> _Alternation | None:
    start, end = (sum(takewhile(bool, map(eq, form[::n], piece[::n]))) for n in (1, -1))
    if form == piece or not (start or end):
        return None
    if start >= end:
        return _Alternation(False, form[start:], piece[start:])
    return _Alternation(True, form[:-end], piece[:-end])


def _best(paths: Iterable[Composed], known: int, unknown: int) -> list[Composed]:
    """Kept apart, or one kind would crowd out the other."""
    ordered, kept = sorted(paths, key=attrgetter("score"), reverse=True), list[Composed]()
    for has_unknown, most in ((False, known), (True, unknown)):
        own = [path for path in ordered if path.has_unknown == has_unknown][:most]
        kept += (path for path in own if path.score > own[0].score - _MARGIN)
    return kept
