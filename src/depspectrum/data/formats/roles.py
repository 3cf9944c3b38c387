"""What a tier, a marker or a column holds, by its name or by `--tier ROLE=NAME`."""

import logging
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal

from depspectrum.common.errors import InputError, unknown
from depspectrum.common.wording import listed

log = logging.getLogger(__name__)

Role = Literal["id", "translation", "glosses", "tags", "lemmas", "morphemes", "words", "text"]
# In `utterance_id` or `word_gloss`, the earlier role decides. Within one, the earlier name wins.
_NAMES: Mapping[Role, Sequence[str]] = {
    "id": ("ref", "id", "reference", "sent_id", "sentence_id", "segnum"),
    "translation": ("ft", "fe", "translation", "free_translation", "translated_text", "english"),
    "glosses": ("ge", "gl", "gloss", "glosses", "gls", "g", "gn"),
    "tags": ("ps", "pos", "upos", "xpos", "tag", "tags", "part_of_speech", "rx", "p", "msa"),
    "lemmas": ("lemma", "lemmas", "lem", "cf"),
    "morphemes": ("mb", "morphemes", "morpheme", "morphs", "morph", "segmentation", "mseg", "m"),
    "words": ("wd", "mot", "words", "word", "analyzed_word", "wrd", "tokens"),
    "text": (
        *("tx", "text", "t", "txt", "transcription", "primary_text", "utterance", "utterances"),
        *("sentence", "sentences", "orth", "orthography", "trs", "phrase"),
    ),
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names}
_OF_WORDS: tuple[Role, ...] = ("words", "morphemes", "glosses", "tags", "lemmas")


def role_of(name: str) -> Role | None:
    return _ROLES.get(plain(name))


def role_within(name: str) -> Role | None:
    """Also for a name such as ft-eng. A single letter says nothing there."""
    found = {_ROLES.get(piece) for piece in plain(name).split("_") if piece[1:]}
    return role_of(name) or next((role for role in _NAMES if role in found), None)


def rank(name: str) -> int:
    role = role_of(name)
    return _NAMES[role].index(plain(name)) if role else len(_ROLES)


def asked_for(options: Iterable[str], names: Collection[str], file: object) -> dict[str, Role]:
    """By name. One that is given without a role has the text."""
    asked: dict[str, Role] = {}
    for option in options:
        given, equals, name = ("", "", option) if option in names else option.rpartition("=")
        if not (role := role_of(given) if equals else "text"):
            raise InputError(f"--tier {option}: {unknown('role', given, _NAMES)}")
        name = name.removeprefix("\\")
        alike = [each for each in names if plain(each) == plain(name)]
        if name not in names and len(alike) != 1:
            raise InputError(f"{file}: {unknown('tier', name, names)}")
        asked[name if name in names else alike[0]] = role
    return asked


def chosen_lines(names: Sequence[str], asked: Mapping[str, Role], file: object) -> dict[Role, str]:
    """For markers or columns, which have no structure to go by."""
    chosen: dict[Role, str] = {}
    for role in _NAMES:
        own = [name for name in asked if asked[name] == role]
        if own[1:]:
            raise InputError(f"{file}: give `--tier` one name for the {role}, not {listed(own)}")
        usual = sorted((x for x in names if role_of(x) == role and x not in asked), key=rank)
        if own or usual:
            chosen[role] = (own or usual)[0]
    return chosen


def of_words(chosen: Mapping[Role, str]) -> dict[Role, str]:
    return {role: name for role, name in chosen.items() if role in _OF_WORDS}


def ambiguous(file: object, role: Role, names: Iterable[str]) -> InputError:
    return InputError(
        f"{file}: {listed(names)} may each have the {role}. Name the one that does, with "
        f"`--tier {role}=NAME`."
    )


def announce(file: object, chosen: Mapping[Role, str]) -> None:
    parts = (f"{role} from {chosen[role]}" for role in reversed(list(_NAMES)) if role in chosen)
    log.info("%s: %s", file, ", ".join(parts))


def plain(name: str) -> str:
    """Without its case, and with `_` for whatever parts its words."""
    kept = (x if x.isalnum() or unicodedata.category(x)[0] == "M" else " " for x in name.lower())
    return "_".join("".join(kept).split()) or "note"
