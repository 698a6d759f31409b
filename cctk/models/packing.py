"""Weights laid out once for the CPU's matrix kernels, which otherwise redo that on every call."""

from typing import Any
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

_MANY_ROWS = 128
"""From here on, laying the weights out is a small part of a call, and the usual kernel wins."""

# Kept apart from the layers: a copy of a layer is given other weights, and must pack those.
_packed: WeakKeyDictionary[nn.Linear, Tensor] = WeakKeyDictionary()


class _PackedLinear(nn.Linear):
    def forward(self, inputs: Tensor) -> Tensor:
        # The packed weights are float32, and a CPU with bfloat16 works in that.
        if torch.is_autocast_enabled("cpu") or inputs.numel() >= _MANY_ROWS * self.in_features:
            return super().forward(inputs)
        if self not in _packed:
            _packed[self] = torch.ops.mkldnn._reorder_linear_weight(self.weight.detach(), None)
        return torch.ops.mkldnn._linear_pointwise(inputs, _packed[self], self.bias, "none", [], "")


def pack(model: nn.Module) -> None:
    """Speed up the linear layers, for a second copy of their weights.

    They pass no gradient afterwards, so this is only for a process that never trains.
    """
    if not hasattr(torch.ops.mkldnn, "_reorder_linear_weight"):
        return
    for layer in model.modules():
        if type(layer) is nn.Linear and layer.weight.is_cpu and layer.weight.dtype == torch.float32:
            layer.__class__ = _PackedLinear


class OneDnnLinear(TorchFunctionMode):
    """A block in which the CPU's float32 linear layers use oneDNN, with no copy of their weights.

    On AMD processors the usual kernel is slower for a language model's layers. No gradient passes.
    """

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        is_linear = func is nn.functional.linear and len(args) == 3
        is_plain = is_linear and args[1].is_cpu and args[1].dtype == torch.float32
        if is_plain and hasattr(torch.ops.mkldnn, "_linear_pointwise"):
            return torch.ops.mkldnn._linear_pointwise(*args, "none", [], "")
        return func(*args, **(kwargs or {}))
