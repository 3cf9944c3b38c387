"""The rows of a CSV or TSV file, none of which may vanish."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Literal

from depspectrum.data.lines import MAX_LINE
from depspectrum.errors import InputError

_END = "\ue000"  # a line past the last, which only an open quote can swallow


def read_rows(
    path: Path, lines: Iterable[tuple[int, str]], delimiter: str, width: int, quotes: bool = True
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with its first line and `width` cells."""
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        for number, line in chain(lines, [(0, _END)]):
            taken.append((number, line))
            yield f"{line}\n"

    csv.field_size_limit(MAX_LINE)
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    rows = csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, quoting=quoting)
    try:
        for row in rows:
            (start, _), *later = taken
            taken.clear()
            # A cell may have several lines, but not ones that look like rows.
            if later and (later[-1][0] == 0 or _are_rows(later, delimiter, width)):
                raise _unclosed(path, start)
            cells = [cell.strip() for cell in row]
            if any(cells[width:]):
                raise InputError(
                    f"{path}:{start}: {len(cells)} cells under {width} headings. A cell that holds "
                    f"{delimiter!r}, such as a number with a decimal comma, needs quotes."
                )
            if start and any(cells):
                yield start, (cells + [""] * width)[:width]
    except csv.Error:
        raise _unclosed(path, taken[0][0]) from None


def _are_rows(lines: Sequence[tuple[int, str]], delimiter: str, width: int) -> bool:
    """Prose has a space after its commas."""
    between_cells = re.compile(rf"{re.escape(delimiter)}(?! )")
    return width > 1 and all(len(between_cells.findall(x)) >= width - 1 for _, x in lines if x)


def _unclosed(path: Path, line: int) -> InputError:
    return InputError(f'{path}:{line}: a quote (") is not closed. Close it, or take it out.')
