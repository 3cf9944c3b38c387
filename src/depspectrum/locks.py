"""A lock that a killed job does not leave behind, on any file system."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLease, Timeout

LEASE_SECONDS = 20


@contextmanager
def locked(path: Path, wait_seconds: float = -1) -> Iterator[None]:
    """Raises `Timeout` if another job holds it for longer. By default it waits for ever."""
    lock: BaseFileLock = FileLock(path, fallback_to_soft=False)
    try:
        lock.acquire(timeout=wait_seconds)
    except Timeout:
        raise
    except (OSError, NotImplementedError) as error:
        if getattr(error, "errno", None) in (errno.EACCES, errno.EROFS, errno.ENOSPC):
            raise
        # Some cluster file systems have no flock. A lease ends unless its holder renews it.
        lock = SoftFileLease(path.with_name(f"{path.name}.lease"), lease_duration=LEASE_SECONDS)
        lock.acquire(timeout=wait_seconds)
    try:
        yield
    finally:
        lock.release()
