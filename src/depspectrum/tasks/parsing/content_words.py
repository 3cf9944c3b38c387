"""CLAS, MLAS and BLEX: the F1 scores of the CoNLL 2018 shared task, over content words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from depspectrum.data.sentences import Sentence

CONTENT_METRICS = ("clas", "mlas", "blex")
Parse = tuple[Sentence, Sentence]  # gold, and predicted

# The task's own lists. Punctuation, and a label that is not UD's, are in neither of the first two.
_CONTENT = frozenset(
    "acl advcl advmod amod appos ccomp compound conj csubj dep discourse dislocated expl fixed "  # noqa: SIM905
    "flat goeswith iobj list nmod nsubj nummod obj obl orphan parataxis reparandum root vocative "
    "xcomp".split()
)
_FUNCTION = frozenset(("aux", "case", "cc", "clf", "cop", "det", "mark"))
_FEATURES = frozenset(
    "Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood NumType Number Person "  # noqa: SIM905
    "Polarity Polite Poss PronType Reflex Tense VerbForm Voice".split()
)


class ContentWords:
    """Counts them over gold sentences and their parses. A word with no gold arc is left out."""

    def __init__(self) -> None:
        self.right = dict.fromkeys(CONTENT_METRICS, 0)
        self.words = 0  # of both sides

    def add(self, gold: Sentence, parsed: Sentence) -> None:
        expected, found = _Words(gold), _Words(parsed)
        for word, (head, relation) in enumerate(expected.arcs):
            if head is None or not relation:
                continue
            self.words += (relation in _CONTENT) + (found.arcs[word][1] in _CONTENT)
            if relation in _CONTENT and found.arcs[word] == (head, relation):
                self.right["clas"] += 1
                self.right["mlas"] += expected.morphology(word) == found.morphology(word)
                self.right["blex"] += expected.lemmas[word] in (None, found.lemmas[word])

    def watching(self, pairs: Iterable[Parse]) -> Iterator[Parse]:
        """Counts them as they pass, so that a file is read only once."""
        for gold, parsed in pairs:
            self.add(gold, parsed)
            yield gold, parsed

    def scores(self) -> dict[str, Any]:
        return {name: 200 * right / max(self.words, 1) for name, right in self.right.items()}


class _Words:
    def __init__(self, sentence: Sentence) -> None:
        relations = [(label or "").partition(":")[0] for label in sentence.labels]
        self.arcs = list(zip(sentence.heads, relations, strict=True))
        self.lemmas, self.tags = sentence.lemmas, sentence.tags
        self.features = [_universal(cell) for cell in sentence.features]
        self.function_words = defaultdict(list)
        for word, (head, relation) in enumerate(self.arcs):
            if head and relation in _FUNCTION:
                self.function_words[head - 1].append(word)

    def morphology(self, word: int) -> list[object]:
        """Its own, and that of the function words that hang from it."""
        group = [word, *self.function_words[word]]
        return [(each, self.arcs[each], self.tags[each], self.features[each]) for each in group]


def _universal(features: str | None) -> list[str]:
    return sorted(x for x in (features or "").split("|") if x.partition("=")[0] in _FEATURES)
