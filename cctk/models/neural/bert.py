"""The BERT models: an encoder with its top layers trained, and four ways to show it a parent."""

from functools import partial

import pandas as pd
from torch import nn

from cctk.errors import ConflictError
from cctk.models.neural.batches import Example
from cctk.models.neural.encoder import Encoder, shared_encoder
from cctk.models.neural.model import NeuralModel, Source
from cctk.models.neural.network import Network
from cctk.models.neural.readers import FastReader, PlainReader
from cctk.models.packing import pack
from cctk.models.pretrained import prefix_for
from cctk.models.registry import BERT, reading

CACHE_FOLDER = "layers"
_BYTES_A_UNIT = 100
"""What one layer holds on to for the backward pass, for each token and unit of its width."""


class Bert(NeuralModel):
    learning_rate = 2e-5
    max_tokens = 128
    encoder: Encoder

    def choose_source(self, train: pd.DataFrame) -> Source:
        name = self.config.encoder or BERT
        self.encoder = shared_encoder(name, None, self.runtime.device)
        return {
            "encoder": self.encoder.name,
            "revision": self.encoder.revision,
            "fingerprint": self.encoder.fingerprint,
            "prefix": prefix_for(name),
        }

    def open_source(self, source: Source) -> None:
        self.encoder = shared_encoder(source["encoder"], source["revision"], self.runtime.device)
        if self.encoder.fingerprint != source["fingerprint"]:
            raise ConflictError(
                f'The encoder "{self.encoder.name}" no longer holds the weights that this model '
                "was trained on. Put them back, or train the model again."
            )

    def build(self) -> Network:
        width = self.encoder.width
        token_bytes = _BYTES_A_UNIT * width * (self.config.trained_layers + 1)
        outputs = self.objective().outputs
        texts = 2 if reading(self.config) == "apart" else 1
        return Network(self._reader(), width * texts, outputs, token_bytes, self.runtime.device)

    def examples(self, comments: pd.DataFrame) -> list[Example]:
        tokenize = partial(self.encoder.tokenize, limit=self.token_limit)
        texts = comments["text"].tolist()
        if not (way := reading(self.config)):
            return list(zip(tokenize(self._prefixed(texts))))
        parents = self._prefixed(comments["parent"].tolist())
        if way == "pair":  # Parent `[SEP]` comment.
            return list(zip(tokenize(parents, texts)))
        if way == "joined":
            return list(zip(self.encoder.tokenize_joined(parents, texts, self.token_limit)))
        # One encoder reads them apart, and the head reads both `[CLS]` vectors.
        return list(zip(tokenize(parents), tokenize(self._prefixed(texts)), strict=True))

    def prepare_to_serve(self) -> None:
        pack(self.encoder.model)
        pack(self.network)

    def _prefixed(self, texts: list[str]) -> list[str]:
        prefix = self.source.get("prefix")  # A model that was saved without one goes on without.
        return [f"{prefix}{text}".rstrip() for text in texts] if prefix else texts

    def _reader(self) -> nn.Module:
        if not (self.config.fast_path and self.encoder.has_fast_path):
            return PlainReader(self.encoder, self.config.trained_layers)
        folder = self.runtime.cache
        cache = None if folder is None else self.encoder.cache_in(folder / CACHE_FOLDER)
        return FastReader(self.encoder, self.config.trained_layers, cache)
