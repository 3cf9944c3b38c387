"""Which letters of a word stand for each of its morphemes."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache

LONGEST_WORD = 60  # letters. A longer one is only remembered whole
_MOST_CHANGED = 4  # letters by which an allomorph's length may differ from its morpheme's
_OF_THE_STEM = 1.2  # times the cost of a change in an affix, whose allomorphs are soon all seen

Score = Callable[[int, str], float]  # of a piece, as the morpheme of that number


def by_spelling(word: str, morphemes: Sequence[str]) -> list[str]:
    """The pieces that differ least from the underlying forms. Some may be empty."""
    stem = max(morphemes, key=len)

    def score(number: int, piece: str) -> float:
        form = morphemes[number]
        if abs(len(piece) - len(form)) > _MOST_CHANGED:
            return -2.0 * len(word) - len(form)
        return -_changes(piece, form) * (_OF_THE_STEM if form is stem else 1) - 0.1 * (not piece)

    if "".join(morphemes) == word:
        return list(morphemes)
    return _best_cut(word, len(morphemes), score)


class ByGlosses:
    """Where no morphemes are written, a gloss goes with the letters that its words share."""

    def __init__(self, words: Iterable[tuple[str, Sequence[str]]]) -> None:
        self.pieces, self.glosses = Counter[str](), Counter[str]()
        self.pairs = Counter[tuple[str, str]]()
        for word, glosses in words:
            pieces = {word[a:b] for b in range(len(word) + 1) for a in range(b)}
            self.pieces.update(pieces)
            self.glosses.update(set(glosses))
            self.pairs.update((piece, gloss) for gloss in set(glosses) for piece in pieces)

    def __call__(self, word: str, glosses: Sequence[str]) -> list[str]:
        def score(number: int, piece: str) -> float:
            gloss = glosses[number]
            if not piece:
                return -math.inf
            others = self.pairs[piece, gloss] - 1
            dice = 2 * others / (self.pieces[piece] + self.glosses[gloss])
            return (dice + others / self.glosses[gloss]) * math.sqrt(len(piece))

        return _best_cut(word, len(glosses), score)


def _best_cut(word: str, count: int, score: Score) -> list[str]:
    best: dict[int, tuple[float, list[str]]] = {0: (0, [])}  # by the letters that are used up
    for number in range(count):
        ends = [len(word)] if number == count - 1 else range(len(word) + 1)
        best = {
            end: max(
                (total + score(number, word[start:end]), [*pieces, word[start:end]])
                for start, (total, pieces) in best.items()
                if start <= end
            )
            for end in ends
        }
    return best[len(word)][1]


@lru_cache(1 << 16)
def _changes(piece: str, form: str) -> int:
    """Letters to take out and to put in."""
    if set(piece).isdisjoint(form):
        return len(piece) + len(form)
    shared = sum(block.size for block in SequenceMatcher(None, piece, form).get_matching_blocks())
    return len(piece) + len(form) - 2 * shared
