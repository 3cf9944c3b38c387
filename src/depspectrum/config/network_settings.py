"""The settings of our own networks: what they read, their layers, and how they are trained."""

import math
import re
from collections.abc import Mapping
from itertools import compress
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SerializeAsAny,
    model_validator,
)

from depspectrum.common.errors import unknown
from depspectrum.common.wording import listed, plural
from depspectrum.config import settings
from depspectrum.config.base import Fraction, Frozen, validate
from depspectrum.config.parts import (
    DECODERS,
    ENCODERS,
    INPUT_FEATURES,
    LOSSES,
    BiLSTM,
    BiLSTMEncoder,
    Characters,
    Choice,
    Feats,
    PartSettings,
    Words,
    chosen_from,
)
from depspectrum.config.sources import PretrainedSource

_NOT_FURTHER = ("ID", "FORM", "UPOS", "HEAD", "DEPREL", "DEPS", "MISC", "SpaceAfter", "SpacesAfter")
_COST_OF_A_LABELLED_WORD = 1.15  # to label it and to train on it, where training costs 1


def _on_or_off(given: object) -> object:
    return ({} if given else None) if isinstance(given, bool) else given


_SWITCH = BeforeValidator(_on_or_off)  # `true` stands for a group's defaults


class Transformer(Frozen):
    source: PretrainedSource  # a pretrained encoder
    layers: PositiveInt | None = None  # keep only the first so many
    mix: PositiveInt = 4  # a learnt mix of the last so many
    frozen: bool = False  # nothing in it is trained, so each sentence is encoded only once
    train_embeddings: bool = True  # its table of subword pieces too
    dropout: Fraction = 0.1  # on its output
    # `mixed` is half precision on a GPU, and on a CPU 8 bits for a frozen encoder that bears it
    precision: settings.Precision = "mixed"
    size: PositiveInt | None = None  # project its output down to this
    word_dropout: Fraction = 0  # how often training hides its whole output for a word
    # of a word's subword pieces; `ends` is the first beside the last
    pooling: Literal["mean", "first", "last", "ends", "max"] = "mean"
    # train only low-rank adapters on its attention's queries and values
    lora: Annotated[settings.Lora | None, _SWITCH] = None

    @model_validator(mode="after")
    def _require_one_way_to_train(self) -> Self:
        if self.frozen and self.lora:
            raise ValueError("`lora` trains the encoder. Set `frozen: false`")
        return self


