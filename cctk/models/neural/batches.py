"""Texts as token ids, and how a batch of them is cut into passes and laid out in memory."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cctk.models.devices import rounded

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Tokens:
    """One text. `segments` tells the two halves of a sentence pair apart."""

    ids: Sequence[int]
    segments: Sequence[int] = ()

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def digest(self) -> str:
        """A hash of the content."""
        return hashlib.sha256(np.array([self.ids, self.segments], dtype="<i4").data).hexdigest()


Example = tuple[Tokens, ...]
"""The texts that a network reads for one comment: one, or two where the parent is read apart."""


def sizes_of(examples: Sequence[Example]) -> Integers:
    return np.array([sum(map(len, example)) for example in examples], dtype=np.int64)


def passes(batch: Integers, sizes: Integers, budget: int) -> Iterator[Integers]:
    """Cut a batch into passes of like-sized examples, each within `budget` tokens when padded.

    Batches are drawn at random and only then sorted, and the passes' gradients are summed, so
    length has no say in which examples share a step.

    >>> [part.tolist() for part in passes(np.arange(4), np.array([2, 9, 3, 8]), budget=18)]
    [[1, 3], [2, 0]]
    """
    rest = batch[np.argsort(-sizes[batch], kind="stable")]
    while len(rest):
        count = max(1, budget // sizes[rest[0]])
        yield rest[:count]
        rest = rest[count:]


def to_device(values: NDArray[np.generic], device: str) -> Tensor:
    """Queue a copy without waiting for a CUDA device to finish its earlier work."""
    return torch.from_numpy(values).to(device, non_blocking=device == "cuda")


class Layout:
    """Where texts' tokens lie when packed end to end, and when padded to one row a text.

    Every index is worked out on the CPU, so that no step has to wait for a GPU's answer.
    Where sizes are `rounded`, a row is at most `widest`, and spare tokens follow the packed ones.
    """

    def __init__(self, sizes: Iterable[int], device: str, widest: int | None = None) -> None:
        self.lengths = list(sizes)
        lengths = np.array(self.lengths, dtype=np.int64)
        width = rounded(max(self.lengths), device)
        self._real = np.arange(min(width, widest or width)) < lengths[:, None]
        self._device = device
        places = np.flatnonzero(self._real)
        self._places = to_device(np.resize(places, rounded(len(places), device)), device)
        self._sources = to_device(self._real.cumsum() - 1, device)
        self.mask = to_device(self._real, device)
        self.firsts = to_device(lengths.cumsum() - lengths, device)
        self.lasts = to_device(lengths.cumsum() - 1, device)

    def table(self, rows: Sequence[Sequence[int]], padding: int = 0) -> Tensor:
        """One integer a token, padded: (texts, longest)."""
        table = np.full(self._real.shape, padding, dtype=np.int64)
        table[self._real] = np.concatenate(rows)
        return to_device(table, self._device)

    def pad(self, packed: Tensor) -> Tensor:
        """(tokens, width) to (texts, longest, width). Padding repeats a text's last token."""
        return packed.index_select(0, self._sources).unflatten(0, self._real.shape)

    def pack(self, padded: Tensor) -> Tensor:
        """(texts, longest, width) to (tokens, width)."""
        return padded.flatten(0, 1).index_select(0, self._places)
