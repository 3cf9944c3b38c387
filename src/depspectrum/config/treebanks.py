"""An entry of the treebank catalogue."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from depspectrum.common.errors import InputError
from depspectrum.common.file_names import SIGNS_OF_AN_EXPORT, is_named_conllu, suffix_of
from depspectrum.config.base import USUAL_TASK, Frozen
from depspectrum.config.sources import (
    CONLLU_PATTERNS,
    EXPORT_PATTERNS,
    INTERLINEAR_PATTERNS,
    TASK_PATTERNS,
    FileSource,
    Source,
)

Partial = Literal["drop", "mask"]
RootCount = Literal["one", "several"]

_VECTOR_PATTERNS = {
    "text": ("*.vec", "*.vec.gz", "*.txt", "*.txt.gz"),
    "word2vec": ("*.bin", "*.bin.gz"),
    "fasttext": ("*.bin", "*.bin.gz"),
    "gensim": ("*.model", "*.kv", "*.bin"),
}
_TEXT_PATTERNS = ("*.txt", "*.txt.gz", "*.conllu", "*.parquet", "*.csv", "*.tsv", "*.jsonl")


class Split(Frozen):
    # what stays together; `own` follows the files' names, and `auto` does if it can
    by: Literal["sentence", "document", "file", "own", "auto"] = "sentence"
    train: PositiveFloat = 0.8  # its share
    dev: NonNegativeFloat = 0.1  # its share
    test: NonNegativeFloat = 0.1  # its share
    seed: int = 0  # of the shuffle
    folds: Annotated[int, Field(ge=2, le=100)] | None = None  # for cross-validation
    fold: PositiveInt = 1  # the one that is the test set

    @model_validator(mode="after")
    def _require_a_whole(self) -> Self:
        if self.fold > (self.folds or 1) or (self.folds and self.by in ("own", "auto")):
            raise ValueError("`fold` goes from 1 to `folds`, and not with the treebank's own split")
        if not self.folds and not math.isclose(self.train + self.dev + self.test, 1):
            raise ValueError("the shares train, dev and test must add up to 1")
        return self

    def has(self, part: str) -> bool:
        always = self.by == "own" or (part == "test" and self.folds is not None)
        return always or getattr(self, part) > 0


class Columns(Frozen):
    """The columns of a Parquet file with one sentence a row and a list of words in each cell."""

    form: str = "tokens"  # the column of words
    upos: str = "upos"  # of tags
    head: str = "head"  # of heads
    deprel: str = "deprel"  # of relations


USUAL_COLUMN = "text"


class Text(Frozen):
    """Raw text in a treebank's language."""

    source: FileSource  # of the text
    column: str = USUAL_COLUMN  # of a table

    def files(self) -> dict[str, Path]:
        return self.source.local_files(_TEXT_PATTERNS)


class FastText(Frozen):
    epochs: PositiveInt = 10  # over the text
    min_count: PositiveInt = 2  # the uses that a word needs
    window: PositiveInt = 5  # words to each side
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0  # of their training


class Vectors(Frozen):
    source: FileSource | None = None  # a file of vectors
    format: Literal["text", "word2vec", "fasttext", "gensim"] = "text"  # of that file
    dimension: PositiveInt | None = None  # checked against a file; 100 for trained vectors
    trusted: bool = False  # gensim's own format is a pickle, which can run code
    texts: tuple[Text, ...] = ()  # in place of a source: train vectors on these
    training: FastText = FastText()

    @model_validator(mode="after")
    def _require_one_origin(self) -> Self:
        if (self.source is None) == (not self.texts):
            raise ValueError("give either a `source` of vectors, or `texts` to train them on")
        return self

    @property
    def sources(self) -> list[Source]:
        return [self.source] if self.source else [text.source for text in self.texts]

    def files(self) -> dict[str, Path]:
        return self.source.local_files(_VECTOR_PATTERNS[self.format]) if self.source else {}


class Corpus(Frozen):
    """The settings that decide which sentences go in which part."""

    source: Source  # of its annotated files
    columns: Columns = Columns()
    split: Split = Split(by="auto")
    cap: PositiveInt | None = None  # the most training sentences to keep
    partial: Partial = "drop"  # `mask` learns from partially annotated trees
    roots: RootCount = "one"  # how many words may hang from the root
    trees: tuple[str, ...] = ()  # of an export, further users to trust or prefer
    held_out: Literal["first", "all"] = "first"  # whose dev and test a joint treebank takes
    task: str = USUAL_TASK  # `parsing`, `graphs`, `tagging`, `entities` or `glossing`
    tiers: tuple[str, ...] = ()  # of interlinear text, each NAME or ROLE=NAME
    label_column: PositiveInt | None = None  # among several of entity labels

    def files(self) -> dict[str, Path]:
        """By default the top level only: subfolders tend to hold copies and non-gold trees."""
        patterns = (*CONLLU_PATTERNS, "*.parquet") if self.task == USUAL_TASK else TASK_PATTERNS
        patterns += INTERLINEAR_PATTERNS if self.task == "glossing" else ()
        try:
            found = self.source.local_files(patterns, loose=True)
        except InputError:
            with suppress(InputError):  # an unzipped export has nothing at its top
                return self.source.local_files(EXPORT_PATTERNS, loose=True)
            raise
        root = self.source.path
        if root and not self.source.files and any((root / x).is_dir() for x in SIGNS_OF_AN_EXPORT):
            with suppress(InputError):  # so the files at its top are strays
                return self.source.local_files(EXPORT_PATTERNS, loose=True)
        # A data set that has both formats has every sentence twice.
        if any(is_named_conllu(path) for path in found.values()):
            return {name: path for name, path in found.items() if suffix_of(path) != ".parquet"}
        return found


class Target(Frozen):
    """Another treebank, on some parts of which a treebank's models are scored."""

    name: str
    corpus: Corpus
    parts: tuple[str, ...]


class Treebank(Corpus):
    language: str  # its name in reports
    credit: str | None = None  # how reports cite it
    authors: tuple[str, ...] = ()  # for references.bib; a UD folder's README gives them
    vectors: Vectors | None = None  # static word vectors
    optional: bool = False  # if its source has none of its files, studies go on without it
    texts: tuple[Text, ...] = ()  # for the models that learn from unannotated text

    @property
    def tested_members(self) -> tuple[str, ...]:
        members = self.source.treebanks or ()
        return members[:1] if self.held_out == "first" else members
