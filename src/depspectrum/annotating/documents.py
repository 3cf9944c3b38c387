"""What `parse` is given: a treebank, or tokenised text."""

import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from depspectrum.data.plain_text import read_sentence_lines, read_word_lines
from depspectrum.data.sentences import Sentence
from depspectrum.data.treebank import is_collection, read_collection, read_plain
from depspectrum.errors import InputError
from depspectrum.file_kinds import FileKind, file_kind, refuse_documents


@dataclass(frozen=True)
class Document:
    """It can be gone through twice. A single file is read each time, so that any size fits."""

    path: Path
    kind: FileKind
    held: list[Sentence] | None
    trees: Sequence[str]

    @classmethod
    def at(cls, path: Path, trees: Sequence[str] = ()) -> Self:
        if is_collection(path):
            return cls(path, file_kind(path), list(read_collection(path, trees)), trees)
        if not stat.S_ISREG(path.stat().st_mode):
            raise InputError(f"{path} is not a file. It is read twice, so it cannot be a pipe.")
        kind = file_kind(path)
        refuse_documents(path, kind)
        return cls(path, kind, None, trees)

    @property
    def is_text(self) -> bool:
        return self.kind in ("text", "words")

    def __iter__(self) -> Iterator[Sentence]:
        if self.held is not None:
            return iter(self.held)
        if self.kind == "words":
            return read_word_lines(self.path)
        return read_sentence_lines(self.path) if self.is_text else read_plain(self.path, self.trees)
