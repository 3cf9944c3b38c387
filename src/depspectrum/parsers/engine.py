"""What the rest of the package asks of a parser, and what the training loop asks of a network."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Generic, Protocol, TypeVar

import torch
from torch import Tensor, nn

from depspectrum.config.parsers import ParserSettings, Training
from depspectrum.data.sentences import Sentence
from depspectrum.parsers.annotation import Wishes
from depspectrum.parsers.batches import Weighed
from depspectrum.paths import ModelFolder
from depspectrum.records import Calibration

Item = TypeVar("Item", bound=Weighed)


class Engine(Protocol):
    """A parser of any family."""

    @property
    def settings(self) -> ParserSettings: ...

    def annotate(self, sentences: Sequence[Sentence], wishes: Wishes) -> list[Sentence]:
        """The same sentences with their predicted cells filled in. Some may have no words."""

    def write(self, folder: ModelFolder) -> Calibration | None:
        """Its own files, into an empty folder. One that weighs arcs returns its calibration."""


class Learner(nn.Module, ABC, Generic[Item]):
    @property
    @abstractmethod
    def schedule(self) -> Training: ...

    @property
    @abstractmethod
    def half_type(self) -> torch.dtype | None:
        """The type of its products, where that is not fp32."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @abstractmethod
    def pretrained_parameters(self) -> Iterable[nn.Parameter]: ...

    @abstractmethod
    def examples(self, train: Sequence[Sentence], dev: Sequence[Sentence]) -> list[Item]: ...

    @abstractmethod
    def loss(self, examples: Sequence[Item]) -> Tensor:
        """Summed over their targets."""

    def annotate(self, sentences: Sequence[Sentence], wishes: Wishes) -> list[Sentence]:
        """Needed only to train with a dev set."""
        raise NotImplementedError
