"""A pretrained classifier on the fast path: no padding, and the last layer for `[CLS]` alone."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from cctk.models.neural.batches import Layout
from cctk.models.neural.encoder import layers_of
from cctk.models.neural.layers import Layer, is_supported

_HEADS: dict[str, Callable[[Any, Tensor], Tensor]] = {
    "bert": lambda model, firsts: model.classifier(model.bert.pooler(firsts[:, None])),
    "roberta": lambda model, firsts: model.classifier(firsts[:, None]),
    "xlm-roberta": lambda model, firsts: model.classifier(firsts[:, None]),
    "distilbert": lambda model, firsts: model.classifier(model.pre_classifier(firsts).relu()),
}


def can_run(model: Any, tokenizer: Any) -> bool:
    return is_supported(model.config) and tokenizer.padding_side == "right"


def logits(model: Any, batch: Any) -> Tensor:
    """What `model(**batch).logits` gives."""
    family = model.config.model_type
    mask = batch["attention_mask"]
    layout = Layout(mask.sum(1).tolist(), model.device.type, widest=mask.shape[1])
    inputs = {"input_ids": batch["input_ids"]}
    if "token_type_ids" in batch and family != "distilbert":
        inputs["token_type_ids"] = batch["token_type_ids"]
    states = layout.pack(model.base_model.embeddings(**inputs))
    *lower, last = (Layer.of(layer, family) for layer in layers_of(model))
    for layer in lower:
        states = layer.every_token(states, layout)
    return _HEADS[family](model, last.first_token(states, layout))
