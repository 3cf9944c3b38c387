"""An entry of the treebank catalogue."""

import math
from pathlib import Path
from typing import Literal, Self

from pydantic import PositiveFloat, PositiveInt, model_validator

from depspectrum.config.base import Frozen
from depspectrum.config.sources import Source

_VECTOR_PATTERNS = {
    "text": ("*.vec", "*.vec.gz", "*.txt", "*.txt.gz"),
    "word2vec": ("*.bin", "*.bin.gz"),
    "fasttext": ("*.bin", "*.bin.gz"),
    "gensim": ("*.model", "*.kv", "*.bin"),
}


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

    def files(self) -> dict[str, Path]:
        return self.source.local_files(_VECTOR_PATTERNS[self.format])


class Corpus(Frozen):
    """The settings that decide which sentences go in which part."""

    source: Source
    columns: Columns = Columns()
    split: Split = Split()
    cap: PositiveInt | None = None

    def files(self) -> dict[str, Path]:
        """By default the top level only: subfolders tend to hold copies and non-gold trees."""
        return self.source.local_files(("*.conllu", "*.parquet"))


class Treebank(Corpus):
    language: str
    credit: str | None = None
    vectors: Vectors | None = None
