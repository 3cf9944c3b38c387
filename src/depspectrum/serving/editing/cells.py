"""A person's change of one cell. Their earlier cells give way where no tree could hold both."""

import re
from collections.abc import Sequence
from typing import TypeVar

from depspectrum.common.errors import InputError
from depspectrum.data.sentences import COLUMNS, DEPREL, FEATS, UPOS, XPOS, Sentence, composed
from depspectrum.serving.editing.review import LEFT_BLANK
from depspectrum.storage.records import Roots
from depspectrum.tasks.columns import in_order

_FEATURES = re.compile(r"[^\s=|]+=[^\s=|]+(\|[^\s=|]+=[^\s=|]+)*")

Cell = TypeVar("Cell")


def with_head(own: Sentence, word: int, head: int, roots: Roots) -> Sentence:
    """Words are counted from 1, and 0 is the root."""
    if head == word or not 0 <= head <= len(own):
        raise InputError("A word's head is another word, or the root.")
    heads, labels = _put(own.heads, word, head), list(own.labels)
    above, steps = head, 0
    while above and heads[above - 1] != word and (steps := steps + 1) <= len(own):
        above = heads[above - 1] or 0
    if above:  # its arc would close a cycle
        heads[above - 1] = labels[above - 1] = None
    for other, label in enumerate(own.labels, start=1):
        is_root = heads[other - 1] == 0 or bool(label and roots.is_label(label))
        if head == 0 and other != word and is_root and not roots.several:
            heads[other - 1] = labels[other - 1] = None
    if not (label := labels[word - 1]) or not roots.allows(label, head == 0):
        labels[word - 1] = roots.label if head == 0 else None
    return _with_tree(own, heads, labels)


def with_cell(
    own: Sentence, shown: Sentence, word: int, column: str, typed: str, roots: Roots
) -> Sentence:
    value = _checked(column, typed)
    if column == DEPREL:
        # A label is meant for the arc that the person sees.
        head = 0 if value and roots.is_label(value) else shown.heads[word - 1]
        if head is not None and (not value or roots.allows(value, head == 0)):
            own = with_head(own, word, head, roots)
        elif head is not None:
            own = _with_tree(own, _put(own.heads, word, None), own.labels)
        return _with_tree(own, own.heads, _put(own.labels, word, value))
    blanks = set((own.misc(LEFT_BLANK)[word - 1] or "").split(",")) - {"", column}
    marked = ",".join(sorted(blanks if value else {*blanks, column}))
    own = own.with_misc(LEFT_BLANK, _put(own.misc(LEFT_BLANK), word, marked))
    return own.with_cells(column, _put(own.cells(column), word, value))


def _with_tree(
    own: Sentence, heads: Sequence[int | None], labels: Sequence[str | None]
) -> Sentence:
    is_same = (tuple(heads), tuple(labels)) == (own.heads, own.labels)
    return own if is_same else own.without_enhanced_graph().with_tree(heads, labels)


def _put(cells: Sequence[Cell | None], word: int, value: Cell | None) -> list[Cell | None]:
    return [*cells[: word - 1], value, *cells[word:]]


def _checked(column: str, typed: str) -> str | None:
    value = composed(" ".join(typed.split()))
    if value in ("", "_"):
        return None
    if column == FEATS and not _FEATURES.fullmatch(value):
        raise InputError("Write features as in Case=Nom|Number=Sing.")
    if column in (DEPREL, UPOS, XPOS) and " " in value:
        raise InputError("A label or a tag cannot have a space.")
    if column not in COLUMNS and "|" in value:  # which parts the items of MISC
        raise InputError("CoNLL-U has no room for | in this cell.")
    return in_order(value) if column == FEATS else value
