"""The devices that models run on: choosing one, its speed, and running out of its memory."""

import platform
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any

import torch

from cctk.errors import InputError, UnavailableError

# A CPU and Apple's GPU raise a plain RuntimeError, which only its words tell from any other.
_OUT_OF_MEMORY = ("out of memory", "can't allocate memory", "not enough memory")
_SIDE = {"cpu": 1_024, "cuda": 4_096, "mps": 2_048}
"""Of the matrices that a device is timed on."""
_TRIES = 12


def choose_device(requested: str = "auto") -> str:
    """`cuda`, `mps` or `cpu`: the one requested, or for `auto` the fastest that is here."""
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if requested == "auto":
        return next(device for device, here in present.items() if here)
    if requested not in present:
        raise InputError(f'"{requested}" is not a device. Choose auto, cpu, cuda or mps.')
    if not present[requested]:
        raise UnavailableError(
            f"PyTorch {torch.__version__} finds no {requested} device on this machine. "
            "Choose the device auto or cpu, or install the build of PyTorch for your GPU."
        )
    return requested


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


def measure_devices() -> dict[str, dict[str, Any]]:
    """The `description` and `flops` (a second) of each device that is here, and of `auto`."""
    found = {}
    for requested in ("auto", *_SIDE):
        with suppress(UnavailableError):
            device = choose_device(requested)
            found[requested] = {"description": describe_device(device), "flops": _flops(device)}
    return found


def _flops(device: str) -> float:
    matrix = torch.rand(_SIDE[device], _SIDE[device], device=device).to(native_precision(device))
    seconds = []
    for _ in range(_TRIES):
        started = time.perf_counter()
        (matrix @ matrix)[0, 0].item()
        seconds.append(time.perf_counter() - started)
    return 2 * len(matrix) ** 3 / min(seconds)
