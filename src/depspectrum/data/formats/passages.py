"""One sentence of a linguist's file, with all that the file says about it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from typing import NamedTuple

from depspectrum.data.formats.roles import Role, plain, role_of
from depspectrum.data.marks import CORRECTIONS, KEPT, MARK
from depspectrum.data.morphemes import SIGNS, joined, joined_in_step
from depspectrum.data.sentences import GLOSS, LEMMA, MORPHEME_GLOSSES, MORPHEMES, XPOS

SENT_ID, SPEAKER, SOUND, TRANSLATION = "sent_id", "speaker_id", "sound_url", "text_en"
MORPHEME_TAGS = "MPos"  # a key of MISC

_USUAL_NAMES: Mapping[Role | None, str] = {"id": SENT_ID, "translation": TRANSLATION}
_SPEAKERS = ("speaker", "participant", "elanparticipant")
# These would say whose tree it is, or stand in for what `parse` writes itself.
_TAKEN = ("text", "user_id", "timestamp", "generator", "validated_by", MARK, KEPT, CORRECTIONS)
_TWO_LETTERS = {"eng": "en", "fra": "fr", "spa": "es", "por": "pt", "deu": "de", "rus": "ru"}
_NOT_DONE = re.compile(r"\*{3,}")  # as Toolbox, FLEx and DoReCo write it

Times = tuple[int, int]  # in milliseconds
Lines = Mapping[Role, Sequence[str]]


class Word(NamedTuple):
    form: str
    cells: Mapping[str, str] = {}  # by column, or key of MISC
    times: Times | None = None


@dataclass(frozen=True)
class Passage:
    text: str
    line: int  # in XML, its number among the passages. No two of a file have the same
    comments: dict[str, str] = field(default_factory=dict)
    times: Times | None = None
    words: Sequence[Word] = ()  # where the file ties its annotation to words
    lines: Lines = field(default_factory=dict)  # where only their order does
    misfits: Sequence[Role] = ()  # of those lines, the ones that are known not to fit
    predicted: Mapping[str, Sequence[str]] = field(default_factory=dict)  # see `model_lines`


def word_of(form: str, parts: Lines, own: Mapping[str, str], times: Times | None = None) -> Word:
    """`parts` has an item for each morpheme, and `own` has the cells of the word as a whole."""
    morphemes, glosses, tags, lemmas = (
        [cell(item) for item in parts.get(role, ())]
        for role in ("morphemes", "glosses", "tags", "lemmas")
    )
    cells = {MORPHEMES: joined(morphemes), GLOSS: joined(glosses)}
    if any(morphemes) and any(glosses) and len(glosses) == len(morphemes):
        cells[MORPHEMES], cells[MORPHEME_GLOSSES] = joined_in_step(morphemes, glosses)
        cells[GLOSS] = cells[MORPHEME_GLOSSES]
    stems = [n for n, x in enumerate(morphemes) if not (x.startswith(SIGNS) or x.endswith(SIGNS))]
    for column, items in ((XPOS, tags), (LEMMA, lemmas)):
        is_by_morpheme = stems and len(items) == len(morphemes)
        cells[column] = items[stems[0]] if is_by_morpheme else joined(items)
    if any(tags) and len(tags) == len(morphemes) > 1:
        cells[MORPHEME_TAGS] = joined_in_step(morphemes, tags)[1]
    cells |= {column: value for column, given in own.items() if (value := cell(given))}
    cells[XPOS] = cells[XPOS].replace(" ", "_")
    return Word(" ".join(form.split()), {name: x for name, x in cells.items() if x}, times)


def cell(value: str) -> str:
    """As CoNLL-U can hold it."""
    value = " ".join(value.replace("|", "/").split())
    return "" if _NOT_DONE.fullmatch(value.strip("-=")) else value


def comment_name(name: str, language: str | None = None) -> str:
    """For a column, tier or marker. A translation is taken to be English unless it says."""
    own = plain(name)
    usual = _USUAL_NAMES.get(role_of(name), f"source_{own}" if own in _TAKEN else own)
    if usual == TRANSLATION and language and language != "und":
        return f"text_{plain(_TWO_LETTERS.get(language, language))}"
    return SPEAKER if own in _SPEAKERS else usual


def comment_names(names: Iterable[str], chosen: Mapping[Role, str]) -> list[str]:
    """No two are the same."""
    given = {name: _USUAL_NAMES[role] for role, name in chosen.items() if role in _USUAL_NAMES}
    found: list[str] = []
    for name in names:
        numbered = (f"{plain(name)}_{number}" for number in count(2))
        own = [] if plain(name) in _TAKEN else [plain(name)]
        free = (x for x in chain([comment_name(name)], own, numbered) if x not in given.values())
        found.append(given.get(name) or next(x for x in free if x not in found))
    return found


def add_comment(comments: dict[str, str], name: str, value: str) -> None:
    if (value := " ".join(value.split())) and not _NOT_DONE.fullmatch(value):
        comments[name] = f"{comments[name]} {value}" if name in comments else value
