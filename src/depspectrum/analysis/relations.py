"""Where a parser goes wrong: relation by relation, and by the length of the arc."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from depspectrum.config.studies import Rule
from depspectrum.data.sentences import Sentence
from depspectrum.tasks.parsing.scoring import aligned, label_under, scored_words

LENGTHS = {0: "root", 1: "1", 2: "2", 3: "3", 6: "4–6", 10: "7–10", 10**6: "11+"}  # by the longest
NO_LABEL = "_"


class Arc(NamedTuple):
    label: str
    length: str
    labelled: str | None  # by the parser, or None if it chose another head


Tally = Counter[Arc]


@dataclass
class Group:
    name: str
    words: int = 0
    wrong_head: int = 0
    taken_for: Counter[str] = field(default_factory=Counter)  # where the head was right

    @property
    def wrong_label(self) -> int:
        return self.taken_for.total()

    @property
    def right(self) -> int:
        return self.words - self.wrong_head - self.wrong_label

    @property
    def shares(self) -> list[float]:
        """Percentages: right, wrong in label only, and wrong in head."""
        return [100 * n / self.words for n in (self.right, self.wrong_label, self.wrong_head)]


def tally(gold: Iterable[Sentence], parsed: Iterable[Sentence], rule: Rule) -> Tally:
    arcs: Tally = Counter()
    limits = list(LENGTHS)
    for expected, found in aligned(gold, parsed):
        for word in scored_words(expected, rule):
            head = expected.heads[word]
            length = LENGTHS[limits[bisect_left(limits, abs(head - word - 1) if head else 0)]]
            label = label_under(expected.labels[word], rule) or NO_LABEL
            given = label_under(found.labels[word], rule) or NO_LABEL
            arcs[Arc(label, length, given if found.heads[word] == head else None)] += 1
    return arcs


def relations(arcs: Tally) -> list[Group]:
    """By gold label, from the commonest."""
    groups = _grouped(arcs, lambda arc: arc.label)
    return sorted(groups.values(), key=lambda group: (-group.words, group.name))


def lengths(arcs: Tally) -> list[Group]:
    """By the distance to the gold head."""
    groups = _grouped(arcs, lambda arc: arc.length)
    return [groups[name] for name in LENGTHS.values() if name in groups]


def _grouped(arcs: Tally, name_of: Callable[[Arc], str]) -> dict[str, Group]:
    groups: dict[str, Group] = {}
    for arc, words in arcs.items():
        group = groups.setdefault(name_of(arc), Group(name_of(arc)))
        group.words += words
        if arc.labelled is None:
            group.wrong_head += words
        elif arc.labelled != arc.label:
            group.taken_for[arc.labelled] += words
    return groups
