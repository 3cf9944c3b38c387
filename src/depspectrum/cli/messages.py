"""How progress and mistakes reach the user: plain lines, and no traceback for bad input."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from depspectrum.errors import InputError


@contextmanager
def plain_messages() -> Iterator[None]:
    progress = logging.getLogger("depspectrum")
    progress.addHandler(logging.StreamHandler())
    progress.setLevel(logging.INFO)
    progress.propagate = False
    try:
        yield
    except (InputError, OSError) as error:
        cause = str(error)
        if isinstance(error, OSError) and error.filename:
            cause = f"{error.filename2 or error.filename}: {error.strerror}"
        elif isinstance(error, BrokenPipeError):  # as after `| head`
            os._exit(1)
        print(f"error: {cause}", file=sys.stderr)
        sys.exit(1)
