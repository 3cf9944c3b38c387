"""FLEx interlinear text, as it is exported to a .flextext file.

A model's lines are glosses in writing systems of their own, such as qaa-x-model-MGloss.
"""

import logging
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from depspectrum.data.formats import model_lines, passages, roles
from depspectrum.data.formats.base import ReadOptions
from depspectrum.data.formats.input_files import InputFile
from depspectrum.data.formats.model_lines import BLANK, MARK, ModelLines
from depspectrum.data.formats.passages import Passage, Word, add_comment
from depspectrum.data.formats.roles import Role
from depspectrum.data.formats.xml_files import Element, add_child, put_after, write_xml, xml_root
from depspectrum.data.sentences import FORM, GLOSS, XPOS, Sentence

log = logging.getLogger(__name__)

_OPENING = ("Ps", "Pi")  # brackets and quotation marks, by their Unicode category
_MODEL = "qaa-x-model-"
_OF_MORPHEMES: Mapping[Role, str] = {
    "morphemes": "txt",
    "glosses": "gls",
    "tags": "msa",
    "lemmas": "cf",
}
_OF_WORDS: Mapping[Role, str] = {"words": "txt", "glosses": "gls", "tags": "pos"}


def read_flex(file: InputFile, options: ReadOptions) -> Iterator[Passage]:
    root = xml_root(file, "FLEx")
    languages = _languages(root, options.tiers, file)
    if guesses := sum(
        not _line_of(x) for x in root.iterfind(".//*[@analysisStatus]") if _is_guess(x)
    ):
        log.warning("%s: left out %d analyses that FLEx has only guessed", file, guesses)
    for number, phrase in enumerate(_phrases(root), start=1):
        elements = _words(phrase)
        words = [_word(each, languages) for each in elements]
        text = _item(phrase, "txt", languages) or _written(words)
        comments, predicted = _comments(phrase, file), _predicted(phrase, elements, words)
        yield Passage(text, number, comments, _times(phrase), words, predicted=predicted)


def write_flex(
    path: Path, sentences: Iterable[Sentence], source: InputFile, options: ReadOptions
) -> None:
    root, lines = xml_root(source, "FLEx"), model_lines.by_passage(sentences)
    for earlier in root.xpath(f"//item[starts-with(@lang, '{_MODEL}')]"):
        earlier.getparent().remove(earlier)
    for number, phrase in enumerate(_phrases(root), start=1):
        words, own = _words(phrase), lines.get(number, {})
        forms = [_word(each, {}).form for each in words]
        are_the_same = len(forms) == len(own.get(FORM, ()))
        for name, items in own.items():
            if name == MARK or not are_the_same:
                _add_item(phrase, "note", name, model_lines.as_text(name, items))
            elif name != FORM or forms != items:
                for word, item in zip(words, items, strict=True):
                    if item != BLANK:
                        _add_item(word, "gls", name, item)
    for languages in root.iter("languages"):
        known = {each.get("lang") for each in languages}
        for name in model_lines.names_of(lines):
            if _MODEL + name not in known:
                _add_last(languages, "language", {"lang": _MODEL + name})
    write_xml(path, root)


def _phrases(root: Element) -> list[Element]:
    """Older releases call a phrase `word` too."""
    return root.findall(".//phrases/*")


def _words(phrase: Element) -> list[Element]:
    return [word for word in phrase.iterfind("words/word") if _word(word, {}).form]


def _languages(root: Element, options: Sequence[str], file: InputFile) -> dict[str, str]:
    """For each type of item, the writing system that is asked for, or else its commonest."""
    items = root.xpath("//words//item")
    uses = Counter((x.get("type", ""), x.get("lang", "")) for x in items if not _line_of(x))
    chosen = {kind: language for (kind, language), _ in reversed(uses.most_common())}
    for language, role in roles.asked_for(options, {x for _, x in uses}, file).items():
        kinds = (_OF_WORDS.get(role, "txt"), _OF_MORPHEMES.get(role, "txt"))
        chosen |= dict.fromkeys(kinds, language)
    found = {
        role: x for each in (_OF_MORPHEMES, _OF_WORDS) for role, x in each.items() if x in chosen
    }
    if root.find(".//morph") is None:
        found.pop("morphemes", None)
    roles.announce(file, {role: f"{kind} in {chosen[kind]}" for role, kind in found.items()})
    return chosen


