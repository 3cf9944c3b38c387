"""What looks like a slip across a whole treebank: repeats, and mistyped tags and labels."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import eq

from depspectrum.data.checks import problem_at
from depspectrum.data.sentences import Sentence
from depspectrum.records import CheckResult, Problem

RARE_UP_TO, COMMON_FROM_TIMES = 3, 5
# Standard names that are one letter from another standard name, and so are no slip when rare.
_LOOKALIKES = {
    *("ADJ", "ADP", "ADV", "CCONJ", "SCONJ", "obj", "obl", "iobj", "nsubj", "csubj", "subj"),
    *("amod", "nmod", "mod", "ccomp", "xcomp", "comp", "det", "dep", "udep", "comp:obj"),
    *("comp:obl", "conj:dicto", "cc", "acl", "flat", "list"),
}


def with_lint(checks: CheckResult, sentences: Sequence[Sentence]) -> CheckResult:
    reviewed = [sentence for sentence in sentences if not sentence.unreviewed]
    found = [*_repeats(reviewed), *_typos(reviewed, "tags"), *_typos(reviewed, "labels")]
    return checks.model_copy(update={"problems": [*checks.problems, *found]})


def one_edit_apart(a: str, b: str) -> bool:
    """A letter added, dropped or changed, or two neighbours swapped."""
    start = sum(takewhile(bool, map(eq, a, b)))
    a, b = a[start:], b[start:]
    swapped = a[:2] == b[1::-1] and a[2:] == b[2:]
    return a != b and (a[1:] in (b, b[1:]) or a == b[1:] or swapped)


def _repeats(sentences: Sequence[Sentence]) -> Iterator[Problem]:
    ids: dict[str | None, Sentence] = {}
    texts: dict[tuple[str, ...], Sentence] = {}
    for sentence in sentences:
        first = ids.setdefault(sentence.sent_id, sentence)
        if sentence.sent_id and first is not sentence:
            message = f"this sent_id is already used at {first.file}:{first.first_line}"
            yield problem_at(sentence, 1, "duplicate_id", message, "warning")
        first = texts.setdefault(sentence.wording, sentence)
        if first is not sentence:
            message = f"the same words as {first.place}"
            cells = zip(first.heads + first.labels, sentence.heads + sentence.labels, strict=True)
            if any(a != b and None not in (a, b) for a, b in cells):
                message += ", but with another tree"
            yield problem_at(sentence, 1, "duplicate", message, "warning")


def _typos(sentences: Sequence[Sentence], column: str) -> Iterator[Problem]:
    counts = Counter(name for s in sentences for name in getattr(s, column) if name)
    meant = {name: _meant(name, counts) for name, count in counts.items() if count <= RARE_UP_TO}
    for sentence in sentences:
        for word, name in enumerate(getattr(sentence, column), start=1):
            if common := meant.get(name):
                message = (
                    f"{sentence.forms[word - 1]!r} has the rare {column[:-1]} {name!r}. "
                    f"Did you mean {common!r}, which is used {counts[common]:,} times?"
                )
                yield problem_at(sentence, word, f"rare_{column[:-1]}", message, "warning")


def _meant(rare: str, counts: Counter[str]) -> str | None:
    for common, count in counts.most_common(200):
        standard = {rare.partition("@")[0], common.partition("@")[0]}
        both_are_standard = len(standard) > 1 and standard <= _LOOKALIKES
        if count < COMMON_FROM_TIMES * counts[rare] or both_are_standard:
            continue
        # Names of one letter, such as the G of comp:obj@G, are all one edit apart.
        ends = (re.split("[@:]", name)[-1] for name in (rare, common))
        letters = rare[:-1] == common[:-1] and all(len(end) == 1 for end in ends)
        is_near = len(common) > 1 and not letters and one_edit_apart(rare, common)
        if is_near or rare.lower() == common.lower():
            return common
    return None
