"""What `parse` is given: a treebank, or text that the model may have to tokenise."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Self

from depspectrum.common.errors import InputError
from depspectrum.common.file_names import is_named_conllu
from depspectrum.data.formats import registry
from depspectrum.data.formats.base import Format, ReadOptions
from depspectrum.data.formats.input_files import InputFile
from depspectrum.data.formats.plain_text import is_untokenised, text_lines
from depspectrum.data.raw_text import is_wrapped
from depspectrum.data.sentences import Sentence
from depspectrum.data.tokeniser.running_text import sentences_of_file
from depspectrum.data.tokeniser.tokeniser import Tokeniser
from depspectrum.data.treebank import (
    files_in,
    has_other_formats,
    interlinear_in,
    read_as,
    read_collection,
    read_interlinear,
    warn_of_others,
)
from depspectrum.storage.files import is_stream
from depspectrum.tasks.task import Task

log = logging.getLogger(__name__)

_SAMPLE_LINES = 1000
_HELD_WORDS = 100_000


@dataclass(frozen=True)
class Reading:
    """How the user has asked for untokenised input to be read."""

    tokeniser: Tokeniser | None = None
    raw: bool = False
    lines: bool = False  # raw, and a line break ends a sentence
    column: str | None = None
    tiers: Sequence[str] = ()

    def format_for(self, file: InputFile) -> Format:
        found, is_raw = registry.format_of(file), self.raw or self.lines
        is_table = found is registry.TABLE or file.suffix == ".tsv"
        if self.tiers and not (found.read_passages or is_table):
            raise InputError(f"{file} is no interlinear text, so it has no tiers")
        if found is registry.WORKBOOK:
            return found
        if self.column is not None:
            if not (is_table or registry.may_be_running_text(file)):
                raise InputError(f"{file} is no table, and `--column` needs one. Save it as CSV.")
            return registry.TABLE
        if is_raw and found in (registry.TABLE, registry.XML) and file.suffix == ".txt":
            log.warning("%s looks like a table or markup, and all of it is parsed as text", file)
            return registry.TEXT
        if is_raw and found.read and not is_table and not registry.may_be_running_text(file):
            raise InputError(f"{file} is not running text. Leave out `--raw` and `--lines`.")
        return (registry.TABLE if is_table else registry.TEXT) if is_raw and found.read else found

    def running_text(self, file: InputFile) -> Callable[[], Iterable[Sentence]] | None:
        """None if the text is to be taken as tokenised."""
        at_lines = self.lines
        if not (self.raw or self.lines):
            sample = [line for _, line in islice(text_lines(file), _SAMPLE_LINES)]
            if not is_untokenised(sample):
                return None
            log.info("%s has punctuation against its words, so the model tokenises it", file)
            at_lines = not is_wrapped(sample)
        return partial(sentences_of_file, file, self.chosen_tokeniser(), at_lines)

    def interlinear(self, file: InputFile, options: ReadOptions) -> list[Sentence]:
        found, is_raw = self.format_for(file), self.raw or self.lines
        return list(read_interlinear(file, options, self.chosen_tokeniser(), found, is_raw))

    def chosen_tokeniser(self) -> Tokeniser:
        if self.tokeniser is None:
            log.warning(
                "this model has no tokeniser, so text is split at spaces and punctuation. Train it "
                "again to follow your treebank's own way."
            )
        return self.tokeniser or Tokeniser()


@dataclass(frozen=True)
class Document:
    """It can be gone through twice. A long file is read each time, so that any size fits."""

    file: InputFile
    task: Task
    format: Format
    read: Callable[[], Iterable[Sentence]]
    options: ReadOptions
    has_samples: bool = False  # as an export or a folder has
    _held: list[Sentence] = field(default_factory=list, init=False, repr=False)

    @classmethod
    def at(
        cls,
        source: Path | InputFile,
        task: Task,
        trees: Sequence[str] = (),
        reading: Reading | None = None,
    ) -> Self:
        file, reading = (
            InputFile(source) if isinstance(source, Path) else source,
            reading or Reading(),
        )
        if is_stream(file.path):
            raise InputError(f"{file} is not a file. It is read twice, so it cannot be a pipe.")
        options = replace(task.read_options, as_gold=False, trees=trees)
        options = replace(options, column=reading.column, tiers=reading.tiers)
        if file.path.is_dir() or registry.ZIP.detect(file):
            return cls._of_collection(file, task, options, reading)
        found = reading.format_for(file)
        if found.read_passages:
            held = reading.interlinear(file, options)
            return cls(file, task, found, lambda: held, options)
        if found is registry.TEXT and (read := reading.running_text(file)):
            return cls(file, task, found, read, options)
        if not found.read or (found is registry.JSON_GRAPHS and task.predicts != "graphs"):
            raise found.refusal(file)
        return cls(
            file, task, found, lambda: map(task.adapted, read_as(found, file, options)), options
        )

    @classmethod
    def _of_collection(
        cls, file: InputFile, task: Task, options: ReadOptions, reading: Reading
    ) -> Self:
        has_trees = file.path.is_dir() and any(map(is_named_conllu, file.path.glob("**/*")))
        if not has_trees and (files := interlinear_in(file.path, options)):
            warn_of_others(file.path, files)
            held = [x for each in files for x in reading.interlinear(InputFile(each), options)]
            found = registry.format_of(InputFile(files[0]))
            return cls(file, task, found, lambda: held, options, has_samples=True)
        if reading != Reading(reading.tokeniser):
            raise InputError(f"{file} holds several files, and running text is read one at a time")
        if not task.has_uploads:
            raise InputError(f"{file} holds several files, and a tagger takes one at a time")
        if file.path.is_dir() and has_other_formats(files_in(file.path), options):
            return cls(file, task, registry.JSON_GRAPHS, lambda: task.read([file.path]), options)
        held = list(map(task.adapted, read_collection(file.path, options.trees)))
        return cls(file, task, registry.CONLLU, lambda: held, options, has_samples=True)

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self._held) if self._held else self._read_and_held_if_short()

    def _read_and_held_if_short(self) -> Iterator[Sentence]:
        sentences, words = [], 0
        for sentence in self.read():
            words += max(1, len(sentence))
            if words <= _HELD_WORDS:
                sentences.append(sentence)
            yield sentence
        if words <= _HELD_WORDS:
            self._held[:] = sentences
