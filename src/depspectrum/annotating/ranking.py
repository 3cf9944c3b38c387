"""Putting first the sentences that a model finds hardest."""

import math
from collections.abc import Iterable, Iterator

from depspectrum.data.sentences import Sentence
from depspectrum.tasks.task import Task


def ranked(sentences: Iterable[Sentence], task: Task) -> Iterator[Sentence]:
    """By expected errors over the root of the length, and with repeats of a sentence last.

    Errors alone would pick the longest sentences, and errors a word the shortest.
    """
    seen = set()

    def order(sentence: Sentence) -> tuple[bool, float]:
        repeated = sentence.wording in seen
        seen.add(sentence.wording)
        errors = sum(1 - float(chance) for chance in sentence.misc(task.confidence) if chance)
        return repeated, -errors / math.sqrt(max(1, len(sentence)))

    for place, sentence in enumerate(sorted(sentences, key=order), start=1):
        # Few readers of word-a-line files take comments.
        yield (
            sentence.with_comments({"annotation_rank": str(place)}) if task.has_trees else sentence
        )
