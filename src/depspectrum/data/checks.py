"""Which sentences are whole, well-formed trees, and what is wrong with the others."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence

from depspectrum.config.settings import InputSettings
from depspectrum.config.treebanks import Partial
from depspectrum.data.sentences import MAX_WORDS, Sentence
from depspectrum.errors import InputError
from depspectrum.records import CheckResult, Problem, Severity

log = logging.getLogger(__name__)

_ROOT_LABEL = re.compile(r"root($|[:@/])", re.IGNORECASE)
_PROBLEMS_SHOWN = 20
_GAPS = ("missing_head", "missing_label", "missing_tag")


def is_root_label(label: str) -> bool:
    return _ROOT_LABEL.match(label) is not None


def problem_at(
    sentence: Sentence, word: int, kind: str, message: str, severity: Severity = "error"
) -> Problem:
    line = sentence.first_line + sentence.word_lines[word - 1]
    place = {"file": sentence.file, "line": line, "sent_id": sentence.sent_id}
    return Problem.model_validate(place | {"kind": kind, "message": message, "severity": severity})


def problems_in(sentence: Sentence, need_tags: bool = True) -> list[Problem]:
    """The first fault of each kind."""
    first: dict[str, Problem] = {}
    for word, kind, message in _faults(sentence, need_tags):
        if kind not in first:
            first[kind] = problem_at(sentence, word, kind, message)
    return list(first.values())


def first_conflict(sentence: Sentence) -> Problem | None:
    """Why the heads and labels that are there cannot be part of any tree."""
    problems = problems_in(sentence) if len(sentence) else []
    return next((problem for problem in problems if problem.kind not in _GAPS), None)


def check_sentences(
    sentences: Iterable[Sentence], need_tags: bool = True, partial: Partial = "drop"
) -> tuple[list[Sentence], CheckResult]:
    """The usable sentences, and an account of all of them."""
    usable, problems = [], []
    total = unreviewed = partials = 0
    for sentence in sentences:
        total += 1
        if sentence.unreviewed:
            unreviewed += 1
            continue
        found = problems_in(sentence, need_tags)
        problems += found
        has_arcs = any(head is not None for head in sentence.heads)
        is_partial = bool(found) and has_arcs and all(each.kind in _GAPS for each in found)
        partials += is_partial
        if not found or (is_partial and partial == "mask"):
            usable.append(sentence)
    counts = {"usable": len(usable), "partial": partials, "unreviewed": unreviewed}
    return usable, CheckResult(sentences=total, problems=problems, **counts)


def usable_sentences(
    sentences: Iterable[Sentence], source: object, need_tags: bool = True, partial: Partial = "drop"
) -> tuple[list[Sentence], CheckResult]:
    """`check_sentences` before training: what is dropped is logged, and nothing is an error."""
    usable, result = check_sentences(sentences, need_tags, partial)
    if not usable:
        causes = [unreviewed_notice(result.unreviewed)] if result.unreviewed else []
        causes += [f"The first problem is {problem}" for problem in result.problems[:1]]
        raise InputError(f"{source} has no usable sentence. {' '.join(causes) or 'It is empty.'}")
    dropping = [each for each in result.problems if partial == "drop" or each.kind not in _GAPS]
    for problem in dropping[:_PROBLEMS_SHOWN]:
        log.warning("%s", problem)
    if skipped := result.sentences - result.usable - result.unreviewed:
        log.warning(
            "%s: skipped %d of %d sentences; `depspectrum check` lists every problem",
            *(source, skipped, result.sentences),
        )
    if result.partial:
        fate = "used with their gaps masked" if partial == "mask" else "skipped; see `--partial`"
        log.warning("%s: %d partial trees are %s", source, result.partial, fate)
    if result.unreviewed:
        log.warning("%s: %s", source, unreviewed_notice(result.unreviewed))
    return usable, result


def whole_trees(
    sentences: Sequence[Sentence], heads_only: bool = False, need_tags: bool = False
) -> list[Sentence]:
    """For a model that cannot mask the gaps of a partial tree."""
    whole = [sentence for sentence in sentences if None not in sentence.heads]
    if not heads_only:
        whole = [sentence for sentence in whole if None not in sentence.labels]
    if need_tags:
        whole = [sentence for sentence in whole if None not in sentence.tags]
    if not whole:
        raise InputError("this model needs whole trees, and all are partial. Use a graph model.")
    if skipped := len(sentences) - len(whole):
        log.warning("this model needs whole trees, so it skips %d", skipped)
    return whole


def unreviewed_notice(count: int) -> str:
    return (
        f"Left out {count:,} trees that may be a parser's, or that nobody has changed since "
        "`parse`. Correct or validate them, or run with `--trees parser` or `--trees last` to use "
        "that user's where nobody has made a tree."
    )


def check_parsable(sentences: Iterable[Sentence], source: object, inputs: InputSettings) -> None:
    """Refuse what a parser cannot take, before any of it is parsed."""
    words = untagged = 0
    lacks_lemmas = inputs.lemmas
    for sentence in sentences:
        if len(sentence) > MAX_WORDS:
            raise InputError(f"{sentence.place}: {_too_long(sentence)}")
        words += len(sentence)
        untagged += sentence.tags.count(None)
        lacks_lemmas = lacks_lemmas and not any(sentence.lemmas)
    if words and lacks_lemmas:
        raise InputError(
            f"{source} has no lemmas, and this model reads them. Fill in LEMMA, or train a model "
            "without `inputs.lemmas`."
        )
    if inputs.tags == "gold" and 0 < words == untagged:
        raise InputError(
            f"{source} has no UPOS tags, and this model needs them. Tag the text, or train a model "
            "that needs none: hybrid, minilm_small, or any with `--set inputs.tags=predicted`."
        )
    if inputs.tags == "gold" and untagged:
        log.warning("%s: %d of %d words have no UPOS and will parse badly", source, untagged, words)


def _faults(sentence: Sentence, need_tags: bool) -> Iterator[tuple[int, str, str]]:
    if len(sentence) > MAX_WORDS:
        yield 1, "too_long", _too_long(sentence)
    annotations = zip(sentence.forms, sentence.tags, sentence.heads, sentence.labels, strict=True)
    roots = []
    for word, (form, tag, head, label) in enumerate(annotations, start=1):
        if head is None:
            yield word, "missing_head", f"{form!r} has no HEAD"
        if label is None:
            yield word, "missing_label", f"{form!r} has no DEPREL"
        if tag is None and need_tags:
            yield word, "missing_tag", f"{form!r} has no UPOS"
        if head is not None and label is not None and (head == 0) != is_root_label(label):
            message = f"{form!r} has HEAD {head} and DEPREL {label!r}; HEAD 0 goes with root"
            yield word, "root_label", message
        if head == 0 or (head is None and label and is_root_label(label)):
            roots.append(word)
    if len(roots) > 1:
        yield roots[1], "several_roots", f"words {_listed(roots)} are all roots; keep one root"
    if not roots and (None, None) not in zip(sentence.heads, sentence.labels, strict=True):
        yield 1, "no_root", "no word has HEAD 0, so there is no root"
    if cycle := _cycle(sentence.heads):
        yield cycle[0], "cycle", f"the heads of words {_listed(cycle)} form a cycle"


def _cycle(heads: Sequence[int | None]) -> list[int]:
    reached_from: dict[int, int] = {}
    for start in range(1, len(heads) + 1):
        path = []
        word: int | None = start
        while word and word not in reached_from:
            reached_from[word] = start
            path.append(word)
            word = heads[word - 1]
        if word and reached_from[word] == start:
            return sorted(path[path.index(word) :])
    return []


def _too_long(sentence: Sentence) -> str:
    return f"the sentence has {len(sentence):,} words, and the limit is {MAX_WORDS:,}. Split it."


def _listed(words: Sequence[int]) -> str:
    return ", ".join(map(str, words))
