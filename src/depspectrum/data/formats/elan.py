"""ELAN's annotation format: its tiers, and a model's beside them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

from depspectrum.common.errors import InputError
from depspectrum.data.formats import model_lines
from depspectrum.data.formats.base import ReadOptions
from depspectrum.data.formats.input_files import InputFile
from depspectrum.data.formats.model_lines import BLANK, MARK, PREFIX, ModelLines
from depspectrum.data.formats.passages import Passage
from depspectrum.data.formats.tier_passages import TieredText
from depspectrum.data.formats.tiers import Annotation, Tier
from depspectrum.data.formats.xml_files import Element, add_child, put_after, write_xml, xml_root
from depspectrum.data.sentences import FORM, Sentence

_PARTS, _ONE = "Symbolic_Subdivision", "Symbolic_Association"
_AFTER_CONSTRAINTS = ("CONTROLLED_VOCABULARY", "LEXICON_REF", "REF_LINK_SET", "EXTERNAL_REF")


def read_elan(file: InputFile, options: ReadOptions) -> Iterator[Passage]:
    root = xml_root(file, "ELAN")
    text, media = (
        TieredText(_tiers(root), options.tiers, file),
        root.find("HEADER/MEDIA_DESCRIPTOR"),
    )
    predicted = {sentence: _predicted(sentence) for sentence, _ in text.sentences}
    return text.passages(predicted, "" if media is None else media.get("MEDIA_URL", ""))


def write_elan(
    path: Path, sentences: Iterable[Sentence], source: InputFile, options: ReadOptions
) -> None:
    """The model's words divide each sentence, and its other tiers hang from those."""
    root, lines = xml_root(source, "ELAN"), model_lines.by_passage(sentences)
    tiers = _tiers(root)
    text = TieredText(tiers, options.tiers, source)
    _remove_tiers(root, [x for x in tiers if any(model_lines.name_in(y.name) for y in x.lineage())])
    last = root.find("HEADER/PROPERTY[@NAME='lastUsedAnnotationId']")
    used = [x.name.removeprefix("a") for tier in tiers for x in tier.annotations]
    used += [] if last is None else [(last.text or "").strip()]
    numbers = count(1 + max((int(x) for x in used if x.isdecimal()), default=0))
    levels = list(dict.fromkeys(sentence.tier for sentence, _ in text.sentences))
    for level in levels:
        own = enumerate((sentence for sentence, _ in text.sentences), start=1)
        passages = {x: lines[number] for number, x in own if x.tier is level and number in lines}
        _add_tiers(
            root, level, text.suffix_of(level), passages, model_lines.names_of(lines), numbers
        )
    if last is not None:  # from which ELAN numbers the next one
        last.text = str(next(numbers) - 1)
    _declare_types(root)
    write_xml(path, root)


def _tiers(root: Element) -> list[Tier]:
    exact, nearest = _times(root)
    tiers, by_name, references = {}, {}, []
    for element in root.iter("TIER"):
        names = ("TIER_ID", "PARTICIPANT", "LINGUISTIC_TYPE_REF", "LANG_REF")
        tier = Tier(*(element.get(name, "") for name in names))
        tiers[tier.name] = tier, element.get("PARENT_REF")
        for each in _in_order(element.findall("ANNOTATION/*")):
            start, end = (each.get(f"TIME_SLOT_REF{n}") for n in (1, 2))
            times = (exact[start], exact[end]) if start in exact and end in exact else None
            value, name = (
                (each.findtext("ANNOTATION_VALUE") or "").strip(),
                each.get("ANNOTATION_ID", ""),
            )
            by_name[name] = Annotation(tier, value, times, nearest.get(start), name)
            tier.annotations.append(by_name[name])
            references.append((by_name[name], each.get("ANNOTATION_REF")))
        if all(each.start is not None for each in tier.annotations):
            tier.annotations.sort(key=lambda each: each.start or 0)
    for annotation, reference in references:
        annotation.put_under(by_name.get(reference))
    for tier, parent in tiers.values():
        if parent in tiers:
            tier.put_within(tiers[parent][0])
    return [tier for tier, _ in tiers.values()]


def _times(root: Element) -> tuple[dict[str | None, int], dict[str | None, int]]:
    """Of each slot, and for one without a time, that of the last timed one on its tier."""
    exact, nearest, last = {}, {}, 0
    for slot in root.iter("TIME_SLOT"):
        if (time := slot.get("TIME_VALUE", "")).isdecimal():
            exact[slot.get("TIME_SLOT_ID")] = last = int(time)
        nearest[slot.get("TIME_SLOT_ID")] = last
    ends = defaultdict(list)
    for each in root.iter("ALIGNABLE_ANNOTATION"):
        ends[each.get("TIME_SLOT_REF1")].append(each.get("TIME_SLOT_REF2"))
    waiting = [slot for slot in ends if slot in exact]
    while waiting:
        start = waiting.pop()
        for end in (each for each in ends.pop(start, ()) if each not in exact):
            nearest[end] = nearest[start]
            waiting.append(end)
    return exact, nearest


