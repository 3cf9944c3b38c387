"""Praat's TextGrid, in its long or its short text form."""

import codecs
import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from depspectrum.common.errors import InputError
from depspectrum.data.formats import model_lines
from depspectrum.data.formats.base import ReadOptions
from depspectrum.data.formats.input_files import InputFile
from depspectrum.data.formats.passages import Passage
from depspectrum.data.formats.tier_passages import TieredText
from depspectrum.data.formats.tiers import Annotation, Tier
from depspectrum.data.sentences import FORM, Sentence

log = logging.getLogger(__name__)

# Praat reads only the quoted texts and the numbers that stand free.
_VALUE = re.compile(r'"((?:[^"]|"")*+)"|![^\n]*|(?<![^\s=])(-?[0-9][0-9.eE+-]*)(?!\S)')


@dataclass
class _Grid:
    text: str
    encoding: str
    edges: tuple[str, str]  # in seconds, as they are written
    count: tuple[int, int]  # where the number of tiers stands in the text
    tiers: dict[Tier, tuple[int, int]]  # each with where it ends the one before, and itself
    seconds: dict[Annotation, tuple[str, str]]


def read_textgrid(file: InputFile, options: ReadOptions) -> Iterator[Passage]:
    tiers = list(_grid(file).tiers)
    text = TieredText(tiers, options.tiers, file)
    predicted = defaultdict[Annotation, dict[str, list[str]]](dict)
    for tier in (each for each in tiers if model_lines.name_in(each.name)):
        name = model_lines.name_in(tier.name) or ""
        own = [x for x, _ in text.sentences if tier.speaker in (x.tier.speaker, x.tier.name)]
        for each in tier.annotations if own else ():
            if (sentence := each.most_overlapped(own)) and name not in predicted[sentence]:
                predicted[sentence][name] = model_lines.items_of(name, each.value)
            elif name == FORM:
                log.warning("%s: the model's lines at %s ms go with no sentence", file, each.start)
    return text.passages(predicted)


def write_textgrid(
    path: Path, sentences: Iterable[Sentence], source: InputFile, options: ReadOptions
) -> None:
    """Each of the model's tiers has a line for each sentence."""
    grid, lines = _grid(source), model_lines.by_passage(sentences)
    text = TieredText(list(grid.tiers), options.tiers, source)
    own = [span for tier, span in grid.tiers.items() if not model_lines.name_in(tier.name)]
    blocks = [grid.text[start:end] for start, end in own]
    numbered = list(enumerate((sentence for sentence, _ in text.sentences), start=1))
    for level in dict.fromkeys(sentence.tier for _, sentence in numbered):
        for name in model_lines.names_of(lines):
            spans = [
                (*grid.seconds[each], model_lines.as_text(name, lines[number][name]))
                for number, each in numbered
                if each.tier is level and name in lines.get(number, {})
            ]
            title = model_lines.PREFIX + name + text.suffix_of(level)
            blocks.append(_tier(grid, len(blocks) + 1, title, spans))
    written = f"{grid.text[: grid.count[0]]}{len(blocks)}{''.join(blocks)}\n"
    if "\r\n" in grid.text:
        written = re.sub(r"\r?\n", "\r\n", written)
    path.write_bytes(written.encode(grid.encoding))


def _grid(file: InputFile) -> _Grid:
    content = file.whole()
    # Praat saves UTF-16 as soon as a text has a letter outside Latin-1.
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = "utf-16" if is_wide else "utf-8"
    try:
        text = content.decode(encoding)
        values = (found for found in _VALUE.finditer(text) if found.lastindex)
        *_, start, end, last = (next(values) for _ in range(5))
        grid = _Grid(text, encoding, (start[2], end[2]), last.span(), {}, {})
        for _ in range(int(last[2])):
            begins = last.end()
            kind, name, _, _, last = [next(values) for _ in range(5)]
            tier = Tier(name[1].replace('""', '"'))
            for _ in range(int(last[2])):
                *edges, last = [next(values) for _ in range(3 if kind[1] == "IntervalTier" else 2)]
                times = round(1000 * float(edges[0][2])), round(1000 * float(edges[-1][2]))
                if value := last[1].replace('""', '"').strip():
                    tier.annotations.append(Annotation(tier, value, times, times[0]))
                    grid.seconds[tier.annotations[-1]] = edges[0][2], edges[-1][2]
            grid.tiers[tier] = begins, last.end()
    except (ValueError, TypeError, AttributeError, RuntimeError, StopIteration, OverflowError):
        raise InputError(
            f"{file} is no whole TextGrid in Unicode. In Praat, set the text writing preferences "
            "to UTF-8, and save it again as a text file."
        ) from None
    return grid


def _tier(grid: _Grid, number: int, name: str, spans: list[tuple[str, str, str]]) -> str:
    """Praat wants the gaps between the sentences as intervals too."""
    intervals, (reached, last) = [], grid.edges
    for start, end, value in (*spans, (last, last, "")):
        intervals += [(reached, start, "")] if float(reached) < float(start) else []
        intervals += [(start, end, value)] if value else []
        reached = end
    rows = [
        (1, f"item [{number}]:", ""),
        (2, "class = ", '"IntervalTier"'),
        (2, "name = ", _quoted(name)),
    ]
    rows += [(2, "xmin = ", grid.edges[0]), (2, "xmax = ", last)]
    rows.append((2, "intervals: size = ", str(len(intervals))))
    for place, (start, end, value) in enumerate(intervals, start=1):
        rows += [(2, f"intervals [{place}]:", ""), (3, "xmin = ", start), (3, "xmax = ", end)]
        rows.append((3, "text = ", _quoted(value)))
    if "xmin" not in grid.text[: grid.count[0]]:
        return "".join(f"\n{value}" for _, _, value in rows if value)
    return "".join(f"\n{'    ' * depth}{label}{value}" for depth, label, value in rows)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
