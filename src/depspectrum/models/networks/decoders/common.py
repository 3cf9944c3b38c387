"""What every decoder offers, and the layers that they share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Self

from torch import Tensor, nn

from depspectrum.config.parts import GraphDecoder, PointerDecoder, starts_from_xavier
from depspectrum.models.networks.from_supar import MLP, Biaffine
from depspectrum.models.networks.inputs.batches import BLANK, Batch
from depspectrum.models.networks.kernels.products import linear
from depspectrum.models.networks.lstm import output_dropout


class Decoder(nn.Module, ABC):
    """A torch module that turns the encoder's states `[batch, length, size]` into trees.

    It is built from `(settings, size, labels)`, where `labels` is the number of relations.
    """

    takes_partial_trees = True

    @abstractmethod
    def loss(self, states: Tensor, batch: Batch) -> Tensor:
        """The loss of the gold trees, summed over words."""

    @abstractmethod
    def decode(self, states: Tensor, batch: Batch, quick: bool) -> Tensor:
        """The heads `[batch, length]` of trees, with one root unless the batch allows several.

        `quick` allows a cheaper search, for the evaluation after each epoch.
        """

    @abstractmethod
    def head_scores(self, states: Tensor, heads: Tensor, batch: Batch) -> Tensor:
        """`[batch, dependent, head]`: how well each head suits each word, given these trees."""

    @abstractmethod
    def label_scores(self, states: Tensor, heads: Tensor, batch: Batch) -> Tensor:
        """`[words, labels]`, in the given trees."""


def label_loss(scores: Tensor, batch: Batch) -> Tensor:
    gold = batch.by_word(batch.labels)
    return nn.functional.cross_entropy(scores, gold, ignore_index=BLANK, reduction="sum")


class Perceptron(MLP):
    @classmethod
    def of(cls, settings: GraphDecoder, size: int, output: int) -> Self:
        perceptron = cls(size, output, settings.dropout)
        perceptron.dropout = output_dropout(settings.dropout, settings.variational)
        if settings.activation == "elu":
            perceptron.activation = nn.ELU()
        return perceptron

    def forward(self, states: Tensor) -> Tensor:
        return self.dropout(self.activation(linear(states, self.linear.weight, self.linear.bias)))


class PairedBiaffine(Biaffine):
    """SuPar's biaffine product for given pairs only: labels need scoring at one head a word."""

    def forward(self, dependents: Tensor, heads: Tensor) -> Tensor:
        """[words, size] twice, to [words, labels]."""
        x, y = (nn.functional.pad(each, (0, 1), value=1) for each in (dependents, heads))
        halves = linear(y, self.weight.flatten(0, 1)).unflatten(1, (self.n_out, -1))
        return (halves * x[:, None]).sum(2) / self.n_in**self.scale


class ArcBiaffine(Biaffine):
    """SuPar's biaffine product, with its larger half as one matrix product."""

    def forward(self, dependents: Tensor, heads: Tensor) -> Tensor:
        """[batch, length, size] twice, to [batch, dependent, head]."""
        weight = self.weight[0]
        y = nn.functional.pad(heads, (0, 1), value=1) if self.bias_y else heads
        halves = linear(dependents, weight[:-1].t(), weight[-1])
        return halves @ y.mT / self.n_in**self.scale


def arc_scorer(
    settings: GraphDecoder | PointerDecoder,
    perceptrons: Iterable[Perceptron],
    both_biases: bool = False,
) -> Biaffine:
    """Xavier's start also applies to the perceptrons.

    A softmax over heads needs no score for a dependent alone, and so no second bias.
    """
    scorer = ArcBiaffine(settings.arc_size, scale=0.5 if settings.scale else 0, bias_y=both_biases)
    if starts_from_xavier(settings):
        for layer in nn.ModuleList([*perceptrons, scorer]):
            for weight in layer.parameters():
                nn.init.xavier_uniform_(weight.view(-1, weight.shape[-1]))
    return scorer


def label_scorer(settings: GraphDecoder | PointerDecoder, labels: int) -> PairedBiaffine:
    scorer = PairedBiaffine(settings.label_size, labels, scale=0.5 if settings.scale is True else 0)
    if starts_from_xavier(settings):
        bound = settings.label_size**-0.5  # Gajo et al. (2025) score labels with torch's Bilinear
        nn.init.uniform_(scorer.weight, -bound, bound)
    return scorer
