"""What a parser knows by name. Every inventory comes from the training data."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Self

from depspectrum.config.network_settings import NetworkSettings, TaggerSettings
from depspectrum.data.sentences import (
    GLOSS,
    LEMMA,
    MORPHEME_GLOSSES,
    MORPHEMES,
    Sentence,
    composed,
    word_key,
)
from depspectrum.data.trees import roots_of
from depspectrum.data.vectors.trimming import WordVectors
from depspectrum.models.glossing.glosser import Glossed, Glosser
from depspectrum.models.networks.inputs.lexicon import Lexicon
from depspectrum.storage.records import Record, label_stem
from depspectrum.tasks import TASKS
from depspectrum.tasks.columns import annotated

# The reserved indices have no spelling, so that no real word can be taken for one.
PADDING, UNKNOWN, ROOT = range(3)
RESERVED = 3


class Vocabulary(Record):
    labels: list[str]
    tags: list[str]
    characters: list[str]
    words: list[str]  # those with a trained embedding
    vector_words: list[str]  # those with only a static vector
    vector_size: int | None
    lexicons: list[Lexicon] = []  # of the further columns that the treebank has
    glossers: dict[str, Glosser] = {}  # for the `Gloss` of new words, and for `MGloss`
    feats: list[str] = []  # such as Case=Nom, if it reads them

    @classmethod
    def collect(
        cls, sentences: Sequence[Sentence], settings: NetworkSettings, vectors: WordVectors | None
    ) -> Self:
        columns = sorted(annotated(sentences, settings.auxiliary_targets), key=lambda x: x != LEMMA)
        columns = [column for column in columns if column not in (MORPHEMES, MORPHEME_GLOSSES)]
        lexicons = [Lexicon.collect(column, sentences, LEMMA in columns) for column in columns]
        wanted = annotated(sentences, settings.with_morphemes().auxiliary_targets)
        readers = {GLOSS: Glossed.by_word, MORPHEME_GLOSSES: Glossed.by_morpheme}
        glossers = {
            column: Glosser.learnt(list(map(read, sentences)), new_words_only=column == GLOSS)
            for column, read in readers.items()
            if column in wanted
        }
        sentences, inputs = [as_read(sentence, settings) for sentence in sentences], settings.inputs
        counts = word_counts(sentences)
        words = {w for w, n in counts.items() if inputs.words and n >= inputs.words.min_count}
        labels, roots = {x for s in sentences for x in s.labels if x}, roots_of(sentences)

        def as_if_named_root(label: str) -> str:
            """So that what a treebank calls its roots makes no difference to training."""
            is_renamed = roots.label not in (None, "root") and roots.is_label(label)
            return "root" + label[len(label_stem(label)) :] if is_renamed else label

        return cls(
            labels=sorted(labels, key=as_if_named_root),
            tags=sorted({tag for s in sentences for tag in s.tags if tag}),
            characters=sorted({c for s in sentences for form in s.forms for c in composed(form)}),
            words=sorted(words),
            vector_words=[word for word in vectors.words if word not in words] if vectors else [],
            vector_size=vectors.values.shape[1] if vectors else None,
            glossers=glossers,
            lexicons=[each for each in lexicons if each.slots],
            feats=sorted(
                {x for s in sentences if inputs.feats for own in feats_of(s) for x in own}
            ),
        )


class Index(dict[str | None, int]):
    """Numbers a list after the reserved indices. Anything else is UNKNOWN."""

    def __init__(self, items: Iterable[str]) -> None:
        super().__init__((item, number) for number, item in enumerate(items, start=RESERVED))

    def __missing__(self, item: str | None) -> int:
        return UNKNOWN


def as_read(sentence: Sentence, settings: NetworkSettings) -> Sentence:
    """With what a network reads as its `forms`, and what a tagger learns as its `tags`."""
    if isinstance(settings, TaggerSettings):
        sentence = replace(sentence, tags=tuple(TASKS[settings.task].targets(sentence)))
    return sentence.lemmatised() if settings.inputs.lemmas else sentence


def feats_of(sentence: Sentence) -> list[list[str]]:
    return [cell.split("|") if cell else [] for cell in sentence.features]


def word_counts(sentences: Iterable[Sentence]) -> Counter[str]:
    return Counter(word_key(form) for sentence in sentences for form in sentence.forms)
