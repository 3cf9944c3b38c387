"""Where a parser goes wrong, relation by relation."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from depspectrum.data.sentences import Sentence


@dataclass
class Relation:
    label: str
    words: int = 0
    wrong_head: int = 0
    taken_for: Counter[str | None] = field(default_factory=Counter)  # where the head was right

    @property
    def wrong_label(self) -> int:
        return self.taken_for.total()

    @property
    def right(self) -> int:
        return self.words - self.wrong_head - self.wrong_label


def relations(gold: Iterable[Sentence], parsed: Iterable[Sentence]) -> list[Relation]:
    """By gold label, from the least often right."""
    found: dict[str, Relation] = {}
    for expected, got in zip(gold, parsed, strict=True):
        for word, (head, label) in enumerate(zip(expected.heads, expected.labels, strict=True)):
            if head is None or label is None:
                continue
            relation = found.setdefault(label, Relation(label))
            relation.words += 1
            if got.heads[word] != head:
                relation.wrong_head += 1
            elif got.labels[word] != label:
                relation.taken_for[got.labels[word]] += 1
    return sorted(found.values(), key=lambda each: (each.right / each.words, -each.words))