def _in_order(elements: Sequence[Element]) -> Iterator[Element]:
    """Each of a subdivision names the one before it, wherever it stands in the file."""
    names = {each.get("ANNOTATION_ID") for each in elements}
    following = {each.get("PREVIOUS_ANNOTATION"): each for each in elements}
    waiting = dict.fromkeys(elements)
    firsts = [each for each in elements if each.get("PREVIOUS_ANNOTATION") not in names]
    for each in (*firsts, *elements):
        while each in waiting:
            del waiting[each]
            yield each
            each = following.get(each.get("ANNOTATION_ID"))


def _predicted(sentence: Annotation) -> ModelLines:
    lines: dict[str, Sequence[str]] = {}
    for tier, own in sentence.children.items():
        if model_lines.name_in(tier.name) == MARK:
            lines[MARK] = [own[0].value]
        if model_lines.name_in(tier.name) == FORM:
            for below in dict.fromkeys([tier, *(x for word in own for x in word.children)]):
                if name := model_lines.name_in(below.name):
                    lines[name] = [" ".join(word.text_in(below).split()) or BLANK for word in own]
    return lines


def _remove_tiers(root: Element, tiers: Sequence[Tier]) -> None:
    """An earlier model's, whose corrections are among the sentences that are written."""
    if added := [tier.name for tier in tiers if not model_lines.name_in(tier.name)]:
        raise InputError(
            f"your tier {added[0]} hangs from a model's tier, and would be lost with it. Change "
            "its parent in ELAN, or write to a .conllu file."
        )
    for element in root.findall("TIER"):
        if model_lines.name_in(element.get("TIER_ID", "")):
            root.remove(element)


def _add_tiers(
    root: Element,
    level: Tier,
    suffix: str,
    passages: dict[Annotation, ModelLines],
    names: Sequence[str],
    numbers: Iterator[int],
) -> None:
    from lxml import etree

    words: dict[Annotation, list[str]] = {sentence: [] for sentence in passages}
    for name in names:
        attributes = {
            "TIER_ID": PREFIX + name + suffix,
            "PARENT_REF": level.name if name in (FORM, MARK) else PREFIX + FORM + suffix,
            "LINGUISTIC_TYPE_REF": PREFIX + (_PARTS if name == FORM else _ONE),
            "ANNOTATOR": "depspectrum",
            **({"PARTICIPANT": level.speaker} if level.speaker else {}),
        }
        last, tier = root.findall("TIER")[-1], add_child(root, "TIER", attributes)
        for sentence, lines in passages.items():
            for place, value in enumerate(lines.get(name, ())):
                above = sentence.name if name in (FORM, MARK) else words[sentence][place]
                own = {"ANNOTATION_ID": f"a{next(numbers)}", "ANNOTATION_REF": above}
                if name == FORM:
                    own |= {"PREVIOUS_ANNOTATION": words[sentence][-1]} if place else {}
                    words[sentence].append(own["ANNOTATION_ID"])
                annotation = add_child(add_child(tier, "ANNOTATION", {}), "REF_ANNOTATION", own)
                add_child(annotation, "ANNOTATION_VALUE", {}, "" if value == BLANK else value)
        etree.indent(tier, "    ", level=1)
        put_after(last, tier)


def _declare_types(root: Element) -> None:
    for constraint in (_PARTS, _ONE):
        if root.find(f"LINGUISTIC_TYPE[@LINGUISTIC_TYPE_ID='{PREFIX}{constraint}']") is None:
            attributes = {"LINGUISTIC_TYPE_ID": PREFIX + constraint, "CONSTRAINTS": constraint}
            last = (root.findall("LINGUISTIC_TYPE") or root.findall("TIER"))[-1]
            attributes |= {"TIME_ALIGNABLE": "false", "GRAPHIC_REFERENCES": "false"}
            put_after(last, add_child(root, "LINGUISTIC_TYPE", attributes))
        if root.find(f"CONSTRAINT[@STEREOTYPE='{constraint}']") is None:
            earlier = [x for x in root.findall("*") if x.tag not in _AFTER_CONSTRAINTS]
            attributes = {"STEREOTYPE": constraint, "DESCRIPTION": "For a model's tiers"}
            put_after(earlier[-1], add_child(root, "CONSTRAINT", attributes))
