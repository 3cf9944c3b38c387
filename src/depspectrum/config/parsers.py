"""The settings of one parser: what it reads, its layers, and how it is trained.

Defaults are part of the stored formats: jobs and caches leave them out, so they never change.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from depspectrum.config.base import Fraction, Frozen, merge, nest, require_known, validate
from depspectrum.config.sources import Source

GOLD_TAGS, GOLD_LEMMAS = "gold UPOS tags", "gold lemmas in place of forms"


class Words(Frozen):
    size: PositiveInt = 100  # static vectors, where there are any, set the size
    min_count: PositiveInt = 2
    vectors: bool = True
    start: Literal["random", "zero"] = "random"  # with vectors it is always zero
    unknown_rate: Fraction = 0  # how often training hides a word that was seen once


class Characters(Frozen):
    network: Literal["lstm", "cnn"] = "lstm"
    size: PositiveInt = 50
    output: Annotated[int, Field(gt=0, multiple_of=2)] = 100


class Transformer(Frozen):
    source: Source
    layers: PositiveInt | None = None  # keep only the first so many
    mix: PositiveInt = 4  # a learnt mix of the last so many
    frozen: bool = False  # nothing in it is trained, so each sentence is encoded only once
    train_embeddings: bool = True
    dropout: Fraction = 0.1
    precision: Literal["fp32", "mixed", "bf16"] = "mixed"

    @model_validator(mode="after")
    def _require_hub_or_path(self) -> Self:
        if self.source.hub is None and self.source.path is None:
            raise ValueError("an encoder's source is a `hub` name or a local `path`")
        return self


class Inputs(Frozen):
    words: Words | None = None
    characters: Characters | None = None
    transformer: Transformer | None = None
    lemmas: bool = False  # in place of forms, for all three of the above
    tags: Literal["gold", "none", "predicted"] = "none"
    tag_size: PositiveInt = 100
    dropout: Fraction = 0.33

    @model_validator(mode="after")
    def _require_something_to_read(self) -> Self:
        if not (self.words or self.characters or self.transformer or self.tags == "gold"):
            raise ValueError("give at least one of words, characters, transformer and gold tags")
        return self

    @property
    def takes_vectors(self) -> bool:
        return self.words is not None and self.words.vectors

    def in_words(self, has_vectors: bool) -> list[str]:
        given = {
            "pretrained subword encoder": self.transformer,
            "words": self.words,
            "static vectors": has_vectors,
            "characters": self.characters,
            GOLD_LEMMAS: self.lemmas,
            GOLD_TAGS: self.tags == "gold",
            "UPOS tags that it predicts itself": self.tags == "predicted",
        }
        return [name for name, present in given.items() if present]


class BiLSTM(Frozen):
    layers: NonNegativeInt = 0
    hidden: PositiveInt = 400
    dropout: Fraction = 0.33


class Tagger(BiLSTM):
    layers: NonNegativeInt = 1
    hidden: PositiveInt = 200
    weight: PositiveFloat = 1  # of its loss, beside the parser's
    shared: bool = False  # the parser reads this BiLSTM's output, in place of its input


class Training(Frozen):
    epochs: PositiveInt = 1000
    patience: PositiveInt = 100
    lr: PositiveFloat = 2e-3
    head_lr_factor: PositiveFloat = 1  # for everything outside a pretrained transformer
    betas: tuple[Fraction, Fraction] = (0.9, 0.9)
    eps: PositiveFloat = 1e-12
    weight_decay: NonNegativeFloat = 0
    clip: PositiveFloat = 5
    average: Fraction = 0  # the decay of a moving average of the weights; 0 keeps none
    schedule: Literal["exponential", "linear"] = "exponential"
    warmup_steps: NonNegativeInt = 0
    decay: Annotated[float, Field(gt=0, le=1)] = 0.75
    decay_steps: PositiveInt = 5000
    batch_tokens: PositiveInt = 5000
    min_batches: PositiveInt = 32  # or a small treebank gets three updates an epoch
    batch_sentences: PositiveInt | None = None  # replaces the two above
    pass_tokens: PositiveInt | None = None  # accumulate a batch's gradient over smaller passes


class GraphDecoder(Frozen):
    arc_size: PositiveInt = 500
    label_size: PositiveInt = 100
    dropout: Fraction = 0.33
    scale: bool = False  # divide scores by the square root of their size
    loss: Literal["heads", "trees"] = "heads"


class SecondOrderDecoder(GraphDecoder):
    sibling_size: PositiveInt = 100
    loss: Literal["trees"] = "trees"


class PointerDecoder(Frozen):
    input_size: PositiveInt = 256
    hidden: PositiveInt = 512
    arc_size: PositiveInt = 512
    label_size: PositiveInt = 128
    dropout: Fraction = 0.33
    scale: bool = False
    beam: PositiveInt = 10
    dev_beam: PositiveInt = 1  # for the evaluation after each epoch


class ParserSettings(Frozen):
    family: str
    inputs: Inputs
    tagger: Tagger = Tagger()  # for `inputs.tags: predicted`
    encoder: BiLSTM = BiLSTM()
    decoder: Frozen
    training: Training = Training()

    def changed(self, values: Mapping[str, Any], where: str = "") -> "ParserSettings":
        """A copy with the given dotted keys set."""
        return parser_settings(merge(self.model_dump(), nest(values)), where)

    def value(self, dotted: str) -> Any:
        found: Any = self.model_dump(mode="json")
        for part in dotted.split("."):
            found = found[part]
        return found


class GraphSettings(ParserSettings):
    decoder: GraphDecoder = GraphDecoder()


class SecondOrderSettings(ParserSettings):
    decoder: SecondOrderDecoder = SecondOrderDecoder()


class PointerSettings(ParserSettings):
    decoder: PointerDecoder = PointerDecoder()


FAMILIES: dict[str, type[ParserSettings]] = {
    "graph": GraphSettings,
    "second_order": SecondOrderSettings,
    "stack_pointer": PointerSettings,
}


def family_of(values: Mapping[str, Any], where: str) -> type[ParserSettings]:
    require_known("family", [values.get("family")], FAMILIES, where or "settings")
    return FAMILIES[values["family"]]


def parser_settings(values: Mapping[str, Any], where: str = "") -> ParserSettings:
    return validate(family_of(values, where), values, where)
