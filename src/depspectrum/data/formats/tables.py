"""CSV and TSV, of whose rows none may vanish."""

import codecs
import csv
import io
import logging
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Literal

from depspectrum.common.errors import InputError, unknown
from depspectrum.config.treebanks import USUAL_COLUMN
from depspectrum.data.formats import model_lines, rows
from depspectrum.data.formats.base import ReadOptions
from depspectrum.data.formats.input_files import MAX_LINE, InputFile, TextFile, read_lines
from depspectrum.data.formats.passages import Passage
from depspectrum.data.sentences import Sentence

log = logging.getLogger(__name__)

_NO_DELIMITER = "\ue001"
_QUOTED = r'"(?:[^"]|"")*+"'
_TSV_CELL = rf'(?:{_QUOTED}|[^"\t\n]*+)'
_TSV_ROW = re.compile(rf"{_TSV_CELL}(?:\t{_TSV_CELL})*+")
_MOST_LINES_IN_A_ROW = 100
_END = "\ue000"  # a line past the last, which only an open quote can swallow


def read_rows(
    path: TextFile,
    lines: Iterable[tuple[int, str]],
    delimiter: str,
    width: int,
    quotes: bool = True,
) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with its first line and `width` cells."""
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        for number, line in chain(lines, [(0, _END)]):
            is_first = not taken
            taken.append((number, line))
            yield f"{_requoted(line, delimiter) if quotes and is_first else line}\n"

    csv.field_size_limit(MAX_LINE)
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, quoting=quoting)
    try:
        for row in reader:
            (start, _), *later = taken
            taken.clear()
            # A cell may have several lines, but not ones that look like rows.
            is_at_the_end = later and later[-1][0] == 0
            if is_at_the_end or (later and any(_holds_rows(c, delimiter, width) for c in row)):
                raise _unclosed(path, start)
            if later and width == 1:  # where no other cell shows where a row ends
                log.warning("%s:%d: quotes make one cell of %d lines", path, start, len(later) + 1)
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


def find_headings(
    lines: Iterator[tuple[int, str]], wanted: Collection[str], delimiters: str, title_lines: int
) -> tuple[int, str, list[str]]:
    """Their line, delimiter and cells: the first that has the wanted names, or else the nearest."""

    def merit(candidate: tuple[int, str, list[str]]) -> tuple[int, int]:
        names = set(map(heading_name, candidate[2]))
        return sum(heading_name(name) in names for name in wanted), sum(map(bool, candidate[2]))

    best: tuple[int, str, list[str]] = (0, ",", [])
    for number, line in islice((each for each in lines if each[1]), title_lines + 1):
        best = max(best, *((number, d, _cells(line, d)) for d in delimiters), key=merit)
        if merit(best)[0] == len(wanted):
            break
    return best


def heading_name(cell: str) -> str:
    return re.sub(r"[\s\-]+", "_", cell.strip().casefold())


def has_headings(lines: list[str], delimiter: str) -> bool:
    """Cells with no space beside the delimiter, which prose would have, over rows as wide."""
    cell = rf'"?\w[^{delimiter}]*(?<! )'
    if not re.fullmatch(rf"{cell}({delimiter}{cell})+", lines[0][:1000]):
        return False
    is_number = re.search(rf"[0-9]{delimiter}[0-9]", lines[0])  # such as 3,5
    return not is_number and is_grid(lines, delimiter)


def is_grid(lines: list[str], delimiter: str) -> bool:
    first, *widths = (len(_cells(line, delimiter)) for line in lines[:20])
    return 3 * widths.count(first) >= 2 * len(widths)


def read_table(file: InputFile, options: ReadOptions) -> Iterator[Passage]:
    lines = read_lines(file)
    _, delimiter, headings = _headings(file, lines, options)
    found = read_rows(file, lines, delimiter, len(headings), _has_quotes(file))
    return rows.passages_of(headings, found, options, file)


def write_table(
    path: Path, sentences: Iterable[Sentence], source: InputFile, options: ReadOptions
) -> None:
    """Every cell of the source, and the model's columns after them."""
    top, delimiter, headings = _headings(source, read_lines(source), options)
    grid, text = _cells_by_line(source, delimiter), source.opening
    width = max(len(cells) for line, cells in grid.items() if line >= top)
    for line, added in rows.model_cells(
        headings, width, model_lines.by_passage(sentences), top
    ).items():
        grid[line] += [""] * (1 + max(added, default=0) - len(grid[line]))
        for place, value in added.items():  # the space keeps a clitic from being a formula
            grid[line][place] = f" {value}" if value.startswith(("=", "+", "-", "@")) else value
    delimiter = {_NO_DELIMITER: "\t" if source.suffix == ".tsv" else ","}.get(delimiter, delimiter)
    has_mark = source.whole().startswith(codecs.BOM_UTF8)
    with path.open("w", encoding="utf-8-sig" if has_mark else "utf-8", newline="") as file:
        newline = "\r\n" if "\r\n" in text else "\n"
        if _has_quotes(source):
            csv.writer(file, delimiter=delimiter, lineterminator=newline).writerows(grid.values())
        else:
            file.writelines(delimiter.join(cells) + newline for cells in grid.values())


