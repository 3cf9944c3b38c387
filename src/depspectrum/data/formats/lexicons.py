"""A dictionary's morphemes with their glosses, from LIFT, Toolbox or a table."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from depspectrum.common.errors import InputError
from depspectrum.data.formats import registry, roles, tables, workbooks
from depspectrum.data.formats.input_files import InputFile
from depspectrum.data.formats.passages import cell
from depspectrum.data.formats.toolbox import fields_of
from depspectrum.data.formats.xml_files import xml_root
from depspectrum.data.morphemes import parts_of

_FORMS = ("lx", "form", "morpheme", "lexeme", "headword", "lemma", "word", "stem")
_OTHER_FORMS = ("a", "va")  # Toolbox's alternate forms and variants


def read_lexicon(path: Path) -> list[tuple[str, str]]:
    """Each form with each of its glosses, in which a dot stands for a space or a hyphen."""
    file = InputFile(path)
    found = registry.format_of(file)
    if found is registry.XML:
        pairs = _of_lift(file)
    elif found is registry.TOOLBOX:
        pairs = _of_fields((field.marker, field.value) for field in fields_of(file))
    elif found in (registry.TABLE, registry.WORKBOOK):
        grid = (workbooks if found is registry.WORKBOOK else tables).grid_of(file)
        pairs = _of_rows(grid)
    else:
        raise found.refusal(file, "Give a lexicon as LIFT, Toolbox, CSV or a workbook.")
    entries = {
        (cell(form).strip("-="), ".".join(parts_of(".".join(cell(sense).strip("-=").split()))))
        for form, glosses in pairs
        for sense in glosses.split(";")
    }
    if not (usable := sorted(x for x in entries if all(x) and not parts_of(x[0])[1:])):
        raise InputError(
            f"{path} has no entry with a form and a gloss. A table needs the columns `form` and "
            "`gloss`, and a Toolbox file the markers \\lx and \\ge."
        )
    return usable


def _of_lift(file: InputFile) -> Iterator[tuple[str, str]]:
    root = xml_root(file, "FLEx")
    languages = Counter(gloss.get("lang") for gloss in root.iter("gloss"))
    for entry in root.iter("entry"):
        glosses = [
            x for x in entry.iter("gloss") if x.get("lang") == languages.most_common(1)[0][0]
        ]
        for form in entry.xpath("(lexical-unit | variant)/form"):
            yield from ((form.findtext("text", ""), x.findtext("text", "")) for x in glosses)


def _of_fields(fields: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    entries: list[dict[str, list[str]]] = []
    for marker, value in fields:
        if marker in ("lx", "se"):
            entries.append({"lx": [value]})
        elif entries:
            entries[-1].setdefault("lx" if marker in _OTHER_FORMS else marker, []).append(value)
    markers = {x for entry in entries for x in entry if roles.role_of(x) == "glosses"}
    chosen = min(markers, key=roles.rank, default="")
    return ((form, x) for entry in entries for form in entry["lx"] for x in entry.get(chosen, ()))


def _of_rows(grid: list[list[str]]) -> Iterator[tuple[str, str]]:
    for top, row in enumerate(grid[:4]):
        names = list(map(roles.plain, row))
        forms = [names.index(name) for name in _FORMS if name in names]
        glosses = [
            n for n, x in enumerate(names) if roles.role_of(x) == "glosses" or x == "meaning"
        ]
        if forms and glosses:
            filled = (cells for cells in grid[top + 1 :] if len(cells) > max(forms[0], glosses[0]))
            return ((cells[forms[0]], cells[glosses[0]]) for cells in filled)
    return iter(())
