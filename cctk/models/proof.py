"""Proving a device: a few real training steps, which must end where the CPU's do.

The encoder is a small BERT with random weights, made on the spot, so nothing is downloaded.
"""

import logging
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import transformers

from cctk.models import pretrained, registry  # noqa: F401  The first turns progress bars off.
from cctk.models.base import Floats, Runtime
from cctk.models.config import RunConfig

TOLERANCE = 0.02
"""Between two devices' probabilities. On a CPU, bfloat16 moves them by about 0.001."""

_WORDS = ["rude", "kind", *"abcdefgh"]
_RARE_DROPOUT = 1e-9
"""Enough to take the kernels with dropout, and too little to make two devices differ."""

log = logging.getLogger(__name__)


def prove(devices: list[str]) -> dict[str, tuple[bool, str]]:
    """For each device whether it passed, and what was seen."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        encoder = save_small_encoder(Path(name, "encoder"))
        bert: dict[str, object] = {"model": "bert", "encoder": encoder, "trained_layers": 2}
        trials: dict[str, dict[str, object]] = {
            "BERT's fast path": bert,
            "BERT's plain path": bert | {"fast_path": False},
            "the BiLSTM": {"model": "bilstm"},
            "a frozen encoder": {"model": "embed", "encoder": encoder},
        }

        @cache
        def predictions(trial: str, device: str) -> Floats:
            steps = {"epochs": 1, "batch_size": 8, "learning_rate": 1e-3}
            config = RunConfig.from_json(trials[trial] | steps)
            model = registry.build(config, Runtime(device, Path(name, device)))
            model.fit(_comments(96, 1), _comments(16, 2))
            return model.predict(_comments(16, 3))

        def verdict(device: str) -> tuple[bool, str]:
            largest = 0.0
            for trial in trials:
                try:
                    found, expected = predictions(trial, device), predictions(trial, "cpu")
                except Exception as error:  # Whatever a driver raises is the finding.
                    log.debug("%s failed on %s", trial, device, exc_info=True)
                    said = str(error).strip().partition("\n")[0]
                    return False, f"Training {trial} failed: {type(error).__name__}: {said}"
                if not found[1::2].min() > found[::2].max():
                    return False, f"Training {trial} did not learn an easy task."
                largest = max(largest, np.abs(found - expected).max())
                if largest > TOLERANCE:
                    return False, f"Training {trial} ended {largest:.3f} from the CPU's result."
            near = "" if device == "cpu" else f", within {largest:.4f} of the CPU's probabilities"
            return True, f"{len(trials)} small models learned an easy task{near}."

        return {device: verdict(device) for device in devices}


def save_small_encoder(folder: Path) -> str:
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *_WORDS]
    transformers.BertTokenizer({token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    config = transformers.BertConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=64,
        initializer_range=0.1,
        hidden_dropout_prob=_RARE_DROPOUT,
        attention_probs_dropout_prob=_RARE_DROPOUT,
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


def _comments(count: int, seed: int) -> pd.DataFrame:
    """Of uneven length. Every second is rude, and not surely: near 0 or 1 all devices agree."""
    random, labels = np.random.default_rng(seed), np.arange(count) % 2
    texts = [
        " ".join([*[_WORDS[1 - label]] * 3, *random.choice(_WORDS[2:], random.integers(4))])
        for label in labels
    ]
    return pd.DataFrame({"text": texts, "parent": "", "truth": 0.2 + 0.6 * labels, "label": labels})
