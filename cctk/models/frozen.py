"""A pretrained model that is only run, never trained, over many texts with next to no padding."""

import hashlib
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch

from cctk.errors import ConflictError
from cctk.models import pretrained
from cctk.models.base import Progress, Runtime
from cctk.models.memo import Rows

_TOKENS_A_BATCH = {"cpu": 2_048, "mps": 8_192, "cuda": 16_384}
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

    def token_limit(self, wanted: int) -> int:
        positions = getattr(self.model.config, "max_position_embeddings", wanted)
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
            size = max(1, _TOKENS_A_BATCH[runtime.device] // longest)
            if runtime.device == "cpu" and not skips_padding:  # Padding costs more than a batch.
                too_short = bisect_left(waiting, _LIKE_LENGTH * longest, key=lengths.__getitem__)
                size = min(size, len(waiting) - too_short)
            batch, waiting[-size:] = waiting[-size:], []
            columns = {name: [column[row] for row in batch] for name, column in encoded.items()}
            padded = self.tokenizer.pad(columns, return_tensors="pt").to(runtime.device)
            with torch.inference_mode():
                rows = forward(padded).float().cpu().numpy()
            done += sum(lengths[row] for row in batch)
            yield [texts[row] for row in batch], rows


def open_frozen(
    load: Loader, device: str, name: str, revision: str | None = None, digest: str | None = None
) -> Frozen:
    """The model, loaded once in a process. With a `digest`, its weights must still be those."""
    name, changed = pretrained.located(name)
    frozen = _kept(load, name, revision, device, changed)
    if digest not in (None, frozen.digest):
        raise ConflictError(
            f'"{name}" has changed since this model was saved. Put it back, or run the model again.'
        )
    return frozen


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
