"""The settings of a language model as a parser: where it runs, its prompt, and any fine-tuning."""

import re
from typing import Annotated, Literal, Self

import pydantic

from depspectrum.config import settings
from depspectrum.config.base import Distinct, Fraction, Frozen
from depspectrum.config.sources import PretrainedSource

Scheme = Literal["SUD", "UD"]
_ADDRESS = re.compile(r"https?://([\w.-]+|\[[0-9a-fA-F:.]+\])(:[0-9]{1,5})?(/[^\s@?#]*)?")


class PromptInputs(settings.InputSettings):
    lemmas: Literal[False] = False
    tags: Literal["predicted"] = "predicted"

    @property
    def representations(self) -> list[settings.Representation]:
        return ["prompt"]


class Prompt(Frozen):
    examples: Annotated[int, pydantic.Field(ge=0, le=100)] = 0  # from dev, drawn by the run's seed
    scheme: Scheme = "SUD"
    max_tokens: pydantic.PositiveInt | None = 2048  # of a reply
    instruction: Annotated[str, pydantic.Field(min_length=1)] | None = None  # in place of ours
    labels: Distinct[str] | None = None  # in place of the scheme's

    @pydantic.model_validator(mode="after")
    def _require_a_place_for_labels(self) -> Self:
        if self.labels and self.instruction and "{labels}" not in self.instruction:
            raise ValueError("`instruction` has no {labels}, so `labels` would not be shown")
        return self


class Local(Frozen):
    source: PretrainedSource
    precision: settings.Precision = "mixed"
    batch_sentences: pydantic.PositiveInt = 16  # when it replies


class Endpoint(Frozen):
    url: str
    model: str
    key_variable: str | None = None  # the name of an environment variable, never the key
    parallel: Annotated[int, pydantic.Field(ge=1, le=64)] = 4
    retries: pydantic.NonNegativeInt = 8
    timeout_seconds: pydantic.PositiveFloat = 300
    token_ceiling: pydantic.PositiveInt | None = (
        None  # against a runaway bill, without `prompt.max_tokens`
    )
    extra: dict[str, pydantic.JsonValue] = {}  # noqa: RUF012 (pydantic copies defaults)

    # Settings are stored and shown, so these two refuse a key without repeating it.
    @pydantic.field_validator("url")
    @classmethod
    def _require_a_bare_address(cls, url: str) -> str:
        if not _ADDRESS.fullmatch(url):
            raise ValueError("give an address such as http://localhost:8000/v1, with no key in it")
        return url.rstrip("/")

    @pydantic.field_validator("key_variable")
    @classmethod
    def _require_a_name(cls, name: str | None) -> str | None:
        if name is not None and not (name.isidentifier() and name.endswith("_API_KEY")):
            raise ValueError("give the name of an environment variable that ends in _API_KEY")
        return name


class Lora(Frozen):
    rank: pydantic.PositiveInt = 16
    alpha: pydantic.PositiveInt = 32
    dropout: Fraction = 0


class FineTuning(settings.Training):
    lora: Lora | None = None
    epochs: pydantic.PositiveInt = 5
    lr: pydantic.PositiveFloat = 1e-5
    betas: tuple[Fraction, Fraction] = (0.9, 0.999)
    eps: pydantic.PositiveFloat = 1e-8
    clip: pydantic.PositiveFloat = 1
    schedule: Literal["exponential", "linear"] = "linear"
    batch_sentences: pydantic.PositiveInt | None = 8
    pass_tokens: pydantic.PositiveInt | None = 2000


class LanguageModelSettings(settings.ParserSettings):
    MODULE = "language_model"
    ENVIRONMENT = "llm"
    LIBRARIES = ("torch", "transformers", "peft", "openai")
    FILES = ("examples.conllu",)
    PRETRAINED = "local.source"
    INCIDENTAL = (
        *("endpoint.key_variable", "endpoint.parallel"),
        *("endpoint.retries", "endpoint.timeout_seconds", "endpoint.token_ceiling"),
    )
    REHEARSED_PARSES = 2  # each is slow, or paid for

    family: Literal["language_model"]
    inputs: PromptInputs = PromptInputs()
    local: Local | None = None
    endpoint: Endpoint | None = None
    prompt: Prompt = Prompt()
    training: FineTuning | None = None

    @pydantic.model_validator(mode="after")
    def _require_one_place(self) -> Self:
        if (self.local is None) == (self.endpoint is None):
            raise ValueError("give exactly one of local and endpoint; null takes the other away")
        if self.training and not self.local:
            raise ValueError("only a local model can be fine-tuned. Set `training: null`.")
        return self

    @property
    def abilities(self) -> tuple[settings.Ability, ...]:
        return ("start from another model",) if self.local else ()

    @property
    def schedule(self) -> settings.Training | None:
        return self.training

    @property
    def trains_pretrained(self) -> bool:
        return self.training is not None and self.training.lora is None

    @property
    def saves_pretrained(self) -> bool:
        return self.training is not None

    @property
    def learns_from_lemmas(self) -> bool:
        return True  # they are part of the right reply

    @property
    def prompting(self) -> settings.Prompting:
        return settings.Prompting(self.prompt, self.endpoint)

    @property
    def description(self) -> str:
        if self.training is None:
            return "a prompted language model"
        lora = self.training.lora
        return "a fine-tuned language model" + (f" (LoRA of rank {lora.rank})" if lora else "")

    @property
    def references(self) -> list[str]:
        return ["hu2022"] if self.training and self.training.lora else []
