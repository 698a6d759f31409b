"""Choosing models and their options one by one."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from cctk.models import registry
from cctk.models.config import BINARY, LEVEL, PROBABILITY, RunConfig
from cctk.schemes.scheme import ARM_NAMES, ARMS
from cctk.training.examples import judging_arm
from cctk.training.options import ARM_MARKS, CHOICES, LIMITS, options_of
from cctk.ui import choices
from cctk.ui.text import plain

_OWN = "The model's own"
_TARGETS = {BINARY: "Binary label", PROBABILITY: "Share of toxic ratings", LEVEL: "Level"}
_NUMBERS = {
    "folds": "Folds",
    "seed": "Seed",
    "epochs": "Epochs, at most",
    "patience": "Patience",
    "batch_size": "Batch size",
    "trained_layers": "Trained layers",
    "max_tokens": "Tokens, at most",
    "learning_rate": "Learning rate",
}
_WIDTH = 190
_CHOICES = {
    "loss": "Loss",
    "output": "Output",
    "stop_on": "Stop early on",
    "keep_together": "Keep in one part each",
}
_SWITCHES = {
    "class_weighting": ("Weigh both classes equally", None),
    "placeholders": ("Read each URL, e-mail address and date as one token", None),
    "thread": (
        "Read the thread, not only the parent",
        "The nearest ancestors first, as far as they fit.",
    ),
    "fast_path": (
        "Cache the frozen layers",
        "Many times faster. Those layers then run without dropout.",
    ),
}


def ask(examples: pd.DataFrame) -> tuple[list[RunConfig], str]:
    """The runs that the form describes, and the key of their server if they have one."""
    scores = [column for column in examples if column.startswith("score:")]
    offered = [name for name in registry.ENTRIES if name != "score:NAME"] + scores
    described = (f"- `{name}`: {entry.description}" for name, entry in registry.ENTRIES.items())
    models = _field(
        "models", ["embed"], st.multiselect, "Models", offered, help="\n".join(described)
    )
    taken = {option for model in models for option in options_of(registry.entry(model))}
    left, right = st.columns(2)
    arms = _field(
        "labels",
        [judging_arm(examples)],
        left.pills,
        "Learn from the labels of",
        ARMS,
        selection_mode="multi",
        format_func=lambda arm: f"{ARM_NAMES[arm]} ({ARM_MARKS[arm]})",
    )
    target = _field(
        "target",
        BINARY,
        right.radio,
        "Target",
        list(_TARGETS),
        format_func=_TARGETS.__getitem__,
        horizontal=True,
    )
    options: dict[str, Any] = {"target": target}
    key = ""
    if "encoder" in taken:
        options["encoder"] = _text("encoder", "Encoder", _OWN, "A Hugging Face name, or a folder.")
    if "vectors" in taken:
        options["vectors"] = _text(
            "vectors", "Word vectors", "A path", "A word2vec or GloVe text file."
        )
    if "toxic_class" in taken:
        name = _text(
            "classifier", "Classifier", "unitary/toxic-bert", "A Hugging Face name, or a folder."
        )
        models = [m.replace("hf:NAME", f"hf:{name}") for m in models if name or "hf:" not in m]
        options["toxic_class"] = _text(
            "toxic_class", "Its toxic class", "toxic", "As its id2label names it."
        )
    if "server" in taken:
        options["server"] = _text(
            "server", "Server", "https://", "One that speaks the Perspective API."
        )
        key = st.text_input("Its key", type="password", help="Kept only until the run is done.")
        options["requests_per_second"] = number("requests_per_second", "Requests a second")
    with st.expander("More options"):
        options |= _details(taken)
    return [RunConfig(m, arm, **options) for m in models for arm in ARMS if arm in arms], key


def number(option: str, label: str, form: str = "train") -> Any:
    """A field for a numeric option, within its limits and at its default."""
    lowest, highest = LIMITS[option]
    small: dict[str, Any] = {"step": 1e-5, "format": "%.1e"} if option == "learning_rate" else {}
    default = getattr(RunConfig, option)
    return choices.kept(
        st.number_input,
        label,
        key=f"{form}_{option}",
        default=default,
        min_value=lowest,
        max_value=highest,
        placeholder=_OWN,
        width=_WIDTH,
        **small,
    )


def _field(
    name: str, default: Any, widget: Callable[..., Any], *arguments: Any, **options: Any
) -> Any:
    return choices.kept(widget, *arguments, key=f"train_{name}", default=default, **options)


def _text(name: str, label: str, placeholder: str, advice: str) -> str | None:
    private = name == "server"  # Its address may hold a password.
    typed: str = _field(
        name, "", st.text_input, label, placeholder=placeholder, help=plain(advice), private=private
    )
    return typed.strip() or None


def _details(taken: set[str]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    with st.container(horizontal=True):
        for name in filter(taken.__contains__, _NUMBERS):
            options[name] = number(name, _NUMBERS[name])
        for name in filter(taken.__contains__, _CHOICES):
            options[name] = _field(
                name,
                getattr(RunConfig, name),
                st.selectbox,
                _CHOICES[name],
                CHOICES[name],
                placeholder="By the target",
                width=_WIDTH,
            )
    for name in filter(taken.__contains__, _SWITCHES):
        label, advice = _SWITCHES[name]
        options[name] = _field(name, getattr(RunConfig, name), st.checkbox, label, help=advice)
    return options