class Inputs(settings.InputSettings):
    """Any other registered input feature is a further key."""

    model_config = ConfigDict(extra="allow")

    words: Words | None = None  # word embeddings
    characters: Characters | None = None  # a word's spelling
    feats: Annotated[Feats | None, _SWITCH] = None  # the gold morphological features
    transformer: Transformer | None = None  # a pretrained encoder
    tag_size: PositiveInt = 100  # of a tag's embedding
    dropout: Fraction = 0.33  # how often a word's feature is hidden

    @model_validator(mode="before")
    @classmethod
    def _name_the_nearest_key(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        further = {name: values[name] for name in values if name not in cls.model_fields}
        if strays := further.keys() - INPUT_FEATURES.keys():
            raise ValueError(
                unknown("key", min(strays, key=str), {*cls.model_fields, *INPUT_FEATURES})
            )
        return {name: values[name] for name in values if name not in further} | {
            name: validate(INPUT_FEATURES[name].settings, _on_or_off(own), f"inputs.{name}")
            for name, own in further.items()
            if _on_or_off(own) is not None
        }

    @model_validator(mode="after")
    def _require_something_to_read(self) -> Self:
        if not (self.features or self.transformer or self.tags == "gold"):
            raise ValueError("give at least one of words, characters, transformer and gold tags")
        return self

    @property
    def features(self) -> dict[str, PartSettings]:
        """The registered ones that are switched on. Their order must not depend on the YAML's."""
        built_in = {"words": self.words, "characters": self.characters, "feats": self.feats}
        every = built_in | dict(sorted((self.model_extra or {}).items()))
        return {name: own for name, own in every.items() if own is not None}

    @property
    def further_features(self) -> list[str]:
        return [own.description or name for name, own in (self.model_extra or {}).items()]

    @property
    def reads_feats(self) -> bool:
        return self.feats is not None

    @property
    def takes_vectors(self) -> bool:
        return self.words is not None and self.words.vectors

    @property
    def representations(self) -> list[settings.Representation]:
        parts = self.transformer, self.words, self.characters
        return list(compress(("encoder", "words", "characters"), parts))


class TaggerLayers(BiLSTM):
    layers: NonNegativeInt = 1  # of its BiLSTM
    hidden: PositiveInt = 200  # in each direction
    weight: PositiveFloat = 1  # of its loss, beside the parser's
    shared: bool = False  # the parser reads this BiLSTM's output, in place of its input


class Columns(Frozen):
    """What a parser learns beside the tree, as far as the treebank has it."""

    names: tuple[str, ...] = ()  # LEMMA, XPOS, FEATS, or keys of MISC
    weight: PositiveFloat = 0.5  # of their loss, beside the parser's
    dropout: Fraction = 0.33  # before their scorers

    @model_validator(mode="after")
    def _require_free_columns(self) -> Self:
        for name in self.names:
            is_miscased = name != name.upper() and name.upper() in ("LEMMA", "XPOS", "FEATS")
            if name in _NOT_FURTHER or is_miscased or not re.fullmatch(r"[A-Z]\w*(\[\w+\])?", name):
                raise ValueError(
                    f"{name!r} cannot be learnt. Give LEMMA, XPOS, FEATS, or a key of MISC such as "
                    "Gloss"
                )
        if len(set(self.names)) < len(self.names):
            raise ValueError("name each column once")
        return self


class TextUse(Frozen):
    """How a network learns from unannotated text. It also makes word vectors of it."""

    ratio: NonNegativeFloat = 2  # words that it labels itself in an epoch, to each annotated word
    start: Fraction = 0.35  # the share of the epochs that comes before self-training
    end: Annotated[float, Field(gt=0, le=1)] = 0.85  # the rest is on annotated sentences alone
    most_words: PositiveInt = 50_000  # self-training draws on the first so many

    @model_validator(mode="after")
    def _require_a_span(self) -> Self:
        if self.start >= self.end:
            raise ValueError("`start` must be less than `end`")
        return self

    def self_training_epochs(self, epochs: int) -> range:
        """Counted from 1. In the first, the network knows nothing to teach itself."""
        last = round(self.end * epochs) if self.ratio else 0
        return range(1 + max(1, round(self.start * epochs)), 1 + last)


class TagDecoder(PartSettings):
    dropout: Fraction = 0  # before the scorer
    loss: Literal["words", "chains"] = "words"  # of each tag alone, or of all together as a CRF

    @property
    def description(self) -> str:
        return "a CRF tagger" if self.loss == "chains" else "a tagger"

    @property
    def references(self) -> list[str]:
        return ["lample2016"] if self.loss == "chains" else []


class TaggerInputs(Inputs):
    tags: Literal["none"] = "none"  # a tagger reads none


class NetworkSettings(settings.ParserSettings):
    ANSWERS: ClassVar[tuple[settings.Answers, ...]] = ("trees", "graphs")
    ENVIRONMENT = "train"
    LIBRARIES = ("torch", "supar", "transformers")
    FILES = ("vocabulary.json", "weights.safetensors")
    PRETRAINED = "inputs.transformer.source"

    inputs: Inputs
    tagger: TaggerLayers = TaggerLayers()  # for `inputs.tags: predicted`
    # the layers between the inputs and the decoder
    encoder: Annotated[SerializeAsAny[Choice], chosen_from(ENCODERS, "bilstm")] = BiLSTMEncoder()
    decoder: PartSettings
    training: settings.Training = settings.Training()
    columns: Columns = Columns()  # auxiliary targets
    text: TextUse | None = None  # how it learns from unannotated text

    @model_validator(mode="after")
    def _read_no_answer(self) -> Self:
        if self.inputs.lemmas and "LEMMA" in self.columns.names:
            raise ValueError("a model that reads lemmas cannot learn LEMMA. Change `columns.names`")
        if self.inputs.feats and "FEATS" in self.columns.names:
            raise ValueError("a model that reads FEATS cannot learn them. Change `columns.names`")
        if self.text and self.inputs.needs_annotation:
            raise ValueError(
                "unannotated text has no tags or lemmas to read, and no features. Set `text: null`"
            )
        if self.columns.names and self.family == "tagger":
            raise ValueError("`columns` are learnt with a tree, and a tagger makes none")
        return self

    @property
    def auxiliary_targets(self) -> tuple[str, ...]:
        return self.columns.names

    def with_morphemes(self) -> Self:
        """One that learns glosses also learns the morphemes and theirs, where it is shown any."""
        names = self.columns.names
        further = ("MSeg", "MGloss") if {"Gloss", "MSeg", "MGloss"}.intersection(names) else ()
        return self.changed({"columns.names": tuple(dict.fromkeys((*names, *further)))})

    @property
    def takes_text(self) -> bool:
        return self.text is not None and not self.few_shot

    def epoch_costs(self, words: int, unannotated_words: int) -> list[float]:
        costs = super().epoch_costs(words, unannotated_words)
        if text := self.text:
            ratio = min(text.ratio, min(unannotated_words, text.most_words) / words)
            for epoch in text.self_training_epochs(self.epochs):
                costs[epoch - 1] += _COST_OF_A_LABELLED_WORD * ratio
        return costs

    @property
    def abilities(self) -> tuple[settings.Ability, ...]:
        return get_args(settings.Ability)

    @property
    def schedule(self) -> settings.Training:
        return self.training

    @property
    def trains_pretrained(self) -> bool:
        transformer = self.inputs.transformer
        return transformer is not None and not (transformer.frozen or transformer.lora)

    @property
    def layers(self) -> int:
        return getattr(self.encoder, "layers", 1) + (2 if self.inputs.transformer else 1)

    @property
    def description(self) -> str:
        parts, transformer = [], self.inputs.transformer
        if transformer:
            state = (
                "frozen"
                if transformer.frozen
                else "LoRA-tuned"
                if transformer.lora
                else "fine-tuned"
            )
            kept = f" cut to {plural(transformer.layers, 'layer')}" if transformer.layers else ""
            notes = [f"rank {transformer.lora.rank}"] if transformer.lora else []
            if transformer.pooling != "mean":
                notes.append(f"{transformer.pooling} pooling of a word's pieces")
            parts.append(
                f"a {state} transformer{kept}" + (f" ({', '.join(notes)})" if notes else "")
            )
        if self.inputs.tags == "predicted":
            parts.append("a joint tagger")
        if self.has_encoder:
            parts.append(self.encoder.description or f"the encoder {self.encoder.name}")
        kind = self.decoder.description or f"a parser with the decoder {self.family}"
        return f"{kind} with {listed(parts)}" if parts else kind

    @property
    def references(self) -> list[str]:
        parts = (self.decoder, self.encoder, *self.inputs.features.values())
        of_lora = ["hu2022"] if self.inputs.transformer and self.inputs.transformer.lora else []
        return [*(key for part in parts for key in part.references), *of_lora]

    @property
    def parts(self) -> dict[str, tuple[str, str, Frozen]]:
        parts = super().parts
        for name, own in self.inputs.features.items():
            parts[f"inputs.{name}"] = INPUT_FEATURES.kind, name, own
        parts["encoder"] = ENCODERS.kind, self.encoder.name, self.encoder
        parts["decoder"] = DECODERS.kind, self.family, self.decoder
        if isinstance(loss := getattr(self.decoder, "loss", None), Choice):
            parts["decoder.loss"] = LOSSES.kind, loss.name, loss
        return parts

    @property
    def has_encoder(self) -> bool:
        return not isinstance(self.encoder, BiLSTM) or self.encoder.layers > 0

    def for_trial(self) -> Self:
        epochs, patience = math.ceil(self.epochs / 4), math.ceil(self.training.patience / 2)
        return self.changed({"training.epochs": epochs, "training.patience": patience})


class TaggerSettings(NetworkSettings):
    ANSWERS = ("tags", "entities")

    family: Literal["tagger"]
    inputs: TaggerInputs
    task: str = "tagging"  # `tagging` or `entities`
    decoder: TagDecoder = TagDecoder()
