"""The mark that tells a parser's work from people's: `# machine_tree = depspectrum HASH CELLS`.

ArboratorGrew keeps a sentence's comments when someone corrects it, so the mark counts only while
the tree still has that hash. CELLS has a digit a word: 1 for a predicted tag, plus 2 for a
predicted head, plus 4 for a predicted label.
"""

import hashlib
import json
import re

from depspectrum.data.sentences import Sentence

MARK = "machine_tree"
TAG, HEAD, LABEL = 1, 2, 4
_VALUE = re.compile(r"depspectrum (\w+) ([0-7]+)")


def marked(parsed: Sentence, kept: Sentence) -> Sentence:
    """`kept` has the cells that were not predicted."""
    cells = "".join(
        str(TAG * (tag != new_tag) + HEAD * (head is None) + LABEL * (label is None))
        for tag, new_tag, head, label in zip(
            kept.tags, parsed.tags, kept.heads, kept.labels, strict=True
        )
    )
    value = f"depspectrum {_fingerprint(parsed)} {cells}"
    return parsed.with_comments({MARK: value if cells.strip("0") else None})


def peoples_part(sentence: Sentence) -> Sentence | None:
    """A marked sentence with its predicted cells blank again; None if it has no valid mark."""
    found = _VALUE.fullmatch(sentence.comment(MARK) or "")
    if not found or found[1] != _fingerprint(sentence) or len(found[2]) != len(sentence):
        return None
    tags, heads, labels = (
        [None if int(digit) & bit else cell for cell, digit in zip(column, found[2], strict=True)]
        for column, bit in zip(sentence.annotation, (TAG, HEAD, LABEL), strict=True)
    )
    return sentence.with_tags(tags).with_tree(heads, labels)


def _fingerprint(sentence: Sentence) -> str:
    return hashlib.sha256(json.dumps(sentence.annotation).encode()).hexdigest()[:8]
