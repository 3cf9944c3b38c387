"""Measures of a treebank's morphological complexity."""

from collections import Counter
from collections.abc import Sequence

MATTR_WINDOW = 500


def mattr(words: Sequence[str], window: int = MATTR_WINDOW) -> float:
    """Moving-average type-token ratio. A text shorter than the window is one window."""
    window = min(window, len(words))
    counts = Counter(words[:window])
    types = len(counts)
    for leaving, entering in zip(words, words[window:], strict=False):
        counts[leaving] -= 1
        if not counts[leaving]:
            del counts[leaving]
        counts[entering] += 1
        types += len(counts)
    return types / (len(words) - window + 1) / window
