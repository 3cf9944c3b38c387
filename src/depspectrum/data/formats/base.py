"""What a format offers, and what its reader is told."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from depspectrum.common.errors import InputError
from depspectrum.config.settings import Answers
from depspectrum.config.treebanks import Columns
from depspectrum.data.formats.input_files import InputFile
from depspectrum.data.formats.passages import Passage
from depspectrum.data.sentences import Sentence

SAVE_AS_TEXT = "Save its sentences as plain text in UTF-8, one a line."


@dataclass(frozen=True)
class ReadOptions:
    answers: Answers = "trees"  # what the task predicts
    as_gold: bool = True  # if not, a model is about to annotate it
    trees: Sequence[str] = ()  # further users whose trees to trust, in order of preference
    label_column: int = 1  # among several of entity labels
    columns: Columns = field(default_factory=Columns)  # of a Parquet treebank
    column: str | None = None  # of a table of sentences
    tiers: Sequence[str] = ()  # each NAME or ROLE=NAME
    as_predicted: bool = False  # in interlinear text, a model's lines and not the linguist's


Item = TypeVar("Item")
Reader = Callable[[InputFile, ReadOptions], Item]


@dataclass(frozen=True)
class Format:
    """One with no reader is known only so that it can be refused by name."""

    name: str  # as in "the file is ..."
    detect: Callable[[InputFile], bool]
    read: Reader[Iterable[Sentence]] | None = None  # if its words are tokenised
    read_passages: Reader[Iterable[Passage]] | None = None  # if they are not
    read_text: Reader[Iterable[str] | None] | None = None  # unless the above give its plain text
    # It is given a scratch file, which its caller puts in place.
    write: Callable[[Path, Iterable[Sentence], InputFile, ReadOptions], None] | None = None
    suffixes: tuple[str, ...] = ()  # by which it is chosen for an output, or found in a folder
    answers: tuple[Answers, ...] = ()  # what a model can learn from it
    # Of a format with passages: whether a file is interlinear text, and not just any table.
    is_annotated: Callable[[InputFile], bool] = lambda file: True

    def refusal(self, file: InputFile, remedy: str = SAVE_AS_TEXT) -> InputError:
        return InputError(f"{file} is {self.name}. {remedy}")
