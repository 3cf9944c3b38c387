"""An entry of the treebank catalogue."""

import math
from typing import Literal, Self

from pydantic import PositiveFloat, PositiveInt, model_validator

from depspectrum.config.base import Frozen
from depspectrum.config.sources import Source


class Split(Frozen):
    by: Literal["sentence", "document", "file", "own"] = "sentence"
    train: PositiveFloat = 0.8
    dev: PositiveFloat = 0.1
    test: PositiveFloat = 0.1
    seed: int = 0

    @model_validator(mode="after")
    def _require_a_whole(self) -> Self:
        if not math.isclose(self.train + self.dev + self.test, 1):
            raise ValueError("the shares train, dev and test must add up to 1")
        return self


class Columns(Frozen):
    """The columns of a Parquet file with one sentence a row and a list of words in each cell."""

    form: str = "tokens"
    upos: str = "upos"
    head: str = "head"
    deprel: str = "deprel"


class Vectors(Frozen):
    source: Source
    format: Literal["text", "word2vec", "fasttext", "gensim"] = "text"
    dimension: PositiveInt | None = None
    trusted: bool = False  # gensim's own format is a pickle, which can run code


class Corpus(Frozen):
    """The settings that decide which sentences go in which part."""

    source: Source
    columns: Columns = Columns()
    split: Split = Split()
    cap: PositiveInt | None = None


class Treebank(Corpus):
    language: str
    credit: str | None = None
    vectors: Vectors | None = None

    def corpus(self) -> Corpus:
        source = self.source.without_description()
        return Corpus(source=source, columns=self.columns, split=self.split, cap=self.cap)
