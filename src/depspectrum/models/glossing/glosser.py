"""What a glosser has learnt, and the morphemes and glosses that it gives to a sentence."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

from depspectrum.data.characters import Alphabet
from depspectrum.data.morphemes import UNKNOWN, has_unknown, parts_of, signs_of
from depspectrum.data.sentences import GLOSS, MORPHEME_GLOSSES, MORPHEMES, Sentence, word_key
from depspectrum.models.glossing import ranking
from depspectrum.models.glossing.alignment import LONGEST_WORD, ByGlosses, by_spelling
from depspectrum.models.glossing.choices import Candidate, Candidates, Context, Features, words_of
from depspectrum.models.glossing.morphology import Analysis, Entry
from depspectrum.storage.records import Record
from depspectrum.tasks.columns import taught
from depspectrum.tasks.confidence import confidence_key

PENALTY = 2.0
_FOLDS = 10
_MOST_RANKED = 60_000  # words from which the ranking is learnt, so that its memory is bounded
_PUNCTUATION = '.,;!?"«»“”„()[]…'
_COMMON_SHARE = 0.02  # of translations. A word that is in more of them is no unknown stem's meaning

Key = tuple[str, str, str]  # a word, its morphemes or "", and its glosses


class Glossed(NamedTuple):
    """A sentence to learn from."""

    forms: Sequence[str]
    morphemes: Sequence[str | None]
    glosses: Sequence[str | None]
    translation: str

    @classmethod
    def by_morpheme(cls, sentence: Sentence) -> Self:
        return cls(sentence.forms, sentence.morphemes, sentence.glosses, sentence.translation)

    @classmethod
    def by_word(cls, sentence: Sentence) -> Self:
        """From `Gloss`, which may be only the stem's."""
        own = taught(sentence, GLOSS)
        words = zip(sentence.morphemes, sentence.glosses, own, strict=True)
        morphemes = [each if glosses == gloss else None for each, glosses, gloss in words]
        return cls(sentence.forms, morphemes, own, sentence.translation)


class Choice(NamedTuple):
    morphemes: str
    glosses: str
    chance: float  # of the glosses
    among: Mapping[Analysis, float] = {}  # every candidate, with its share

    @classmethod
    def best_of(cls, among: Mapping[Analysis, float], form: str = "a") -> Self:
        """What has an unknown stem is never right as it stands."""
        best = max(among, key=among.__getitem__)
        is_unknown = has_unknown(best.glosses) and not _is_sign(form)
        chance = 0 if is_unknown else among[best] / (sum(among.values()) or 1)
        return cls(best.morphemes.replace("|", "/"), best.glosses, chance, among)

    @property
    def chance_of_cut(self) -> float:
        alike = (share for each, share in self.among.items() if each.morphemes == self.morphemes)
        return sum(alike) if self.among else 1

    def chance_of(self, glosses: str) -> float:
        """Glosses that are no candidate may have any of the chance that its own lack."""
        found = [share for each, share in self.among.items() if each.glosses == glosses]
        return sum(found) if found else 1 - self.chance

    def completes(self, glosses: str) -> bool:
        """Whether it knows what those leave unknown, and agrees with the rest."""
        given, own = parts_of(glosses), parts_of(self.glosses)
        agrees = len(given) == len(own) and all(
            a in (b, UNKNOWN) for a, b in zip(given, own, strict=True)
        )
        return agrees and UNKNOWN in given and not has_unknown(self.glosses)

    def with_cut(self, morphemes: str) -> "Choice":
        """For a word that a person has cut and not glossed."""
        fitting = {
            x: p for x, p in self.among.items() if word_key(x.morphemes) == word_key(morphemes)
        }
        unknown = "".join(UNKNOWN + sign for sign in signs_of(morphemes)) + UNKNOWN
        return Choice.best_of(fitting or {Analysis(morphemes, unknown): 1})


