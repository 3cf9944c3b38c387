"""Lines of morphemes, glosses or tags under a text, whose items are tied to it by order alone."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from depspectrum.data.formats.passages import Lines, Word, word_of
from depspectrum.data.formats.roles import Role
from depspectrum.data.morphemes import AFFIX, SIGNS, joined, unsegmented, whole_words
from depspectrum.data.sentences import MORPHEMES, word_key

_SILENT = re.compile(r"#+|%|0(_\w+)?")  # a clause's edge or a zero, as GRAID writes them
_PUNCTUATION = '.,;:!?"«»“”„()[]…¿¡。，！？،؟।።'
_PLAINLY_ALIKE, _LEAD = 0.75, 0.25


def placed(text: str, lines: Lines) -> tuple[list[Word], list[Role]]:
    """The words, and the lines that do not fit them one for one. No words if none fits."""
    chunks = text.split()
    lines = _without_silent_items(lines, chunks)
    if "words" in lines and "morphemes" in lines:
        chunks = list(lines["words"])
        lines = {role: items for role, items in lines.items() if role != "words"}
    analysed = lines.get("morphemes") or lines.get("words")
    if analysed:
        groups, forms, places = _tied_to_text(chunks, analysed, "words" in lines)
    else:
        leading = lines.get("glosses") or next(iter(lines.values()), ())
        fitting = (
            x for x in _with_and_without_signs(chunks) if _fits(leading, [chunks[n] for n in x])
        )
        groups, forms, places = [], chunks, next(fitting, [])
    parts: dict[Role, list[Sequence[str]]] = {}
    for role, items in lines.items():
        is_in_step = analysed and len(items) == len(analysed) and _agree(analysed, items)
        if cuts := groups if is_in_step else _cut(items, len(places)):
            parts["morphemes" if items is analysed else role] = [items[cut] for cut in cuts]
    words = [Word(form) for form in forms] if parts else []
    for number, place in enumerate(places if parts else ()):
        words[place] = word_of(forms[place], {role: parts[role][number] for role in parts}, {})
    unplaced = [role for role in lines if role not in parts and lines[role] is not analysed]
    return with_punctuation_apart(words), unplaced


def is_silent(form: str, gloss: str, chunks: Sequence[str]) -> bool:
    return bool(_SILENT.fullmatch(form) and _SILENT.fullmatch(gloss or form)) and form not in chunks


def with_punctuation_apart(words: Sequence[Word]) -> list[Word]:
    """For words that were cut at spaces. What their morphemes or glosses have too is theirs."""
    found = []
    for word in words:
        own = "".join(value for name, value in word.cells.items() if name == MORPHEMES)
        own += "".join(x[0] + x[-1] for x in word.cells.values() if x.strip("?"))
        signs = "".join(sign for sign in _PUNCTUATION if sign not in own)
        core = word.form.strip(signs if own else signs.replace(":", ""))  # which may mark length
        before, _, after = word.form.partition(core) if core else ("", "", "")
        runs = (re.findall(r"\.+|.", each) for each in (before, after))
        first, last = ([Word(sign) for sign in run] for run in runs)
        found += [*first, word._replace(form=core or word.form), *last]
    return found


def _without_silent_items(lines: Lines, chunks: Sequence[str]) -> Lines:
    leading = lines.get("words") or lines.get("morphemes") or lines.get("glosses") or []
    glosses = lines.get("glosses", ())
    pairs = zip(leading, glosses if len(glosses) == len(leading) else leading, strict=True)
    kept = [n for n, pair in enumerate(pairs) if not is_silent(*pair, chunks)]
    lines = {
        x: [own[n] for n in kept] if len(own) == len(leading) else own for x, own in lines.items()
    }
    return {role: items for role, items in lines.items() if items}


def _tied_to_text(
    chunks: Sequence[str], analysed: Sequence[str], are_words: bool
) -> tuple[list[slice], Sequence[str], Sequence[int]]:
    """Each word's items, all the forms, and which of those have items.

    Where the text has other words than the analysis, the analysis spells them.
    """
    alone = [slice(n, n + 1) for n in range(len(analysed))]
    readings = [alone] if are_words else [whole_words(analysed), whole_words(analysed, (AFFIX,))]
    for groups in (*readings, alone):
        spelt = [unsegmented(joined(analysed[group])) for group in groups]
        for places in _with_and_without_signs(chunks):
            if len(places) == len(groups) and not _is_shifted([chunks[n] for n in places], spelt):
                return groups, chunks, places
    forms = [unsegmented(joined(analysed[group])) for group in readings[-1]]
    return readings[-1], forms, range(len(forms))


def _with_and_without_signs(chunks: Sequence[str]) -> Iterator[list[int]]:
    yield list(range(len(chunks)))
    yield [n for n, chunk in enumerate(chunks) if any(map(str.isalnum, chunk))]


def _is_shifted(chunks: Sequence[str], spelt: Sequence[str]) -> bool:
    """As many items as words may be chance, and then some word looks like its neighbour's."""
    for place, chunk in enumerate(chunks):
        if (own := _likeness(chunk, spelt[place])) < _PLAINLY_ALIKE:
            near = max(_likeness(chunk, each) for each in spelt[max(0, place - 1) : place + 2])
            if near >= max(_PLAINLY_ALIKE, own + _LEAD):
                return True
    return False


def _likeness(a: str, b: str) -> float:
    a, b = (word_key(x.strip(_PUNCTUATION) or x)[:100] for x in (a, b))
    return 1 if a == b else SequenceMatcher(None, a, b).ratio()


def _cut(items: Sequence[str], words: int) -> list[slice]:
    """Into so many words, if it can be. An affix never stands for a word."""
    readings = [whole_words(items), whole_words(items, (AFFIX,))]
    if all(item.strip(AFFIX) in (item, "") for item in items):
        readings.append([slice(n, n + 1) for n in range(len(items))])
    return next((groups for groups in readings if len(groups) == words), [])


def _fits(items: Sequence[str], chunks: Sequence[str]) -> bool:
    """A stem's gloss on a punctuation mark shows that the numbers agree only by chance."""
    pairs = list(zip(_cut(items, len(chunks)), chunks, strict=False))
    on_signs = ("".join(items[cut]) for cut, x in pairs if not any(map(str.isalnum, x)))
    return bool(pairs) and all(item == item.upper() for item in on_signs)


def _agree(morphemes: Sequence[str], items: Sequence[str]) -> bool:
    """Whether no item has an affix's sign where its morpheme, unlike others, has none."""
    has_signs = [x.startswith(SIGNS) or x.endswith(SIGNS) for x in morphemes]
    pairs = zip(has_signs, items, strict=True)
    return not any(has_signs) or all(own or x.strip(AFFIX) in (x, "") for own, x in pairs)
