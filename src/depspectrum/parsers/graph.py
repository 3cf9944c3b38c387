"""The biaffine graph decoder (Dozat and Manning 2017)."""

import torch
from supar.modules import Biaffine
from torch import Tensor
from torch.nn.functional import cross_entropy

from depspectrum.config.parsers import GraphDecoder
from depspectrum.parsers.batches import Batch
from depspectrum.parsers.decoder import Decoder, PairedBiaffine, Perceptron, at
from depspectrum.parsers.trees import best_trees


class Graph(Decoder):
    def __init__(self, settings: GraphDecoder, size: int, labels: int) -> None:
        super().__init__()
        self.arc_dependent = Perceptron(size, settings.arc_size, settings.dropout)
        self.arc_head = Perceptron(size, settings.arc_size, settings.dropout)
        self.label_dependent = Perceptron(size, settings.label_size, settings.dropout)
        self.label_head = Perceptron(size, settings.label_size, settings.dropout)
        self.arcs = Biaffine(settings.arc_size, bias_y=False)
        self.labels = PairedBiaffine(settings.label_size, labels)

    def arc_scores(self, states: Tensor, batch: Batch) -> Tensor:
        """[batch, dependent, head]"""
        scores = self.arcs(self.arc_dependent(states), self.arc_head(states))
        return scores.masked_fill(~batch.mask[:, None], -torch.inf)

    def label_scores(self, states: Tensor, heads: Tensor, batch: Batch) -> Tensor:
        """[words, labels], for heads [batch, length]."""
        dependents = self.label_dependent(states)[batch.word_mask]
        return self.labels(dependents, at(self.label_head(states), heads)[batch.word_mask])

    def loss(self, states: Tensor, batch: Batch) -> Tensor:
        words = batch.word_mask
        arcs = self.arc_scores(states, batch)[words]
        labels = self.label_scores(states, batch.heads, batch)
        return cross_entropy(arcs, batch.heads[words], reduction="sum") + cross_entropy(
            labels, batch.labels[words], reduction="sum"
        )

    def decode(self, states: Tensor, batch: Batch, quick: bool) -> tuple[Tensor, Tensor]:
        trees = best_trees(self.arc_scores(states, batch).cpu().numpy(), batch.lengths)
        heads = torch.from_numpy(trees).to(states.device)
        return heads[batch.word_mask], self.label_scores(states, heads, batch)
