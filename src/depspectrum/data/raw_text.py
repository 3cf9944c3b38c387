"""Unannotated text to learn from, without the lines that give away dev or test."""

import hashlib
import logging
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, groupby, islice, pairwise
from pathlib import Path
from typing import Self

from depspectrum.common.errors import InputError
from depspectrum.common.wording import listed, plural
from depspectrum.config.treebanks import Text
from depspectrum.data.characters import STOP, WIDE_SIGN, pattern
from depspectrum.data.formats import registry
from depspectrum.data.formats.base import SAVE_AS_TEXT, ReadOptions
from depspectrum.data.formats.conllu import forms_of
from depspectrum.data.formats.input_files import InputFile, read_lines
from depspectrum.data.interlinear import text_of
from depspectrum.data.sentences import Sentence, composed, word_key
from depspectrum.data.tokeniser.chunks import on_one_line
from depspectrum.storage.files import write_text
from depspectrum.storage.records import DataFile, TextCount

log = logging.getLogger(__name__)

OVERLAP = 30  # letters in a row, which two lines seldom share by chance
DISTINCTIVE = 12  # letters; a shorter sentence, such as "Na so", is inside many others
_NOT_A_LETTER = re.compile(r"[\W\d_]+")
_CLOSER = r"[\"'\p{Pe}\p{Pf}]"
_SENTENCE_END = rf"{STOP}[{STOP}{_CLOSER}]*"
MOST_WORDS = 1_000_000  # the rest is not read
LONGEST = 60  # words. A longer sentence costs self-training much, and is seldom labelled well
_SAMPLE_LINES = 1000
_LONGEST_RUN = 100  # wrapped lines, of which none ends a sentence
_STOP = rf"{STOP}{_CLOSER}*(?: |$)|[{STOP}&&{WIDE_SIGN}]"


class HeldOut:
    """Compares letters alone: a corpus differs from a treebank in spacing, case and accents."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        spellings = (text for s in sentences for text in (" ".join(s.forms), s.text))
        self.whole = {_letters(text) for text in spellings if text} - {""}
        self.runs: dict[str, list[str]] = {}  # by how they begin
        for run in {run for letters in self.whole for run in _runs(letters)}:
            self.runs.setdefault(run[:DISTINCTIVE], []).append(run)

    def overlaps(self, line: str) -> bool:
        return self.rest_of(line) != [line]

    def rest_of(self, line: str) -> list[str]:
        """The stretches of a line that are left without those of its sentences that overlap."""
        sentences = cut_at_stops(line)
        spellings = list(map(_letters, sentences))
        letters, ends = "".join(spellings), list(accumulate(map(len, spellings)))
        if letters in self.whole:
            return []
        overlapping = {n for n, spelling in enumerate(spellings) if spelling in self.whole}
        for start in range(len(letters)):
            for run in self.runs.get(letters[start : start + DISTINCTIVE], ()):
                if letters.startswith(run, start):
                    first, last = (bisect_right(ends, x) for x in (start, start + len(run) - 1))
                    overlapping.update(range(first, last + 1))
        stretches = groupby(range(len(sentences)), key=overlapping.__contains__)
        rest = ("".join(sentences[n] for n in each) for is_cut, each in stretches if not is_cut)
        return [stretch for stretch in rest if _letters(stretch) not in self.whole]


def cut_at_stops(line: str) -> list[str]:
    """Roughly its sentences. They join up to the line."""
    stops = pattern(_SENTENCE_END).finditer(line)
    ends = [stop.end() for stop in stops if stop.end() < len(line)]
    return [line[start:end] for start, end in pairwise([0, *ends, len(line)])]


def lines_of(text: Text) -> Iterator[str]:
    for path in text.files().values():
        units = units_in(path, text.column)
        yield from plain_lines(path) if units is None else units


def units_in(path: Path, column: str) -> Iterable[str] | None:
    """The sentences or cells of a file that sets them apart. None if it is plain text."""
    file, options = InputFile(path), ReadOptions(column=column)
    found = registry.TABLE if file.suffix == ".tsv" else registry.format_of(file)
    if found.read_text:
        return found.read_text(file, options)
    if registry.may_be_running_text(file):
        return None
    if found.read_passages:
        return map(text_of, found.read_passages(file, options))
    if found.read and found is not registry.JSON_GRAPHS:
        return forms_of(found.read(file, options))
    raise found.refusal(
        file, "Unpack it, and give its folder." if found is registry.ZIP else SAVE_AS_TEXT
    )


def plain_lines(path: Path) -> Iterator[str]:
    return (line for _, line in read_lines(path, cut_long_ones=True))


def words_in(line: str) -> list[str]:
    """Split at spaces, with the punctuation at a word's ends apart from it, as in treebanks."""
    words: list[str] = []
    for chunk in word_key(line).split():
        inner = [n for n, sign in enumerate(chunk) if unicodedata.category(sign)[0] != "P"]
        start, end = (inner[0], inner[-1] + 1) if inner else (0, len(chunk))
        words += [*chunk[:start], chunk[start:end], *chunk[end:]]
    return words


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFD", text.casefold()))


