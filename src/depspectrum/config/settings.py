"""What the settings of every family of parsers have in common.

A new setting also needs a line in storage/migrations/first_defaults.yaml.
"""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from depspectrum.common.errors import InputError
from depspectrum.config.base import USUAL_TASK, Fraction, Frozen, Rule, merge, nest, validate
from depspectrum.config.plugins import Addition, addition, behind
from depspectrum.config.plugins.code import Plugin
from depspectrum.config.prompting import Prompting
from depspectrum.config.sources import Source

Ability = Literal["be tuned", "vote", "start from another model", "return probabilities"]
Answers = Literal["trees", "graphs", "tags", "entities", "glosses"]
Representation = Literal["encoder", "words", "characters", "prompt"]
Precision = Literal["fp32", "mixed", "bf16"]
Optimiser = Literal["adamw", "adam", "adamax", "sgd"]
OPTIMISER_NAMES = {"adamw": "AdamW", "adam": "Adam", "adamax": "Adamax", "sgd": "SGD"}
TRAINING_VERSION = "training_version"


class InputSettings(Frozen):
    """What a parser is given."""

    lemmas: bool = False  # in place of forms
    tags: Literal["gold", "none", "predicted"] = "none"  # the UPOS tags that it reads

    @property
    def reads_feats(self) -> bool:
        return False

    @property
    def needs_annotation(self) -> bool:
        """Which plain text does not have."""
        return self.tags == "gold" or self.lemmas or self.reads_feats

    @property
    def takes_vectors(self) -> bool:
        return False

    @property
    def representations(self) -> list[Representation]:
        """How it reads a word."""
        return ["words"]

    @property
    def further_features(self) -> list[str]:
        """Any registered input features beside those, in words."""
        return []


class Lora(Frozen):
    rank: PositiveInt = 16  # of the adapters
    alpha: PositiveInt = 32  # their scale
    dropout: Fraction = 0  # on their input


class Training(Frozen):
    epochs: PositiveInt = 1000  # at most
    patience: PositiveInt = 100  # epochs without a better dev score, before it stops
    lr: PositiveFloat = 2e-3  # the learning rate
    head_lr_factor: PositiveFloat = 1  # for everything outside a pretrained transformer
    optimiser: Optimiser = "adamw"  # torch's own
    betas: tuple[Fraction, Fraction] = (0.9, 0.9)  # with `sgd`, the first is its momentum
    eps: PositiveFloat = 1e-12  # of the optimiser
    weight_decay: NonNegativeFloat = 0  # of the optimiser
    clip: PositiveFloat = 5  # the gradient's largest norm
    average: Fraction = 0  # the decay of a moving average of the weights; 0 keeps none
    schedule: Literal["exponential", "linear"] = "exponential"  # of the learning rate
    warmup_steps: NonNegativeInt = 0  # over which the learning rate rises
    decay: Annotated[float, Field(gt=0, le=1)] = 0.75  # of the exponential schedule
    decay_steps: PositiveInt = 5000  # over which the rate falls by `decay`
    batch_tokens: PositiveInt = 5000  # in a batch
    min_batches: PositiveInt = 32  # or a small treebank gets three updates an epoch
    batch_sentences: PositiveInt | None = None  # replaces the two above
    pass_tokens: PositiveInt | None = None  # accumulate a batch's gradient over smaller passes
    few_shot: bool = False  # no dev set, and the model started from keeps its tags and labels
    batch_words: PositiveInt | None = None  # replaces `batch_tokens`, which may count pieces

    def batches(self, sentences: int, tokens: int) -> int:
        """In an epoch."""
        if self.batch_sentences:
            return math.ceil(sentences / self.batch_sentences)
        return max(self.min_batches, math.ceil(tokens / (self.batch_words or self.batch_tokens)))

    def checkpoint_megabytes(self, weights: int) -> float:
        """The weights, the best ones so far, Adam's two moments, and any average, all as fp32."""
        return 4 * weights * (5 if self.average else 4) / 1e6


