"""A pretrained model that is only run, never trained, over many texts with next to no padding."""

import hashlib
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import torch

from cctk.errors import ConflictError
from cctk.models import pretrained
from cctk.models.base import Progress, Runtime
from cctk.models.devices import filled, reads_in_half, rounded
from cctk.models.memo import Rows

_TOKENS_A_BATCH = {"cpu": 2_048, "cuda": 16_384}
_TOKENS_ELSEWHERE = 8_192
_LIKE_LENGTH = 0.8

Loader = Callable[[str, str | None], Any]


@dataclass(frozen=True)
class Frozen:
    name: str
    revision: str | None
    digest: str
    """Of its weights, which a folder's name cannot vouch for."""
    tokenizer: Any
    model: Any
    half: bool = False
    """Its products are in float16."""

    @property
    def cache_key(self) -> str:
        return f"{self.digest} float16" if self.half else self.digest

    def token_limit(self, wanted: int) -> int:
        positions = pretrained.positions(self.model) or wanted
        return min(wanted, self.tokenizer.model_max_length, positions)

    def run(
        self,
        texts: list[str],
        limit: int,
        forward: Callable[[Any], torch.Tensor],
        runtime: Runtime,
        prefix: str = "",
        skips_padding: bool = False,
    ) -> Iterator[tuple[list[str], Rows]]:
        """`forward`'s rows for batches of like length. The longest go first, to fail early."""
        if not texts:
            return
        clipped = [prefix + text[: pretrained.MAX_CHARACTERS] for text in texts]
        encoded = self.tokenizer(clipped, truncation=True, max_length=limit)
        lengths = [max(1, len(ids)) for ids in encoded["input_ids"]]
        waiting = sorted(range(len(texts)), key=lengths.__getitem__)
        total, done = sum(lengths), 0
        while waiting:
            runtime.report(Progress(done / total, f"reading {len(texts):,} new texts"))
            longest = lengths[waiting[-1]]
            size = max(1, _TOKENS_A_BATCH.get(runtime.device, _TOKENS_ELSEWHERE) // longest)
            if runtime.device == "cpu" and not skips_padding:  # Padding costs more than a batch.
                too_short = bisect_left(waiting, _LIKE_LENGTH * longest, key=lengths.__getitem__)
                size = min(size, len(waiting) - too_short)
            batch, waiting[-size:] = waiting[-size:], []
            read = filled(batch, runtime.device)
            columns = {name: [column[row] for row in read] for name, column in encoded.items()}
            width = min(limit, rounded(longest, runtime.device))
            padded = self.tokenizer.pad(
                columns, padding="max_length", max_length=width, return_tensors="pt"
            ).to(runtime.device)
            rows = _computed(forward, padded, runtime.device, self.half)[: len(batch)]
            done += sum(lengths[row] for row in batch)
            yield [texts[row] for row in batch], rows


def _computed(forward: Callable[[Any], torch.Tensor], batch: Any, device: str, half: bool) -> Rows:
    """float16 has three more bits than bfloat16, and a narrow range: an overflow is done again."""
    with torch.inference_mode(), torch.autocast(device, torch.float16) if half else nullcontext():
        rows = forward(batch).float().cpu().numpy()
    if half and not np.isfinite(rows).all():
        return _computed(forward, batch, device, half=False)
    return rows


def open_frozen(
    load: Loader,
    device: str,
    name: str,
    revision: str | None = None,
    digest: str | None = None,
    half: bool = False,
) -> Frozen:
    """The model, loaded once in a process. With a `digest`, its weights must still be those.

    `half` allows float16, on a device that gains from it.
    """
    name, changed = pretrained.located(name)
    frozen = _kept(load, name, revision, device, changed)
    if digest not in (None, frozen.digest):
        raise ConflictError(
            f'"{name}" has changed since this model was saved. Put it back, or run the model again.'
        )
    return replace(frozen, half=half and reads_in_half(device))


@lru_cache(maxsize=4)
def _kept(load: Loader, name: str, revision: str | None, device: str, _changed: int) -> Frozen:
    model = load(name, revision)
    digest = hashlib.sha256()
    for parameter, weights in model.named_parameters():
        if not parameter.startswith("pooler."):  # Unused, and random where none was published.
            digest.update(weights.detach().flatten()[::97].numpy().tobytes())
    revision = model.hub_revision
    tokenizer = pretrained.load_tokenizer(name, revision)
    if tokenizer.pad_token is None:  # As in GPT-2 and its kin.
        tokenizer.pad_token = tokenizer.eos_token
        model.config.pad_token_id = tokenizer.pad_token_id
    return Frozen(name, revision, digest.hexdigest(), tokenizer, model.to(device))
