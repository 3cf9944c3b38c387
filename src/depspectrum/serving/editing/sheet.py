"""One CoNLL-U file of an annotator's folder, kept in step with the disk."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from filecmp import cmp
from pathlib import Path

from depspectrum.data.formats.conllu import read_blocks
from depspectrum.data.sentences import Sentence
from depspectrum.models.annotating.batches import ready_for_upload
from depspectrum.serving.editing.review import edited_outside, is_older
from depspectrum.storage.files import atomic, remove_leftovers, write_text

log = logging.getLogger(__name__)


class Sheet:
    def __init__(self, path: Path, hidden: Path, sentences: Iterable[Sentence] | None) -> None:
        """`sentences` are the file's, if they are at hand."""
        self.path, self._earlier = path, hidden / "earlier"
        self._latest = hidden / "latest" / path.name  # to merge with after a restart
        remove_leftovers(path)
        remove_leftovers(self._latest)
        self._stamp = self._on_disk()
        is_changed = (
            sentences is None
            and self._latest.exists()
            and not cmp(path, self._latest, shallow=False)
        )
        self.sentences = _by_name(sentences or _read(self._latest if is_changed else path))
        if is_changed:
            self._merge()

    def replace(self, names: Sequence[str], new: Sequence[Sentence]) -> None:
        """They take the place of the first that is named. It is on the disk when this returns."""
        changed = dict[str, Sentence]()
        for name, sentence in self.sentences.items():
            if name == names[0]:
                changed |= _by_name(new)
            elif name not in names:
                changed[name] = sentence
        self._write(changed)

    def take_outside_changes(self) -> bool:
        if is_changed := self._on_disk() != self._stamp:
            self._merge()
        return is_changed

    def _merge(self) -> None:
        theirs = _by_name(_read(self.path)) if self.path.exists() else {}
        now = datetime.now(UTC).strftime("%Y%m%d-%H%M%S-%f")
        for whose, sentences in (("ours", self.sentences), ("theirs", theirs)):
            write_text(self._earlier / f"{now}.{whose}.{self.path.name}", _text(sentences))
        self._write(_merged(theirs, self.sentences) if theirs else self.sentences)
        log.info("%s was changed by another program. Both are in %s", self.path, self._earlier)

    def _write(self, sentences: dict[str, Sentence]) -> None:
        content = _text(sentences).encode()
        with atomic(self.path) as scratch, scratch.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        self._stamp, self.sentences = self._on_disk(), sentences
        with atomic(self._latest) as scratch:
            scratch.write_bytes(content)

    def _on_disk(self) -> tuple[int, int, int] | None:
        found = self.path.stat() if self.path.exists() else None
        return (found.st_mtime_ns, found.st_size, found.st_ino) if found else None


def _merged(theirs: dict[str, Sentence], ours: dict[str, Sentence]) -> dict[str, Sentence]:
    """An editor that opened the file before our last changes must not take them back."""
    split_off, anchor = defaultdict[str, list[str]](list), ""
    for name in ours:
        if name in theirs:
            anchor = name
        else:
            split_off[anchor].append(name)
    merged, put_back = dict[str, Sentence](), ""
    for name, sentence in theirs.items():
        if name not in ours:
            if not put_back or "".join(sentence.surface.split()) not in put_back:  # or it is joined
                merged[name] = sentence
        elif is_older(sentence, ours[name]):
            newer = {each: ours[each] for each in (name, *split_off[name])}
            merged |= newer
            put_back = "".join(word for x in newer.values() for word in x.surface.split())
        else:
            is_same = sentence.lines == ours[name].lines
            merged[name], put_back = (
                sentence if is_same else edited_outside(sentence, ours[name]),
                "",
            )
    return merged


def _read(path: Path) -> list[Sentence]:
    sentences = [block.in_ten_columns() for block in read_blocks(path) if block.is_sentence]
    names = {sentence.sent_id for sentence in sentences} - {None}
    return sentences if len(names) == len(sentences) else list(ready_for_upload(sentences))


def _by_name(sentences: Iterable[Sentence]) -> dict[str, Sentence]:
    """A malformed one may have no name, or another's."""
    found: dict[str, Sentence] = {}
    for sentence in sentences:
        name = sentence.sent_id
        found[name if name and name not in found else f"line {sentence.first_line}"] = sentence
    return found


def _text(sentences: dict[str, Sentence]) -> str:
    return "".join(map(str, sentences.values()))
