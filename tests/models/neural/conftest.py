"""Small encoders of every family, and comments to train them on."""

import numpy as np
import pandas as pd
import pytest
import torch
import transformers

from cctk.models import devices
from cctk.models.pretrained import load_tokenizer

TINY_BERT = "google/bert_uncased_L-2_H-128_A-2"
FILLER = ["the", "page", "was", "edited", "today", "and", "we", "moved", "a", "source", "here"]


@pytest.fixture(autouse=True)
def one_thread_in_float32(monkeypatch):
    """The same arithmetic on any CPU. Models this small gain nothing from threads."""
    monkeypatch.setattr(devices.torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="session")
def tiny_bert():
    return TINY_BERT


@pytest.fixture(scope="session")
def make_encoder(tmp_path_factory):
    """Saves a four-layer encoder of a family, with no weight or bias left at its neutral start."""
    tokenizer = load_tokenizer(TINY_BERT)

    def make(family="bert", folder=None, seed=0, **settings):
        sizes = {"hidden_size": 32, "num_hidden_layers": 4, "num_attention_heads": 4}
        sizes["hidden_dim" if family == "distilbert" else "intermediate_size"] = 48
        if "roberta" in family:
            sizes["type_vocab_size"] = 1
        config = transformers.AutoConfig.for_model(
            family, vocab_size=len(tokenizer), pad_token_id=0, **sizes, **settings
        )
        torch.manual_seed(seed)
        model = transformers.AutoModel.from_config(config)
        for weight in model.parameters():
            weight.data += 0.15 * torch.randn_like(weight)
        folder = folder or tmp_path_factory.mktemp(family)
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return str(folder)

    return make


@pytest.fixture(scope="session")
def make_comments():
    """Comments of uneven length whose class shows in one word of the column `telling`."""

    def make(count, telling="text", seed=0, toxic_share=0.5):
        random = np.random.default_rng(seed)
        labels = (random.permutation(count) < count * toxic_share).astype(int)
        columns = {
            column: [" ".join(random.choice(FILLER, random.integers(1, 8))) for _ in labels]
            for column in ("text", "parent")
        }
        words = np.where(labels, "idiot", "thanks")
        columns[telling] = [f"{t} {word}" for t, word in zip(columns[telling], words, strict=True)]
        return pd.DataFrame({**columns, "truth": labels.astype(float), "label": labels})

    return make
