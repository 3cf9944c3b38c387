"""How far off a word expects its head, and a head its dependents.

A BiLSTM can learn to count words, but not from a few hundred sentences.
"""

import torch
from torch import Tensor, nn

# Where each range of a head's position, less its dependent's, begins.
_STARTS = (-20, -12, -8, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 9, 13, 21)
_ROOT = len(_STARTS) + 1  # a range of its own


class Distances(nn.Module):
    starts: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.of_dependent, self.of_head = nn.Linear(size, _ROOT + 1), nn.Linear(size, _ROOT + 1)
        for weight in self.parameters():
            nn.init.zeros_(weight)
        self.register_buffer("starts", torch.tensor(_STARTS), persistent=False)

    def forward(self, dependents: Tensor, heads: Tensor) -> Tensor:
        """[batch, length, size] twice, to [batch, dependent, head]."""
        positions = torch.arange(dependents.shape[1], device=dependents.device)
        ranges = torch.bucketize(positions - positions[:, None], self.starts, right=True)
        ranges = ranges.masked_fill(positions == 0, _ROOT).expand(len(dependents), -1, -1)
        of_heads = self.of_head(heads).gather(2, ranges.mT).mT
        return self.of_dependent(dependents).gather(2, ranges) + of_heads
