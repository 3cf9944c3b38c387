"""What is wrong with a sentence, and so which sentences of a treebank can be trained on."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from depspectrum.common.errors import InputError
from depspectrum.config.settings import InputSettings
from depspectrum.config.treebanks import Partial
from depspectrum.data.marks import MARK, REVIEWED
from depspectrum.data.sentences import MAX_WORDS, Sentence
from depspectrum.storage.records import CheckResult, Problem, Roots, Severity

log = logging.getLogger(__name__)

USUAL_ROOTS = Roots()
_ONE_ROOT = (
    "Keep one. If this treebank has several by convention, as Prague-style ones do, train with "
    "`--roots several`, or in a study with `roots: several`."
)
Fault = tuple[int, str, str]  # a word, counted from 1, the kind of problem, and its message
GAPS = ("missing_head", "missing_label", "missing_tag")
_PROBLEMS_SHOWN = 20
_FLAWS = {
    "untagged": "complete but lacking some UPOS",
    "partial": "partial",
    "blank": "blank",
    "broken": "broken",
    "unreviewed": "unreviewed",
}


def problem_at(
    sentence: Sentence, word: int, kind: str, message: str, severity: Severity = "error"
) -> Problem:
    line = sentence.first_line + sentence.word_lines[word - 1]
    place = {"file": sentence.file, "line": line, "sent_id": sentence.sent_id}
    return Problem.model_validate(place | {"kind": kind, "message": message, "severity": severity})


def problems_in(
    sentence: Sentence, need_tags: bool = True, roots: Roots = USUAL_ROOTS
) -> list[Problem]:
    """Every malformed line, or else the first fault of each kind."""
    return first_of_each_kind(sentence, _faults(sentence, need_tags, roots))


def first_of_each_kind(sentence: Sentence, faults_of_words: Iterable[Fault]) -> list[Problem]:
    if sentence.malformed:
        place = {"file": sentence.file, "sent_id": sentence.sent_id, "kind": "malformed"}
        faults = ({"line": line, "message": fault} for line, fault in sentence.malformed)
        return [Problem.model_validate(place | fault) for fault in faults]
    first: dict[str, Problem] = {}
    if len(sentence) > MAX_WORDS:
        first["too_long"] = problem_at(sentence, 1, "too_long", _too_long(sentence))
    for word, kind, message in faults_of_words:
        if kind not in first:
            first[kind] = problem_at(sentence, word, kind, message)
    return list(first.values())


def first_conflict(sentence: Sentence, roots: Roots) -> Problem | None:
    """Why the heads and labels that are there cannot be part of any tree."""
    problems = problems_in(sentence, roots=roots) if sentence.is_sentence else []
    return next((problem for problem in problems if problem.kind not in GAPS), None)


def complete_trees(
    sentences: Sequence[Sentence], heads_only: bool = False, need_tags: bool = False
) -> list[Sentence]:
    """For a model that cannot mask the gaps of a partial tree."""
    whole = [sentence for sentence in sentences if None not in sentence.heads]
    if not heads_only:
        whole = [sentence for sentence in whole if None not in sentence.labels]
    if need_tags:
        whole = [sentence for sentence in whole if None not in sentence.tags]
    if not whole:
        raise InputError("this model needs complete trees, and all are partial. Use a graph model.")
    if skipped := len(sentences) - len(whole):
        log.warning("this model needs complete trees, so it skips %d", skipped)
    return whole


def check_parsable(sentences: Iterable[Sentence], source: object, inputs: InputSettings) -> None:
    """Refuse what a parser cannot take, before any of it is parsed."""
    words = untagged = 0
    lacks_lemmas, lacks_feats = inputs.lemmas, inputs.reads_feats
    for sentence in sentences:
        if len(sentence) > MAX_WORDS:
            raise InputError(f"{sentence.place}: {_too_long(sentence)}")
        words += len(sentence)
        untagged += sentence.tags.count(None)
        lacks_lemmas = lacks_lemmas and not any(sentence.lemmas)
        lacks_feats = lacks_feats and not any(sentence.features)
    if words and lacks_feats:
        raise InputError(
            f"{source} has no morphological features, and this model reads them. Fill in FEATS, or "
            "train a model without `inputs.feats`."
        )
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


def _faults(sentence: Sentence, need_tags: bool, convention: Roots) -> Iterator[Fault]:
    annotations = zip(sentence.forms, sentence.tags, sentence.heads, sentence.labels, strict=True)
    roots = []
    for word, (form, tag, head, label) in enumerate(annotations, start=1):
        if head is None:
            yield word, "missing_head", f"{form!r} has no HEAD"
        if label is None:
            yield word, "missing_label", f"{form!r} has no DEPREL"
        if tag is None and need_tags:
            yield word, "missing_tag", f"{form!r} has no UPOS"
        if head is not None and label is not None and not convention.allows(label, head == 0):
            cells = f"{form!r} has HEAD {head} and DEPREL {label!r}"
            yield word, "root_label", f"{cells}; HEAD 0 goes with {convention.label}"
        if head == 0 or (head is None and label and convention.is_label(label)):
            roots.append(word)
    if len(roots) > 1 and not convention.several:
        yield roots[1], "several_roots", f"words {_listed(roots)} are all roots. {_ONE_ROOT}"
    arcs = zip(sentence.heads, sentence.labels, strict=True)
    is_open = any(head is None and (not x or convention.allows(x, True)) for head, x in arcs)
    if not roots and not is_open:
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


def check_sentences(
    sentences: Sequence[Sentence],
    problems_in: Callable[[Sentence], list[Problem]],
    is_annotated: Callable[[Sentence], bool],
    need_tags: bool,
    partial: Partial,
) -> tuple[list[Sentence], CheckResult]:
    """The usable sentences, and an account of all of them."""
    reviewed = [sentence for sentence in sentences if not sentence.unreviewed]
    accepted = {"whole", "untagged", "partial"} if partial == "mask" else {"whole"}
    if not need_tags:
        accepted.add("untagged")
    usable, problems = [], list(_missing_words(reviewed))
    flaws = Counter(unreviewed=len(sentences) - len(reviewed))
    for sentence in reviewed:
        found = problems_in(sentence)
        problems += [problem for problem in found if need_tags or problem.kind != "missing_tag"]
        flaw = _flaw(found, is_annotated(sentence))
        flaws[flaw] += 1
        if flaw in accepted:
            usable.append(sentence)
    counts = {flaw: flaws[flaw] for flaw in _FLAWS}
    return usable, CheckResult(
        sentences=len(sentences), usable=len(usable), problems=problems, **counts
    )


def report_before_training(
    result: CheckResult, source: object, partial: Partial, noun: str
) -> None:
    """What is dropped is logged, and only having nothing left is an error."""
    if not result.usable:
        causes = [unreviewed_notice(result.unreviewed)] if result.unreviewed else []
        errors = [problem for problem in result.problems if problem.severity == "error"]
        causes += [f"The first problem is {problem}" for problem in errors[:1]]
        raise InputError(f"{source} has no usable sentence. {' '.join(causes) or 'It is empty.'}")
    dropping = [each for each in result.problems if partial == "drop" or each.kind not in GAPS]
    for problem in dropping[:_PROBLEMS_SHOWN]:
        log.warning("%s", problem)
    if flaws := flaws_in_words(result):
        log.warning("%s: %s", source, flaws)
    if skipped := result.sentences - result.usable - result.unreviewed:
        log.warning(
            "%s: skipped %d of %d sentences; `depspectrum check` lists every problem",
            *(source, skipped, result.sentences),
        )
    if result.partial:
        fate = "used with their gaps masked" if partial == "mask" else "skipped; see `--partial`"
        log.warning("%s: %d partial %ss are %s", source, result.partial, noun, fate)
    if result.unreviewed:
        log.warning("%s: %s", source, unreviewed_notice(result.unreviewed))


def flaws_in_words(result: CheckResult) -> str:
    """Empty if every sentence is a whole, tagged tree."""
    counts = {words: getattr(result, flaw) for flaw, words in _FLAWS.items()}
    parts = ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)
    return f"Of {result.sentences:,} sentences: {parts}." if parts else ""


def unreviewed_notice(count: int) -> str:
    return (
        f"Left out {count:,} trees that may be a parser's, or that nobody has changed since "
        "`parse`; `check --unreviewed` lists them. Correct or validate them, or accept them by "
        f"changing `# {MARK}` to `# {REVIEWED}`, or in interlinear text `model_mark` to ok. "
        "`--trees parser` or `--trees last` uses that user's where nobody has made a tree."
    )


def _flaw(problems: Sequence[Problem], is_annotated: bool) -> str:
    kinds = {problem.kind for problem in problems}
    if not kinds <= set(GAPS):
        return "broken"
    if not is_annotated:
        return "blank"
    if kinds == {"missing_tag"}:
        return "untagged"
    return "partial" if kinds else "whole"


def _missing_words(sentences: Sequence[Sentence]) -> Iterator[Problem]:
    if wordless := [sentence for sentence in sentences if set(sentence.forms) == {"_"}]:
        message = (
            f"the words are missing: every FORM is _ in {len(wordless):,} of {len(sentences):,} "
            "sentences. If the text is licensed apart, merge it in as the treebank's README says."
        )
        yield problem_at(wordless[0], 1, "missing_words", message, "warning")
