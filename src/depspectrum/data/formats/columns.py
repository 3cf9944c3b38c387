"""Lines in columns, as Toolbox writes them. An item may be blank or have spaces."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from itertools import product

from depspectrum.data.formats.lines import with_punctuation_apart
from depspectrum.data.formats.passages import Word, word_of
from depspectrum.data.formats.roles import Role
from depspectrum.data.morphemes import SIGNS

Width = Callable[[str], int]
Item = tuple[int, int, str]  # its first column, the one after its last, and its text

# Toolbox has counted bytes and then characters, and a person counts what they see.
_WIDTHS: tuple[Width, ...] = (
    len,
    lambda text: len(text.encode()),
    lambda text: sum(not unicodedata.combining(sign) for sign in text),
)


def words_by_column(lines: Mapping[Role, tuple[str, str]]) -> list[Word]:
    """From each line's marker and value. None unless every item starts where one above it does."""
    # Lines with single spaces say nothing about columns, and may still fit by chance.
    if lines.keys() != {"text"} and not any("  " in f" {value}" for _, value in lines.values()):
        return []
    readings = []
    for width, counts_marker in product(_WIDTHS, (False, True)):
        rows = {
            role: _items(" " * len(marker) * counts_marker + value, width)
            for role, (marker, value) in lines.items()
        }
        if words := _words(rows):
            readings.append(words)
    return with_punctuation_apart(min(readings, key=_oddities, default=[]))


def _oddities(words: Sequence[Word]) -> int:
    """A wrong width that fits by chance leaves one word bare, and gives another two items."""
    return sum(" " in cell for word in words for cell in word.cells.values())


def _words(rows: dict[Role, list[Item]]) -> list[Word]:
    words = rows.pop("text")
    words = rows.pop("words", words)
    morphemes = rows.pop("morphemes", None)
    groups = _under(words, morphemes) if morphemes else [[each] for each in words]
    cells = {role: _under(morphemes or words, items) for role, items in rows.items()}
    if not (groups and all(cells.values())):
        return []
    found, first = [], 0
    for (_, _, form), group in zip(words, groups, strict=True):
        own = {role: each[first : first + len(group)] for role, each in cells.items()}
        parts = {
            role: [text for x in each for text in _texts(x, not morphemes)]
            for role, each in own.items()
        }
        if morphemes:
            parts["morphemes"] = [text for _, _, text in group]
        found.append(word_of(form, parts, {}))
        first += len(group)
    return found


def _texts(items: Sequence[Item], may_be_several: bool) -> list[str]:
    texts = [text for _, _, text in items]
    has_affixes = any(x.startswith(SIGNS) or x.endswith(SIGNS) for x in texts)
    return texts if may_be_several and has_affixes else [" ".join(texts)]


def _under(above: Sequence[Item], items: Sequence[Item]) -> list[list[Item]]:
    starts, groups = [start for start, _, _ in above], [list[Item]() for _ in above]
    for item in items:
        place = bisect_right(starts, item[0]) - 1
        runs_over = place + 1 < len(starts) and item[1] >= starts[place + 1]
        if place < 0 or runs_over or not (groups[place] or item[0] == starts[place]):
            return []
        groups[place].append(item)
    return groups


def _items(line: str, width: Width) -> list[Item]:
    items, column = [], 0
    for spaces, text in re.findall(r"( *)([^ ]+)", line):
        start = column + len(spaces)
        items.append((start, column := start + width(text), text))
    return items
