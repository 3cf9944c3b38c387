"""Every format. Each reader of users' files asks here which one a file is in."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import get_args

from depspectrum.common.errors import InputError
from depspectrum.common.file_names import CONLLU_SUFFIXES, is_named_conllu, suffix_of
from depspectrum.common.registry import Registry
from depspectrum.config.settings import Answers
from depspectrum.data.formats import conll2003, elan, flex, tables, textgrid, toolbox, workbooks
from depspectrum.data.formats.base import Format
from depspectrum.data.formats.conllu import read_blocks, write_conllu
from depspectrum.data.formats.data_sets import lines_in_data_set, read_parquet
from depspectrum.data.formats.input_files import InputFile
from depspectrum.data.formats.json_graphs import read_graphs
from depspectrum.data.formats.plain_text import looks_like, read_sentence_lines
from depspectrum.data.sentences import COLUMNS

_OFFICE_SUFFIXES = (".doc", ".docx", ".odt", ".xls", ".ods")
_OFFICE = r"PK\x03\x04.*(\[Content_Types\]|mimetype|word/|xl/)|\udcd0\udccf\x11"
_XML = r"<\?xml|<!(?i:doctype)|<!--|<[A-Za-z][^<>\n]*>\s*<[A-Za-z].*</|<(\w+)[^<>\n]*>.*</\1>"
_JSON = r'\{\s*"[^"\n]*"\s*:|\[\s*(\{\s*"|\[\s*"|"[^"\n]*",)'
_TRANSCRIPT = r"@(UTF8|Begin)\s|WEBVTT|[0-9]+\s+[0-9:,]+ --> "


def known_by(*suffixes: str, opening: str = "(?!)") -> Callable[[InputFile], bool]:
    """A `detect` that goes by a file's name, or by a pattern for its first characters."""
    return lambda file: (
        file.suffix in suffixes or bool(re.match(opening, file.opening.lstrip(), re.DOTALL))
    )


TEXT = Format("plain text", lambda file: True, read_sentence_lines, suffixes=(".txt",))
TABLE = Format(
    "a table",
    lambda file: file.suffix in (".csv", ".tsv") or looks_like(file) == "table",
    read_passages=tables.read_table,
    read_text=tables.lines_in_table,
    write=tables.write_table,
    suffixes=(".csv", ".tsv"),
    is_annotated=tables.is_annotated,
)
CONLLU = Format(
    "CoNLL-U",
    lambda file: is_named_conllu(file.path) or looks_like(file) == "numbered",
    lambda file, options: read_blocks(file),
    write=lambda path, sentences, source, options: write_conllu(path, sentences),
    suffixes=CONLLU_SUFFIXES,
    answers=get_args(Answers),
)
CONLL2003 = Format(
    "a word a line",
    lambda file: conll2003.Conll2003.of(file) is not None,
    conll2003.read_conll2003,
    read_text=conll2003.text_in_conll2003,
    write=conll2003.write_conll2003,
    answers=("tags", "entities"),
)
JSON_GRAPHS = Format("JSON", known_by(".json", opening=_JSON), read_graphs, answers=("graphs",))
TOOLBOX = Format(
    "a Toolbox file",
    known_by(opening=r"\\_sh |\\\w+[^\n]*\s+\\\w+\s"),
    read_passages=toolbox.read_toolbox,
    write=toolbox.write_toolbox,
)
FLEX = Format(
    "FLEx text",
    known_by(".flextext", opening=r"<(\?xml|document).*<interlinear-text"),
    read_passages=flex.read_flex,
    write=flex.write_flex,
    suffixes=(".flextext",),
)
ELAN = Format(
    "an ELAN file",
    known_by(".eaf", opening=r"(<\?xml.*)?<ANNOTATION_DOCUMENT"),
    read_passages=elan.read_elan,
    write=elan.write_elan,
    suffixes=(".eaf",),
)
TEXTGRID = Format(
    "a TextGrid",
    known_by(".textgrid", opening='File type = "ooTextFile'),
    read_passages=textgrid.read_textgrid,
    write=textgrid.write_textgrid,
    suffixes=(".textgrid",),
)
WORKBOOK = Format(
    "a workbook",
    known_by(".xlsx"),
    read_passages=workbooks.read_workbook,
    write=workbooks.write_workbook,
    suffixes=(".xlsx",),
    is_annotated=workbooks.is_annotated,
)
XML = Format("XML or HTML", known_by(opening=_XML))
ZIP = Format("a zip", known_by(".zip", opening=rf"(?!{_OFFICE})PK\x03\x04"), suffixes=(".zip",))
DOCUMENTS = (
    XML,
    Format("RTF", known_by(opening=r"\{\\rtf")),
    Format("a PDF", known_by(opening="%PDF-")),
    Format(
        "a Word or spreadsheet document",
        known_by(*_OFFICE_SUFFIXES, opening=_OFFICE),
        suffixes=_OFFICE_SUFFIXES,
    ),
)
_OTHERS = (
    Format("JSON Lines", known_by(".jsonl"), read_text=lines_in_data_set, suffixes=(".jsonl",)),
    Format(
        "a table in Parquet",
        known_by(".parquet"),
        read_parquet,
        read_text=lines_in_data_set,
        answers=CONLLU.answers,
    ),
)
# The last is asked first, so a newly registered one comes before all of these.
FORMATS = Registry[Format]("format", TEXT, TABLE, CONLLU, CONLL2003, JSON_GRAPHS)
FORMATS.register(Format("a transcript with times or tiers", known_by(opening=_TRANSCRIPT)))
FORMATS.register(TOOLBOX, *DOCUMENTS, FLEX, ELAN, TEXTGRID, WORKBOOK, *_OTHERS, ZIP)


def format_of(file: InputFile) -> Format:
    return next(each for each in reversed(FORMATS.values()) if each.detect(file))


def is_interlinear(file: InputFile) -> bool:
    found = format_of(file)
    try:
        return bool(found.read_passages) and found.is_annotated(file)
    except InputError:  # such as a workbook with a password
        return False


def format_named_by(path: Path) -> Format | None:
    return next((x for x in reversed(FORMATS.values()) if suffix_of(path) in x.suffixes), None)


def may_be_running_text(file: InputFile) -> bool:
    """Short or numbered lines may be taken for a format of tokenised words."""
    if looks_like(file) in (None, "table") or format_of(file) not in (TEXT, CONLL2003, CONLLU):
        return False
    return not any(line.count("\t") == len(COLUMNS) - 1 for line in file.first_lines[:100])
