"""The mark that tells a parser's work from people's: `# machine_tree = depspectrum HASH CELLS`.

ArboratorGrew keeps a sentence's comments when someone corrects it, so the mark counts only while
the tree still has that hash. CELLS has a digit a word: 1 for a predicted tag, plus 2 for a
predicted head, plus 4 for a predicted label.
"""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import Any

from depspectrum.data.sentences import Sentence

MARK = "machine_tree"
TAG, HEAD, LABEL = 1, 2, 4
_VALUE = re.compile(r"depspectrum (\w+) ([0-7]+)")


def marked(parsed: Sentence, kept: Sentence) -> Sentence:
    """`kept` has the cells that were not predicted."""
    cells = ""
    for new_tag, tag, head, label in zip(parsed.tags, *kept.annotation, strict=True):
        predicted = {TAG: tag != new_tag, HEAD: head is None, LABEL: label is None}
        cells += str(sum(bit for bit, is_predicted in predicted.items() if is_predicted))
    value = f"depspectrum {_fingerprint(parsed)} {cells}"
    return parsed.with_comments({MARK: value if cells.strip("0") else None})


def human_part(sentence: Sentence) -> Sentence | None:
    """A marked sentence with its predicted cells blank again; None if it has no valid mark."""
    found = _VALUE.fullmatch(sentence.comment(MARK) or "")
    if not found or found[1] != _fingerprint(sentence) or len(found[2]) != len(sentence):
        return None

    def given(column: Sequence[Any], bit: int) -> list[Any]:
        return [None if int(d) & bit else cell for cell, d in zip(column, found[2], strict=True)]

    tagged = sentence.with_tags(given(sentence.tags, TAG))
    return tagged.with_tree(given(sentence.heads, HEAD), given(sentence.labels, LABEL))


def _fingerprint(sentence: Sentence) -> str:
    return hashlib.sha256(json.dumps(sentence.annotation).encode()).hexdigest()[:8]
