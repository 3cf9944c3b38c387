"""Scoring the files that a user names: two treebanks, or two users of one export."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from depspectrum.config.base import require_known
from depspectrum.config.studies import Rule
from depspectrum.data.checks import problems_in
from depspectrum.data.exports import PARSER, identities
from depspectrum.data.sentences import Sentence, composed
from depspectrum.data.treebank import is_collection, read_collection, read_treebank
from depspectrum.data.usable import unreviewed_notice
from depspectrum.errors import InputError, unknown
from depspectrum.records import Counts
from depspectrum.tasks.parsing.content_words import ContentWords
from depspectrum.tasks.parsing.scoring import RULES, Score, aligned, count_pairs

log = logging.getLogger(__name__)

Pair = tuple[Iterable[Sentence], Iterable[Sentence]]


def score_files(gold: Path, predicted: Path, rule: Rule, trees: Sequence[str] = ()) -> Score:
    pairs, content = aligned(*read_pair(gold, predicted, trees)), ContentWords()
    score = Score.of(_count(content.watching(pairs) if rule == "ud" else pairs, rule, gold))
    return replace(score, **content.scores()) if rule == "ud" else score


def count_files(gold: Path, predicted: Path, rule: Rule, trees: Sequence[str]) -> Counts:
    return _count(aligned(*read_pair(gold, predicted, trees)), rule, gold)


def _count(pairs: Iterable[tuple[Sentence, Sentence]], rule: Rule, gold: Path) -> Counts:
    if rule not in RULES:
        raise InputError(unknown("scoring rule", rule, RULES))
    counts = count_pairs(pairs, rule)
    if not any(counts.words):
        raise InputError(f"{gold} has no annotated word to score. The gold file comes first.")
    return counts


def read_pair(gold: Path, predicted: Path, trees: Sequence[str]) -> Pair:
    """Among `trees`, `gold=USER` and `predicted=USER` take that user's trees alone."""
    roles = dict(each.split("=", 1) for each in trees if "=" in each)
    preferred = [each for each in trees if "=" not in each]
    require_known("role", roles, ("gold", "predicted"), "--trees")
    if "predicted" not in roles and is_collection(gold) and gold.samefile(predicted):
        raise InputError(f"{gold} is given twice. Add `--trees predicted=USER`, such as parser.")
    if not roles:
        return _reviewed(gold, preferred), read_treebank([predicted], [PARSER])
    expected = _of_user(gold, roles["gold"]) if "gold" in roles else _reviewed(gold, preferred)
    found = read_treebank([predicted], [PARSER])
    if "predicted" in roles:
        found = _of_user(predicted, roles["predicted"])
    if gold.samefile(predicted):  # or a tree would be scored against itself
        expected = (each for each in expected if each.user != roles.get("predicted"))
    return _matched([each for each in expected if each.has_arcs], list(found))


def _reviewed(gold: Path, trees: Sequence[str]) -> Iterator[Sentence]:
    """A parser's tree is no test, so it is blanked, and stays only to keep the files aligned."""
    unreviewed = 0
    for sentence in read_treebank([gold], trees):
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


def _matched(gold: list[Sentence], predicted: list[Sentence]) -> Pair:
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
