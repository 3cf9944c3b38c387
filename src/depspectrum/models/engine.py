"""What the rest of the package asks of a trained parser, whatever its family."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

from depspectrum.config.settings import ParserSettings
from depspectrum.data.sentences import Sentence
from depspectrum.storage.paths import ModelFolder
from depspectrum.storage.records import Roots


@dataclass(frozen=True)
class ParseOptions:
    quick: bool = False  # a cheaper search will do
    keep: bool = False  # the heads, labels and tags that are there
    confidence: bool = False  # as the model has it, before any calibration
    heads: bool = False  # with `confidence`, each word's chance of every head too
    examine: bool = False  # say how likely the input's own arcs are, where the parse differs


class Engine(Protocol):
    """A parser of any family."""

    @property
    def settings(self) -> ParserSettings: ...

    @property
    def roots(self) -> Roots: ...

    @property
    def characters(self) -> Collection[str]:
        """Those that training saw. Empty if it does not know them."""

    def annotate(self, sentences: Sequence[Sentence], options: ParseOptions) -> list[Sentence]:
        """The same sentences with their predicted cells filled in. Some may have no words."""

    def write(self, folder: ModelFolder) -> None:
        """Its own files, into an empty folder."""
