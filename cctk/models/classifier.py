"""`hf:NAME` and `ca-conc-hf:NAME`: a pretrained classifier as it is."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch

from cctk.errors import InputError
from cctk.models.base import Floats, Model, join
from cctk.models.frozen import open_frozen
from cctk.models.memo import remembered
from cctk.models.neural import unpadded
from cctk.models.packing import pack
from cctk.models.pretrained import MAX_CHARACTERS, load_classifier
from cctk.models.registry import reading

CACHE_FILE = "classified.sqlite3"
SOURCE_FILE = "source.json"
MAX_TOKENS = 512

_USUAL_NAMES = ("toxic", "toxicity")
_FURTHEST_FROM_HALF, _STRAY_SHARE = 0.75, 0.05
_SEAM_TOKENS = 2
"""Two texts can take a token more together than apart."""


class Classifier(Model):
    def fit(self, train: pd.DataFrame, validation: pd.DataFrame) -> None:
        self._open(name=self.config.argument, half=True, raw=True)
        if self._is_regression:
            self._check_scale(self._outputs(validation))

    def predict(self, comments: pd.DataFrame) -> Floats:
        if comments.empty:
            return np.empty(0)
        return self._outputs(comments).clip(0, 1)

    def save(self, folder: Path) -> None:
        source = {key: getattr(self._frozen, key) for key in ("name", "revision", "digest", "half")}
        source["raw"] = self._is_regression
        (folder / SOURCE_FILE).write_text(json.dumps(source, indent=2), encoding="utf-8")

    def load(self, folder: Path) -> None:
        self._open(**json.loads((folder / SOURCE_FILE).read_text(encoding="utf-8")))

    def prepare_to_serve(self) -> None:
        pack(self._frozen.model)

    def _open(self, raw: bool = False, **source: Any) -> None:
        """One saved without `raw` keeps a sigmoid on a regression head, as its threshold does."""
        self._frozen = open_frozen(load_classifier, self.runtime.device, **source)
        self._limit = self._frozen.token_limit(self.config.max_tokens or MAX_TOKENS)
        self._is_fast = unpadded.can_run(self._frozen.model, self._frozen.tokenizer)
        published = self._frozen.model.config
        classes = [published.id2label[number] for number in range(published.num_labels)]
        self._toxic = self._toxic_among(classes)
        multiple = published.problem_type == "multi_label_classification"
        self._independent = multiple or len(classes) == 1
        self._is_regression = raw and published.problem_type == "regression"

    def _check_scale(self, outputs: Floats) -> None:
        """A regression head may be on any scale, and clipping suits only one from 0 to 1."""
        if (np.abs(outputs - 0.5) > _FURTHEST_FROM_HALF).mean() > _STRAY_SHARE:
            raise InputError(
                f'"{self.config.argument}" is a regression model whose scores run from '
                f"{outputs.min():.2f} to {outputs.max():.2f} here, not from 0 to 1. Rescale them "
                "yourself, and bring them as your own model (cctk runs import)."
            )

    def _outputs(self, comments: pd.DataFrame) -> Floats:
        kind = "regression" if self._is_regression else self._independent
        rows = remembered(
            self.runtime.cache / CACHE_FILE if self.runtime.cache else None,
            repr((self._frozen.cache_key, self._limit, kind)),
            self._joined(comments) if reading(self.config) else comments["text"].tolist(),
            lambda new: self._frozen.run(
                new, self._limit, self._probabilities, self.runtime, skips_padding=self._is_fast
            ),
        )
        return rows[:, self._toxic].astype(np.float64)

    def _toxic_among(self, classes: list[str]) -> int:
        named = self.config.toxic_class
        wanted = (named.strip().lower(),) if named else _USUAL_NAMES
        for number, name in enumerate(classes):
            if name.lower() in wanted or (len(classes) == 1 and not named):
                return number
        raise InputError(
            f'"{self.config.argument}" has no class "{named or "toxic"}". Its classes are '
            f"{', '.join(classes)}. Name the toxic one (--toxic-class)."
        )

    def _probabilities(self, batch: Any) -> torch.Tensor:
        model = self._frozen.model
        logits = unpadded.logits(model, batch) if self._is_fast else model(**batch).logits
        if self._is_regression:
            return logits
        return logits.float().sigmoid() if self._independent else logits.float().softmax(-1)

    def _joined(self, comments: pd.DataFrame) -> list[str]:
        """Parent and comment joined, the longer cut first, so that the comment is always read."""
        tokenizer = self._frozen.tokenizer
        parents, texts = (comments[c].str[:MAX_CHARACTERS].tolist() for c in ("parent", "text"))
        room = self._limit - tokenizer.num_special_tokens_to_add() - _SEAM_TOKENS
        kept = tokenizer(
            parents, texts, add_special_tokens=False, truncation="longest_first", max_length=room
        )
        joined = []
        for parent, text, encoding in zip(parents, texts, kept.encodings, strict=True):
            spans = zip(encoding.sequence_ids, encoding.offsets, strict=True)
            ends = {half: end for half, (_, end) in spans}
            joined.append(join(parent[: ends.get(0, 0)], text[: ends.get(1, 0)]))
        return joined
