"""The thesis's BiLSTM, on word embeddings that start from nothing."""

import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd
import torch
from torch import Tensor, nn

from cctk.models.neural.batches import Example, Layout, Tokens
from cctk.models.neural.model import NeuralModel, Source
from cctk.models.neural.network import Network
from cctk.models.neural.objective import Objective, Toxicity

EMBEDDING_SIZE = 100
STATE_SIZE = 128
MOST_WORDS = 100_000
_UNKNOWN = 0
_WORD = re.compile(r"\w+|[^\w\s]")
_TOKEN_BYTES = 2**18
"""Far more than a token takes, to keep passes short: an LSTM also steps through padding."""


class BiLstm(NeuralModel):
    """Reads the comment alone. Its vocabulary is the training comments' words."""

    learning_rate = 1e-3
    max_tokens = 512

    def choose_source(self, train: pd.DataFrame) -> Source:
        counts = Counter(word for text in train["text"] for word in self._words(text))
        source = {"words": [word for word, _ in counts.most_common(MOST_WORDS)]}
        self.open_source(source)
        return source

    def open_source(self, source: Source) -> None:
        self._ids = {word: number for number, word in enumerate(source["words"], _UNKNOWN + 1)}

    def build(self) -> Network:
        device = self.runtime.device
        reader = LstmReader(len(self._ids) + 1, device)
        return Network(reader, 2 * STATE_SIZE, self.objective().outputs, _TOKEN_BYTES, device)

    def examples(self, comments: pd.DataFrame) -> list[Example]:
        return [
            (Tokens([self._ids.get(word, _UNKNOWN) for word in self._words(text)] or [_UNKNOWN]),)
            for text in comments["text"]
        ]

    def objective(self) -> Objective:
        return Toxicity(self.config, bias_start=not self.config.goal.is_share)

    def _words(self, text: str) -> list[str]:
        return _WORD.findall(text.lower())[: self.token_limit]


class LstmReader(nn.Module):
    """Both directions' last states, joined.

    Two one-way LSTMs, the second on reversed texts, keep padding out of both states and still run
    on the fused kernels, which PyTorch's packed sequences forgo on a CPU.
    """

    def __init__(self, words: int, device: str) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words, EMBEDDING_SIZE, padding_idx=_UNKNOWN)
        nn.init.uniform_(self.embedding.weight[_UNKNOWN + 1 :], -0.05, 0.05)
        self.forwards = nn.LSTM(EMBEDDING_SIZE, STATE_SIZE, batch_first=True)
        self.backwards = nn.LSTM(EMBEDDING_SIZE, STATE_SIZE, batch_first=True)
        self._device = device

    def forward(self, texts: Sequence[Tokens]) -> Tensor:
        layout = Layout(map(len, texts), self._device)
        lasts = []
        for lstm, step in ((self.forwards, 1), (self.backwards, -1)):
            words = self.embedding(layout.table([text.ids[::step] for text in texts]))
            with torch.autocast(self._device, enabled=False):  # Rounding adds up over the steps.
                states, _ = lstm(words)
            lasts.append(layout.pack(states).index_select(0, layout.lasts))
        return torch.cat(lasts, 1)
