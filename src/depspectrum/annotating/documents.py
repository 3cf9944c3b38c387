"""What `parse` is given, checked as a whole before a model is loaded or any of it is parsed."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Self

from depspectrum.annotating.uploads import read_plain_text, ready_for_upload, warn_if_untokenised
from depspectrum.config.settings import ParserSettings
from depspectrum.data.checks import check_parsable, first_conflict
from depspectrum.data.marks import MARK, human_part
from depspectrum.data.sentences import Sentence, read_sentences, write_sentences
from depspectrum.data.treebank import is_collection, read_plain, read_treebank
from depspectrum.errors import InputError
from depspectrum.file_kinds import file_kind

log = logging.getLogger(__name__)

MAX_RANKED_WORDS = 1_000_000  # ranking holds them all in memory


@dataclass(frozen=True)
class Document:
    """It can be gone through twice. A single file is read each time, so that any size fits."""

    path: Path
    is_text: bool
    held: list[Sentence] | None
    trees: Sequence[str]

    @classmethod
    def at(cls, path: Path, trees: Sequence[str] = ()) -> Self:
        if is_collection(path):
            return cls(path, False, list(read_treebank([path], trees)), trees)
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file. It is read twice, so it cannot be a pipe.")
        return cls(path, file_kind(path) not in ("conllu", "numbered"), None, trees)

    def __iter__(self) -> Iterator[Sentence]:
        if self.held is not None:
            return iter(self.held)
        return read_plain_text(self.path) if self.is_text else read_plain(self.path, self.trees)


@dataclass(frozen=True)
class ParseRequest:
    """A document that can be parsed as asked, and where its parse goes."""

    document: Document
    out: Path | None
    keep: bool
    confidence: bool
    rank: bool
    upload: bool

    @classmethod
    def checked(
        cls,
        path: Path,
        out: Path | None,
        settings: ParserSettings,
        keep: bool = False,
        confidence: bool = False,
        rank: bool = False,
        upload: bool = False,
        trees: Sequence[str] = (),
    ) -> Self:
        require_weighing(settings, keep, confidence, rank)
        document, words = Document.at(path, trees), 0
        replaced: list[str] = []
        upload |= keep or confidence or rank or document.is_text or document.held is not None

        def watched() -> Iterator[Sentence]:
            nonlocal words, upload
            for sentence in document:
                words += len(sentence)
                if keep and _has_work_of_unknown_origin(sentence):
                    replaced.append(sentence.place)
                # A user_id left on a parser's tree would pass it off as that person's.
                upload |= sentence.comment("user_id") is not None
                if rank and words > MAX_RANKED_WORDS:
                    raise InputError(f"{path}: over {MAX_RANKED_WORDS:,} words to rank. Split it.")
                if keep and not sentence.unreviewed and (problem := first_conflict(sentence)):
                    raise InputError(f"{problem}. No tree can keep this, so mend it first.")
                yield sentence

        check_parsable(watched(), path, settings.inputs)
        request = cls(document, out, keep, confidence, rank, upload)
        request._refuse_losses(settings.inputs.tags == "predicted")
        if replaced:
            log.warning(
                "%d trees may be a parser's, and are not kept; the first is at %s. "
                "`--trees last` or `--trees parser` keeps that user's.",
                *(len(replaced), replaced[0]),
            )
        if document.is_text:
            warn_if_untokenised(document)
        return request

    def sentences(self) -> Iterator[Sentence]:
        for _, sentences in self._by_file(self.document):
            yield from ready_for_upload(sentences) if self.upload else sentences

    def write(self, parsed: Iterable[Sentence]) -> None:
        written = marked = 0

        def counted() -> Iterator[Sentence]:
            nonlocal written, marked
            for sentence in parsed:
                written += len(sentence) > 0
                marked += bool(sentence.comment(MARK))
                yield sentence

        for path, sentences in self._by_file(counted()):
            assert path is not None
            write_sentences(path, sentences)
        work = f", {marked:,} of them marked `# {MARK}`" if self.upload else ""
        log.info("wrote %s sentences%s", f"{written:,}", work)

    def _by_file(
        self, sentences: Iterable[Sentence]
    ) -> list[tuple[Path | None, Iterable[Sentence]]]:
        """An upload is a file a sample, so an export goes to a folder unless a file is named."""
        out = self.out
        if self.document.held is None or not out or file_kind(out) != "folder":
            return [(out, sentences)]
        samples = groupby(sorted(sentences, key=_sample), key=_sample)
        return [(out / name, list(each)) for name, each in samples]

    def _refuse_losses(self, tags_too: bool) -> None:
        document, source = self.document, self.document.path.resolve()
        if self.out and file_kind(self.out) == "zip":
            raise InputError(f"{self.out}: the output is a .conllu file or a folder, not a zip")
        for path in (path for path, _ in self._by_file(document) if path):
            if path.resolve().is_relative_to(source) and (document.is_text or document.held):
                raise InputError(f"{path} is in the input, which would be lost. Write elsewhere.")
            if path.is_file() and path.samefile(source):
                for sentence in document:
                    is_lost = sentence.unannotated(tags_too).annotation != sentence.annotation
                    if self.keep:
                        is_lost = _has_work_of_unknown_origin(sentence)
                    if is_lost:
                        raise InputError(
                            f"{sentence.place} has annotation that would be lost. Write elsewhere."
                        )
            elif path != self.out and path.is_file() and not _is_an_untouched_parse(path):
                raise InputError(f"{path} exists, and would be lost. Write to another folder.")


def require_weighing(settings: ParserSettings, *options: bool) -> None:
    if any(options):
        settings.require("weigh arcs", "keep, confidence and rank need a model such as hybrid")


def _has_work_of_unknown_origin(sentence: Sentence) -> bool:
    has_arcs = any(head is not None for head in sentence.heads)
    return sentence.unreviewed and has_arcs and human_part(sentence) is None


def _is_an_untouched_parse(path: Path) -> bool:
    marked = [sentence for sentence in read_sentences(path) if sentence.comment(MARK)]
    return bool(marked) and all(map(human_part, marked))


def _sample(sentence: Sentence) -> str:
    return Path(sentence.file).name
