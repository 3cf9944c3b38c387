"""A made-up language with morphemes, and what a written-back file must still hold."""

import csv
import io
import random

from lxml import etree

NOUNS = {"mivo": "goat", "zor": "grass", "nabu": "rain", "kalu": "dog", "pel": "hay", "dumi": "pot"}
VERBS = {"lupe": "eat", "tefi": "fall", "gase": "see", "nuwe": "want"}


def word(stem, gloss, *suffixes):
    """A stem loses its last e before a suffix."""
    form = stem.removesuffix("e") if suffixes else stem
    form += "".join(suffix[1:] for suffix, _ in suffixes)
    return form, stem + "".join(x for x, _ in suffixes), gloss + "".join(x for _, x in suffixes)


def clause(rng):
    """-ra is a plural on nouns and a present on verbs. `ne` asks at the end, and denies before."""
    subject, thing = rng.sample(sorted(NOUNS), 2)
    verb, tense = rng.choice(sorted(VERBS)), rng.choice([("-ta", "-PST"), ("-ra", "-PRS")])
    words = [word(subject, NOUNS[subject], *rng.choice([[], [("-ra", "-PL")]]))]
    words += [word("ne", "NEG")] * (rng.random() < 0.3)
    words += [word(verb, VERBS[verb], tense), word(thing, NOUNS[thing], ("=ki", "=DEF"))]
    words += [word("ne", "Q")] * (rng.random() < 0.3)
    return words, f"The {NOUNS[subject]} {VERBS[verb]} the {NOUNS[thing]}."


def corpus(sentences, seed=0, leave_out=(), lines="tmg"):
    """As SIGMORPHON's task has it."""
    rng, records = random.Random(seed), []
    while len(records) < sentences:
        words, translation = clause(rng)
        if not any(form in leave_out for form, _, _ in words):
            rows = dict(zip("tmg", map(" ".join, zip(*words, strict=True)), strict=True))
            records.append("".join(f"\\{x} {rows[x]}\n" for x in lines) + f"\\l {translation}\n")
    return "\n".join(records)


def contents(path):
    """All that a file holds apart from a model's lines, as independent readers find it."""
    raw = path.read_bytes()
    if path.suffix.lower() == ".textgrid":
        from praatio import textgrid

        tiers = textgrid.openTextgrid(str(path), True).tiers
        return [(x.name, x.entries) for x in tiers if not x.name.startswith("model_")]
    if path.suffix == ".xlsx":
        from openpyxl import load_workbook

        columns = (x for sheet in load_workbook(path) for x in sheet.iter_cols(values_only=True))
        return [x for x in columns if not any(str(cell).startswith("model_") for cell in x)]
    if path.suffix == ".csv":
        rows = list(csv.reader(io.StringIO(raw.decode(), newline="")))
        return [x for x in zip(*rows, strict=True) if not x[0].startswith("model_")]
    if path.suffix == ".txt":
        return [line for line in raw.splitlines() if not line.startswith(b"\\model_")]
    root = etree.fromstring(raw)
    added = "//*[starts-with(@TIER_ID, 'model_') or starts-with(@LINGUISTIC_TYPE_ID, 'model_')]"
    added += " | //*[contains(@lang, '-x-model-')] | //CONSTRAINT[contains(@DESCRIPTION, 'model')]"
    for element in root.xpath(f"{added} | //PROPERTY[@NAME='lastUsedAnnotationId']"):
        element.getparent().remove(element)
    return [(x.tag, dict(x.attrib), (x.text or "").strip()) for x in root.iter("*")]
