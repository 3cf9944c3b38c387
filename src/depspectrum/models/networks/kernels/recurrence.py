"""An LSTM's loop over time, with a backward pass written out by hand.

Autograd adds a full-size weight gradient at every time step, which is most of a parser's training
time. Here the inputs are projected in one product before the loop, and the recurrent weight's
gradient is formed in one product after it. The mathematics is that of `torch.nn.LSTMCell`.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.autograd.function import once_differentiable

from depspectrum.models.networks.kernels.products import linear, repeated_linear, weight_gradient


def input_gates(cell: nn.LSTMCell, inputs: Tensor) -> Tensor:
    return linear(inputs, cell.weight_ih, cell.bias_ih + cell.bias_hh)


def recur(gates: Tensor, weight: Tensor, mask: Tensor | None, sizes: Sequence[int]) -> Tensor:
    """The hidden states [steps, hidden] for packed `input_gates` [steps, 4 * hidden].

    `sizes` are the packed batch sizes. `mask` [batch, hidden] is variational dropout on the state
    that each step hands to the next.
    """
    return _Recurrence.apply(gates, weight, mask, list(sizes))


def rows_of(sizes: Sequence[int], device: torch.device) -> tuple[Tensor, Tensor]:
    """For each packed step, its time and its sequence."""
    present = torch.arange(sizes[0]) < torch.tensor(sizes)[:, None]
    times, sequences = present.nonzero(as_tuple=True)
    return times.to(device), sequences.to(device)


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, projected: Tensor, weight: Tensor, mask: Tensor | None, sizes: list[int]
    ) -> Tensor:
        hidden = weight.shape[1]
        gates = projected.clone()  # activated in place: input, forget, candidate, output
        cells, squashed, states = gates.new_empty(3, len(gates), hidden).unbind()
        state_in, cell_in = gates.new_empty(2, len(gates), hidden).unbind()
        state_in[: sizes[0]] = cell_in[: sizes[0]] = 0
        recurrent = repeated_linear(weight, sizes[0])
        state = cell = None
        tensors = (gates, cells, squashed, states, state_in, cell_in)
        for now, c, tanh_c, h, h_in, c_in in zip(*(t.split(sizes) for t in tensors), strict=True):
            size = len(now)
            if state is not None and cell is not None:
                c_in.copy_(cell[:size])
                if mask is None:
                    h_in.copy_(state[:size])
                else:
                    torch.mul(state[:size], mask[:size], out=h_in)
                now.add_(recurrent(h_in))
            i, f, g, o = now.chunk(4, dim=1)
            now[:, : 2 * hidden].sigmoid_()
            torch.mul(i, g.tanh_(), out=c).addcmul_(f, c_in)
            state, cell = torch.mul(o.sigmoid_(), torch.tanh(c, out=tanh_c), out=h), c
        context.save_for_backward(gates, squashed, state_in, cell_in, weight, mask)
        context.sizes = sizes
        return states

    @staticmethod
    @once_differentiable
    def backward(context: Any, d_output: Tensor) -> tuple[Tensor, Tensor, None, None]:
        gates, squashed, state_in, cell_in, weight, mask = context.saved_tensors
        sizes, hidden = context.sizes, weight.shape[1]
        i, f, g, o = gates.chunk(4, dim=1)
        # All that does not depend on later steps is computed for every step at once.
        d_gates = torch.addcmul(gates, gates, gates, value=-1)  # the slope of a sigmoid
        d_i, d_f, d_g, d_o = d_gates.chunk(4, dim=1)
        d_i.mul_(g)
        d_f.mul_(cell_in)
        torch.addcmul(i, i * g, g, value=-1, out=d_g)
        d_o.mul_(squashed)
        into_cell = torch.addcmul(o, o * squashed, squashed, value=-1)

        d_states = d_output.clone(memory_format=torch.contiguous_format)
        recurrent = repeated_linear(weight.t(), sizes[0])
        later_gates = later_cell = None
        steps = zip(*(t.split(sizes) for t in (d_gates, d_states, into_cell, f)), strict=True)
        for now, d_h, d_c, forget in reversed(list(steps)):
            if later_gates is not None:
                size = len(later_gates)
                if mask is None:
                    d_h[:size].add_(recurrent(later_gates))
                else:
                    d_h[:size].addcmul_(recurrent(later_gates), mask[:size])
            d_c.mul_(d_h)
            if later_cell is not None:
                d_c[: len(later_cell)].add_(later_cell)
            by_gate = now.view(-1, 4, hidden)
            by_gate[:, :3].mul_(d_c[:, None])
            by_gate[:, 3].mul_(d_h)
            later_gates, later_cell = now, d_c.mul_(forget)
        first = sizes[0]  # the first step has no state coming in
        return d_gates, weight_gradient(d_gates[first:], state_in[first:], weight), None, None
