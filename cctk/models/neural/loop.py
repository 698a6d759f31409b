"""The training loop: Adam on random batches, early stopping, and the best epoch kept."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from cctk.errors import InputError
from cctk.models.base import Progress
from cctk.models.config import RunConfig
from cctk.models.devices import native_precision
from cctk.models.neural.batches import Example, passes, sizes_of, to_device
from cctk.models.neural.network import Network
from cctk.models.neural.objective import Objective

_REPORT_SECONDS = 0.5


@dataclass(frozen=True)
class Part:
    """A fold's training or validation comments, and the same as a network reads them."""

    comments: pd.DataFrame
    examples: Sequence[Example]


@torch.no_grad()
def infer(network: Network, examples: Sequence[Example], on_pass: Callable[[], None]) -> Tensor:
    """The network's outputs without dropout, on the CPU, in the examples' order."""
    network.eval()
    parts = list(passes(np.arange(len(examples)), sizes_of(examples), network.pass_tokens))
    outputs = []
    for part in parts:
        on_pass()
        outputs.append(network([examples[row] for row in part]))
    return torch.cat(outputs).cpu()[np.argsort(np.concatenate(parts))]


class Trainer:
    """One fit of one network."""

    def __init__(
        self,
        network: Network,
        objective: Objective,
        config: RunConfig,
        learning_rate: float,
        report: Callable[[Progress], None],
    ) -> None:
        self._network = network
        self._objective = objective
        self._config = config
        self._report = report
        self._reported = -math.inf
        self._random = np.random.default_rng(config.seed)
        self._optimizer = torch.optim.Adam(network.trained().values(), learning_rate, fused=True)
        # Small gradients vanish in float16 unless the loss is scaled up.
        narrow = native_precision(network.device) == torch.float16
        self._scaler = torch.amp.GradScaler(enabled=narrow)

    def fit(self, train: Part, validation: Part) -> None:
        sign = 1 if self._objective.higher_is_better else -1
        best, best_epoch, best_weights = -math.inf, 0, {}
        for epoch in range(1, self._config.epochs + 1):
            train_loss = self._train_epoch(train, epoch)
            loss, measure = self._validate(validation, epoch)
            fraction = epoch / self._config.epochs
            self._report(Progress(fraction, "training", epoch, train_loss, loss, measure))
            if sign * measure > best:
                best, best_epoch, best_weights = sign * measure, epoch, self._network.snapshot()
            elif epoch - best_epoch >= self._config.patience:
                break
        self._network.restore(best_weights)

    def _train_epoch(self, train: Part, epoch: int) -> float:
        network, size, count = self._network.train(), self._config.batch_size, len(train.examples)
        sizes, truths = sizes_of(train.examples), self._objective.truths(train.comments)
        total = torch.zeros((), device=network.device)
        batches = np.split(self._random.permutation(count), range(size, count, size))
        for step, batch in enumerate(batches):
            for part in passes(batch, sizes, network.pass_tokens):
                self._still_working(epoch - 1 + step * size / count, epoch)
                outputs = network([train.examples[row] for row in part])
                wanted = to_device(truths[part], network.device)
                loss = self._objective.losses(outputs, wanted).sum()
                self._scaler.scale(loss / len(batch)).backward()
                total += loss.detach()
            self._scaler.step(self._optimizer)
            self._scaler.update()
            self._optimizer.zero_grad()
        return total.item() / count

    def _validate(self, validation: Part, epoch: int) -> tuple[float, float]:
        outputs = infer(
            self._network, validation.examples, lambda: self._still_working(epoch, epoch)
        )
        truths = torch.from_numpy(self._objective.truths(validation.comments))
        loss = self._objective.losses(outputs, truths).mean().item()
        if not math.isfinite(loss):
            raise InputError(
                f"Training diverged in epoch {epoch}: the loss is no longer a number. "
                "Lower the learning rate."
            )
        return loss, self._objective.measure(outputs, validation.comments)

    def _still_working(self, epochs_done: float, epoch: int) -> None:
        if time.monotonic() - self._reported >= _REPORT_SECONDS:
            self._report(Progress(epochs_done / self._config.epochs, "training", epoch))
            self._reported = time.monotonic()