def _item(element: Element, kind: str, languages: Mapping[str, str]) -> str:
    """A word's form is taken in any writing system, and a gloss only in the chosen one."""
    items = [x for x in element.iterfind(f"item[@type='{kind}']") if not _is_guess(x)]
    chosen = [x for x in items if x.get("lang", "") == languages.get(kind)]
    found = chosen or (items if kind != "gls" else [])
    return "".join(found[0].itertext()).strip() if found else ""


def _word(element: Element, languages: Mapping[str, str]) -> Word:
    form = _item(element, "txt", languages) or _item(element, "punct", languages)
    morphs = element.findall("morphemes/morph") if languages else []
    morphs = [each for each in morphs if not _is_guess(each.getparent())]
    parts = {
        role: [_item(x, kind, languages) for x in morphs] for role, kind in _OF_MORPHEMES.items()
    }
    own = {GLOSS: _item(element, "gls", languages), XPOS: _item(element, "pos", languages)}
    return passages.word_of(form, parts, own)


def _comments(phrase: Element, file: InputFile) -> dict[str, str]:
    comments: dict[str, str] = {}
    for text in phrase.iterancestors("interlinear-text"):
        title = _item(text, "title-abbreviation", {}) or _item(text, "title", {}) or file.path.stem
        if segment := _item(phrase, "segnum", {}):
            add_comment(comments, passages.SENT_ID, f"{title}-{segment}")
        for media in text.iterfind("media-files/media"):
            if media.get("guid") == phrase.get("media-file"):
                add_comment(comments, passages.SOUND, media.get("location", ""))
    add_comment(comments, passages.SPEAKER, phrase.get("speaker", ""))
    for item in phrase.iterfind("item"):
        if (kind := item.get("type", "")) not in ("txt", "segnum") and not _line_of(item):
            name = passages.comment_name("ft" if kind == "gls" else kind, item.get("lang"))
            add_comment(comments, name, "".join(item.itertext()))
    return comments


def _is_guess(element: Element) -> bool:
    """FLEx's own, which nobody has approved, or a model's."""
    return element.get("analysisStatus", "").startswith("guess") or bool(_line_of(element))


def _line_of(item: Element) -> str | None:
    language = item.get("lang", "")
    name = model_lines.PREFIX + language.removeprefix(_MODEL)
    return model_lines.name_in(name) if language.startswith(_MODEL) else None


def _predicted(phrase: Element, elements: Sequence[Element], words: Sequence[Word]) -> ModelLines:
    lines: dict[str, list[str]] = {}
    for place, element in enumerate(elements):
        for item in element.iterfind("item"):
            if name := _line_of(item):
                value = " ".join("".join(item.itertext()).split())
                lines.setdefault(name, [BLANK] * len(words))[place] = value or BLANK
    for item in phrase.iterfind("item"):
        if name := _line_of(item):
            lines[name] = model_lines.items_of(name, "".join(item.itertext()))
    return {FORM: [word.form for word in words], **lines} if lines else {}


def _add_item(parent: Element, kind: str, name: str, value: str) -> None:
    _add_last(
        parent, "item", {"type": kind, "lang": _MODEL + name, "analysisStatus": "guess"}, value
    )


def _add_last(
    parent: Element, tag: str, attributes: dict[str, str], text: str | None = None
) -> None:
    earlier, child = parent[-1:], add_child(parent, tag, attributes, text)
    if earlier:
        put_after(earlier[0], child)


def _written(words: Sequence[Word]) -> str:
    """The export has no spaces, so punctuation is put up against its word."""
    text, space = "", ""
    for form in (word.form for word in words):
        is_sign = not any(map(str.isalnum, form))
        opens = is_sign and (unicodedata.category(form[-1]) in _OPENING or form[-1] in "¿¡")
        opens |= is_sign and form == '"' and text.count('"') % 2 == 0
        text += form if is_sign and not opens else space + form
        space = "" if opens else " "
    return text


def _times(phrase: Element) -> passages.Times | None:
    start, end = (phrase.get(f"{edge}-time-offset", "") for edge in ("begin", "end"))
    return (int(start), int(end)) if start.isdecimal() and end.isdecimal() else None
