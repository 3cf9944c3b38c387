"""Tiers of annotations, as ELAN and Praat have them, and how they hang together."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from depspectrum.data.formats.passages import Times
from depspectrum.data.formats.roles import Role, role_within

DEEPEST = 8  # tiers, so that references in a circle end
PAUSE = "<p:>"
# ELAN names the tiers that it imports from FLEx so: A_phrase-gls-en.
_FROM_FLEX = re.compile(r"(?:(.*)_)?(phrase|word|morph)-([a-zA-Z]+)-([\w-]+)")
_FLEX_KINDS = {"phrase-txt": "tx", "phrase-gls": "ft", "phrase-segnum": "ref"}
_FLEX_KINDS |= {"word-txt": "wd", "morph-txt": "mb", "morph-type": "type", "morph-hn": "hn"}
_LANGUAGE = re.compile(r"[\W_]([a-z]{2,3})$")


@dataclass(eq=False)
class Annotation:
    tier: "Tier"
    value: str
    times: Times | None
    start: int | None = None  # as near as it is known, where its own time is not
    name: str = ""
    parent: "Annotation | None" = None
    children: "dict[Tier, list[Annotation]]" = field(default_factory=dict)

    def lineage(self) -> list["Annotation"]:
        found = [self]
        while (parent := found[-1].parent) and len(found) < DEEPEST:
            found.append(parent)
        return found

    def family(self, depth: int = DEEPEST) -> Iterator["Annotation"]:
        yield self
        for child in chain(*self.children.values()) if depth else ():
            yield from child.family(depth - 1)

    def within(self, tier: "Tier | None") -> list["Annotation"]:
        """Itself or those under it that are on a tier, but for pauses."""
        path, found = tier.lineage() if tier else [], [self]
        if self.tier not in path:
            return []
        for step in reversed(path[: path.index(self.tier)]):
            found = [child for each in found for child in each.children.get(step, ())]
        return [each for each in found if each.value != PAUSE]

    def text_in(self, tier: "Tier | None") -> str:
        return " ".join(each.value for each in self.within(tier))

    def nearest_times(self) -> Times | None:
        return next((each.times for each in self.lineage() if each.times), None)

    def most_overlapped(self, others: Sequence["Annotation"]) -> "Annotation | None":
        """They are in the order of their times. None if no one stands out."""

        def span(each: Annotation) -> Times:
            return each.nearest_times() or (0, 0)

        start, end = span(self)
        first, last = (bisect_right(others, x, key=lambda x: span(x)[0]) for x in (start, end))
        near = others[max(0, first - 1) : last]
        shared = {x: min(end, span(x)[1]) - max(start, span(x)[0]) for x in near}
        best = [x for x in shared if shared[x] == max(shared.values()) > 0]
        return best[0] if len(best) == 1 else None

    def put_under(self, parent: "Annotation | None") -> None:
        self.parent = parent
        if parent:
            parent.children.setdefault(self.tier, []).append(self)


@dataclass(eq=False)
class Tier:
    name: str
    participant: str = ""
    type_name: str = ""
    given_language: str = ""
    parent: "Tier | None" = None
    annotations: list[Annotation] = field(default_factory=list)

    @cached_property
    def kind(self) -> str:
        """Its name without its speaker's, as in tx@Amina or A_tx."""
        if found := _FROM_FLEX.fullmatch(self.name):
            return _FLEX_KINDS.get(f"{found[2]}-{found[3]}", f"{found[2]}-{found[3]}-{found[4]}")
        speaker = re.escape(self.participant)
        affix = rf"@.*|^{speaker}[\W_]+(?=.)|(?<=.)[\W_]+{speaker}$" if speaker else "@.*"
        return re.sub(affix, "", self.name) or self.name

    @cached_property
    def role(self) -> Role | None:
        is_aside = self.kind.startswith(("phrase-", "interlinear-text"))  # a note or a title
        return None if is_aside else role_within(self.kind)

    @property
    def speaker(self) -> str:
        flex = _FROM_FLEX.fullmatch(self.name)
        named = self.name.partition("@")[2] or (flex and flex[1]) or ""
        return next((x.participant for x in self.lineage() if x.participant), named)

    @property
    def language(self) -> str:
        flex, ending = _FROM_FLEX.fullmatch(self.name), _LANGUAGE.search(self.kind)
        named = ending[1] if ending and not role_within(ending[1]) else ""
        return flex[4] if flex else named or self.given_language

    @cached_property
    def values(self) -> list[str]:
        return [x.value for x in self.annotations if x.value and x.value != PAUSE]

    @cached_property
    def divides(self) -> bool:
        """Whether an annotation of its parent has several of its own."""
        return any(x.parent and x.parent.children[self][1:] for x in self.annotations)

    @property
    def level(self) -> "Tier":
        """The highest tier whose annotations go with its own one for one."""
        return next((x for x in self.lineage() if x.divides or not x.parent), self)

    def lineage(self) -> list["Tier"]:
        found = [self]
        while (parent := found[-1].parent) and len(found) < DEEPEST:
            found.append(parent)
        return found

    def put_within(self, parent: "Tier") -> None:
        """Each annotation goes under the one in whose time it starts."""
        self.parent, above = parent, sorted(parent.annotations, key=_start)
        for each in self.annotations:
            if above and each.start is not None and not each.parent:
                each.put_under(above[max(1, bisect_right(above, each.start, key=_start)) - 1])

    def lies_within(self, other: "Tier") -> bool:
        spans = sorted(x.times for x in other.annotations if x.times)
        for each in (x for x in self.annotations if x.value and x.value != PAUSE):
            place = bisect_right(spans, (each.times[0], float("inf"))) if each.times else 0
            if not (each.times and place and each.times[1] <= spans[place - 1][1]):
                return False
        return True


def nest_by_time(tiers: Sequence[Tier], roles: dict[Tier, Role | None]) -> None:
    """Words, morphemes and glosses that stand alone go under the finest tier that holds them."""
    order: list[Role | None] = [
        "id",
        None,
        "text",
        "words",
        "morphemes",
        "glosses",
        "tags",
        "lemmas",
    ]
    ranks = {x: order.index(roles[x]) for x in tiers if roles[x] in order and x.values}
    for tier in sorted((x for x in ranks if not x.parent and ranks[x] > 1), key=ranks.__getitem__):
        most = 0 if roles[tier] == "text" else min(ranks[tier] - 1, order.index("morphemes"))
        above = (x for x in ranks if ranks[x] <= most and x.speaker in (tier.speaker, ""))
        holding = [x for x in above if tier not in x.lineage() and tier.lies_within(x)]
        if holding:
            tier.put_within(max(holding, key=lambda x: (ranks[x], len(x.values))))


def _start(annotation: Annotation) -> int:
    return annotation.start or 0
