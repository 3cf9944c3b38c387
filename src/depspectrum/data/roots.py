"""Finding what a treebank does at the top of its trees, from the trees themselves."""

from collections import Counter
from collections.abc import Iterable

from depspectrum.data.sentences import Sentence
from depspectrum.records import Roots, label_stem

_NEARLY_ALL = 0.9


def roots_of(sentences: Iterable[Sentence]) -> Roots:
    """Its root label is `root` if most roots have that, or else one that nearly all have."""
    at_root, elsewhere, several = Counter[str | None](), Counter[str | None](), False
    for sentence in sentences:
        several |= sentence.heads.count(0) > 1
        for head, label in zip(sentence.heads, sentence.labels, strict=True):
            if head is not None:
                (elsewhere if head else at_root)[label] += 1
    stems, other_stems = _stems(at_root), _stems(elsewhere)
    if 2 * stems["root"] >= stems.total():
        return Roots(several=several)
    [(commonest, uses)] = stems.most_common(1)
    is_reserved = uses >= _NEARLY_ALL * stems.total() and uses > other_stems[commonest]
    return Roots(label=commonest if is_reserved else None, several=several)


def _stems(labels: Counter[str | None]) -> Counter[str]:
    stems = Counter[str]()
    for label, uses in labels.items():
        if label is not None:
            stems[label_stem(label)] += uses
    return stems
