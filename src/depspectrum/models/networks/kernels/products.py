"""Matrix products through oneDNN, where that is the faster library.

torch sends fp32 products to MKL, which leaves a third of an AMD processor's speed unused. oneDNN is
in the same build, and can also lay out a weight once for all the steps of a loop. On Intel's own
processors MKL is the faster.
"""

import platform
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from depspectrum.models.devices import processor_name

_ROW_STEP = 32
# Below these, oneDNN's longer set-up costs more than it saves.
MIN_WEIGHTS, _MIN_MULTIPLICATIONS = 300_000, 10_000_000


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`torch.nn.functional.linear`"""
    if not _gains(weight, inputs.shape[:-1].numel()):
        return torch.nn.functional.linear(inputs, weight, bias)
    if torch.is_grad_enabled():
        return _Linear.apply(inputs.flatten(0, -2), weight, bias).unflatten(0, inputs.shape[:-1])
    return in_whole_steps(lambda rows: _onednn(rows, weight, bias), inputs)


def in_whole_steps(product: Callable[[Tensor], Tensor], inputs: Tensor) -> Tensor:
    """oneDNN compiles and keeps a kernel for each shape, and new text has ever new ones."""
    rows = inputs.flatten(0, -2)
    rounded = torch.nn.functional.pad(rows, (0, 0, 0, -len(rows) % _ROW_STEP))
    return product(rounded)[: len(rows)].unflatten(0, inputs.shape[:-1])


def repeated_linear(weight: Tensor, rows: int) -> Callable[[Tensor], Tensor]:
    """`linear` with one weight and no gradient, for many inputs of up to `rows` rows."""
    if not _gains(weight):
        transposed = weight.t().contiguous()  # twice as fast for a few rows
        return lambda inputs: inputs @ transposed
    laid_out = torch.ops.mkldnn._reorder_linear_weight(weight, rows)
    return lambda inputs: _onednn(inputs, laid_out)


def weight_gradient(d_output: Tensor, inputs: Tensor, weight: Tensor) -> Tensor:
    if _gains(weight, len(inputs)) and len(inputs):
        return _onednn(d_output.t(), inputs.t())
    return d_output.t() @ inputs


def _gains(weight: Tensor, rows: int = 1) -> bool:
    is_large = weight.numel() >= MIN_WEIGHTS or rows * weight.numel() >= _MIN_MULTIPLICATIONS
    return (
        weight.is_cpu
        and weight.dtype == torch.float32
        and is_large
        and not _is_intel()
        and has_onednn()
    )


@cache
def _is_intel() -> bool:
    return "Intel" in processor_name()


@cache
def has_onednn() -> bool:
    """The two operators are private, so another release of torch may lack or change them."""
    if not (torch.backends.mkldnn.is_available() and platform.machine() == "x86_64"):
        return False
    square = torch.arange(16.0).view(4, 4)
    try:
        found = _onednn(square, torch.ops.mkldnn._reorder_linear_weight(square, 4))
    except (AttributeError, RuntimeError, TypeError):
        return False
    return torch.equal(found, square @ square.t())


def _onednn(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs, weight, bias, "none", [], "")


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        context.save_for_backward(inputs, weight)
        return _onednn(inputs, weight, bias)

    @staticmethod
    @once_differentiable
    def backward(context: Any, d_output: Tensor) -> tuple[Tensor | None, Tensor, Tensor | None]:
        inputs, weight = context.saved_tensors
        d_bias = d_output.sum(0) if context.needs_input_grad[2] else None
        d_inputs = _onednn(d_output, weight.t()) if context.needs_input_grad[0] else None
        return d_inputs, weight_gradient(d_output, inputs, weight), d_bias
