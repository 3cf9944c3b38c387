"""Morphemes and their glosses as UD writes them: `MSeg=lupe-ta|MGloss=eat-PST`."""

import re
from collections.abc import Sequence
from itertools import pairwise

AFFIX, CLITIC = SIGNS = ("-", "=")
UNKNOWN = "?"  # in place of a gloss, or before one that is a guess
_BOUNDARY = re.compile(r"(?<=[^-=])([-=])(?=[^-=])")


def parts_of(cell: str) -> list[str]:
    """A sign at either end stays, since it leads to another word."""
    return _BOUNDARY.split(cell)[::2]


def signs_of(cell: str) -> list[str]:
    return _BOUNDARY.findall(cell)


def has_unknown(glosses: str) -> bool:
    return any(part[0] == UNKNOWN and UNKNOWN not in part[1:] for part in parts_of(glosses))


def joined(parts: Sequence[str]) -> str:
    """Morphemes or glosses that stand apart, with or without their signs, as one cell."""
    whole = ""
    for part in filter(None, map(str.strip, parts)):
        if whole.endswith(SIGNS) and part.startswith(SIGNS):
            part = part[1:]
        elif whole and not whole.endswith(SIGNS) and not part.startswith(SIGNS):
            whole += AFFIX
        whole += part
    return whole


def joined_in_step(morphemes: Sequence[str], labels: Sequence[str]) -> tuple[str, str]:
    """Two cells with the same signs, which either line may have given."""
    if len(morphemes) == 1 and not (morphemes[0].startswith(SIGNS) or morphemes[0].endswith(SIGNS)):
        return morphemes[0], labels[0]
    upper, lower = [], []
    for morpheme, label in zip(morphemes, labels, strict=True):
        if not (form := morpheme.strip("-=")) and morpheme:  # a sign that stands alone
            upper.append(morpheme)
            lower.append(morpheme)
            continue
        before = next((x[0] for x in (morpheme, label) if x.startswith(SIGNS)), "")
        after = next((x[-1] for x in (morpheme, label) if x[1:].endswith(SIGNS)), "")
        label = label.strip("-=") or UNKNOWN
        if len(morphemes) > 1 and len(parts_of(label)) > len(parts_of(form)):
            label = _BOUNDARY.sub(".", label)
        upper.append(f"{before}{form or '∅'}{after}")
        lower.append(f"{before}{label}{after}")
    return joined(upper), joined(lower)


def whole_words(morphemes: Sequence[str], signs: tuple[str, ...] = SIGNS) -> list[slice]:
    """An affix or a clitic has its sign on the side of its word."""
    pairs = enumerate(pairwise(morphemes), start=1)
    starts = [n for n, (a, b) in pairs if not (a.endswith(signs) or b.startswith(signs))]
    return [slice(*ends) for ends in pairwise([0, *starts, len(morphemes)])] if morphemes else []


def unsegmented(morphemes: str) -> str:
    """Without boundaries, nor the brackets of an infix."""
    plain = re.sub(r"[-=~]", "", morphemes)
    return (plain if plain.startswith("<<") else re.sub(r"<(\w+)>", r"\1", plain)) or morphemes
