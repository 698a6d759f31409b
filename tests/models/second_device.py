"""A simulated GPU. Importing this changes torch for good, so only a subprocess may do it.

Its tensors keep their values on the CPU. Like a real one it refuses tensors from two devices, and
like Apple's it refuses float64 and dropout in fused attention. It counts what a real one pays for.
"""

from collections import Counter

import torch
from torch._decomp.decompositions import lstm_impl
from torch.utils import backend_registration

NAME = "sim"
counts = Counter()
"""`waits` is how often the host has had to wait for a value."""
shapes = set()
"""Of the operands of every matrix product."""

aten = torch.ops.aten
_WAITS = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
"""torch's own marks for an operation whose answer, or its shape, the host must be told."""
_PRODUCTS = {aten.mm, aten.addmm, aten.bmm, aten.linear, aten.matmul}


class OnDevice(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, held):
        if held.dtype == torch.float64:
            raise TypeError("The device has no float64.")
        layout = {"strides": held.stride(), "storage_offset": held.storage_offset()}
        with torch.inference_mode(held.is_inference()):
            tensor = cls._make_wrapper_subclass(
                cls, held.shape, dtype=held.dtype, device=f"{NAME}:0", **layout
            )
        tensor.held = held
        return tensor

    def tolist(self):
        return self.cpu().tolist()

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        return _run(operation, *args, **kwargs or {})


def _each_tensor(change, value):
    if isinstance(value, list | tuple):
        return type(value)(_each_tensor(change, each) for each in value)
    return change(value) if isinstance(value, torch.Tensor) else value


def _run(operation, *args, **kwargs):
    kind, tensors = operation.overloadpacket, []
    if kind is aten.to:  # It arrives whole in inference mode.
        return operation.decompose(*args, **kwargs)
    _each_tensor(tensors.append, (args, *kwargs.values()))
    from_host = [each for each in tensors if not isinstance(each, OnDevice) and each.dim()]
    if from_host and kind not in (aten.copy_, aten._to_copy):
        raise RuntimeError(f"{operation} was given tensors on two devices.")
    leaves = torch.device(kwargs.get("device") or NAME).type == "cpu"
    leaves |= kind is aten.copy_ and not isinstance(args[0], OnDevice)
    if kind in (aten.index, aten.index_put_, aten._index_put_impl_):  # Only a mask is counted.
        waits = any(each.dtype == torch.bool for each in tensors[1:])
    else:
        waits = kind is aten.is_nonzero or bool(_WAITS & set(operation.tags))
    counts["waits"] += leaves or waits
    counts["operations"] += 1
    if kind in _PRODUCTS:
        shapes.add(tuple(each.shape for each in tensors))
    if "device" in kwargs:
        kwargs["device"] = torch.device("cpu")
    given = {id(each.held): each for each in tensors if isinstance(each, OnDevice)}
    args, values = _each_tensor(
        lambda each: getattr(each, "held", each), (args, [*kwargs.values()])
    )
    result = operation(*args, **dict(zip(kwargs, values, strict=True)))
    if leaves:
        return result
    return _each_tensor(
        lambda held: given[id(held)] if id(held) in given else OnDevice(held), result
    )


def _attention(query, key, value, attn_mask=None, dropout_p=0.0, *more, **options):
    needs_gradient = any(each.requires_grad for each in (query, key, value))
    if dropout_p and isinstance(query, OnDevice) and not needs_gradient:
        raise NotImplementedError("The device's fused attention has no dropout.")
    return _fused_attention(query, key, value, attn_mask, dropout_p, *more, **options)


class _Module(backend_registration._DummyBackendModule):
    def get_amp_supported_dtype(self):
        return [torch.float16, torch.bfloat16]


backend_registration._setup_privateuseone_for_python_backend(NAME, _Module())
_library = torch.library.Library("aten", "IMPL")
for _maker in (
    aten.empty.memory_format,
    aten.empty_strided.default,
    *(aten.arange.default, aten.arange.start, aten.arange.start_step),
):
    _library.impl(_maker, lambda *a, _op=_maker, **k: _run(_op, *a, **k), "PrivateUse1")
_library.impl(
    "_copy_from", lambda source, to, *_: _run(aten.copy_.default, to, source), "PrivateUse1"
)
_library.impl("lstm.input", lstm_impl, "AutogradPrivateUse1")  # The fused cell has no CPU kernel.
_fused_attention = torch.nn.functional.scaled_dot_product_attention
torch.nn.functional.scaled_dot_product_attention = _attention
