"""The sentences of a file of tiers, each with the annotations that go with it."""

import logging
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from depspectrum.data.formats import model_lines, passages, roles
from depspectrum.data.formats.lines import is_silent
from depspectrum.data.formats.passages import Passage, Word, add_comment, comment_name, word_of
from depspectrum.data.formats.roles import Role
from depspectrum.data.formats.tier_choice import Layout, TierChoice
from depspectrum.data.formats.tiers import PAUSE, Annotation, Tier
from depspectrum.data.morphemes import SIGNS, parts_of, unsegmented
from depspectrum.data.sentences import GLOSS, LEMMA, XPOS

log = logging.getLogger(__name__)

_COLUMNS: Mapping[Role, str] = {"glosses": GLOSS, "tags": XPOS, "lemmas": LEMMA}
_LABELLED = re.compile(r"<<\w+>(.+)>")  # DoReCo's note on a word, such as that it is drawn out


class TieredText:
    def __init__(self, tiers: Sequence[Tier], options: Sequence[str], file: object) -> None:
        self.file, self.tiers = file, [x for x in tiers if not model_lines.name_in(x.name)]
        self.choice = TierChoice(self.tiers, options, file)
        self.layouts = self.choice.layouts()
        found = ((each, layout) for layout in self.layouts for each in layout.sentences.annotations)
        spoken = [pair for pair in found if not _is_pause(*pair)]
        # A passage's `line` is its place here, counted from 1.
        self.sentences = sorted(spoken, key=lambda pair: pair[0].nearest_times() or (math.inf,))

    def passages(
        self, predicted: Mapping[Annotation, model_lines.ModelLines], sound: str = ""
    ) -> Iterator[Passage]:
        """In the order in which they were spoken."""
        self._announce()
        sentences = [each for each, _ in self.sentences]
        alongside = _alongside(sentences, (x for x in self.tiers if not x.parent))
        used = {
            x for layout in self.layouts for y in layout.sentences.annotations for x in y.family()
        }
        for number, (sentence, layout) in enumerate(self.sentences, start=1):
            heads = [sentence, *(x for x in alongside[sentence] if x not in sentence.lineage())]
            related = [*(x for each in heads for x in each.family()), *sentence.lineage()[1:]]
            used.update(related)
            comments = self._comments(related, layout)
            add_comment(comments, passages.SPEAKER, sentence.tier.speaker)
            add_comment(comments, passages.SOUND, sound)
            text, times = passages.cell(sentence.text_in(layout.text)), sentence.nearest_times()
            text = text and sentence.text_in(layout.text)
            words = list(_words(sentence, layout, text))
            lines = {role: _items(sentence, x, layout) for role, x in layout.of_sentences.items()}
            yield Passage(
                text, number, comments, times, words, lines, (), predicted.get(sentence, {})
            )
        others = (x for tier in self.tiers for x in tier.annotations if x not in used)
        if unread := Counter(x.tier for x in others if x.value and x.value != PAUSE):
            counts = (f"{x.name} ({count} of {len(x.values)})" for x, count in unread.items())
            log.warning(
                "%s: these annotations go with no sentence: %s", self.file, ", ".join(counts)
            )

    def suffix_of(self, level: Tier) -> str:
        """What tells a model's tiers for these sentences from those for others."""
        levels = {layout.sentences for layout in self.layouts}
        is_shared = sum(each.speaker == level.speaker for each in levels) > 1
        return f"@{level.name}" if is_shared else level.speaker and f"@{level.speaker}"

    def _announce(self) -> None:
        kinds = defaultdict[Role, dict[str, None]](dict)
        for layout in self.layouts:
            for role, tier in _chosen(layout):
                kinds[role][tier.kind] = None
        for tier, named in self.choice.roles.items():
            if named in ("id", "translation") and tier.values:
                kinds[named][tier.kind] = None
        roles.announce(self.file, {role: " and ".join(names) for role, names in kinds.items()})

    def _comments(self, related: Sequence[Annotation], layout: Layout) -> dict[str, str]:
        comments, owners = dict[str, str](), dict[str, Tier]()
        chosen = {tier for _, tier in _chosen(layout)}
        for each in sorted(related, key=lambda x: x.tier not in self.choice.asked):
            tier = each.tier
            if tier in self.choice.roles and tier not in chosen and each.value != PAUSE:
                role = self.choice.roles[tier]
                name = comment_name(
                    role if role in ("id", "translation") else tier.kind, tier.language
                )
                if owners.setdefault(name, tier) is not tier:
                    name = comment_name(f"tier {tier.name}")
                add_comment(comments, name, each.value)
        return comments


