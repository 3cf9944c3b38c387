"""A sentence a row, in CSV or in a workbook. CLDF's table of examples is one."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from depspectrum.common.errors import InputError, unknown
from depspectrum.config.treebanks import USUAL_COLUMN
from depspectrum.data.formats import model_lines, roles
from depspectrum.data.formats.base import ReadOptions
from depspectrum.data.formats.passages import Passage, add_comment, comment_names
from depspectrum.data.formats.roles import Role

TITLE_LINES = 3  # that may stand above the headings
_BETWEEN_ITEMS = re.compile(r"\t|\\t")  # in CLDF, whose items may have spaces


def has_text(headings: Iterable[str], options: ReadOptions) -> bool:
    named = {roles.plain(x.rpartition("=")[2]) for x in _asked(options)}
    return any(
        roles.plain(x) in named or (roles.role_of(x) == "text" and not options.column)
        for x in headings
    )


def is_annotated(headings: Iterable[str]) -> bool:
    return any(
        model_lines.name_in(x) or roles.role_of(x) in ("glosses", "morphemes") for x in headings
    )


def chosen_columns(headings: Sequence[str], options: ReadOptions, file: object) -> dict[Role, str]:
    if options.column not in (None, USUAL_COLUMN) and not has_text(
        headings, ReadOptions(column=options.column)
    ):
        raise InputError(f"{file}: {unknown('column', options.column, headings)}")
    chosen = roles.chosen_lines(headings, roles.asked_for(_asked(options), headings, file), file)
    if "text" not in chosen:
        raise InputError(
            f"{file} is a table: {unknown('column', USUAL_COLUMN, headings)} Rename the column of "
            f"sentences to {USUAL_COLUMN!r}, or give its name to `--column` or as `column:`."
        )
    if twice := [name for name in chosen.values() if headings.count(name) > 1]:
        raise InputError(f"{file} has two columns called {twice[0]!r}. Rename one.")
    return chosen


def passages_of(
    headings: Sequence[str],
    rows: Iterable[tuple[int, Sequence[str]]],
    options: ReadOptions,
    file: object,
) -> Iterator[Passage]:
    chosen = chosen_columns(headings, options, file)
    roles.announce(file, chosen)
    of_words = {role: headings.index(name) for role, name in roles.of_words(chosen).items()}
    of_model = {name: n for n, x in enumerate(headings) if (name := model_lines.name_in(x))}
    text = headings.index(chosen["text"])
    others = sorted(set(range(len(headings))) - {text, *of_words.values(), *of_model.values()})
    names = comment_names((headings[place] for place in others), chosen)
    for number, cells in rows:
        comments: dict[str, str] = {}
        for name, place in zip(names, others, strict=True):
            add_comment(comments, name, cells[place])
        has_tabs = any(_BETWEEN_ITEMS.search(cells[place]) for place in of_words.values())
        lines = {role: _items(cells[place], has_tabs) for role, place in of_words.items()}
        predicted = {name: model_lines.items_of(name, cells[n]) for name, n in of_model.items()}
        yield Passage(cells[text], number, comments, lines=lines, predicted=predicted)


def model_cells(
    headings: Sequence[str], width: int, lines: Mapping[int, model_lines.ModelLines], top: int
) -> dict[int, dict[int, str]]:
    """By line and column. They go in an earlier model's columns, or after the first `width`."""
    places = {name: n for n, x in enumerate(headings) if (name := model_lines.name_in(x))}
    new = [name for name in model_lines.names_of(lines) if name not in places]
    places |= {name: width + number for number, name in enumerate(new)}
    cells = {
        line: {n: model_lines.as_text(x, own[x]) if x in own else "" for x, n in places.items()}
        for line, own in lines.items()
    }
    return cells | {top: {places[name]: model_lines.PREFIX + name for name in new}}


def _asked(options: ReadOptions) -> list[str]:
    return [
        *([options.column] if options.column not in (None, USUAL_COLUMN) else []),
        *options.tiers,
    ]


def _items(cell: str, has_tabs: bool) -> list[str]:
    return [x.strip() for x in _BETWEEN_ITEMS.split(cell)] if has_tabs and cell else cell.split()
