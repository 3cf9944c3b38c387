"""Which tiers have a speaker's sentences, words, morphemes and glosses."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from depspectrum.common.errors import InputError
from depspectrum.data.formats import roles
from depspectrum.data.formats.roles import Role
from depspectrum.data.formats.tiers import Tier, nest_by_time
from depspectrum.data.morphemes import SIGNS

_SAMPLE = 200  # annotations
_LABEL = re.compile(r"[A-Z]{2}|[123][A-Za-z]")  # as in PST or 3sg
_OF_WORDS: tuple[Role, ...] = ("morphemes", "glosses", "tags", "lemmas")


@dataclass(frozen=True)
class Layout:
    sentences: Tier  # whose annotations are one a sentence
    text: Tier | None
    words: Tier | None
    of_sentences: dict[Role, Tier]  # whose items go with the words only by their order
    of_words: dict[Role, Tier]
    of_morphemes: dict[Role, Tier]


class TierChoice:
    """Names come first, and the tiers' structure and content decide what they leave open."""

    def __init__(self, tiers: Sequence[Tier], options: Sequence[str], file: object) -> None:
        names = {name for tier in tiers for name in (tier.name, tier.kind)}
        asked, self.file = roles.asked_for(options, names, file), file
        self.asked = {x: role for x in tiers if (role := asked.get(x.name) or asked.get(x.kind))}
        self.roles = {tier: self.asked.get(tier, tier.role) for tier in tiers}
        nest_by_time(tiers, self.roles)
        self.tiers = [tier for tier in tiers if tier.values or tier in self.asked]

    def layouts(self) -> list[Layout]:
        return list(map(self._layout, self._text_tiers()))

    def _text_tiers(self) -> list[Tier]:
        if asked := [tier for tier in self.asked if self.asked[tier] == "text"]:
            return asked
        nameless = [x for x in self.tiers if not self.roles[x] and not _has_ids(x)]
        on_top = [x for x in nameless if not x.level.parent]
        on_top = [x for x in on_top if x.speaker] or on_top
        found = (
            [x for x in self.tiers if self.roles[x] == "text"]
            or [x for x in on_top if roles.role_within(x.type_name) == "text"]
            or [x for x in on_top if any(self._spells(words, x) for words in self._under(x))]
            or on_top
            or [x for x in self.tiers if self.roles[x] == "words"]
        )
        if not found:
            held = ", ".join(sorted({tier.kind for tier in self.tiers})) or "none"
            raise InputError(
                f"{self.file}: name the tier of the text with `--tier`. It has: {held}"
            )
        chosen = []
        for speaker in dict.fromkeys(tier.speaker for tier in found):
            own = [tier for tier in found if tier.speaker == speaker]
            own = [x for x in own if x.level.parent is None or not _has_words(x)] or own
            own = [x for x in own if roles.role_of(x.kind)] or own
            if len({tier.kind for tier in own}) > 1:
                raise roles.ambiguous(self.file, "text", sorted({tier.kind for tier in own}))
            chosen += own
        return chosen

    def _layout(self, text: Tier) -> Layout:
        level, words = text.level, None
        is_spelt_out = self.roles[text] == "words" or not any(x.times for x in level.annotations)
        if level.parent and _has_words(text) and (is_spelt_out or self._under(text)):
            level, words = level.parent.level, text
        else:
            below = [x for x in self.tiers if x.level in self._under(text)]
            words = self._one("words", below, lambda x: x.divides and self._spells(x, text))
            words = words or self._one("text", [x for x in below if _has_words(x)])
        used, has_text = {text, words}, words is not text
        of_words, of_morphemes = dict[Role, Tier](), dict[Role, Tier]()
        if words:
            below = [x for x in self.tiers if words.level in x.lineage()[1:] and x not in used]
            if morphemes := self._one("morphemes", below, _has_affixes):
                at_its_level = [x for x in below if morphemes.level in x.lineage()]
                of_morphemes = self._annotating(at_its_level, morphemes, morphemes.divides)
                used.update(of_morphemes.values())
                below = [
                    x
                    for x in below
                    if x not in used and (x.level is words.level or not morphemes.divides)
                ]
                below = [x for x in below if self.roles[x] not in ("morphemes", None)]
            of_words = self._annotating(below, None, True)
        own = [x for x in self.tiers if level in x.lineage() and x not in used]
        loose = [x for x in own if not words or words.level not in x.lineage()]
        of_sentences = {role: x for role in ("words", *_OF_WORDS) if (x := self._one(role, loose))}
        return Layout(
            level, text if has_text else None, words, of_sentences, of_words, of_morphemes
        )

    def _annotating(
        self, tiers: Sequence[Tier], morphemes: Tier | None, may_guess: bool
    ) -> dict[Role, Tier]:
        others = [tier for tier in tiers if tier is not morphemes]
        found: dict[Role, Tier | None] = {
            "morphemes": morphemes,
            "glosses": self._one("glosses", others, _has_glosses if may_guess else None),
            "tags": self._one("tags", others),
            "lemmas": self._one("lemmas", others),
        }
        return {role: tier for role, tier in found.items() if tier}

    def _one(
        self, role: Role, tiers: Sequence[Tier], looks_so: Callable[[Tier], bool] | None = None
    ) -> Tier | None:
        def merit(tier: Tier) -> tuple[bool, int, bool, int]:
            is_english = tier.language in ("en", "eng")
            return (
                tier not in self.asked,
                roles.rank(tier.kind),
                not is_english,
                len(tier.lineage()),
            )

        found = [tier for tier in tiers if self.roles[tier] == role]
        if not found and looks_so:
            found = [tier for tier in tiers if not self.roles[tier] and looks_so(tier)]
        best = [tier for tier in found if merit(tier) == min(map(merit, found))]
        if best[1:]:
            raise roles.ambiguous(self.file, role, (tier.kind for tier in best))
        return best[0] if best else None

    def _under(self, tier: Tier) -> list[Tier]:
        """Those that divide its annotations."""
        return [x for x in self.tiers if x.divides and x.parent and x.parent.level is tier.level]

    def _spells(self, words: Tier, text: Tier) -> bool:
        """Morphemes and phones spell a text too, but in many more pieces than it has."""
        above = text.level.annotations[: _SAMPLE // 10]
        spelt = [(each.text_in(text), each.text_in(words)) for each in above]
        ours, theirs = (" ".join(x[side] for x in spelt if x[1]).lower()[:2000] for side in (0, 1))
        is_as_fine = len(theirs.split()) < 2 * len(ours.split()) or " " not in spelt[0][0]
        return is_as_fine and SequenceMatcher(None, ours, theirs, False).ratio() > 0.7


def _share(tier: Tier, fits: Callable[[str], object]) -> float:
    sample = tier.values[:_SAMPLE]
    return sum(bool(fits(value)) for value in sample) / max(1, len(sample))


def _has_ids(tier: Tier) -> bool:
    return _share(tier, re.compile(r"\S*\d+").fullmatch) > 0.9


def _has_words(tier: Tier) -> bool:
    return _share(tier, lambda value: " " not in value) > 0.9


def _has_affixes(tier: Tier) -> bool:
    return tier.divides and _share(tier, lambda x: x.startswith(SIGNS) or x.endswith(SIGNS)) > 0.1


def _has_glosses(tier: Tier) -> bool:
    """Tags are all labels or none, and glosses mix labels with words."""
    has_words = _share(tier, re.compile(r"(?<![A-Za-z])[a-z]{3}").search) > 0.15
    return not tier.divides and has_words and _share(tier, _LABEL.search) > 0.1
