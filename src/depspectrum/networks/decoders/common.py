"""What every decoder offers, and the layers that they share."""

from abc import ABC, abstractmethod

import torch
from supar.modules import MLP, Biaffine
from torch import Tensor, nn

from depspectrum.networks.inputs.batches import BLANK, Batch
from depspectrum.networks.kernels.products import linear


class Decoder(nn.Module, ABC):
    """Built from its settings, the size of the encoder's states, and the number of labels."""

    takes_partial_trees = True

    @abstractmethod
    def loss(self, states: Tensor, batch: Batch) -> Tensor:
        """The loss of the gold trees, summed over words."""

    @abstractmethod
    def decode(self, states: Tensor, batch: Batch, quick: bool) -> Tensor:
        """The heads [batch, length] of trees, with one root unless the batch allows several.

        `quick` allows a cheaper search, for the evaluation after each epoch.
        """

    @abstractmethod
    def head_scores(self, states: Tensor, heads: Tensor, batch: Batch) -> Tensor:
        """[batch, dependent, head]: how well each head suits each word, given these trees."""

    @abstractmethod
    def label_scores(self, states: Tensor, heads: Tensor, batch: Batch) -> Tensor:
        """[words, labels], in the given trees."""


def label_loss(scores: Tensor, batch: Batch) -> Tensor:
    gold = batch.by_word(batch.labels)
    return nn.functional.cross_entropy(scores, gold, ignore_index=BLANK, reduction="sum")


class Perceptron(MLP):
    def forward(self, states: Tensor) -> Tensor:
        return self.dropout(self.activation(linear(states, self.linear.weight, self.linear.bias)))


class PairedBiaffine(Biaffine):
    """SuPar's biaffine product for given pairs only: labels need scoring at one head a word."""

    def forward(self, dependents: Tensor, heads: Tensor) -> Tensor:
        """[words, size] twice, to [words, labels]."""
        x, y = (nn.functional.pad(each, (0, 1), value=1) for each in (dependents, heads))
        halves = linear(y, self.weight.flatten(0, 1)).unflatten(1, (self.n_out, -1))
        return torch.bmm(halves, x[:, :, None]).squeeze(2) / self.n_in**self.scale


def at(states: Tensor, positions: Tensor) -> Tensor:
    """From [batch, length, size], the rows at `positions` [batch, count]."""
    return states.gather(1, positions[..., None].expand(-1, -1, states.shape[2]))
