"""The biaffine graph decoder (Dozat and Manning 2017), and its TreeCRF (Koo et al. 2007)."""

import torch
from supar.modules import Biaffine
from supar.structs import MatrixTree
from torch import Tensor
from torch.nn.functional import cross_entropy

from depspectrum.config.parsers import GraphDecoder
from depspectrum.parsers.batches import Batch
from depspectrum.parsers.decoder import Decoder, PairedBiaffine, Perceptron, at
from depspectrum.parsers.trees import best_trees

# The tree sum is a determinant, which cancels to noise if a cycle's only ways out are less likely.
LEAST_LOG_PROBABILITY = -25


class Graph(Decoder):
    def __init__(self, settings: GraphDecoder, size: int, labels: int) -> None:
        super().__init__()
        self.arc_dependent = Perceptron(size, settings.arc_size, settings.dropout)
        self.arc_head = Perceptron(size, settings.arc_size, settings.dropout)
        self.label_dependent = Perceptron(size, settings.label_size, settings.dropout)
        self.label_head = Perceptron(size, settings.label_size, settings.dropout)
        self.arcs = Biaffine(settings.arc_size, scale=0.5 * settings.scale, bias_y=False)
        self.labels = PairedBiaffine(settings.label_size, labels, scale=0.5 * settings.scale)
        self.over_trees = settings.loss == "trees"

    def arc_scores(self, states: Tensor, batch: Batch) -> Tensor:
        """[batch, dependent, head]"""
        scores = self.arcs(self.arc_dependent(states), self.arc_head(states))
        return scores.masked_fill(~batch.mask[:, None], -torch.inf)

    def label_scores(self, states: Tensor, heads: Tensor, batch: Batch) -> Tensor:
        """[words, labels], for heads [batch, length]."""
        dependents = self.label_dependent(states)[batch.word_mask]
        return self.labels(dependents, at(self.label_head(states), heads)[batch.word_mask])

    def loss(self, states: Tensor, batch: Batch) -> Tensor:
        arcs = self.arc_losses(self.arc_scores(states, batch), states, batch)
        labels = self.label_scores(states, batch.heads, batch)
        return arcs.sum() + cross_entropy(labels, batch.labels[batch.word_mask], reduction="sum")

    def decode(self, states: Tensor, batch: Batch, quick: bool) -> tuple[Tensor, Tensor]:
        heads = self.best_heads(self.arc_scores(states, batch), states, batch)
        return heads[batch.word_mask], self.label_scores(states, heads, batch)

    def arc_losses(self, arcs: Tensor, states: Tensor, batch: Batch) -> Tensor:
        """For each sentence, minus the log-probability of its heads."""
        chances = arcs.log_softmax(2)
        gold = chances.gather(2, batch.heads[..., None]).squeeze(2)
        losses = -gold.masked_fill(~batch.word_mask, 0).sum(1)
        if self.over_trees:
            floored = chances.double().clamp(min=LEAST_LOG_PROBABILITY)
            losses = losses + MatrixTree(floored, batch.word_mask.sum(1)).log_partition
        return losses

    def best_heads(self, arcs: Tensor, states: Tensor, batch: Batch) -> Tensor:
        """[batch, length]"""
        return torch.from_numpy(best_trees(arcs.cpu().numpy(), batch.lengths)).to(arcs.device)
