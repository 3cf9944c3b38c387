"""An ensemble from its members' predictions alone: the tree whose arcs have most votes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from depspectrum.confidence import without_confidence
from depspectrum.data.checks import is_root_label
from depspectrum.data.sentences import Sentence, read_sentences, write_sentences
from depspectrum.parsers.trees import best_tree


def vote_files(predictions: Sequence[Path], out: Path) -> None:
    write_sentences(out, map(vote, zip(*map(read_sentences, predictions), strict=True)))


def vote(parses: Sequence[Sentence]) -> Sentence:
    """Ties go to the earlier parse."""
    size = len(parses[0])
    votes = np.zeros((size + 1, size + 1))
    for order, parse in enumerate(parses):
        tie_break = 0.5**order / (4 * size)  # over a whole tree, less than one vote
        votes[np.arange(1, size + 1), np.array(parse.heads)] += 1 + tie_break
    heads = best_tree(votes)[1:].tolist()
    labels = [_label(parses, word, head) for word, head in enumerate(heads)]
    tags = [_commonest(column) for column in zip(*(parse.tags for parse in parses), strict=True)]
    return without_confidence(parses[0]).with_tree(heads, labels).with_tags(tags)


def _label(parses: Sequence[Sentence], word: int, head: int) -> str:
    """From those who chose this head. A tree can need an arc that nobody chose."""
    sources = (
        (parse.labels[word] for parse in parses if parse.heads[word] == head),
        (parse.labels[word] for parse in parses),
        (label for parse in parses for label in parse.labels),
    )
    fitting = (
        _commonest(label for label in labels if label and is_root_label(label) == (head == 0))
        for labels in sources
    )
    return next(filter(None, fitting))


def _commonest(values: Iterable[str | None]) -> str | None:
    counts = Counter(values)
    return max(counts, key=counts.__getitem__, default=None)
