"""A zip's files, whichever system made it."""

import lzma
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from depspectrum.errors import InputError

_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error, EOFError, RuntimeError)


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
