"""Scoring the files that a user names: two data sets, or two users of one export."""

import logging
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from operator import eq, itemgetter
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from depspectrum.common.errors import InputError
from depspectrum.common.wording import listed
from depspectrum.config.base import Rule, require_known
from depspectrum.data.checks import problems_in, unreviewed_notice
from depspectrum.data.formats.arborator import identities
from depspectrum.data.marks import copied_part
from depspectrum.data.sentences import Sentence, composed
from depspectrum.data.treebank import is_collection, read_collection
from depspectrum.storage.records import Counts
from depspectrum.tasks.columns import SCORE_NAMES, PredictedColumns, annotated
from depspectrum.tasks.metrics import Metric, Pair, counted_names
from depspectrum.tasks.parsing import Parsing, Trees
from depspectrum.tasks.parsing.alignment import Tokenised
from depspectrum.tasks.parsing.other_tokens import SEGMENTATION, count_aligned
from depspectrum.tasks.predictions import OtherWordsError, aligned
from depspectrum.tasks.task import GOLD_ITEMS, Task

log = logging.getLogger(__name__)

Sides = tuple[Iterable[Sentence], Iterable[Sentence]]


def score_files(gold: Path, predicted: Path, rule: Rule, trees: Sequence[str], task: Task) -> Any:
    """Each metric, and the number of gold items."""
    counts = count_files(gold, predicted, rule, trees, task)
    scores = {metric.name: metric.of(counts) for metric in metrics_in([counts], task)}
    scores = task.scores(counts) | scores
    return SimpleNamespace(**scores, **{task.terms.scored: sum(task.gold(counts))})


def metrics_in(counts: Sequence[Counts], task: Task) -> list[Metric]:
    """Those that each of them has."""
    metrics = [*task.metrics.values(), *SEGMENTATION]
    return [x for x in metrics if all(x.of(each) is not None for each in counts)]


def count_files(
    gold: Path, predicted: Path, rule: Rule, trees: Sequence[str], task: Task
) -> Counts:
    is_predicted = PredictedColumns()
    pairs = is_predicted.watching(read_pairs(gold, predicted, trees, task))
    try:
        counts = task.count(pairs, task.rule(rule))
    except OtherWordsError as error:
        if not isinstance(task, Parsing):
            raise
        sides = _of_one_text(_sides(gold, predicted, trees, task), error)
        is_predicted = _predicted_columns(*sides, task)
        counts = count_aligned(*sides, task.rule(rule), task.metrics)
    if not any(task.gold(counts)):
        what = "annotated word" if task.terms.scored == "words" else task.terms.scored
        raise InputError(f"{gold} has no {what} to score. The gold file comes first.")
    if copied := [
        x for c, x in SCORE_NAMES.items() if c in is_predicted.copied and x in task.metrics
    ]:
        log.info(
            "not scored, since they are copies of the input's: %s. A model that predicts them "
            "does so under `parse --replace`.",
            listed(copied),
        )
    own = {*task.own_counts(counts, is_predicted), GOLD_ITEMS, *counted_names(SEGMENTATION)}
    return {name: each for name, each in counts.items() if name in own}


def _of_one_text(sides: Sides, error: OtherWordsError) -> tuple[Tokenised, Tokenised]:
    gold, parsed = (Tokenised(list(side)) for side in sides)
    if gold.text == parsed.text:
        return gold, parsed
    place = sum(takewhile(bool, map(eq, gold.text, parsed.text)))
    numbers = [bisect_right(x.spans, place, key=itemgetter(0)) - 1 for x in (gold, parsed)]
    if min(numbers) < 0 or numbers[0] < error.sentence:
        raise error
    ours, theirs = (
        f"{repr(rest) if (rest := x.text[place : place + 20]) else 'nothing more'} at "
        f"{x.sentences[number].place}"
        for x, number in zip((gold, parsed), numbers, strict=True)
    )
    raise InputError(f"the two files spell different texts: there is {ours}, but {theirs}")


def _predicted_columns(gold: Tokenised, parsed: Tokenised, task: Task) -> PredictedColumns:
    """Without the gold words beside them, only its marks tell what a parse has copied."""
    columns, alone = PredictedColumns(), ((each, each) for each in parsed.sentences)
    in_gold = set(annotated(gold.sentences, SCORE_NAMES))
    for _, sentence in _refusing_copies(alone, task):
        columns.add_alone(sentence, in_gold)
    return columns


def read_pairs(gold: Path, predicted: Path, trees: Sequence[str], task: Task) -> Iterator[Pair]:
    pairs = aligned(*_sides(gold, predicted, trees, task))
    if any(each.startswith("predicted=") for each in trees):
        pairs = _without_copied_words(pairs, task)
    else:
        pairs = _refusing_copies(pairs, task)
    return pairs if isinstance(task, Trees) else _with_valid_tags(pairs, task)


def _copied_words(gold: Sentence, predicted: Sentence, task: Task) -> list[bool]:
    """Of those that would be scored, each that has a cell which `parse` took from its input."""
    part = copied_part(predicted)
    if part is None:
        return [False] * len(gold)
    cells = zip(*(getattr(part, column) for column in task.answer_columns), strict=True)
    return [
        answer is not None and any(cell is not None for cell in given)
        for answer, given in zip(task.answers(gold), cells, strict=True)
    ]


