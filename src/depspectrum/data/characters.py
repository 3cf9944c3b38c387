"""Characters that a model never saw, or that a treebank writes in two ways."""

import unicodedata
from collections import Counter
from collections.abc import Collection

from depspectrum.data.sentences import Sentence, composed

# In each, the characters that keyboards and word processors put in each other's place.
_LOOK_ALIKES = (
    *("'’‘ʼʻʾʿ`´′ꞌ‛", '"“”„‟″', "-‐‑‒–—−", ":ː꞉∶", "!ǃ", "|ǀ", "ɛεє", "ƐԐ", "əǝә", "ŋη", "ɣγ"),
    *("gɡ", "aаɑα", "eе", "oоο", "cс", "pр", "xх", "yу", "iіı", "jј", "șş", "țţ", "ȘŞ", "ȚŢ"),
    *("ɗđ", "ÐĐƉ", "ẹȩ", "یي", "کك", "\u0323\u0329"),
)
_NAMED = 10


def letters_of(sentence: Sentence, lemmas: bool = False) -> str:
    read = sentence.lemmatised() if lemmas else sentence
    return "".join(map(composed, read.forms))


def look_alikes(character: str, known: Collection[str]) -> list[str]:
    alike = [other for group in _LOOK_ALIKES if character in group for other in group]
    alike.append(unicodedata.normalize("NFKC", character))
    return [other for other in dict.fromkeys(alike) if other != character and other in known]


def character_name(character: str) -> str:
    return f"{character!r} (U+{ord(character):04X})"


def unseen_in_words(counts: Counter[str], known: Collection[str]) -> str:
    """Empty if there are none. Those with a look-alike come first, since they can be mended."""
    known = set(known)
    unseen = [
        character for character, _ in counts.most_common() if known and character not in known
    ]
    unseen.sort(key=lambda character: not look_alikes(character, known))
    parts = []
    for character in unseen[:_NAMED]:
        times = "once" if counts[character] == 1 else f"{counts[character]:,} times"
        part = f"{character_name(character)} {times}"
        if alike := look_alikes(character, known):
            part += f", where training had {' or '.join(map(character_name, alike))}"
        parts.append(part)
    if len(unseen) > _NAMED:
        parts.append(f"and {len(unseen) - _NAMED:,} more")
    return f"training never saw these characters: {'; '.join(parts)}" if parts else ""
