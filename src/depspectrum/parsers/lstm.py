"""SuPar's variational BiLSTM, with its weights and its dropout masks, on the faster recurrence."""

from collections.abc import Sequence

import torch
from supar.modules import SharedDropout, VariationalLSTM
from torch import Tensor, nn

from depspectrum.parsers.recurrence import input_gates, recur, rows_of


class Packing:
    """Between padded [batch, length, size] and packed [steps, size], longest sequence first."""

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        ordered, order = torch.tensor(lengths).sort(descending=True)
        self.shape = (len(lengths), max(lengths))
        sizes = (ordered > torch.arange(max(lengths))[:, None]).sum(1)
        self.sizes: list[int] = sizes.tolist()
        times, self.sequences = rows_of(self.sizes, device)
        starts = (sizes.cumsum(0) - sizes).to(device)
        self.places = order.to(device)[self.sequences] * max(lengths) + times
        # Reversing each sequence within its own length keeps the packed shape.
        self.reversal = starts[ordered.to(device)[self.sequences] - 1 - times] + self.sequences

    def pack(self, padded: Tensor) -> Tensor:
        return padded.flatten(0, 1).index_select(0, self.places)

    def unpack(self, packed: Tensor) -> Tensor:
        flat = packed.new_zeros(self.shape[0] * self.shape[1], packed.shape[1])
        return flat.index_copy(0, self.places, packed).unflatten(0, self.shape)

    def reverse(self, packed: Tensor) -> Tensor:
        return packed.index_select(0, self.reversal)


class LSTM(VariationalLSTM):
    def forward(self, inputs: Tensor, lengths: Sequence[int]) -> Tensor:
        """[batch, length, input] to [batch, length, directions * hidden]."""
        if not self.training and inputs.is_cpu:
            return self._without_dropout(inputs, lengths)
        packing = Packing(lengths, inputs.device)
        x = packing.pack(inputs)
        for layer, forward_cell in enumerate(self.f_cells):
            if (mask := self._mask(x, x.shape[1], packing)) is not None:
                x = x * mask[packing.sequences]
            states = [self._direction(forward_cell, x, packing)]
            if self.bidirectional:
                backward = self._direction(self.b_cells[layer], packing.reverse(x), packing)
                states.append(packing.reverse(backward))
            x = torch.cat(states, dim=1)
        return packing.unpack(x)

    def _without_dropout(self, inputs: Tensor, lengths: Sequence[int]) -> Tensor:
        """With no masks to apply, torch's fused kernel serves. It takes only padded input."""
        times, ends = torch.arange(inputs.shape[1])[:, None], torch.tensor(lengths)
        present = times < ends
        # Each sequence is reversed within its length, so its padding stays behind it.
        reversal = (torch.where(present, ends - 1 - times, times), torch.arange(len(ends)))
        zeros = inputs.new_zeros(1, len(ends), self.hidden_size)

        def run(cell: nn.LSTMCell, x: Tensor) -> Tensor:
            weights = [cell.weight_ih, cell.weight_hh, cell.bias_ih, cell.bias_hh]
            return torch.lstm(x, [zeros, zeros], weights, True, 1, 0.0, False, False, False)[0]

        x = inputs.transpose(0, 1).contiguous()
        for layer, forward_cell in enumerate(self.f_cells):
            states = [run(forward_cell, x)]
            if self.bidirectional:
                states.append(run(self.b_cells[layer], x[reversal])[reversal])
            x = torch.cat(states, dim=2)
        return (x * present[..., None]).transpose(0, 1).contiguous()

    def _direction(self, cell: nn.LSTMCell, x: Tensor, packing: Packing) -> Tensor:
        mask = self._mask(x, self.hidden_size, packing)
        return recur(input_gates(cell, x), cell.weight_hh, mask, packing.sizes)

    def _mask(self, like: Tensor, size: int, packing: Packing) -> Tensor | None:
        if not (self.training and self.dropout):
            return None
        return SharedDropout.get_mask(like.new_empty(packing.shape[0], size), self.dropout)
