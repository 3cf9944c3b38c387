"""The one scorer: attachment scores under three rules, and tagging accuracy."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import Self, get_args

from depspectrum.config.studies import Rule
from depspectrum.data.conllu_files import read_sentences
from depspectrum.data.sentences import FAULT, Sentence, composed
from depspectrum.errors import InputError
from depspectrum.records import Counts, ScoreRecord

log = logging.getLogger(__name__)

RULES: tuple[Rule, ...] = get_args(Rule)
_USUAL_MEND = "Score a parse of the gold file itself."


@dataclass(frozen=True)
class Score:
    """Percentages, over `words` scored words. `upos` is over every word that has a gold tag."""

    uas: float
    las: float
    words: int
    upos: float | None = None
    # Under the `ud` rule alone.
    clas: float | None = None
    mlas: float | None = None
    blex: float | None = None

    @classmethod
    def of(cls, counts: Counts) -> Self:
        def percent(metric: str) -> float | None:
            scored, right = map(sum, counts.tally(metric))
            return 100 * right / scored if scored else None

        return cls(percent("uas") or 0.0, percent("las") or 0.0, sum(counts.words), percent("upos"))


def scored_words(gold: Sentence, rule: Rule) -> list[int]:
    """Counted from 0. Words whose gold head or label is blank are not scored."""
    return [
        word
        for word, form in enumerate(gold.forms)
        if None not in (gold.heads[word], gold.labels[word])
        and not (rule == "supar" and _is_punctuation(form))
    ]


def count(gold: Iterable[Sentence], predicted: Iterable[Sentence], rule: Rule) -> Counts:
    return count_pairs(aligned(gold, predicted), rule)


def count_pairs(parses: Iterable[tuple[Sentence, Sentence]], rule: Rule) -> Counts:
    words, heads, labelled, tags, tagged = [], [], [], [], []
    for expected, found in parses:
        scored = scored_words(expected, rule)
        attached = [word for word in scored if expected.heads[word] == found.heads[word]]
        words.append(len(scored))
        heads.append(len(attached))
        pairs = ((expected.labels[word], found.labels[word]) for word in attached)
        labelled.append(sum(label_under(a, rule) == label_under(b, rule) for a, b in pairs))
        right = [a == b for a, b in zip(expected.tags, found.tags, strict=True) if a]
        tags.append(len(right))
        tagged.append(sum(right))
    return Counts(words=words, heads=heads, labelled=labelled, tags=tags, tagged=tagged)


def score_under_every_rule(gold: Path, predicted: Path) -> ScoreRecord:
    expected, found = list(read_sentences(gold)), list(read_sentences(predicted))
    counts: dict[str, Counts] = {rule: count(expected, found, rule) for rule in RULES}
    return ScoreRecord(counts=counts, faults=faults_in(found))


def faults_in(parsed: Iterable[Sentence]) -> Counter[str]:
    return Counter(filter(None, (sentence.comment(FAULT) for sentence in parsed)))


def warn_of_faults(parsed: Sequence[Sentence]) -> None:
    if faults := faults_in(parsed):
        kinds = ", ".join(f"{kind}: {number}" for kind, number in faults.most_common())
        log.warning("%d of %d replies are malformed (%s)", faults.total(), len(parsed), kinds)


@lru_cache(maxsize=1 << 16)
def _is_punctuation(form: str) -> bool:
    if form == "_":  # a word that the treebank may not publish
        return False
    return all(unicodedata.category(character).startswith("P") for character in form)


def label_under(label: str | None, rule: Rule) -> str | None:
    return label.partition(":")[0] if label and rule == "ud" else label


def aligned(
    gold: Iterable[Sentence], predicted: Iterable[Sentence], mend: str = _USUAL_MEND
) -> Iterator[tuple[Sentence, Sentence]]:
    for number, (expected, found) in enumerate(zip_longest(gold, predicted), start=1):
        if expected is None or found is None:
            extra, shorter = (expected, "predicted") if found is None else (found, "gold")
            raise InputError(
                f"sentence {number}, at {extra.place}, has no counterpart: the {shorter} file "
                f"ends after {number - 1} sentences. {mend}"
            )
        if expected.malformed:
            continue
        if found.malformed:
            raise InputError(f"{found.file}:{found.malformed[0][0]}: {found.malformed[0][1]}")
        if expected.forms != found.forms:
            _require_same_words(expected, found, number, mend)
        yield expected, found


def _require_same_words(expected: Sentence, found: Sentence, number: int, mend: str) -> None:
    pairs = zip_longest(map(composed, expected.forms), map(composed, found.forms))
    for word, forms in enumerate(pairs, start=1):
        if forms[0] != forms[1]:
            ours, theirs = ("missing" if form is None else repr(form) for form in forms)
            raise InputError(
                f"sentence {number} differs: word {word} is {ours} at {expected.place}, but "
                f"{theirs} at {found.place}. {mend}"
            )
