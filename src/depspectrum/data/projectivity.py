"""Arcs that pass over a word which their head does not dominate. Heads count from 1; 0 is root."""

from collections.abc import Sequence


def non_projective(heads: Sequence[int]) -> list[int]:
    """The words of a tree whose arcs are non-projective."""
    below = [0] * (len(heads) + 1)  # as bits, the words that each position dominates
    for word in range(1, len(heads) + 1):
        ancestor = word
        while ancestor:
            ancestor = heads[ancestor - 1]
            below[ancestor] |= 1 << word

    def between(a: int, b: int) -> int:
        return (1 << max(a, b)) - (2 << min(a, b))

    return [word for word, head in enumerate(heads, start=1) if between(word, head) & ~below[head]]


def projectivised(heads: Sequence[int]) -> list[int]:
    """Lift the shortest such arc to its grandparent until none is left (Nivre and Nilsson 2005)."""
    lifted = list(heads)
    while words := non_projective(lifted):
        word = min(words, key=lambda word: abs(word - lifted[word - 1]))
        lifted[word - 1] = lifted[lifted[word - 1] - 1]
    return lifted
