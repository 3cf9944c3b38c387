"""Sentences as an outside parser gets them, and taking its answer back."""

from collections.abc import Collection, Iterable, Iterator

from depspectrum.config.settings import InputSettings
from depspectrum.data.conllu_files import sentence_from_columns
from depspectrum.data.sentences import DEPREL, FEATS, FORM, HEAD, LEMMA, UPOS, XPOS, Sentence


def to_learn_from(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """With just the cells by which a run is judged up to date."""
    for each in sentences:
        yield _with_only(each, (FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL))


def to_parse(sentences: Iterable[Sentence], inputs: InputSettings) -> Iterator[Sentence]:
    """With no gold cell but those that it is said to read."""
    columns = {FORM: True, UPOS: inputs.tags == "gold", LEMMA: inputs.lemmas}
    for each in sentences:
        yield _with_only(each, [column for column in columns if columns[column]])


def with_answer(
    sentence: Sentence, parsed: Sentence, inputs: InputSettings, predicts: Collection[str]
) -> Sentence:
    sentence = sentence.with_tree(parsed.heads, parsed.labels)
    if inputs.tags == "predicted":
        sentence = sentence.with_tags(parsed.tags)
    if "lemmas" in predicts:
        sentence = sentence.with_lemmas(parsed.lemmas)
    return sentence.with_features(parsed.features) if "features" in predicts else sentence


def _with_only(sentence: Sentence, columns: Collection[str]) -> Sentence:
    cells = {
        **{FORM: sentence.forms, LEMMA: sentence.lemmas, UPOS: sentence.tags},
        **{XPOS: sentence.xpos, FEATS: sentence.features},
        **{HEAD: sentence.heads, DEPREL: sentence.labels},
    }
    kept = {column: cells[column] for column in columns}
    return sentence_from_columns(kept, sentence.file, sentence.first_line)
