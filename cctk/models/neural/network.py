"""The network that every neural model trains: a reader of texts under the thesis's head."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from cctk.models.devices import filled, gpu_memory, mixed_precision
from cctk.models.neural.batches import Example

HEAD_UNITS = 128
_PASS_BYTES = 640 * 2**20


class Network(nn.Module):
    """`reader` turns texts into vectors. The head reads an example's vectors side by side.

    `token_bytes` is about how much memory a token takes until the backward pass is over.
    """

    def __init__(
        self, reader: nn.Module, width: int, outputs: int, token_bytes: int, device: str
    ) -> None:
        super().__init__()
        self.reader = reader
        self.hidden = nn.Linear(width, HEAD_UNITS)
        self.output = nn.Linear(HEAD_UNITS, outputs)
        for layer in (self.hidden, self.output):
            nn.init.xavier_uniform_(layer.weight)
            nn.init.zeros_(layer.bias)
        self.device = device
        self.pass_tokens = max(_PASS_BYTES, gpu_memory(device) // 4) // token_bytes
        self.to(device)

    def forward(self, examples: Sequence[Example]) -> Tensor:
        columns = zip(*filled(examples, self.device), strict=True)
        with mixed_precision(self.device):
            vectors = [self.reader(texts) for texts in columns]
        # The head stays in float32, where close comments do not round to a tie.
        return self.output(self.hidden(torch.cat(vectors, 1).float()).tanh())[: len(examples)]

    def trained(self) -> dict[str, nn.Parameter]:
        return {name: weight for name, weight in self.named_parameters() if weight.requires_grad}

    def snapshot(self) -> dict[str, Tensor]:
        return {name: weight.detach().clone() for name, weight in self.trained().items()}

    @torch.no_grad()
    def restore(self, weights: dict[str, Tensor]) -> None:
        for name, weight in self.trained().items():
            weight.copy_(weights[name].view_as(weight))
