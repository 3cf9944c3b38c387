"""Toolbox interlinear text: records of fields, each after its marker."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from depspectrum.common.errors import InputError
from depspectrum.data.formats import model_lines, passages, roles
from depspectrum.data.formats.base import ReadOptions
from depspectrum.data.formats.columns import words_by_column
from depspectrum.data.formats.input_files import InputFile, read_lines
from depspectrum.data.formats.lines import placed
from depspectrum.data.formats.passages import Passage
from depspectrum.data.formats.roles import Role
from depspectrum.data.sentences import Sentence

_OPENS_A_RECORD = ("ref", "id")  # the second opens a whole text
_TIMES = ("ELANBegin", "ELANEnd")
_TIME = re.compile(r"(?:(?:(\d{1,3}):)?(\d{1,3}):)?(\d{1,9}(?:\.\d+)?)")

Bundle = dict[Role, tuple[str, str]]  # the marker and the value of each line


class Field(NamedTuple):
    line: int
    marker: str
    value: str


def read_toolbox(file: InputFile, options: ReadOptions) -> Iterator[Passage]:
    """A record without text is a passage without any, so that it is counted."""
    chosen, records = _records(file, options)
    roles.announce(file, {role: f"\\{marker}" for role, marker in chosen.items()})
    return (_passage(record, line, chosen) for line, record in records.items())


def write_toolbox(
    path: Path, sentences: Iterable[Sentence], source: InputFile, options: ReadOptions
) -> None:
    """The model's lines end each record, in columns."""
    content, lines = source.whole(), model_lines.by_passage(sentences)
    rows, newline = content.splitlines(keepends=True), "\r\n" if b"\r\n" in content else "\n"
    for line, record in _records(source, options)[1].items():
        last = record[-1].line - 1
        for field in (each for each in record if model_lines.name_in(each.marker)):
            rows[field.line - 1] = b""
        ended = (
            rows[last]
            if rows[last].endswith((b"\n", b"\r")) or not rows[last]
            else rows[last] + newline.encode()
        )
        rows[last] = ended + "".join(x + newline for x in _in_columns(lines.get(line, {}))).encode()
    path.write_bytes(b"".join(rows))


def fields_of(file: InputFile) -> Iterator[Field]:
    """A line with no marker goes on with the field before it."""
    marker = None
    for number, line in read_lines(InputFile(file.path, file.whole())):
        value = line
        if line.startswith("\\"):
            marker, _, value = re.sub(r"\s", " ", line[1:]).partition(" ")
        if marker and not marker.startswith("_") and line:
            yield Field(number, marker, value)


def _records(
    file: InputFile, options: ReadOptions
) -> tuple[dict[Role, str], dict[int, list[Field]]]:
    """The markers by role, and the records by the line of their text."""
    fields = list(fields_of(file))
    markers = [field.marker for field in fields]
    names = list(dict.fromkeys(markers))
    chosen = roles.chosen_lines(names, roles.asked_for(options.tiers, names, file), file)
    if "text" not in chosen:
        raise InputError(
            f"{file}: name the marker of the text with `--tier`. It has: {', '.join(names)}"
        )
    if chosen["text"] == "t" and "l" in names:  # as in SIGMORPHON's shared task
        chosen.setdefault("translation", "l")
    opening, records = _record_marker(markers, chosen["text"]), dict[int, list[Field]]()
    record: list[Field] = []
    for field in [*fields, Field(0, opening, "")]:
        if field.marker in (opening, *_OPENS_A_RECORD):
            record = record if options.tiers else _with_one_text_marker(record, chosen["text"])
            texts = [each for each in record if each.marker == chosen["text"]]
            if texts or (record and record[0].marker == opening):
                records[(texts or record)[0].line] = record
            record = []
        record.append(field)
    return chosen, records


def _with_one_text_marker(record: list[Field], text: str) -> list[Field]:
    """A file that was put together from several may have `\\tx` here and `\\t` there."""
    markers = [field.marker for field in record]
    own = (
        text if text in markers else next((x for x in markers if roles.role_of(x) == "text"), text)
    )
    return [field._replace(marker=text) if field.marker == own else field for field in record]


def _record_marker(markers: Sequence[str], text: str) -> str:
    """Of those before the first text, the one that comes most often."""
    uses = Counter(markers)
    before = markers[: markers.index(text)]
    return "ref" if "ref" in uses else max(before, key=uses.__getitem__, default=text)


def _passage(record: Sequence[Field], line: int, chosen: Mapping[Role, str]) -> Passage:
    """A long sentence is wrapped, so each marker may come several times."""
    values, predicted = dict[str, str](), dict[str, list[str]]()
    for _, marker, value in record:
        if name := model_lines.name_in(marker):
            predicted.setdefault(name, []).extend(model_lines.items_of(name, value))
        elif value.strip():
            values[marker] = " ".join([*values.get(marker, "").split(), *value.split()])
    text = values.pop(chosen["text"], "")
    lines = {
        role: values.pop(x).split() for role, x in roles.of_words(chosen).items() if x in values
    }
    start, end = (_TIME.fullmatch(values.get(name, "")) for name in _TIMES)
    times = (_milliseconds(start), _milliseconds(end)) if start and end else None
    values = {name: value for name, value in values.items() if not (times and name in _TIMES)}
    comments = dict(zip(passages.comment_names(values, chosen), values.values(), strict=True))
    bundles = _bundles(record, chosen) if lines else []
    in_columns = list(map(words_by_column, bundles))
    if in_columns and all(in_columns):
        words = [word for each in in_columns for word in each]
        return Passage(text, line, comments, times, words, predicted=predicted)
    is_wrapped = sum(len(bundle) > 1 for bundle in bundles) > 1
    misfits = [role for bundle in bundles if is_wrapped for role in _misfits(bundle)]
    return Passage(text, line, comments, times, (), lines, misfits, predicted)


def _bundles(record: Sequence[Field], chosen: Mapping[Role, str]) -> list[Bundle]:
    """Each line of text with those under it. None if a marker comes twice under one."""
    by_marker: dict[str, Role] = {x: role for role, x in roles.of_words(chosen).items()}
    bundles: list[Bundle] = []
    for _, marker, value in record:
        role: Role | None = "text" if marker == chosen["text"] else by_marker.get(marker)
        if role == "text":
            bundles.append({})
        if role and (not bundles or role in bundles[-1]):
            return []
        if role:
            bundles[-1][role] = marker, value
    return bundles


def _misfits(bundle: Bundle) -> list[Role]:
    """One item too few here and one too many there would fit the sentence as a whole."""
    lines = {role: value.split() for role, (_, value) in bundle.items()}
    del lines["text"]
    return placed(bundle["text"][1], lines)[1]


def _in_columns(lines: model_lines.ModelLines) -> Iterator[str]:
    rows = {name: model_lines.as_text(name, items).split(" ") for name, items in lines.items()}
    columns = zip(*(items for name, items in rows.items() if name != model_lines.MARK), strict=True)
    widths, indent = [max(map(len, column)) for column in columns], max(map(len, rows), default=0)
    for name, items in rows.items():
        padded = items if name == model_lines.MARK else map(str.ljust, items, widths)
        yield f"\\{model_lines.PREFIX}{name:{indent}} {' '.join(padded)}".rstrip(" ")


def _milliseconds(time: re.Match[str]) -> int:
    hours, minutes, seconds = (float(part or 0) for part in time.groups())
    return round(1000 * (3600 * hours + 60 * minutes + seconds))
