"""A text file's lines, as editors of any system save them."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from depspectrum.data.zips import ZipEntry
from depspectrum.errors import InputError
from depspectrum.files import open_bytes

MAX_LINE = 1_000_000  # characters
_UNDECODED_BYTE = re.compile("[\x00\udc80-\udcff]")


TextFile = Path | ZipEntry


def read_lines(path: TextFile, cut_long_ones: bool = False) -> Iterator[tuple[int, str]]:
    """Each with its number, and without the spaces at its ends."""
    opened = path.open() if isinstance(path, ZipEntry) else open_bytes(path)
    with opened as binary:
        file = io.TextIOWrapper(binary, encoding="utf-8", errors="surrogateescape")
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), ""), start=1):
            if _UNDECODED_BYTE.search(line):
                raise InputError(f"{path}:{number}: this is not UTF-8 text. Save it as UTF-8.")
            if len(line) == MAX_LINE and not cut_long_ones:
                raise InputError(
                    f"{path}:{number}: over {MAX_LINE:,} characters in a line. Split it."
                )
            # Files that were joined end to end have a byte-order mark in the middle.
            yield number, line.lstrip("\ufeff ").rstrip(" \n")
