"""What the neural models share: fitting, predicting, saving and loading."""

import json
from abc import abstractmethod
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from cctk.models.base import Floats, Model, Progress
from cctk.models.devices import memory_guard
from cctk.models.neural.batches import Example
from cctk.models.neural.loop import Part, Trainer, infer
from cctk.models.neural.network import Network
from cctk.models.neural.objective import Objective, Toxicity

WEIGHTS_FILE = "network.safetensors"
SOURCE_FILE = "network.json"

Source = dict[str, Any]
"""What a network is built from, as JSON: a vocabulary, or an encoder's name and revision."""


class NeuralModel(Model):
    """A subclass says how its network is built and how it reads comments."""

    learning_rate: ClassVar[float]
    max_tokens: ClassVar[int]
    source: Source
    network: Network

    @abstractmethod
    def choose_source(self, train: pd.DataFrame) -> Source:
        """Choose and open the source of a new network."""

    @abstractmethod
    def open_source(self, source: Source) -> None:
        """Open the source of a saved network."""

    @abstractmethod
    def build(self) -> Network:
        """An untrained network, on the source that is open."""

    @abstractmethod
    def examples(self, comments: pd.DataFrame) -> list[Example]: ...

    def objective(self) -> Objective:
        return Toxicity(self.config)

    @property
    def token_limit(self) -> int:
        return self.config.max_tokens or self.max_tokens

    def fit(self, train: pd.DataFrame, validation: pd.DataFrame) -> None:
        rate = self.config.learning_rate or self.learning_rate
        with memory_guard(self.runtime.device):
            self.source = self.choose_source(train)
            torch.manual_seed(self.config.seed)
            self.network = self.build()
            objective = self.objective()
            objective.start(self.network.output, train)
            Trainer(self.network, objective, self.config, rate, self.runtime.report).fit(
                Part(train, self.examples(train)), Part(validation, self.examples(validation))
            )

    def outputs(self, comments: pd.DataFrame) -> Tensor:
        """What the head gives for each comment, before any sigmoid or cap."""
        if comments.empty:
            return torch.empty(0, self.network.output.out_features)
        working = Progress(1.0, "predicting")
        with memory_guard(self.runtime.device):
            examples = self.examples(comments)
            return infer(self.network, examples, lambda: self.runtime.report(working))

    def predict(self, comments: pd.DataFrame) -> Floats:
        return self.objective().probabilities(self.outputs(comments).double()).numpy()

    def save(self, folder: Path) -> None:
        weights = {name: weight.cpu() for name, weight in self.network.snapshot().items()}
        save_file(weights, folder / WEIGHTS_FILE)
        (folder / SOURCE_FILE).write_text(json.dumps(self.source))

    def load(self, folder: Path) -> None:
        with memory_guard(self.runtime.device):
            self.source = json.loads((folder / SOURCE_FILE).read_bytes())
            self.open_source(self.source)
            self.network = self.build()
            self.network.restore(load_file(folder / WEIGHTS_FILE))
