"""An entry of the study catalogue. A study only selects; its runs are shared with other studies."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from depspectrum.config.base import Distinct, Frozen
from depspectrum.config.models import Size
from depspectrum.errors import unknown

Rule = Literal["supar", "ud", "strict"]
MAX_SEED = 2**32 - 1


class Comparison(Frozen):
    baseline: str
    rivals: Distinct[str]


class Study(Frozen):
    title: str | None = None
    treebanks: Distinct[str]
    models: Distinct[str]
    sizes: Distinct[Size] = ("full",)
    seeds: Distinct[Annotated[int, Field(ge=0, le=MAX_SEED)]] = (1, 2, 3, 4, 5)
    comparisons: tuple[Comparison, ...] = ()  # by default, the first model against the rest
    scoring: Rule = "supar"
    beside_published: bool = False
    deviations: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _compare_own_models(self) -> Self:
        for baseline, rival in self.pairs:
            for name in {baseline, rival} - set(self.models):
                raise ValueError(
                    f"comparisons: {unknown('model of this study', name, self.models)}"
                )
            if baseline == rival:
                raise ValueError(f"comparisons: {baseline!r} cannot be its own rival")
        return self

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each baseline with each of its rivals."""
        if not self.comparisons:
            return [(self.models[0], rival) for rival in self.models[1:]]
        pairs = [(each.baseline, rival) for each in self.comparisons for rival in each.rivals]
        return list(dict.fromkeys(pairs))
