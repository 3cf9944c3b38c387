"""An Excel workbook. Each sheet that has a column of sentences is a table."""

import io
import logging
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from depspectrum.common.errors import InputError
from depspectrum.common.wording import listed
from depspectrum.data.formats import model_lines, rows
from depspectrum.data.formats.base import ReadOptions
from depspectrum.data.formats.input_files import MAX_WHOLE_MB, InputFile
from depspectrum.data.formats.passages import Passage
from depspectrum.data.sentences import Sentence

log = logging.getLogger(__name__)

# openpyxl would leave these out of the copy.
_LOST = ("xl/drawings/drawing", "xl/charts/", "xl/media/", "xl/threadedComments/", "xl/slicers/")


class _Sheet(NamedTuple):
    title: str
    before: int  # the rows of earlier sheets, so that no two passages have one line
    top: int  # the row of its headings
    headings: list[str]
    rows: dict[int, list[str]]


def read_workbook(file: InputFile, options: ReadOptions) -> Iterator[Passage]:
    sheets = _all_sheets(file, options)
    chosen = _with_text(sheets, options)
    if others := [sheet.title for sheet in sheets if sheet not in chosen]:
        log.warning("%s: did not read %s, with no column of text", file, listed(others))
    _check_results(file, chosen, options)
    for sheet in chosen:
        filled = ((sheet.before + n, cells) for n, cells in sheet.rows.items() if n > sheet.top)
        yield from rows.passages_of(sheet.headings, filled, options, f"{file}, {sheet.title}")


def write_workbook(
    path: Path, sentences: Iterable[Sentence], source: InputFile, options: ReadOptions
) -> None:
    if any(name.startswith(_LOST) for name in _archive(source).namelist()):
        raise InputError(
            f"{source} has pictures, charts or threads of comments, which a copy would lose. Save "
            "its sheet as CSV, or write to a .conllu file."
        )
    book, lines = _opened(source, rich_text=True), model_lines.by_passage(sentences)
    for sheet in _sheets(source, options):
        own = {n: lines[sheet.before + n] for n in sheet.rows if sheet.before + n in lines}
        merged = (cells.max_col for cells in book[sheet.title].merged_cells.ranges)
        added = rows.model_cells(
            sheet.headings, max([len(sheet.headings), *merged]), own, sheet.top
        )
        for row, cells in added.items():
            for column, value in cells.items():
                cell = book[sheet.title].cell(row, column + 1, value)
                cell.data_type, cell.quotePrefix = "s", True  # a clitic's gloss is no formula
    book.save(path)


def is_annotated(file: InputFile) -> bool:
    return any(rows.is_annotated(sheet.headings) for sheet in _sheets(file, ReadOptions()))


def grid_of(file: InputFile) -> list[list[str]]:
    return [cells for sheet in _sheets(file, ReadOptions()) for cells in sheet.rows.values()]


def _sheets(file: InputFile, options: ReadOptions) -> list[_Sheet]:
    return _with_text(_all_sheets(file, options), options)


def _with_text(sheets: list[_Sheet], options: ReadOptions) -> list[_Sheet]:
    return [sheet for sheet in sheets if rows.has_text(sheet.headings, options)] or sheets[:1]


def _all_sheets(file: InputFile, options: ReadOptions) -> list[_Sheet]:
    sheets, before = [], 0
    for sheet in _opened(file, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # which may claim a million empty rows
        values = enumerate(sheet.iter_rows(values_only=True), start=1)
        texts = ((n, ["" if x is None else str(x).strip() for x in row]) for n, row in values)
        filled = {number: cells for number, cells in texts if any(cells)}
        width = max(map(len, filled.values()), default=0)
        filled = {number: cells + [""] * (width - len(cells)) for number, cells in filled.items()}
        firsts = list(islice(filled, rows.TITLE_LINES + 1))
        if firsts:
            top = next((n for n in firsts if rows.has_text(filled[n], options)), firsts[0])
            sheets.append(_Sheet(sheet.title, before, top, filled[top], filled))
        before += max(filled, default=0)
    return sheets


def _check_results(file: InputFile, sheets: list[_Sheet], options: ReadOptions) -> None:
    """Excel takes a gloss such as -PL for a formula, and a library saves formulas uncomputed."""
    books = [_opened(file, read_only=True, data_only=x) for x in (False, True)]
    for sheet in sheets:
        place = f"{file}, {sheet.title}"
        names = rows.chosen_columns(sheet.headings, options, place).values()
        read = [n for n, x in enumerate(sheet.headings) if x in names or model_lines.name_in(x)]
        area = {"min_row": sheet.top + 1, "max_row": max(sheet.rows), "max_col": max(read) + 1}
        for typed, computed in zip(*(x[sheet.title].iter_rows(**area) for x in books), strict=True):
            for cell, result in ((typed[n], computed[n]) for n in read):
                if result.data_type == "e":
                    raise InputError(
                        f"{place}: {cell.coordinate} shows {result.value}. If it is text that "
                        "begins with = or -, type ' before it."
                    )
                if (cell.data_type, result.data_type, result.value) == ("f", "n", None):
                    raise InputError(
                        f"{place}: the formula in {cell.coordinate} has no result yet. Open the "
                        "workbook in Excel or LibreOffice, and save it."
                    )


def _archive(file: InputFile) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.whole()))
    except zipfile.BadZipFile:
        raise InputError(f"{file} is damaged, or has a password. Save it as CSV.") from None
    if sum(entry.file_size for entry in archive.infolist()) > MAX_WHOLE_MB * 10**6:
        raise InputError(f"{file} unpacks to over {MAX_WHOLE_MB} MB. Split it.")
    return archive


def _opened(file: InputFile, **options: bool) -> Any:
    from openpyxl import load_workbook

    _archive(file)
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions
            return load_workbook(io.BytesIO(file.whole()), **options)
    except Exception as error:  # openpyxl passes on whatever a damaged part raises
        raise InputError(f"{file} is damaged ({error}). Save it as CSV.") from None
