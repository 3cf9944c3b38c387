"""Which sentences are whole, well-formed trees, and what is wrong with the others."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from depspectrum.config.parsers import Inputs
from depspectrum.data.sentences import MAX_WORDS, Sentence, read_sentences
from depspectrum.errors import InputError
from depspectrum.records import CheckResult, Problem

log = logging.getLogger(__name__)

_ROOT_LABEL = re.compile(r"root($|[:@/])", re.IGNORECASE)
_PROBLEMS_SHOWN = 20


def is_root_label(label: str) -> bool:
    return _ROOT_LABEL.match(label) is not None


def problems_in(sentence: Sentence, need_tags: bool = True) -> list[Problem]:
    """The first fault of each kind."""
    first: dict[str, Problem] = {}
    for word, kind, message in _faults(sentence, need_tags):
        if kind not in first:
            first[kind] = Problem(
                file=sentence.file,
                line=sentence.first_line + sentence.word_lines[word - 1],
                sent_id=sentence.sent_id,
                kind=kind,
                message=message,
            )
    return list(first.values())


def sift(
    sentences: Iterable[Sentence], need_tags: bool = True
) -> tuple[list[Sentence], CheckResult]:
    """The usable sentences, and an account of all of them."""
    usable, problems, total = [], [], 0
    for sentence in sentences:
        total += 1
        if found := problems_in(sentence, need_tags):
            problems += found
        else:
            usable.append(sentence)
    return usable, CheckResult(sentences=total, usable=len(usable), problems=problems)


def usable_sentences(
    sentences: Iterable[Sentence], source: object, need_tags: bool = True
) -> tuple[list[Sentence], CheckResult]:
    """`sift`, for those who go on to train: what is dropped is logged, and nothing is an error."""
    usable, result = sift(sentences, need_tags)
    if not usable:
        cause = f"The first problem is {result.problems[0]}" if result.problems else "It is empty."
        raise InputError(f"{source} has no usable sentence. {cause}")
    for problem in result.problems[:_PROBLEMS_SHOWN]:
        log.warning("%s", problem)
    if result.problems:
        log.warning(
            "%s: skipped %d of %d sentences; `depspectrum check` lists every problem",
            *(source, result.sentences - result.usable, result.sentences),
        )
    return usable, result


def check_parsable(sentences: Iterable[Sentence], source: object, inputs: Inputs) -> None:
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
        log.warning(
            "%s: %d of %d words have no UPOS, and will parse badly", source, untagged, words
        )


def check_parsable_file(path: Path, inputs: Inputs) -> None:
    if path.exists() and not path.is_file():
        raise InputError(
            f"{path} is not a plain file. Give one CoNLL-U file, not a pipe or folder."
        )
    check_parsable(read_sentences(path), path, inputs)


def conllu_files(paths: Iterable[Path]) -> list[Path]:
    """Files as given, and the *.conllu at the top of each folder."""
    files = []
    for path in paths:
        found = sorted(path.glob("*.conllu")) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path} holds no *.conllu file")
        files += found
    return files


def read_all(paths: Iterable[Path]) -> Iterator[Sentence]:
    for path in conllu_files(paths):
        yield from read_sentences(path)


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
        if head == 0:
            roots.append(word)
    if len(roots) > 1:
        yield roots[1], "several_roots", f"words {_listed(roots)} all have HEAD 0; keep one root"
    if not roots and None not in sentence.heads:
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
