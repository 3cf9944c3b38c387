"""A frozen encoder's products in 8-bit integers, on processors that add them up exactly.

Each row has a scale of its own, so a word's result does not depend on the rest of its batch.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

import torch
from torch import Tensor, nn

from depspectrum.models.networks.kernels.products import has_onednn, in_whole_steps, linear

_LARGEST, _ZERO = 127, 128
_MIN_WEIGHTS = 100_000  # below this, rounding the inputs costs more than it saves
# Of the states' size. MiniLM stays within it and loses no accuracy. XLM-R has a few very large
# states, beside which the others are rounded away.
_MOST_ERROR = 0.06
_PROBE = 32  # pieces


class FrozenLinear(nn.Linear):
    """It shares the layer's weights, so the encoder is saved as it came."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__(layer.in_features, layer.out_features, device="meta")
        self.weight, self.bias = layer.weight, layer.bias
        self.rounded: Callable[[Tensor], Tensor] | None = None

    def forward(self, inputs: Tensor) -> Tensor:
        if not inputs.is_cpu or torch.is_autocast_enabled("cpu"):
            return super().forward(inputs)
        if self.rounded:
            return self.rounded(inputs)
        return linear(inputs, self.weight, self.bias)


def freeze(encoder: Any, may_round: bool) -> None:
    """It is rounded only if a trial shows that this changes its states little."""
    encoder.requires_grad_(False).eval()
    for name, layer in list(encoder.named_modules()):
        if type(layer) is nn.Linear:
            encoder.set_submodule(name, FrozenLinear(layer))
    layers = (x for x in encoder.modules() if isinstance(x, FrozenLinear))
    large = [layer for layer in layers if layer.weight.numel() >= _MIN_WEIGHTS]
    if not (may_round and large and (levels := weight_levels())):
        return
    pieces = torch.arange(_PROBE)[None] * 31 % encoder.config.vocab_size
    exact = encoder(input_ids=pieces).last_hidden_state
    for layer in large:
        bias = torch.zeros(layer.out_features) if layer.bias is None else layer.bias
        layer.rounded = _product_with(layer.weight, bias, levels)
    error = encoder(input_ids=pieces).last_hidden_state - exact
    if error.norm() > _MOST_ERROR * (exact - exact.mean(1)).norm():
        for layer in large:
            layer.rounded = None


@cache
def weight_levels() -> int:
    """The largest rounded weight whose products are exact, or 0 if there is none.

    Without VNNI, two products must add up within 16 bits, so weights lose a bit.
    The operators are private, and may change.
    """
    ones = torch.ones(32, 64)
    with suppress(AttributeError, RuntimeError, TypeError):
        for levels in (_LARGEST, _LARGEST // 2) if has_onednn() else ():
            if _product_with(ones, ones[:, 0], levels)(ones).allclose(torch.tensor(65.0)):
                return levels
    return 0


def _product_with(weight: Tensor, bias: Tensor, levels: int) -> Callable[[Tensor], Tensor]:
    scales = _scales(weight, levels)
    packed = torch.ops.onednn.qlinear_prepack((weight / scales).round().to(torch.int8), None)
    return partial(_product, packed, scales.flatten(), bias)


def _product(packed: Tensor, weight_scales: Tensor, bias: Tensor, inputs: Tensor) -> Tensor:
    def of_integers(rows: Tensor) -> Tensor:
        weights = packed, weight_scales, torch.zeros(len(weight_scales), dtype=torch.long)
        return torch.ops.onednn.qlinear_pointwise(
            rows, 1.0, _ZERO, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )

    scales = _scales(inputs, _LARGEST)
    # torch's conversion straight to bytes is three times as slow.
    rounded = (inputs * scales.reciprocal()).add_(_ZERO + 0.5).to(torch.int16).to(torch.uint8)
    found = in_whole_steps(of_integers, rounded)
    return torch.addcmul(bias, found, scales, out=found)


def _scales(rows: Tensor, levels: int) -> Tensor:
    largest = torch.maximum(rows.amax(-1, keepdim=True), -rows.amin(-1, keepdim=True))
    return largest.clamp(min=1e-12) / levels
