"""A BERT layer computed with less work than Hugging Face's, from the same weights.

Tokens are packed end to end, so no linear layer multiplies padding; only attention, about a
hundredth of the arithmetic, sees padded rows. The last layer is computed for `[CLS]` alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import dropout, scaled_dot_product_attention

from cctk.models.neural.batches import Layout

_BERT = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "heads": "attention.self.num_attention_heads",
    "attention_dropout": "attention.self.dropout",
    "merge": "attention.output.dense",
    "merge_dropout": "attention.output.dropout",
    "merge_norm": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "activation": "intermediate.intermediate_act_fn",
    "narrow": "output.dense",
    "narrow_dropout": "output.dropout",
    "narrow_norm": "output.LayerNorm",
}
_DISTILBERT = {
    "query": "attention.q_lin",
    "key": "attention.k_lin",
    "value": "attention.v_lin",
    "heads": "attention.n_heads",
    "attention_dropout": "attention.dropout",
    "merge": "attention.out_lin",
    "merge_norm": "sa_layer_norm",
    "widen": "ffn.lin1",
    "activation": "ffn.activation",
    "narrow": "ffn.lin2",
    "narrow_dropout": "ffn.dropout",
    "narrow_norm": "output_layer_norm",
}
FAMILIES = {"bert": _BERT, "roberta": _BERT, "xlm-roberta": _BERT, "distilbert": _DISTILBERT}
"""Where each supported `model_type` keeps a layer's parts. MiniLM's type is `bert`."""

# cuDNN's attention is left out: it makes a new plan for every shape, and ours keep changing.
_ATTENTION_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


def is_supported(config: Any) -> bool:
    return config.model_type in FAMILIES and not getattr(config, "is_decoder", False)


@dataclass(frozen=True)
class Layer:
    """A view of one Hugging Face layer, which still owns the weights and the training mode."""

    query: nn.Linear
    key: nn.Linear
    value: nn.Linear
    heads: int
    attention_dropout: nn.Dropout
    merge: nn.Linear
    merge_norm: nn.LayerNorm
    widen: nn.Linear
    activation: Any
    narrow: nn.Linear
    narrow_dropout: nn.Dropout
    narrow_norm: nn.LayerNorm
    merge_dropout: nn.Dropout | None = None

    @classmethod
    def of(cls, layer: nn.Module, family: str) -> "Layer":
        return cls(**{part: attrgetter(path)(layer) for part, path in FAMILIES[family].items()})

    def every_token(self, states: Tensor, layout: Layout) -> Tensor:
        """The layer's output, packed like its input: (tokens, width)."""
        projected = [project(states) for project in (self.query, self.key, self.value)]
        if states.is_cpu and not torch.is_grad_enabled():
            # Padding changes the last bit, and a text's cached states must not depend on its batch.
            texts = zip(*(part[None].split(layout.lengths, 1) for part in projected), strict=True)
            attended = torch.cat([self._attend(text)[0] for text in texts])
        else:
            padded = [layout.pad(part) for part in projected]
            attended = layout.pack(self._attend(padded, layout.mask[:, None, None]))
        return self._after_attention(states, attended)

    def first_token(self, states: Tensor, layout: Layout) -> Tensor:
        """The layer's output for each text's `[CLS]`: (texts, width).

        With one query a text, no token needs a key or a value. q·(Kx + b) is (Kᵀq)·x plus a
        constant that softmax ignores, and Σ p(Vx + b) is V(Σ px) + bΣp.
        """
        firsts = states.index_select(0, layout.firsts)
        padded = layout.pad(states)
        by_head = (self.heads, -1)
        query = self.query(firsts).unflatten(1, by_head)
        probe = torch.einsum("bhd,hdw->bhw", query, self.key.weight.unflatten(0, by_head))
        scores = probe @ padded.mT * query.shape[2] ** -0.5
        shares = scores.masked_fill(~layout.mask[:, None], -torch.inf).softmax(2)
        shares = self.attention_dropout(shares)
        value = self.value.weight.unflatten(0, by_head)
        attended = torch.einsum("bhw,hdw->bhd", shares @ padded, value)
        attended = attended + shares.sum(2, keepdim=True) * self.value.bias.unflatten(0, by_head)
        return self._after_attention(firsts, attended.flatten(1))

    def _attend(self, projected: Sequence[Tensor], mask: Tensor | None = None) -> Tensor:
        """Queries, keys and values to attention's output, each (texts, longest, width)."""
        query, key, value = (
            part.unflatten(2, (self.heads, -1)).transpose(1, 2) for part in projected
        )
        rate = _rate(self.attention_dropout)
        with sdpa_kernel(_ATTENTION_KERNELS):
            attended = scaled_dot_product_attention(query, key, value, mask, rate)
        return attended.transpose(1, 2).flatten(2)

    def _after_attention(self, states: Tensor, attended: Tensor) -> Tensor:
        merged = self.merge(attended)
        states = self.merge_norm(add_with_dropout(states, merged, _rate(self.merge_dropout)))
        narrowed = self.narrow(self.activation(self.widen(states)))
        return self.narrow_norm(add_with_dropout(states, narrowed, _rate(self.narrow_dropout)))


def add_with_dropout(states: Tensor, update: Tensor, rate: float) -> Tensor:
    """`states + dropout(update)`.

    A CPU draws random numbers one at a time, so there each 64-bit draw decides four values.
    """
    if not rate or not update.is_cpu or update.numel() % 4:
        return states + dropout(update, rate)
    draws = torch.empty(update.numel() // 4, dtype=torch.int64).random_(-(2**63), None)
    kept = draws.view(torch.int16).view_as(update) >= round(rate * 2**16) - 2**15
    return torch.addcmul(states, update, kept.to(update.dtype), value=1 / (1 - rate))


def _rate(module: nn.Dropout | None) -> float:
    return module.p if module is not None and module.training else 0.0
