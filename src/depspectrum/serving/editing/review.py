"""What a person has done to a sentence. All of it stands in the sentence's own lines."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from depspectrum.data.checks import problems_in
from depspectrum.data.formats.model_lines import FURTHER
from depspectrum.data.marks import CORRECTIONS, KEPT, MARK, REVIEWED, marked, peoples_cells
from depspectrum.data.sentences import UPOS, Sentence
from depspectrum.data.trees import roots_of
from depspectrum.storage.records import Roots
from depspectrum.tasks.confidence import without_confidence
from depspectrum.tasks.task import Task

BEFORE = "before annotate"  # in place of the time at which it was accepted
NOTE = "note"  # a comment
LEFT_BLANK = "LeftBlank"  # in MISC until it is accepted: the columns that the model must not fill


def version_of(sentence: Sentence) -> str:
    """A note changes nothing that another change depends on."""
    return hashlib.sha256(str(sentence.with_comments({NOTE: None})).encode()).hexdigest()[:16]


def accepted_at(sentence: Sentence) -> str | None:
    """It sorts by time, after those that were done before."""
    when = sentence.comment(REVIEWED)
    return when if when is None or when[:1].isdecimal() else ""


def is_done(sentence: Sentence) -> bool:
    """Another program may have parsed it again since, or broken its tree."""
    if accepted_at(sentence) is None or sentence.malformed:
        return False
    if sentence.has_arcs and problems_in(sentence, need_tags=False, roots=roots_of([sentence])):
        return False
    return not sentence.comment(MARK) or peoples_cells(sentence).lines == sentence.lines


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


def is_older(theirs: Sentence, ours: Sentence) -> bool:
    """Whether another program has saved a copy from before a person's work."""
    lacks = accepted_at(ours) is not None and (accepted_at(theirs) or "") < (
        accepted_at(ours) or ""
    )
    return lacks or corrections_in(theirs) < corrections_in(ours)


def edited_outside(theirs: Sentence, ours: Sentence) -> Sentence:
    """Only the cells that differ become the person's. A note stays, as its copy may be old."""
    theirs = theirs.with_comments({NOTE: theirs.comment(NOTE) or ours.comment(NOTE)})
    mark = ours.comment(MARK)
    if theirs.malformed or not mark or (theirs.comment(MARK), theirs.forms) != (mark, ours.forms):
        return theirs
    own, was_own = theirs, peoples_cells(ours)

    def kept(new: Sequence[Any], old: Sequence[Any], given: Sequence[Any]) -> list[Any]:
        return [a if a != b else c for a, b, c in zip(new, old, given, strict=True)]

    for column in (UPOS, *FURTHER):
        own = own.with_cells(column, kept(*(x.cells(column) for x in (theirs, ours, was_own))))
    own = own.with_tree(
        kept(theirs.heads, ours.heads, was_own.heads),
        kept(theirs.labels, ours.labels, was_own.labels),
    )
    return marked(theirs, own, FURTHER).with_comments({KEPT: None})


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