def _refusing_copies(pairs: Iterable[Pair], task: Task) -> Iterator[Pair]:
    for gold, predicted in pairs:
        if any(_copied_words(gold, predicted, task)):
            raise InputError(
                f"{predicted.place}: `parse` copied {task.terms.items} here from its input, so "
                "they are no test of the model. Parse it again with `--replace`; or if the model "
                "is for another task, name that with `--task`."
            )
        yield gold, predicted


def _without_copied_words(pairs: Iterable[Pair], task: Task) -> Iterator[Pair]:
    """An upload cannot be parsed again, since its corrections were made to it as it is."""
    left_out = 0
    for gold, predicted in pairs:
        if any(copied := _copied_words(gold, predicted, task)):
            if not isinstance(task, Trees):
                yield from _refusing_copies([(gold, predicted)], task)
            left_out += sum(copied)
            heads = [None if x else head for x, head in zip(copied, gold.heads, strict=True)]
            gold = gold.with_tree(heads, gold.labels)
        yield gold, predicted
    if left_out:
        log.info("left out %d words whose arcs `parse` had only kept", left_out)


def require_a_parse(gold: Path, predicted: Path, task: Task) -> None:
    """A tagger leaves the gold trees in its output, where they would pass for a perfect parse."""
    if not isinstance(task, Trees) or is_collection(gold) or is_collection(predicted):
        return
    same_tags = True
    for expected, found in zip(task.read([gold]), task.read([predicted]), strict=False):
        if (expected.heads, expected.labels) != (found.heads, found.labels):
            return
        same_tags &= (expected.tags, expected.entities) == (found.tags, found.entities)
    if not same_tags:
        raise InputError(
            f"{predicted} has exactly the gold trees, and other tags. If a tagger wrote it, give "
            f"`--task tagging` or `--task entities`, and otherwise `--task {task.name}`."
        )


def _with_valid_tags(pairs: Iterable[Pair], task: Task) -> Iterator[Pair]:
    """A mistyped label would otherwise pass for a wrong one."""
    blanks = 0
    for pair in pairs:
        in_gold, in_prediction = (task.check([each], True, "drop", "one")[1] for each in pair)
        if in_gold.broken:
            log.warning("%s This sentence is not scored.", in_gold.problems[0])
        elif in_prediction.broken:
            raise InputError(str(in_prediction.problems[0]))
        else:
            blanks += in_gold.partial + in_gold.blank
            yield pair
    if blanks:
        log.warning("%d gold sentences have blank labels; `check` lists them", blanks)


def _sides(gold: Path, predicted: Path, trees: Sequence[str], task: Task) -> Sides:
    """Among `trees`, `gold=USER` and `predicted=USER` take that user's trees alone."""
    roles = dict(each.split("=", 1) for each in trees if "=" in each)
    preferred = [each for each in trees if "=" not in each]
    require_known("role", roles, ("gold", "predicted"), "--trees")
    if "predicted" not in roles and is_collection(gold) and gold.samefile(predicted):
        raise InputError(f"{gold} is given twice. Add `--trees predicted=USER`, such as parser.")
    if not roles:
        return _reviewed(gold, preferred, task), task.read_parse(predicted)
    expected = (
        _of_user(gold, roles["gold"]) if "gold" in roles else _reviewed(gold, preferred, task)
    )
    found = task.read_parse(predicted)
    if "predicted" in roles:
        found = _of_user(predicted, roles["predicted"])
    if gold.samefile(predicted):  # or a tree would be scored against itself
        # As they were saved, or only the lemmas and glosses that needed correcting would count.
        expected = (
            each.as_saved or each
            for each in expected
            if each.user != roles.get("predicted") and any(task.answers(each))
        )
    return _matched([each for each in expected if any(task.answers(each))], list(found))


def _reviewed(gold: Path, trees: Sequence[str], task: Task) -> Iterator[Sentence]:
    """A parser's tree is no test, so it is blanked, and stays only to keep the files aligned."""
    unreviewed = 0
    for sentence in task.read([gold], trees):
        unreviewed += sentence.unreviewed
        if sentence.malformed:
            log.warning("%s This sentence is not scored.", problems_in(sentence)[0])
        yield sentence.unannotated(tags_too=True) if sentence.unreviewed else sentence
    if unreviewed:
        log.warning("%s: %s", gold, unreviewed_notice(unreviewed))


def _of_user(export: Path, user: str) -> Iterator[Sentence]:
    if not is_collection(export):
        raise InputError(f"{export} is not an export, so it has no user {user!r}")
    return read_collection(export, (), only=user)


def _matched(gold: list[Sentence], predicted: list[Sentence]) -> Sides:
    """Users have different sentences, so these are paired by sample and sent_id."""
    if not all(sentence.sample for sentence in (*gold, *predicted)):
        gold, predicted = (
            [replace(each, sample="") for each in side] for side in (gold, predicted)
        )
    by_identity = dict(zip(identities(predicted), predicted, strict=True))
    pairs = [
        (sentence, by_identity[key])
        for key, sentence in zip(identities(gold), gold, strict=True)
        if key in by_identity
    ]
    alike = [(a, b) for a, b in pairs if [*map(composed, a.forms)] == [*map(composed, b.forms)]]
    if not alike:
        raise InputError("no sentence has both a gold and a predicted tree. Check `--trees`.")
    log.info(
        "scored %d of %d gold sentences; %d have no predicted tree, and %d have other words in it",
        *(len(alike), len(gold), len(gold) - len(pairs), len(pairs) - len(alike)),
    )
    return [a for a, _ in alike], [b for _, b in alike]
