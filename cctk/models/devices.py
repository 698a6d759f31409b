"""The devices that models run on: choosing one, its precision, shapes and memory."""

import platform
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TypeVar

import torch

from cctk.errors import InputError, UnavailableError

# A CPU and Apple's GPU raise a plain RuntimeError, which only its words tell from any other.
_OUT_OF_MEMORY = ("out of memory", "can't allocate memory", "not enough memory")
DEVICES = ("cuda", "mps", "cpu")
"""The fastest first."""

Row = TypeVar("Row")


def choose_device(requested: str = "auto") -> str:
    """`cuda`, `mps` or `cpu`: the one requested, or for `auto` the fastest that works here."""
    if requested == "auto":
        return next(device for device in DEVICES if not why_unusable(device))
    if requested not in DEVICES:
        raise InputError(f'"{requested}" is not a device. Choose auto, cpu, cuda or mps.')
    if reason := why_unusable(requested):
        raise UnavailableError(
            f"{reason} Choose the device auto or cpu, or check the devices to learn what to "
            "install (cctk doctor)."
        )
    return requested


def why_unusable(device: str) -> str | None:
    """A GPU must also compute: CUDA is "available" on a card that the build has no kernels for."""
    if device == "cpu":
        return None
    if not (torch.cuda if device == "cuda" else torch.backends.mps).is_available():
        return f"PyTorch {torch.__version__} finds no {device} device on this machine."
    try:
        _compute_on(device)
    except RuntimeError as error:
        said = str(error).strip().partition("\n")[0].rstrip(".")
        return f"PyTorch {torch.__version__} cannot compute on the {device} device ({said})."
    return None


def _compute_on(device: str) -> None:
    torch.ones(2, device=device).sum().item()


def describe_device(device: str) -> str:
    """The device in words, such as `NVIDIA H100 (80 GiB)` or `CPU (x86_64, 8 threads)`."""
    if device == "cuda":
        card = torch.cuda.get_device_properties(device)
        return f"{card.name} ({card.total_memory / 2**30:.0f} GiB)"
    if device == "mps":
        return "Apple GPU (MPS)"
    threads = torch.get_num_threads()
    return f"CPU ({platform.machine()}, {threads} thread{'s' if threads > 1 else ''})"


@contextmanager
def memory_guard(device: str) -> Iterator[None]:
    """Turn running out of memory inside the block into an error that says what to do."""
    try:
        yield
    except (MemoryError, RuntimeError) as error:
        said = any(words in str(error) for words in _OUT_OF_MEMORY)
        if not (said or isinstance(error, MemoryError | torch.OutOfMemoryError)):
            raise
        elsewhere = "" if device == "cpu" else " The device cpu usually has more."
        raise UnavailableError(
            f"The {device} device ran out of memory. Close other programs that use it, or choose "
            f"a smaller encoder, fewer trained layers or fewer tokens a comment.{elsewhere}"
        ) from error


def native_precision(device: str) -> torch.dtype:
    """The narrowest type that the hardware multiplies itself. An emulated one is far slower."""
    if device == "cuda":
        generation, _ = torch.cuda.get_device_capability()
        if generation >= 7:
            return torch.bfloat16 if generation >= 8 else torch.float16
    if device == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return torch.float32


def mixed_precision(device: str) -> AbstractContextManager[None]:
    """A block whose matrix products run in the device's native precision."""
    precision = native_precision(device)
    return nullcontext() if precision == torch.float32 else torch.autocast(device, precision)


def gpu_memory(device: str) -> int:
    """The bytes that a device has apart from the computer's own memory."""
    return torch.cuda.get_device_properties(device).total_memory if device == "cuda" else 0


def reads_in_half(device: str) -> bool:
    """Whether frozen models gain from float16 here. A CPU's results must not depend on its make."""
    return device != "cpu" and native_precision(device) != torch.float32


def is_like_mps(device: str) -> bool:
    """Apple's GPU keeps a compiled graph and buffers for each shape that it meets (pytorch#181213),
    and its fused attention has no dropout (pytorch#184126). An unknown device gets the same care.
    """
    return device not in ("cpu", "cuda")


def rounded(size: int, device: str) -> int:
    """The size to give a dimension: on MPS, 2ⁿ or 1.5 × 2ⁿ, so that few shapes ever occur.

    >>> [rounded(size, "mps") for size in (1, 5, 100, 128, 129)], rounded(100, "cpu")
    ([1, 6, 128, 128, 192], 100)
    """
    if not is_like_mps(device):
        return size
    step = 2 ** max(0, (size - 1).bit_length() - 2)
    return -(-size // step) * step


def filled(rows: Sequence[Row], device: str) -> list[Row]:
    """The rows, with the last repeated until their number is `rounded`."""
    return [*rows, *[rows[-1]] * (rounded(len(rows), device) - len(rows))]
