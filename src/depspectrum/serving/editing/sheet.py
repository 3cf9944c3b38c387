"""One CoNLL-U file of an annotator's folder, kept in step with the disk."""

import logging
import os
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from depspectrum.data.formats.conllu import read_blocks
from depspectrum.data.sentences import Sentence
from depspectrum.models.annotating.batches import ready_for_upload
from depspectrum.storage.files import atomic, remove_leftovers, write_text

log = logging.getLogger(__name__)


class Sheet:
    def __init__(self, path: Path, earlier: Path, sentences: Iterable[Sentence] | None) -> None:
        """`sentences` are the file's, if they are at hand."""
        self.path, self.earlier = path, earlier
        remove_leftovers(path)
        self._stamp = self._on_disk()
        self.sentences = _by_name(self._read() if sentences is None else sentences)
        self._superseded: set[tuple[str, int]] = set()  # what each sentence has been
        self._added: set[str] = set()

    def replace(self, names: Sequence[str], new: Sequence[Sentence]) -> None:
        """They take the place of the first that is named. It is on the disk when this returns."""
        added, changed = _by_name(new), dict[str, Sentence]()
        for name, sentence in self.sentences.items():
            if name == names[0]:
                changed |= added
            elif name not in names:
                changed[name] = sentence
        self._write(changed)
        self._superseded.update((name, hash(self.sentences[name].lines)) for name in names)
        self._added |= added.keys() - self.sentences.keys()
        self.sentences = changed

    def take_outside_changes(self) -> bool:
        """An editor that opened the file before our last changes must not take them back."""
        if (stamp := self._on_disk()) == self._stamp:
            return False
        theirs = _by_name(self._read()) if stamp else {}
        now = datetime.now(UTC).strftime("%Y%m%d-%H%M%S-%f")
        write_text(self.earlier / f"{now}.{self.path.name}", _text(self.sentences))
        merged = self._merged(theirs) if theirs else self.sentences
        self._stamp = stamp
        if _text(merged) != _text(theirs):
            self._write(merged)
        self.sentences = merged
        log.info("%s was changed by another program. Our version is in %s", self.path, self.earlier)
        return True

    def _merged(self, theirs: dict[str, Sentence]) -> dict[str, Sentence]:
        following, anchor = dict[str | None, list[str]](), None
        for name in self.sentences:
            if name in theirs:
                anchor = name
            elif name in self._added:
                following.setdefault(anchor, []).append(name)
        merged = {name: self.sentences[name] for name in following.get(None, ())}
        for name, sentence in theirs.items():
            if (name, hash(sentence.lines)) not in self._superseded:
                merged[name] = sentence
            elif name in self.sentences:
                merged[name] = self.sentences[name]
            merged |= {each: self.sentences[each] for each in following.get(name, ())}
        return merged

    def _read(self) -> list[Sentence]:
        sentences = [
            block.in_ten_columns() for block in read_blocks(self.path) if block.is_sentence
        ]
        names = {sentence.sent_id for sentence in sentences} - {None}
        return sentences if len(names) == len(sentences) else list(ready_for_upload(sentences))

    def _write(self, sentences: dict[str, Sentence]) -> None:
        with atomic(self.path) as scratch, scratch.open("wb") as file:
            file.write(_text(sentences).encode())
            file.flush()
            os.fsync(file.fileno())
        self._stamp = self._on_disk()

    def _on_disk(self) -> tuple[int, int, int] | None:
        found = self.path.stat() if self.path.exists() else None
        return (found.st_mtime_ns, found.st_size, found.st_ino) if found else None


def _by_name(sentences: Iterable[Sentence]) -> dict[str, Sentence]:
    """A malformed one may have no name, or another's."""
    found: dict[str, Sentence] = {}
    for sentence in sentences:
        name = sentence.sent_id
        found[name if name and name not in found else f"line {sentence.first_line}"] = sentence
    return found


def _text(sentences: dict[str, Sentence]) -> str:
    return "".join(map(str, sentences.values()))
