"""The usual Hugging Face loop, as the baseline of the training benchmarks, and their data.

It is the same network with the same layers frozen, under fused attention and the device's native
precision. Some steps are timed, and whole folds are extrapolated from them.
"""

import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import torch
from torch import nn

from cctk.models.devices import mixed_precision
from cctk.models.neural.encoder import layers_of
from cctk.models.pretrained import load_encoder, load_tokenizer

BATCH = 128
TOKENS = 128
TRAINED_LAYERS = 3
FOLDS = 5
EPOCHS = 5


def read_cat(path: Path, count: int | None) -> pd.DataFrame:
    """Any of the CAT files, or a seeded sample of it, with its context labels."""
    table = pd.read_csv(path, keep_default_na=False)
    table = table.rename(columns={"parent_text": "parent", "label_ic": "label"})
    table = table.sample(min(count or len(table), len(table)), random_state=0, ignore_index=True)
    return table[["text", "parent", "label"]].assign(truth=table["label"].astype(float))


def clock(device: str) -> float:
    """The time, once the device has finished its work.

    On one CPU thread it is CPU time, which other programs' load disturbs far less.
    """
    if device != "cpu":
        torch.accelerator.synchronize()
    elif torch.get_num_threads() == 1:
        return time.process_time()
    return time.perf_counter()


@dataclass(frozen=True)
class Pace:
    """Seconds a comment."""

    training: float
    predicting: float

    def seconds(self, comments: int, folds: int = FOLDS) -> float:
        """For 60/20/20 folds: validation after each epoch, then validation and test once."""
        epoch = 0.6 * self.training + 0.2 * self.predicting
        return folds * comments * (EPOCHS * epoch + 0.4 * self.predicting)


class PlainLoop:
    """`at_once` comments of a batch go through together, and their gradients accumulate."""

    def __init__(self, encoder: str, device: str, at_once: int) -> None:
        self.device, self.at_once = device, at_once
        self.tokenizer = load_tokenizer(encoder)
        self.model = load_encoder(encoder).requires_grad_(False).to(device)
        top = layers_of(self.model)[-TRAINED_LAYERS:].requires_grad_()
        width = self.model.config.hidden_size
        self.head = nn.Sequential(nn.Linear(width, 128), nn.Tanh(), nn.Linear(128, 1)).to(device)
        weights = [*top.parameters(), *self.head.parameters()]
        self.optimizer = torch.optim.Adam(weights, 2e-5, fused=True)

    def pace(self, columns: pd.DataFrame, padding: str, steps: int) -> Pace:
        """`padding` is `max_length` or `longest`. Two columns make sentence pairs."""
        size = min(BATCH, len(columns))
        batches = [self._batch(columns.sample(size, random_state=n), padding) for n in range(steps)]
        self._train([batches[0][:1]] if self.device == "cpu" else batches)  # A warm-up.
        started = clock(self.device)
        self._train(batches)
        trained = clock(self.device)
        self.model.eval()
        with torch.no_grad():
            sizes = [len(self._logits(batch[0])) for batch in batches]
        predicted = clock(self.device)
        return Pace((trained - started) / (steps * size), (predicted - trained) / sum(sizes))

    def _batch(self, rows: pd.DataFrame, padding: str) -> list[dict]:
        encoded = self.tokenizer(
            *(rows[column].tolist() for column in rows),
            padding=padding,
            truncation=True,
            max_length=TOKENS,
            return_tensors="pt",
        ).to(self.device)
        return [
            {name: table[start : start + self.at_once] for name, table in encoded.items()}
            for start in range(0, len(rows), self.at_once)
        ]

    def _logits(self, inputs: dict) -> torch.Tensor:
        with mixed_precision(self.device):
            return self.head(self.model(**inputs).last_hidden_state[:, 0]).float()

    def _train(self, batches: list[list[dict]]) -> None:
        self.model.train()
        for batch in batches:
            for inputs in batch:
                logits = self._logits(inputs)
                loss = nn.functional.binary_cross_entropy_with_logits(
                    logits, torch.zeros_like(logits)
                )
                (loss / len(batch)).backward()
            self.optimizer.step()
            self.optimizer.zero_grad()