class ParserSettings(Frozen):
    """A family's subclass tells the workflow all that it needs to know, without importing it."""

    ANSWERS: ClassVar[tuple[Answers, ...]] = ("trees",)  # what it can predict
    ENVIRONMENT: ClassVar[str]  # in envs/
    LIBRARIES: ClassVar[tuple[str, ...]]  # whose versions a run records
    PRETRAINED: ClassVar[str | None] = None  # the dotted key of a source to fetch first
    INCIDENTAL: ClassVar[tuple[str, ...]] = ()  # dotted keys that change no result
    FILES: ClassVar[tuple[str, ...]]  # in its model folder, beside any pretrained model
    REHEARSED_PARSES: ClassVar[int] = 64  # sentences
    DEV_RULE: ClassVar[Rule] = "supar"  # the scoring rule of its history
    RUNS_COMMANDS: ClassVar[bool] = False  # so its folder can do whatever its user can
    TRAINED_ELSEWHERE: ClassVar[bool] = False  # so it has a parse of the test set, and no more
    LEARNS_FROM: ClassVar[tuple[str, ...]] = ()  # columns, beside those of its task
    TRAINING_VERSION: ClassVar[int] = 1  # a release raises it to have every run trained again

    family: str
    inputs: InputSettings
    task: str = USUAL_TASK  # `parsing`, `graphs`, `tagging`, `entities` or `glossing`

    @property
    def abilities(self) -> tuple[Ability, ...]:
        return ()

    @property
    def epochs(self) -> int:
        """The longest that its history can be."""
        return self.schedule.epochs if self.schedule else 0

    @property
    def schedule(self) -> Training | None:
        """None unless our own loop trains it."""
        return None

    @property
    def trains_pretrained(self) -> bool:
        return False

    @property
    def takes_text(self) -> bool:
        """Whether it learns from unannotated text, where there is any."""
        return False

    @property
    def few_shot(self) -> bool:
        return self.schedule.few_shot if self.schedule else self.prompting is not None

    @property
    def scores_dev(self) -> bool:
        """A language model only draws its examples from there."""
        return not self.few_shot and self.prompting is None

    @property
    def pretrained(self) -> Source | None:
        found: Any = self
        for part in (self.PRETRAINED or "").split("."):
            found = getattr(found, part, None)
        return found

    @property
    def auxiliary_targets(self) -> tuple[str, ...]:
        """Those of LEMMA, XPOS, FEATS and the keys of MISC that our own network predicts."""
        return ()

    @property
    def written_columns(self) -> tuple[str, ...]:
        """All that it predicts beside the tags and the tree."""
        return self.auxiliary_targets

    @property
    def predicted_columns(self) -> tuple[str, ...]:
        """All that it predicts beside its task's answers."""
        return (*(["UPOS"] if self.inputs.tags == "predicted" else []), *self.written_columns)

    def with_morphemes(self) -> Self:
        """With the columns that it takes on if its training data has morphemes."""
        return self

    def predicts_column(self, column: str) -> bool:
        return column in self.predicted_columns

    @property
    def is_seeded(self) -> bool:
        """If not, a study runs it once."""
        return True

    @property
    def has_sizes(self) -> bool:
        return True

    @property
    def own_files(self) -> list[Path]:
        """Files and folders whose content determines its results."""
        return list(self.plugin_files.values())

    @property
    def own_environment(self) -> Path | None:
        """The conda env of its commands."""
        return None

    @property
    def description(self) -> str:
        """What kind of parser it is, as a phrase. Its inputs and its training are told apart."""
        raise NotImplementedError

    @property
    def references(self) -> list[str]:
        """Keys of resources/references.bib, for its method."""
        return []

    @property
    def parts(self) -> dict[str, tuple[str, str, Frozen]]:
        """By dotted key, the kind, name and settings of each registered thing that it uses."""
        return {"task": ("task", self.task, Frozen())}

    @property
    def additions(self) -> list[tuple[Addition, Frozen]]:
        """Those of its parts that a user has added, with their settings."""
        found = ((addition(kind, name), own) for kind, name, own in self.parts.values())
        return [(each, own) for each, own in found if each]

    @property
    def plugins(self) -> list[Plugin]:
        return behind(each for each, _ in self.additions)

    @property
    def plugin_settings(self) -> dict[str, Any]:
        added = {key: own for key, (kind, name, own) in self.parts.items() if addition(kind, name)}
        return {f"{key}.{name}": value for key, own in added.items() for name, value in own}

    @property
    def plugin_files(self) -> dict[str, Path]:
        return {key: x for key, x in self.plugin_settings.items() if isinstance(x, Path)}

    def for_run(self, treebank: str, size: int | str, seed: int) -> Self:
        return self

    def decisive(self) -> dict[str, Any]:
        """Those that determine a result. A pretrained model counts by content, not by place."""
        left_out = nest(dict.fromkeys(filter(None, (*self.INCIDENTAL, self.PRETRAINED)), True))
        found = self.model_dump(mode="json", exclude=left_out)
        if self.TRAINING_VERSION > 1:
            found[TRAINING_VERSION] = self.TRAINING_VERSION
        return found

    @property
    def prompting(self) -> Prompting | None:
        """None unless it parses by replying to prompts."""
        return None

    @property
    def saves_pretrained(self) -> bool:
        return self.pretrained is not None

    @property
    def layers(self) -> int:
        """A rough guide to what a sentence costs it."""
        return 1

    def for_trial(self) -> Self:
        """With a quarter of the training and half the patience."""
        return self

    def steps(self, sentences: int, words: int) -> int:
        """In each row of its history."""
        return self.schedule.batches(sentences, words) if self.schedule else 1

    def epoch_costs(self, words: int, unannotated_words: int) -> list[float]:
        """Roughly, and where an epoch on the annotated sentences costs 1."""
        return [1.0] * self.epochs

    def cut_short(self, steps: int) -> Self:
        """For a rehearsal: two epochs, on a sample that fills so many steps."""
        if self.schedule is None:
            return self
        batches = min(steps, self.schedule.min_batches)
        return self.changed({"training": {"epochs": 2, "patience": 2, "min_batches": batches}})

    def require(self, ability: Ability, where: object) -> None:
        if ability not in self.abilities:
            raise InputError(f"{where}: this {self.family} model cannot {ability}")

    def require_text(self, where: object) -> None:
        if self.few_shot:
            raise InputError(f"{where} is few-shot, and so reads no more text. Leave out --text.")
        if not self.takes_text:
            example = ", such as annotator" if self.task == USUAL_TASK else ""
            raise InputError(
                f"{where} learns nothing from unannotated text. Leave out --text, or choose a "
                f"model that has `text` among its settings{example}."
            )

    def require_start(self, origin: "ParserSettings", where: object) -> None:
        self.require("start from another model", where)
        if origin.family != self.family:
            raise InputError(f"{where}: {origin.family} is another family than {self.family}")
        if self.few_shot and origin.task != self.task:
            raise InputError(
                f"{where}: few-shot training cannot turn {origin.task} into {self.task}"
            )

    def changed(self, values: Mapping[str, Any], where: str = "") -> Self:
        """A copy with the given dotted keys set."""
        return validate(type(self), merge(self.model_dump(), nest(values)), where)

    def value(self, dotted: str) -> Any:
        found: Any = self.model_dump(mode="json")
        for part in dotted.split("."):
            found = found[part]
        return found