def _chosen(layout: Layout) -> list[tuple[Role, Tier]]:
    main: dict[Role, Tier | None] = {"text": layout.text, "words": layout.words}
    parts = (main, layout.of_sentences, layout.of_words, layout.of_morphemes)
    return [(role, tier) for part in parts for role, tier in part.items() if tier]


def _is_pause(sentence: Annotation, layout: Layout) -> bool:
    """CorpAfroAs writes a pause's length in its place."""
    said = sentence.text_in(layout.text) or sentence.text_in(layout.words)
    if said == "%ignore%":  # as SayMore marks what is not to be transcribed
        return True
    if said.isascii() and said.isdecimal():
        return not any(sentence.text_in(x) for role, x in _chosen(layout) if role == "glosses")
    return not said and any(x.value == PAUSE or not x.name for x in sentence.family())


def _items(sentence: Annotation, tier: Tier, layout: Layout) -> list[str]:
    """A morpheme that has no gloss keeps its place."""
    if tier.level is sentence.tier:
        return sentence.text_in(tier).split()
    morphemes = layout.of_sentences.get("morphemes")
    level = morphemes.level if morphemes and morphemes.level in tier.lineage() else tier.level
    items = [each.text_in(tier) for each in sentence.within(level)]
    return items if any(items) else []


def _words(sentence: Annotation, layout: Layout, text: str) -> Iterator[Word]:
    morphemes, chunks = layout.of_morphemes.get("morphemes"), text.split()
    for word in sentence.within(layout.words and layout.words.level):
        form = _LABELLED.sub(r"\1", word.text_in(layout.words))
        own = {_COLUMNS[role]: word.text_in(tier) for role, tier in layout.of_words.items()}
        pieces = word.within(morphemes and morphemes.level)
        parts = {
            role: [x.text_in(tier) for x in pieces] for role, tier in layout.of_morphemes.items()
        }
        if len(pieces) == 1 and len({len(x[0].split()) for x in parts.values()}) == 1:
            parts = {role: _affixes_apart(items[0]) for role, items in parts.items()}
        gloss = own.get(GLOSS, "")
        is_segmented = form.strip("-=") != form or len(parts_of(gloss)) == len(parts_of(form)) > 1
        if not morphemes and (is_segmented or "<" in gloss) and form not in chunks:
            parts, form = {"morphemes": [form], "glosses": [own.pop(GLOSS, "")]}, unsegmented(form)
        if form and not is_silent(form, gloss, chunks):
            yield word_of(form, parts, own, word.times)


def _affixes_apart(value: str) -> list[str]:
    items = value.split()
    return items if any(x.startswith(SIGNS) or x.endswith(SIGNS) for x in items) else [value]


def _alongside(
    sentences: Sequence[Annotation], tiers: Iterable[Tier]
) -> dict[Annotation, list[Annotation]]:
    """One that stands alone goes with the same speaker's sentence that it overlaps most."""
    timed = defaultdict[str, list[Annotation]](list)
    for sentence in (each for each in sentences if each.nearest_times()):
        timed[sentence.tier.speaker].append(sentence)
    found, own_tiers = defaultdict[Annotation, list[Annotation]](list), {x.tier for x in sentences}
    above = {tier for each in own_tiers for tier in each.lineage()}
    for tier in (x for x in tiers if x not in above):
        own = timed.get(tier.speaker if tier.speaker or len(timed) != 1 else min(timed), [])
        for other in tier.annotations:
            if nearest := other.most_overlapped(own):
                found[nearest].append(other)
    return found
