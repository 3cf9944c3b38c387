"""A file to read, on disk, in a zip or in memory, and its lines as any editor saves them."""

import io
import lzma
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO

from depspectrum.common.errors import InputError
from depspectrum.common.file_names import suffix_of
from depspectrum.storage.files import is_stream, open_bytes

_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error, EOFError, RuntimeError)
MAX_WHOLE_MB = 100
_SAMPLE_BYTES = 1 << 16
MAX_LINE = 1_000_000  # characters
_UNDECODED_BYTE = re.compile("[\x00\udc80-\udcff]")


@dataclass(frozen=True)
class ZipEntry:
    archive: zipfile.ZipFile
    member: zipfile.ZipInfo

    @property
    def name(self) -> str:
        """Some programs on Windows separate its folders with backslashes."""
        return str(PurePosixPath(self.member.filename.replace("\\", "/")))

    def open(self) -> IO[bytes]:
        return self.archive.open(self.member)

    def __str__(self) -> str:
        return f"{self.archive.filename}/{self.name}"


@dataclass(frozen=True)
class InputFile:
    """With `content`, the path is only its name. A short file on disk is opened once."""

    path: Path
    content: bytes | None = None

    def __str__(self) -> str:
        return str(self.path)

    @property
    def suffix(self) -> str:
        return suffix_of(self.path)

    @cached_property
    def opening(self) -> str:
        """Its first characters."""
        return self._sample.decode("utf-8-sig", "surrogateescape")

    @property
    def first_lines(self) -> list[str]:
        lines = [line.strip("\ufeff \t") for line in self.opening.splitlines()]
        return lines[:-1] if len(self._sample) == _SAMPLE_BYTES else lines

    def open(self) -> AbstractContextManager[IO[bytes]]:
        content = self._sample if 0 < len(self._sample) < _SAMPLE_BYTES else self.content
        return open_bytes(self.path) if content is None else io.BytesIO(content)

    def whole(self) -> bytes:
        """For a format that is held in memory."""
        with self.open() as file:
            content = file.read(MAX_WHOLE_MB * 10**6 + 1)
        if len(content) > MAX_WHOLE_MB * 10**6:
            raise InputError(f"{self} has over {MAX_WHOLE_MB} MB. Split it.")
        return content

    @cached_property
    def _sample(self) -> bytes:
        if self.content is not None:
            return self.content[:_SAMPLE_BYTES]
        if self.path.is_dir() or is_stream(self.path):  # a pipe can be read only once
            return b""
        with open_bytes(self.path) as file:
            return file.read(_SAMPLE_BYTES)


TextFile = Path | InputFile | ZipEntry


@contextmanager
def opened_zip(path: Path) -> Iterator[dict[str, ZipEntry]]:
    """Its visible files by name. Damage that shows only as they are read is reported too."""
    with path.open("rb") as file:
        try:
            yield _entries(zipfile.ZipFile(file), path)
        except (*_DAMAGE, ValueError, OSError, OverflowError) as error:
            raise InputError(f"{path} cannot be unzipped: {error}. Get it again.") from None


def is_visible(name: str) -> bool:
    return not any(part.startswith((".", "__MACOSX")) for part in name.split("/"))


def _entries(archive: zipfile.ZipFile, path: Path) -> dict[str, ZipEntry]:
    entries: dict[str, ZipEntry] = {}
    for member in archive.infolist():
        entry = ZipEntry(archive, member)
        if is_visible(entry.name) and not member.filename.endswith(("/", "\\")):
            if entry.name in entries:
                raise InputError(f"{path} holds {entry.name} twice. Make it again, with one.")
            entries[entry.name] = entry
    return entries


def read_lines(path: TextFile, cut_long_ones: bool = False) -> Iterator[tuple[int, str]]:
    """Each with its number, and without the spaces at its ends."""
    opened = open_bytes(path) if isinstance(path, Path) else path.open()
    with opened as binary:
        file = io.TextIOWrapper(binary, encoding="utf-8", errors="surrogateescape")
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), start=1):
            if found := _UNDECODED_BYTE.search(line):
                raise InputError(
                    f"{path}:{number}: this is not UTF-8 text: it has the byte "
                    f"0x{ord(found[0]) & 0xFF:02X} at column {found.end()}. Take that out, or save "
                    "the file as UTF-8."
                )
            if len(line) == MAX_LINE and not cut_long_ones:
                raise InputError(
                    f"{path}:{number}: over {MAX_LINE:,} characters in a line. Split it."
                )
            # Files that were joined end to end have a byte-order mark in the middle.
            yield number, line.lstrip("\ufeff ").rstrip(" \n")
