"""The settings of the glosser."""

from pathlib import Path
from typing import ClassVar, Literal

from pydantic import PositiveFloat

from depspectrum.config.base import Frozen
from depspectrum.config.settings import Ability, Answers, InputSettings, ParserSettings
from depspectrum.config.sources import UserPath


class GlosserInputs(InputSettings):
    lemmas: Literal[False] = False  # it reads forms
    tags: Literal["none"] = "none"  # and no tags


class Ranking(Frozen):
    penalty: PositiveFloat = 2  # on the squares of the weights


class GlosserSettings(ParserSettings):
    ANSWERS: ClassVar[tuple[Answers, ...]] = ("glosses",)
    ENVIRONMENT = "train"
    LIBRARIES = ("scipy",)
    FILES = ("vocabulary.json",)
    INCIDENTAL = ("lexicon",)  # which counts by its content

    family: Literal["glosser"]
    inputs: GlosserInputs = GlosserInputs()
    task: str = "glossing"  # the only one that it can do
    ranking: Ranking = Ranking()  # of a word's analyses
    context: bool = True  # if not, a word gets its commonest analysis, and a new word none
    lexicon: UserPath | None = None  # further morphemes: LIFT, Toolbox or a table

    @property
    def abilities(self) -> tuple[Ability, ...]:
        return "be tuned", "return probabilities"

    @property
    def epochs(self) -> int:
        return 1

    @property
    def written_columns(self) -> tuple[str, ...]:
        return ("MSeg", "MGloss")

    @property
    def predicted_columns(self) -> tuple[str, ...]:
        return ("MSeg",)

    @property
    def is_seeded(self) -> bool:
        return False

    @property
    def own_files(self) -> list[Path]:
        return [self.lexicon] if self.lexicon else []

    @property
    def description(self) -> str:
        if not self.context:
            return "a list of each word's commonest glosses"
        return "a bigram model of morphemes, whose analyses a log-linear model ranks in context"