class Glosser(Record):
    entries: list[Entry]
    weights: dict[str, float]
    characters: str
    copies_signs: bool  # whether punctuation is glossed as itself
    common_words: list[str]  # of the translations

    @classmethod
    def learnt(
        cls,
        sentences: Sequence[Glossed],
        lexicon: Iterable[tuple[str, str]] = (),
        penalty: float | None = PENALTY,
        new_words_only: bool = False,
    ) -> Self:
        """With no `penalty` nothing is ranked, and a word only gets its commonest glosses."""
        characters = "".join(sorted({x for s in sentences for x in word_key("".join(s.forms))}))
        alphabet = Alphabet(characters)
        keys = [_keys(sentence, alphabet) for sentence in sentences]
        cut = _cut({key for own in keys for key in own if key})
        listed = {Entry(word_key(x), x, gloss, (word_key(x),), 0) for x, gloss in lexicon}

        def entries(of_sentences: Iterable[Sequence[Key | None]]) -> list[Entry]:
            counts = Counter(cut[key] for own in of_sentences for key in own if key)
            return sorted([*(x._replace(uses=uses) for x, uses in counts.items()), *listed])

        def examples() -> Iterator[tuple[Iterable[Features], list[bool]]]:
            """Each part is glossed from the others, so that new words are as common as in use."""
            ends = [len(sentences) * fold // _FOLDS for fold in range(_FOLDS + 1)]
            stride = 1 + sum(map(len, keys)) // _MOST_RANKED
            for start, end in pairwise(ends):
                candidates = Candidates(entries([*keys[:start], *keys[end:]]))
                for number in range(start, end, stride):
                    words = [_word(form, alphabet) for form in sentences[number].forms]
                    context = Context(words, sentences[number].translation, candidates)
                    for place, key in enumerate(keys[number]):
                        is_asked = key and not (new_words_only and key[0] in candidates.seen)
                        right = (
                            _right_ones(context.choices(place), key[2]) if key and is_asked else []
                        )
                        if any(right) and not all(right):
                            yield context.features(place), right

        signs = [
            form == gloss
            for each in sentences
            for form, gloss in zip(each.forms, each.glosses, strict=True)
            if _is_sign(form)
        ]
        uses = Counter(x for each in sentences for x in set(words_of(each.translation)))
        return cls(
            entries=entries(keys),
            weights=ranking.fit(examples(), penalty) if penalty else {},
            characters=characters,
            copies_signs=2 * sum(signs) > len(signs),
            common_words=sorted(x for x in uses if uses[x] > 1 + _COMMON_SHARE * len(sentences)),
        )

    def choices(
        self, sentence: Sentence, places: Iterable[int] | None = None
    ) -> list[Choice | None]:
        """For each word, or only for those at `places`."""
        words = [_word(form, self._alphabet) for form in sentence.forms]
        context = Context(words, sentence.translation, self._candidates)
        found: list[Choice | None] = [None] * len(words)
        for place in range(len(words)) if places is None else places:
            found[place] = self._choice(context, place, sentence.forms[place])
        return self._with_guesses(found, context) if self.weights else found

    def filled(
        self, sentence: Sentence, choices: Sequence[Choice | None], keep: bool, key: str
    ) -> Sentence:
        """With `MSeg` and `MGloss`, and the chance of the glosses under `key`."""
        morphemes, glosses, chances, of_cuts = [], [], list[float | None](), list[float | None]()
        cells = sentence.morphemes, sentence.misc(MORPHEME_GLOSSES), sentence.glosses
        for choice, own_cut, own, gloss in zip(choices, *cells, strict=True):
            if not keep:
                own_cut = own = gloss = None
            if choice and own_cut and (not gloss or has_unknown(gloss)):
                choice = choice.with_cut(own_cut)
            new = choice if not gloss or (choice and own and choice.completes(own)) else None
            morphemes.append(own_cut or (new.morphemes if new else None))
            glosses.append(new.glosses if new else own)
            chances.append(new.chance if new else None)
            of_cuts.append(new.chance_of_cut if new and not own_cut else None)
        glossed = sentence.with_misc(MORPHEMES, morphemes).with_misc(MORPHEME_GLOSSES, glosses)
        return glossed.with_confidences(key, chances).with_confidences(
            confidence_key(MORPHEMES), of_cuts
        )

    def with_new_words(self, sentence: Sentence) -> Sentence:
        """A `Gloss` for each new word that has none, if any part of it is known."""
        glosses, key = list(sentence.misc(GLOSS)), confidence_key(GLOSS)
        chances = list(sentence.confidences.get(key) or [None] * len(sentence))
        words = enumerate(zip(sentence.forms, glosses, strict=True))
        new = [n for n, (form, gloss) in words if not (gloss or self.knows(form) or _is_sign(form))]
        for place, choice in enumerate(self.choices(sentence, new) if new else ()):
            if choice and choice.glosses != UNKNOWN:
                glosses[place], chances[place] = choice.glosses, choice.chance
        return (
            sentence.with_misc(GLOSS, glosses).with_confidences(key, chances) if new else sentence
        )

    def knows(self, form: str) -> bool:
        return _word(form, self._alphabet) in self._candidates.seen

    def _choice(self, context: Context, place: int, form: str) -> Choice | None:
        candidates = context.choices(place)
        if not self.knows(form) and (_is_sign(form) or form.isdecimal()):
            is_copied = form.isdecimal() or (self.copies_signs and "|" not in form)
            return Choice(form, form, 1) if is_copied else None
        if not candidates or not (self.weights or self.knows(form)):
            return Choice(form.replace("|", "/"), UNKNOWN, 0)
        features = context.features(place) if candidates[1:] else [{}]
        shares = ranking.chances(features, self.weights or ranking.BY_FREQUENCY)
        return Choice.best_of(
            {x.analysis: p for x, p in zip(candidates, shares, strict=True)}, form
        )

    def _with_guesses(self, found: list[Choice | None], context: Context) -> list[Choice | None]:
        """An unknown stem may mean the translation's word that is like it, or the last one left."""
        unknown = [n for n, x in enumerate(found) if x and not x.chance]
        if not (unknown and context.translated):
            return found
        glosses = (x.glosses if x else context.likeliest_glosses(n) for n, x in enumerate(found))
        meant = {word[:4] for each in glosses for word in words_of(each)}
        left = [x for x in context.translated if x[:4] not in meant and x not in self._common]
        for place in unknown:
            choice = found[place]
            assert choice
            parts = dict(zip(parts_of(choice.glosses), parts_of(choice.morphemes), strict=False))
            alike = get_close_matches(parts.get(UNKNOWN, ""), left, 1, 0.75)
            if guess := alike or (left if len(left) == len(unknown) == 1 else []):
                guessed = choice.glosses.replace(UNKNOWN, UNKNOWN + guess[0], 1)
                found[place] = choice._replace(glosses=guessed)
        return found

    @cached_property
    def _candidates(self) -> Candidates:
        return Candidates(self.entries)

    @cached_property
    def _alphabet(self) -> Alphabet:
        return Alphabet(self.characters)

    @cached_property
    def _common(self) -> set[str]:
        return set(self.common_words)


def _word(form: str, alphabet: Alphabet) -> str:
    return alphabet.read(word_key(form.strip(_PUNCTUATION) or form))


def _is_sign(form: str) -> bool:
    return not any(map(str.isalnum, form))


def _keys(sentence: Glossed, alphabet: Alphabet) -> list[Key | None]:
    """What is still marked as unknown teaches nothing."""
    words = zip(sentence.forms, sentence.morphemes, sentence.glosses, strict=True)
    return [
        (_word(form, alphabet), morphemes or "", glosses)
        if glosses and (_is_sign(form) or not has_unknown(glosses))
        else None
        for form, morphemes, glosses in words
    ]


def _cut(keys: set[Key]) -> dict[Key, Entry]:
    unsegmented = any(not morphemes and signs_of(glosses) for _, morphemes, glosses in keys)
    short = sorted({(x, glosses) for x, _, glosses in keys if len(x) <= LONGEST_WORD})
    by_glosses = ByGlosses((x, parts_of(glosses)) for x, glosses in short if unsegmented)

    def entry(word: str, morphemes: str, glosses: str) -> Entry:
        labels, pieces = parts_of(glosses), list[str]()
        if len(word) > LONGEST_WORD or _is_sign(word):
            pass
        elif not morphemes and len(labels) <= len(plain := "".join(parts_of(word))):
            pieces = by_glosses(plain, labels) if labels[1:] else [plain]
            morphemes = "".join(map(str.__add__, ["", *signs_of(glosses)], pieces))
            pieces = by_spelling(word, pieces) if len(parts_of(morphemes)) == len(labels) else []
        elif morphemes and len(parts_of(morphemes)) == len(labels):
            pieces = by_spelling(word, parts_of(word_key(morphemes)))
        return Entry(word, morphemes or word, glosses, tuple(pieces), 0)

    return {key: entry(*key) for key in keys}


def _right_ones(candidates: Sequence[Candidate], glosses: str) -> list[bool]:
    """Failing the glosses themselves, those that own up to not knowing the stem."""

    def fits(analysis: Analysis) -> bool:
        ours, theirs = parts_of(analysis.glosses), parts_of(glosses)
        pairs = zip(ours, theirs, strict=False)
        return len(ours) == len(theirs) and all(a in (b, UNKNOWN) for a, b in pairs)

    exact = [each.analysis.glosses == glosses for each in candidates]
    return exact if any(exact) else [fits(each.analysis) for each in candidates]
