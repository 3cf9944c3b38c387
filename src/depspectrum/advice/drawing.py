"""Where the words and arcs of a drawn tree go. The page's template turns this into SVG."""

import unicodedata
from dataclasses import dataclass
from itertools import accumulate

from depspectrum.advice.results import Suspect

MOST_CHARACTERS = 18
CONTEXT = 5  # words shown to either side of the arcs in doubt
_CHARACTER, _GAP, _LEVEL = 7.2, 16, 24  # in pixels


@dataclass(frozen=True)
class Word:
    x: float
    form: str
    tag: str
    in_doubt: bool


@dataclass(frozen=True)
class Arc:
    start: float
    end: float  # the dependent's end, where the arrow is
    height: float  # above the words, or if negative below them
    label: str
    kind: str  # plain, doubted or proposed


@dataclass(frozen=True)
class Drawing:
    words: list[Word]
    arcs: list[Arc]
    width: float
    above: float
    below: float


def draw(suspect: Suspect) -> Drawing:
    """The annotated tree above the words, and the parser's arc for the doubted word below them."""
    gold, doubted = suspect.gold, suspect.word + 1
    proposed = suspect.parsed.heads[suspect.word] or doubted
    ends = (doubted, proposed, gold.heads[suspect.word] or doubted)
    shown = range(max(1, min(ends) - CONTEXT), min(len(gold), max(ends) + CONTEXT) + 1)
    forms = [_short(gold.forms[word - 1]) for word in shown]
    forms[0], forms[-1] = (
        "… " * (shown[0] > 1) + forms[0],
        forms[-1] + " …" * (shown[-1] < len(gold)),
    )
    tags, labels = (
        [_short(cells[w - 1] or "") for w in shown] for cells in (gold.tags, gold.labels)
    )
    widths = [_GAP + max(map(_width, texts)) for texts in zip(forms, tags, labels, strict=True)]
    x = {
        w: right - wide / 2
        for w, right, wide in zip(shown, accumulate(widths), widths, strict=True)
    }

    def arc(word: int, head: int, level: int, label: str | None, kind: str) -> Arc:
        start = x[head] + 5 * ((word > head) - (word < head))
        return Arc(start, x[word], _LEVEL * level, _short(label or "_"), kind)

    heads = {w: head or w for w in shown if (head := gold.heads[w - 1]) == 0 or head in shown}
    levels = _levels(heads)
    arcs = [
        arc(
            word,
            head,
            levels[word],
            gold.labels[word - 1],
            "doubted" if word == doubted else "plain",
        )
        for word, head in heads.items()
    ]
    arcs.append(arc(doubted, proposed, -1, suspect.parsed.labels[suspect.word], "proposed"))
    words = [
        Word(x[w], form, tag, w == doubted) for w, form, tag in zip(shown, forms, tags, strict=True)
    ]
    return Drawing(words, arcs, sum(widths), _LEVEL * max(levels.values()) + 16, _LEVEL + 58)


def _levels(heads: dict[int, int]) -> dict[int, int]:
    """An arc is above the shorter ones that it overlaps. The root, its own head, tops all."""
    levels: dict[int, int] = {}
    spans = {word: sorted((word, head)) for word, head in heads.items()}
    for word in sorted(heads, key=lambda word: abs(word - heads[word]) or len(heads) ** 2):
        left, right = spans[word]
        under = (n for w, n in levels.items() if spans[w][0] < right and left < spans[w][1])
        levels[word] = 1 + max(levels.values() if left == right else under, default=0)
    return levels


def _short(text: str) -> str:
    return text if len(text) <= MOST_CHARACTERS else f"{text[: MOST_CHARACTERS - 1]}…"


def _width(text: str) -> float:
    letters = (c for c in text if not unicodedata.combining(c))
    return _CHARACTER * sum(1 + (unicodedata.east_asian_width(c) == "W") for c in letters)
