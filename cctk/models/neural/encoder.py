"""A pretrained encoder and its tokenizer, loaded once and shared, unchanged, by every fold."""

import hashlib
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from cctk.errors import InputError
from cctk.models.devices import gpu_memory
from cctk.models.neural.batches import Layout, Tokens
from cctk.models.neural.cache import StateCache
from cctk.models.neural.layers import is_supported
from cctk.models.pretrained import MAX_CHARACTERS, load_encoder, load_tokenizer, located, positions


def layers_of(model: nn.Module) -> nn.ModuleList:
    """A transformer's stack of layers, whatever its family calls it: its heaviest list."""
    lists = (module for module in model.modules() if isinstance(module, nn.ModuleList))
    return max(lists, key=lambda layers: sum(weight.numel() for weight in layers.parameters()))


def _fingerprint(model: nn.Module) -> str:
    """A hash of the weights' values. The pooler is unread, and random where a file has none."""
    digests = sorted(
        hashlib.sha256(weight.contiguous().numpy()).digest()
        for name, weight in model.named_parameters()
        if not name.startswith("pooler.")
    )
    return hashlib.sha256(b"".join(digests)).hexdigest()


class Encoder:
    """Never trained itself: a network trains copies of its top layers."""

    def __init__(self, name: str, revision: str | None, device: str) -> None:
        self.name = name
        self.device = device
        model = load_encoder(name, revision).requires_grad_(False)
        self.fingerprint = _fingerprint(model)
        self.model = model.to(device)
        self.revision = self.model.hub_revision
        self._tokenizer = load_tokenizer(name, self.revision)
        self._tokenizing = threading.Lock()
        self._caches: dict[Path, StateCache] = {}
        config = self.model.config
        if self._tokenizer.cls_token is None or config.is_encoder_decoder:
            raise InputError(
                f'The model "{name}" is not a BERT-like encoder with a [CLS] token. Choose one '
                "such as BERT, RoBERTa, XLM-R, DistilBERT or MiniLM."
            )
        self.width: int = config.hidden_size
        self.positions = positions(model)
        self.family: str = config.model_type
        self.has_fast_path = is_supported(config)
        self._reads_segments = getattr(config, "type_vocab_size", 0) > 1

    def cache_in(self, folder: Path) -> StateCache:
        """A GPU computes faster than a disk reads, so a quarter of its memory is filled first."""
        if folder not in self._caches:
            self._caches = {folder: StateCache(folder, memory_limit=gpu_memory(self.device) // 4)}
        return self._caches[folder]

    def inputs(self, texts: Sequence[Tokens], layout: Layout) -> dict[str, Tensor]:
        """The padded tables that the model's embeddings take."""
        ids = layout.table([text.ids for text in texts], self._tokenizer.pad_token_id)
        if not self._reads_segments:
            return {"input_ids": ids}
        return {"input_ids": ids, "token_type_ids": layout.table([text.segments for text in texts])}

    def tokenize(self, *columns: list[str], limit: int) -> list[Tokens]:
        """Single texts, or sentence pairs of which the longer half is cut first."""
        self._check(limit)
        encoded = self._encode(*columns, max_length=limit, return_token_type_ids=True)
        return list(map(Tokens, encoded["input_ids"], encoded["token_type_ids"]))

    def tokenize_joined(self, parents: list[str], texts: list[str], limit: int) -> list[Tokens]:
        """Parent, a space and comment as one text, in which the longer of the two is cut first."""
        self._check(limit)
        spaced = [
            f" {text}" if parent else text for parent, text in zip(parents, texts, strict=True)
        ]
        encoded = self._encode(parents, spaced, max_length=limit - 2, add_special_tokens=False)
        first, last = self._tokenizer.cls_token_id, self._tokenizer.sep_token_id
        return [Tokens([first, *ids, last], [0] * (len(ids) + 2)) for ids in encoded["input_ids"]]

    def _encode(self, *columns: list[str], **options: Any) -> Any:
        with self._tokenizing:  # Each call sets the shared tokenizer's truncation.
            return self._tokenizer(
                *([text[:MAX_CHARACTERS] for text in column] for column in columns),
                truncation="longest_first",
                split_special_tokens=True,  # A comment that says "[SEP]" is only text.
                return_attention_mask=False,
                **options,
            )

    def _check(self, limit: int) -> None:
        if limit > (most := self.positions or limit):
            raise InputError(
                f'The encoder "{self.name}" reads at most {most} tokens, not {limit}. '
                f"Set max tokens to {most} or fewer."
            )


def shared_encoder(name: str, revision: str | None, device: str) -> Encoder:
    """The encoder that was asked for last is kept, unless it is a folder that has changed."""
    name, changed = located(name)
    return _kept(name, None if changed else revision, device, changed)


@lru_cache(maxsize=1)
def _kept(name: str, revision: str | None, device: str, _changed: int) -> Encoder:
    return Encoder(name, revision, device)
