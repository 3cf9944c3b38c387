"""The mark that tells a parser's work from people's: `# machine_tree = depspectrum HASH CELLS`.

ArboratorGrew keeps a sentence's comments when someone corrects it, so the mark counts only while
the tree still has that hash. CELLS has a digit a word: 1 for a predicted tag, plus 2 for a
predicted head, plus 4 for a predicted label.

Version 2 goes on with COLUMN:HASH:CELLS for each further column, with 1 for a predicted cell. Each
has its own hash, so that correcting the glosses vouches for no tree, nor a tree for any gloss.
"""

import hashlib
import json
import re
from collections.abc import Collection, Mapping, Sequence
from operator import ne
from typing import Any

from depspectrum.data.sentences import (
    ENTITY,
    FEATS,
    LEMMA,
    MORPHEME_GLOSSES,
    MORPHEMES,
    XPOS,
    Sentence,
)

MARK = "machine_tree"
KEPT = "kept_tree"  # in its place, where `parse` has only copied a tree
REVIEWED = "reviewed"  # what a person renames a mark to, so that it no longer counts
CORRECTIONS = "corrections"  # a comment that counts a person's changes
TAG, HEAD, LABEL = 1, 2, 4
_VALUE = re.compile(r"depspectrum (\w+) ([0-7]+)((?: \S+:\w+:[01]+)*)")


def marked(parsed: Sentence, kept: Sentence, columns: Collection[str] = ()) -> Sentence:
    """`kept` has the cells that people gave. `columns` are further keys of MISC to look at."""
    pairs = zip(parsed.annotation, kept.annotation, strict=True)
    words = zip(*(map(ne, new, old) for new, old in pairs), strict=True)
    cells = "".join(str(TAG * tag + HEAD * head + LABEL * label) for tag, head, label in words)
    further = {}
    for column in dict.fromkeys([*columns, *marked_columns(parsed), LEMMA, XPOS, FEATS, ENTITY]):
        changed = zip(parsed.cells(column), kept.cells(column), strict=True)
        if "1" in (digits := "".join("0" if new == old else "1" for new, old in changed)):
            further[column] = digits
    value = _value(parsed, cells, further)
    if cells.strip("0") or further:
        return parsed.with_comments({MARK: value, KEPT: None, REVIEWED: _own_note(parsed)})
    is_copied = parsed.has_arcs or any(parsed.tags) or any(parsed.entities)
    is_copied |= MORPHEME_GLOSSES in columns and any(parsed.glosses)
    return parsed.with_comments({MARK: None, KEPT: value if is_copied else None})


def marked_like(changed: Sentence, original: Sentence) -> Sentence:
    """For other predictions of the same cells."""
    if not (found := _VALUE.fullmatch(original.comment(MARK) or "")):
        return changed
    further = {name: digits for name, _, digits in _further(original)}
    return changed.with_comments({MARK: _value(changed, found[2], further)})


def covering(sentence: Sentence, columns: Collection[str]) -> Sentence:
    """Its mark has hashes of these columns too, so that a change of a copied cell shows."""
    for key in (MARK, KEPT):
        if found := _VALUE.fullmatch(sentence.comment(key) or ""):
            own = {name: digits for name, _, digits in _further(sentence)}
            further = dict.fromkeys(columns, "0" * len(sentence)) | own
            return sentence.with_comments({key: _value(sentence, found[2], further)})
    return sentence


def despite_deleted_columns(sentence: Sentence) -> Sentence:
    """Deleting all its predicted tags, heads or labels breaks the hash, and corrects nothing."""
    if found := _VALUE.fullmatch(sentence.comment(MARK) or ""):
        for bit, cells in zip((TAG, HEAD, LABEL), sentence.annotation, strict=True):
            if any(int(x) & bit for x in found[2]) and all(x is None for x in cells):
                value = f"depspectrum {_fingerprint(sentence.annotation)} {found[2]}{found[3]}"
                return sentence.with_comments({MARK: value})
    return sentence


def human_part(sentence: Sentence) -> Sentence | None:
    """A marked sentence with its predicted cells blank again; None if it has no valid mark."""
    if not (cells := _cells(sentence, MARK)):
        return None

    def given(column: Sequence[Any], bit: int) -> list[Any]:
        return [None if int(d) & bit else cell for cell, d in zip(column, cells, strict=True)]

    sentence = with_peoples_columns(sentence)
    tagged = sentence.with_tags(given(sentence.tags, TAG))
    return tagged.with_tree(given(sentence.heads, HEAD), given(sentence.labels, LABEL))


def peoples_part(sentence: Sentence) -> Sentence:
    """Of a sentence as a reader gives it, the cells that people filled in."""
    if not sentence.unreviewed:
        return sentence
    return human_part(sentence) or with_peoples_columns(sentence).unannotated(tags_too=True)


def peoples_cells(sentence: Sentence) -> Sentence:
    """By its mark alone, whoever saved it."""
    return human_part(sentence) or with_peoples_columns(sentence)


def is_intact(sentence: Sentence) -> bool:
    """Whether it has a mark, and all that the mark covers is as `parse` left it."""
    has_its_tree = bool(_cells(sentence, MARK) or _cells(sentence, KEPT))
    return has_its_tree and not _corrected_columns(sentence)


def copied_part(sentence: Sentence) -> Sentence | None:
    """The cells that `parse` took from its input; None if no mark tells."""
    return sentence if _cells(sentence, KEPT) else human_part(sentence)


def with_peoples_columns(sentence: Sentence) -> Sentence:
    """Without the predicted cells of any further column that nobody has touched."""
    corrected = _corrected_columns(sentence)
    for name, _, digits in _further(sentence):
        cells = sentence.cells(name)
        if name not in corrected and len(digits) == len(cells):
            given = [None if digit == "1" else x for x, digit in zip(cells, digits, strict=True)]
            sentence = sentence.with_cells(name, given)
    return sentence


def _corrected_columns(sentence: Sentence) -> set[str]:
    """Morphemes and their glosses are read together, and so corrected together. A column that
    has been deleted is not corrected."""
    columns = ((name, stored, sentence.cells(name)) for name, stored, _ in _further(sentence))
    found = {name for name, stored, x in columns if any(x) and stored != _fingerprint(x)}
    together = {MORPHEMES, MORPHEME_GLOSSES}
    return found | together if found & together else found


def marked_columns(sentence: Sentence) -> list[str]:
    return [name for name, _, digits in _further(sentence) if "1" in digits]


def _value(sentence: Sentence, cells: str, further: Mapping[str, str]) -> str:
    columns = (f" {x}:{_fingerprint(sentence.cells(x))}:{digits}" for x, digits in further.items())
    return f"depspectrum {_fingerprint(sentence.annotation)} {cells}{''.join(columns)}"


def _cells(sentence: Sentence, key: str) -> str | None:
    found = _VALUE.fullmatch(sentence.comment(key) or "")
    if found and found[1] == _fingerprint(sentence.annotation) and len(found[2]) == len(sentence):
        return found[2]
    return None


def _own_note(sentence: Sentence) -> str | None:
    """A renamed mark was about the earlier cells, and any other such comment is the user's."""
    note = sentence.comment(REVIEWED)
    return None if _VALUE.fullmatch(note or "") else note


def _further(sentence: Sentence) -> list[list[str]]:
    found = _VALUE.fullmatch(sentence.comment(MARK) or sentence.comment(KEPT) or "")
    return [item.rsplit(":", 2) for item in found[3].split()] if found else []


def _fingerprint(cells: object) -> str:
    return hashlib.sha256(json.dumps(cells).encode()).hexdigest()[:8]