def _runs(letters: str) -> Iterator[str]:
    starts = max(1, len(letters) - OVERLAP + 1) if len(letters) >= DISTINCTIVE else 0
    return (letters[start : start + OVERLAP] for start in range(starts))


@dataclass(frozen=True)
class Unannotated:
    lines: Sequence[str]  # each has one whole sentence or more

    @cached_property
    def described(self) -> DataFile:
        """Its hash is that of its file."""
        words = sum(len(line.split()) for line in self.lines)
        sha256 = hashlib.sha256(self._as_file().encode()).hexdigest()
        return DataFile(sentences=len(self.lines), words=words, sha256=sha256)

    def without(self, sentences: Iterable[Sentence]) -> Self:
        held_out = HeldOut(sentences)
        rest = (each.strip() for line in self.lines for each in held_out.rest_of(line))
        return type(self)(list(dict.fromkeys(rest)))

    def write(self, path: Path) -> None:
        write_text(path, self._as_file())

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(path.read_text(encoding="utf-8").splitlines())

    def _as_file(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)


def gather(texts: Sequence[Text], held_out: Iterable[Sentence]) -> tuple[Unannotated, TextCount]:
    """Each different line once. There are none if all the text overlaps."""
    kept: dict[str, None] = {}
    words, left_out, unseen = 0, 0, HeldOut(held_out)
    for line in filter(None, chain.from_iterable(map(_whole_sentences, texts))):
        if words >= MOST_WORDS:
            log.warning("only the first %s of the text are used", plural(MOST_WORDS, "word"))
            break
        rest = unseen.rest_of(line)
        left_out += rest != [line]
        for stretch in map(str.strip, rest):
            if stretch not in kept:
                kept[stretch] = None
                words += len(stretch.split())
    if not (kept or left_out):
        raise InputError(f"there is no text in {listed(t.source.location for t in texts)}")
    cuts = f", without what {plural(left_out, 'line')} shared with dev or test" if left_out else ""
    log.info("%s of unannotated text%s", plural(words, "word"), cuts)
    lengths = (len(sentence.split()) for line in kept for sentence in cut_at_stops(line))
    if 2 * sum(length for length in lengths if length > LONGEST) > words:
        log.warning(
            "most of the text runs for over %d words without a full stop, and self-training leaves "
            "out such long sentences. Put each sentence on a line of its own.",
            LONGEST,
        )
    settings = {"texts": [text.model_dump(mode="json") for text in texts]}
    count = TextCount(settings=settings, lines=len(kept), words=words, lines_left_out=left_out)
    return Unannotated(list(kept)), count


def _whole_sentences(text: Text) -> Iterator[str]:
    for path in text.files().values():
        if path != text.source.path:  # a folder may hold a test set, too
            log.info("reading %s as unannotated text", path)
        units = units_in(path, text.column)
        yield from _unwrapped(map(_tidy, plain_lines(path))) if units is None else map(_tidy, units)


def _tidy(line: str) -> str:
    return " ".join(composed(line).split())


def _unwrapped(lines: Iterator[str]) -> Iterator[str]:
    """Where lines were wrapped at a margin, they are joined again."""
    sample = list(islice(lines, _SAMPLE_LINES))
    longest_run = _LONGEST_RUN if is_wrapped(sample) else 1
    run: list[str] = []
    for line in chain(sample, lines, [""]):
        run += [line] if line else []
        if run and (not line or _ends_at_a_stop(line) or len(run) == longest_run):
            yield on_one_line("\n".join(run))
            run = []


def is_wrapped(lines: Sequence[str]) -> bool:
    """Then most lines end inside a sentence, and most sentences end inside a line."""
    at_ends = sum(map(_ends_at_a_stop, lines))
    stops = sum(len(pattern(_STOP).findall(line)) for line in lines)
    filled = sum(map(bool, lines))
    return 2 * at_ends < min(filled, stops) and 10 * stops > filled


def _ends_at_a_stop(line: str) -> bool:
    return bool(pattern(rf"(?r){STOP}{_CLOSER}*\Z").match(line))