def is_annotated(file: InputFile) -> bool:
    lines = (_cells(line, x) for line in file.first_lines[: rows.TITLE_LINES + 1] for x in ",;\t")
    return any(
        cells[1:] and rows.has_text(cells, ReadOptions()) and rows.is_annotated(cells)
        for cells in lines
    )


def grid_of(file: InputFile) -> list[list[str]]:
    _, delimiter, _ = find_headings(read_lines(file), ["gloss"], ",;\t", rows.TITLE_LINES)
    return list(_cells_by_line(file, delimiter).values())


def lines_in_table(file: InputFile, options: ReadOptions) -> Iterator[str]:
    return (line for passage in read_table(file, options) for line in passage.text.splitlines())


def _headings(
    file: InputFile, lines: Iterator[tuple[int, str]], options: ReadOptions
) -> tuple[int, str, list[str]]:
    if not (options.column or options.tiers or file.suffix in (".csv", ".tsv")):  # only a guess
        raise InputError(f"{file} is a table. Give the column of sentences with `--column`.")
    # Spreadsheets save CSV with the separator of their locale.
    delimiters = "\t" if file.suffix == ".tsv" else ",;\t"
    firsts = islice(filter(None, file.first_lines), rows.TITLE_LINES + 1)
    cells = (cell for line in firsts for each in delimiters for cell in _cells(line, each))
    wanted = next((x for x in cells if x and rows.has_text([x], options)), USUAL_COLUMN)
    line, delimiter, headings = find_headings(lines, [wanted], delimiters, rows.TITLE_LINES)
    # With one column, a comma parts nothing.
    return line, delimiter if headings[1:] else _NO_DELIMITER, [x.strip() for x in headings]


def _has_quotes(file: InputFile) -> bool:
    return file.suffix != ".tsv" or _has_quoted_cells(file)


def _cells_by_line(file: InputFile, delimiter: str) -> dict[int, list[str]]:
    """Every row as it is written, by its first line."""
    text, quotes = io.StringIO(file.whole().decode("utf-8-sig"), newline=""), _has_quotes(file)
    grid: dict[int, list[str]] = {}
    start = 1

    def feed() -> Iterator[str]:
        for number, line in enumerate(text, start=1):
            is_first = quotes and number == start
            body = line.rstrip("\r\n")
            yield _requoted(body, delimiter) + line[len(body) :] if is_first else line

    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=quotes, quoting=quoting)
    for cells in reader:
        grid[start], start = cells, reader.line_num + 1
    return grid


def place_of_column(header: list[str], column: str, file: InputFile) -> int:
    exact = [place for place, name in enumerate(header) if name == column]
    places = exact or [
        n for n, name in enumerate(header) if heading_name(name) == heading_name(column)
    ]
    if not places and column == USUAL_COLUMN:
        raise InputError(
            f"{file} is a table: {unknown('column', column, header)} Rename the column of "
            f"sentences to {column!r}, or give its name to `parse --column` or as `column:`."
        )
    if len(places) != 1:
        raise InputError(f"{file}: {unknown('column', column, header)}")
    return places[0]


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])


def _requoted(line: str, delimiter: str) -> str:
    """A typed cell may open with a quotation, and go on after it. Its quotes are then text."""
    if '"' not in line:
        return line
    rest = f"[^{re.escape(delimiter)}]"
    cell = rf'( *{_QUOTED} *(?!{rest})| *"(?:[^"]|"")*+$)|( *{_QUOTED}{rest}+)|{rest}+'
    return re.sub(cell, lambda x: '"' + x[2].replace('"', '""') + '"' if x[2] else x[0], line)


def _has_quoted_cells(path: TextFile) -> bool:
    """In TSV a quote is text, unless all of them stand as a spreadsheet would write them."""
    row: list[str] = []
    is_needed, is_first = False, True
    for _, line in read_lines(path):
        row.append(line)
        text = "\n".join(row)
        if text.count('"') % 2 and len(row) < _MOST_LINES_IN_A_ROW:
            continue
        cells = re.findall(_QUOTED, text)
        if not _TSV_ROW.fullmatch(text) or any("\n" in x and "\t" in x for x in cells):
            return False
        is_needed |= any(is_first or re.search(r'["\t\n]', cell[1:-1]) for cell in cells)
        row, is_first = [], False
    return is_needed and not row


def _holds_rows(cell: str, delimiter: str, width: int) -> bool:
    """Whether its later lines are as wide as rows. Prose has a space after its commas."""
    between_cells = re.compile(rf"{re.escape(delimiter)}(?! )")
    widths = [1 + len(between_cells.findall(line)) for line in cell.split("\n")[1:] if line]
    return min(widths, default=0) >= width > 1


def _unclosed(path: TextFile, line: int) -> InputError:
    return InputError(f'{path}:{line}: a quote (") is not closed. Close it, or take it out.')
