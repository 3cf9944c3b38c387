"""The settings of a language model as a parser: where it runs, its prompt, and any fine-tuning."""

import re
from typing import Annotated, Literal, Self

from pydantic import (
    Field,
    JsonValue,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from depspectrum.config.base import Fraction, Frozen
from depspectrum.config.parsers import Ability, ParserSettings, Precision, Reading, Training
from depspectrum.config.sources import PretrainedSource

Scheme = Literal["SUD", "UD"]
_ADDRESS = re.compile(r"https?://([\w.-]+|\[[0-9a-fA-F:.]+\])(:[0-9]{1,5})?(/[^\s@?#]*)?")


class PromptInputs(Reading):
    lemmas: Literal[False] = False
    tags: Literal["predicted"] = "predicted"

    def _own_inputs(self, has_vectors: bool) -> dict[str, object]:
        return {"words in a prompt to a pretrained language model": True}


class Prompt(Frozen):
    examples: Annotated[int, Field(ge=0, le=100)] = 0  # from dev, drawn by the run's seed
    scheme: Scheme = "SUD"
    max_tokens: PositiveInt | None = 2048  # of a reply


class Local(Frozen):
    source: PretrainedSource
    precision: Precision = "mixed"
    batch_sentences: PositiveInt = 16  # when it replies


class Endpoint(Frozen):
    url: str
    model: str
    key_variable: str | None = None  # the name of an environment variable, never the key
    parallel: Annotated[int, Field(ge=1, le=64)] = 4
    retries: NonNegativeInt = 8
    timeout_seconds: PositiveFloat = 300
    token_ceiling: PositiveInt | None = None  # against a runaway bill, without `prompt.max_tokens`
    extra: dict[str, JsonValue] = {}  # noqa: RUF012 (pydantic copies defaults)

    # Settings are stored and shown, so these two refuse a key without repeating it.
    @field_validator("url")
    @classmethod
    def _require_a_bare_address(cls, url: str) -> str:
        if not _ADDRESS.fullmatch(url):
            raise ValueError("give an address such as http://localhost:8000/v1, with no key in it")
        return url.rstrip("/")

    @field_validator("key_variable")
    @classmethod
    def _require_a_name(cls, name: str | None) -> str | None:
        if name is not None and not (name.isidentifier() and name.endswith("_API_KEY")):
            raise ValueError("give the name of an environment variable that ends in _API_KEY")
        return name


class Lora(Frozen):
    rank: PositiveInt = 16
    alpha: PositiveInt = 32
    dropout: Fraction = 0


class FineTuning(Training):
    lora: Lora | None = None
    epochs: PositiveInt = 5
    lr: PositiveFloat = 1e-5
    betas: tuple[Fraction, Fraction] = (0.9, 0.999)
    eps: PositiveFloat = 1e-8
    clip: PositiveFloat = 1
    schedule: Literal["exponential", "linear"] = "linear"
    batch_sentences: PositiveInt | None = 8
    pass_tokens: PositiveInt | None = 2000


class LanguageModelSettings(ParserSettings):
    MODULE = "language_model"
    ENVIRONMENT = "llm"
    LIBRARIES = ("transformers", "peft", "openai")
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

    @model_validator(mode="after")
    def _require_one_place(self) -> Self:
        if (self.local is None) == (self.endpoint is None):
            raise ValueError("give exactly one of local and endpoint; null takes the other away")
        if self.training and not self.local:
            raise ValueError("only a local model can be fine-tuned. Set `training: null`.")
        return self

    @property
    def abilities(self) -> tuple[Ability, ...]:
        return ("start from another model",) if self.local else ()

    @property
    def epochs(self) -> int:
        return self.training.epochs if self.training else 0

    @property
    def schedule(self) -> Training | None:
        return self.training

    @property
    def trains_pretrained(self) -> bool:
        return self.training is not None and self.training.lora is None

    @property
    def few_shot(self) -> bool:
        return self.training is None or self.training.few_shot

    @property
    def learns_from_lemmas(self) -> bool:
        return True  # they are part of the right reply

    def given(self, has_vectors: bool) -> list[str]:
        shots = self.prompt.examples
        examples = [f"{shots} example{'s' * (shots > 1)} from dev"] * bool(shots)
        return [*self.inputs.in_words(has_vectors), *examples]
