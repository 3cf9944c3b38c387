"""Where a parse goes: a file, or for an export a folder with a file a sample."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from depspectrum.common.errors import InputError
from depspectrum.common.file_names import COMPRESSED, suffix_of
from depspectrum.common.wording import plural
from depspectrum.data.formats.base import Format
from depspectrum.data.formats.input_files import InputFile
from depspectrum.data.formats.registry import (
    CONLL2003,
    CONLLU,
    TABLE,
    TEXT,
    format_named_by,
    format_of,
)
from depspectrum.data.marks import MARK
from depspectrum.data.sentences import Sentence
from depspectrum.models.annotating.documents import Document
from depspectrum.storage.outputs import Outputs, require_fitting_ending

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Destination:
    path: Path
    outputs: Outputs

    def require_room(self, document: Document, confidence: bool) -> None:
        found, source = self.format_for(document), document.file.path.resolve()
        if confidence and found is CONLL2003:
            raise InputError("a word a line has no place for confidences. Write to a .conllu file.")
        paths = [path for path, _ in self.by_file(document, document)]
        if document.has_samples and any(x.resolve().is_relative_to(source) for x in paths):
            raise InputError(f"{paths[0]} is in the input, which it would join. Write elsewhere.")
        named = format_named_by(self.path)
        if named and named.read_passages and found is CONLLU:
            raise InputError(
                f"{self.path}: only {named.name} can be written back as one, under the same "
                "ending. End its name in .conllu."
            )
        if found in (CONLLU, CONLL2003) and not self.path.is_dir():
            require_fitting_ending(self.path, "conllu" if found is CONLLU else "words")
        self.outputs.require_free(paths)

    def format_for(self, document: Document) -> Format:
        """The ending chooses. Otherwise a tagger gives text back with a word a line."""
        named, is_text = format_named_by(self.path), document.format in (TEXT, CONLL2003)
        ending = suffix_of(self.path)
        if document.format.read_passages:
            is_alike = ending == document.file.suffix or named is document.format is not TABLE
            if self._is_folder_for(document) if document.has_samples else is_alike:
                return document.format
        if (
            named
            and named.write
            and not named.read_passages
            and (named is not CONLLU or ending == ".conllu")
        ):
            return named
        return CONLL2003 if is_text and document.task.predicts in CONLL2003.answers else CONLLU

    def write(self, document: Document, parsed: Iterable[Sentence]) -> None:
        found, written, marked = self.format_for(document), 0, 0

        def counted() -> Iterator[Sentence]:
            nonlocal written, marked
            for sentence in parsed:
                written += sentence.is_sentence
                marked += bool(sentence.comment(MARK))
                yield sentence

        with self.outputs.locked():
            for path, sentences in self.by_file(document, counted()):
                source, write = document.file, found.write
                if found.read_passages and document.has_samples:  # each in its own format
                    source = InputFile(document.file.path / path.name)
                    write = format_of(source).write
                assert write
                with self.outputs.writing(path) as scratch:
                    write(scratch, sentences, source, document.options)
        mark = "in `model_mark`" if found.read_passages else f"`# {MARK}`"
        log.info("wrote %s, %s of them marked %s", plural(written, "sentence"), f"{marked:,}", mark)

    def by_file(
        self, document: Document, sentences: Iterable[Sentence]
    ) -> list[tuple[Path, Iterable[Sentence]]]:
        if not self._is_folder_for(document):
            return [(self.path, sentences)]
        samples = groupby(sorted(sentences, key=_sample), key=_sample)
        return [(self.path / name, list(each)) for name, each in samples]

    def _is_folder_for(self, document: Document) -> bool:
        is_folder = self.path.is_dir() or not (self.path.exists() or format_named_by(self.path))
        return document.has_samples and is_folder


def _sample(sentence: Sentence) -> str:
    name = sentence.sample or Path(sentence.file).name
    return Path(name).stem if Path(name).suffix.lower() in COMPRESSED else name
