"""What a person has done to a sentence. All of it stands in the sentence's own lines."""

import hashlib
from dataclasses import replace
from datetime import UTC, datetime

from depspectrum.data.checks import problems_in
from depspectrum.data.marks import KEPT, MARK, REVIEWED, peoples_cells
from depspectrum.data.sentences import Sentence
from depspectrum.storage.records import Roots
from depspectrum.tasks.confidence import without_confidence
from depspectrum.tasks.task import Task

BEFORE = "before annotate"  # in place of the time at which it was accepted
CORRECTIONS, NOTE = "corrections", "note"  # comments
LEFT_BLANK = "LeftBlank"  # in MISC until it is accepted: the columns that the model must not fill


def version_of(sentence: Sentence) -> str:
    return hashlib.sha256(str(sentence).encode()).hexdigest()[:16]


def accepted_at(sentence: Sentence) -> str | None:
    """It sorts by time, after those that were done before."""
    when = sentence.comment(REVIEWED)
    return when if when is None or when[:1].isdecimal() else ""


def is_done(sentence: Sentence) -> bool:
    return accepted_at(sentence) is not None and not sentence.malformed


def corrections_in(sentence: Sentence) -> int:
    count = sentence.comment(CORRECTIONS) or ""
    return int(count) if count.isdecimal() and len(count) < 9 else 0


def own_cells(sentence: Sentence) -> Sentence:
    own = peoples_cells(sentence).with_comments({MARK: None, KEPT: None})
    return replace(own, unreviewed=False, as_saved=None, is_vouched_for=True, confidences={})


def corrected(sentence: Sentence) -> Sentence:
    """It has to be accepted again."""
    return sentence.with_comments({CORRECTIONS: str(corrections_in(sentence) + 1), REVIEWED: None})


def accepted(sentence: Sentence, task: Task) -> Sentence:
    """Every cell becomes the person's."""
    if is_done(sentence):
        return sentence
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    tidy = without_confidence(sentence, task).with_misc(LEFT_BLANK, None)
    return replace(tidy.with_comments({MARK: None, KEPT: None, REVIEWED: now}), confidences={})


def fault_in(sentence: Sentence, task: Task, roots: Roots) -> tuple[int, str] | None:
    """Why it cannot be accepted: a word, counted from 1, and a message."""
    problems = []
    if task.predicts == "trees" or sentence.has_arcs or sentence.malformed:
        problems = problems_in(sentence, need_tags=False, roots=roots)
    elif not task.is_complete(sentence):
        return 1 + list(task.answers(sentence)).index(None), "this word is not done yet"
    if not problems:
        return None
    line = problems[0].line - sentence.first_line
    word = 1 + sentence.word_lines.index(line) if line in sentence.word_lines else 1
    message = problems[0].message.partition(". If this treebank")[0]
    return word, message.replace("HEAD", "head").replace("DEPREL", "label")
