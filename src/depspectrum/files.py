"""Atomic writes and hashes."""

import hashlib
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A scratch name for a file or folder, which becomes `path` only if the block succeeds."""
    if path.is_fifo() or path.is_char_device():  # such as /dev/stdout, which must stay what it is
        yield path
        return
    path = path.resolve()  # write through a link, not over it
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex[:8]}.{path.name}")
    try:
        yield scratch
        if scratch.is_dir():
            remove(path)
        scratch.replace(path)
    finally:
        remove(scratch)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in files_under(folder)) / 1e6


def sizes_and_times(folder: Path) -> list[tuple[str, int, int]]:
    """How version 1 of checkpoints and of the reply cache knew a pretrained model."""
    return [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in files_under(folder)]
