"""Which options each model takes, and which values make sense."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import get_args
from urllib.parse import urlsplit

from cctk.errors import InputError
from cctk.models import registry
from cctk.models.config import (
    BINARY,
    LEVEL,
    PROBABILITY,
    SHIFT,
    Group,
    Loss,
    Output,
    RunConfig,
    StopOn,
)
from cctk.models.registry import Entry
from cctk.schemes.scheme import CONTEXT, NO_CONTEXT

ARM_MARKS = {NO_CONTEXT: "@N", CONTEXT: "@C"}
DEVICES = ("auto", "cpu", "cuda", "mps")

LIMITS: dict[str, tuple[float, float]] = {
    "folds": (1, 50),
    "seed": (0, 2**31 - 1),
    "epochs": (1, 1_000),
    "patience": (1, 1_000),
    "batch_size": (1, 65_536),
    "learning_rate": (1e-8, 1.0),
    "max_tokens": (8, 8_192),
    "trained_layers": (0, 96),
    "requests_per_second": (0.01, 1_000.0),
}
CHOICES = {
    "loss": get_args(Loss),
    "output": get_args(Output),
    "stop_on": get_args(StopOn),
    "keep_together": get_args(Group),
}

_NEURAL = {"epochs", "patience", "batch_size", "learning_rate"}
_OBJECTIVE = {"loss", "output", "stop_on"}
_UNDESCRIBED = ("server", "requests_per_second", "language", "levels", "toxic_levels")


def options_of(entry: Entry) -> set[str]:
    """The options that change what this model does."""
    options = {"labels", "target", "folds", "seed", "keep_together"}
    if entry.trained:
        options |= {"class_weighting", "placeholders"}
    if entry.reads_parent:
        options.add("thread")
    if entry.encoder or entry.family == "frozen":
        options.add("language")
    if entry.gives_levels:
        options |= {"levels", "toxic_levels"}
    elif entry.family == "neural":
        options |= _OBJECTIVE
    if entry.name == "word-vectors":
        options.add("vectors")
    if entry.uses_torch:
        options.add("max_tokens")
    if entry.encoder:
        options.add("encoder")
    if entry.family == "neural":
        options |= _NEURAL | ({"trained_layers", "fast_path"} if entry.encoder else set())
    if entry.name.endswith("hf:NAME"):
        options.add("toxic_class")
    if entry.sends_comments:
        options |= {"server", "requests_per_second", "language"}
    return options


def untaken(options: Iterable[str], configs: Iterable[RunConfig]) -> list[str]:
    """Those of these options that would change none of these runs."""
    taken = {option for config in configs for option in options_of(registry.entry(config.model))}
    if "vectors" in taken:
        taken.add("encoder")  # It may name the file of vectors.
    return [option for option in options if option not in taken]


def settled(config: RunConfig) -> RunConfig:
    """The configuration with only the options that its model takes, or what is wrong with it."""
    entry = registry.entry(config.model)
    check_values(config)
    if not entry.trained and config.target == PROBABILITY:
        config = replace(config, target=BINARY)
    if config.target == LEVEL and not entry.gives_levels:
        able = ", ".join(name for name, each in registry.ENTRIES.items() if each.gives_levels)
        raise InputError(
            f"{config.model} does not predict levels. Choose the target binary, or one of {able}."
        )
    if config.target not in entry.targets:
        raise InputError(
            f'"{config.target}" is not a target of {config.model}. '
            f"Choose {' or '.join(target for target in entry.targets if target != SHIFT)}."
        )
    kept = RunConfig(config.model, **{name: getattr(config, name) for name in options_of(entry)})
    if (kept.loss, kept.output) == ("bce", "linear"):
        raise InputError("Cross-entropy needs an output from 0 to 1. Use the loss mse with linear.")
    if entry.sends_comments:
        _check_server(kept)
    if "vectors" in options_of(entry):
        kept = replace(kept, vectors=_vectors_file(config.vectors or config.encoder))
    return replace(kept, encoder=kept.encoder or entry.default_encoder(kept))


def describe(config: RunConfig) -> str:
    """Such as `bert @C` or `bert @N (probability, loss mse)`: what differs from the defaults."""
    entry = registry.find(config.model)
    encoder = entry.default_encoder(config) if entry else None
    usual = RunConfig(config.model, config.labels, encoder=encoder)
    notes = [
        _note(name, value)
        for name, value in config.to_json().items()
        if value != getattr(usual, name) and name not in _UNDESCRIBED
    ]
    has_arm = entry and entry.trained and config.target != SHIFT
    arm = f" {ARM_MARKS[config.labels]}" if has_arm else ""
    return f"{config.model}{arm}" + (f" ({', '.join(notes)})" if notes else "")


def check_values(config: RunConfig) -> None:
    for name, (lowest, highest) in LIMITS.items():
        value = getattr(config, name)
        if value is not None and not lowest <= value <= highest:
            raise InputError(
                f"{_spoken(name)} must be from {lowest:,} to {highest:,}, not {value:,}."
            )
    for name, choices in CHOICES.items():
        value = getattr(config, name)
        if value is not None and value not in choices:
            raise InputError(f'{_spoken(name)} must be {" or ".join(choices)}, not "{value}".')


def _vectors_file(name: str | None) -> str:
    if name and Path(name).is_file():
        return str(Path(name).resolve())
    problem = f'"{name}" is not a file' if name else "word-vectors needs a file of word vectors"
    raise InputError(f"{problem}. Give a word2vec or GloVe text file as the vectors (--vectors).")


def _check_server(config: RunConfig) -> None:
    try:
        address = urlsplit(config.server or "")
        valid = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError(
            f"{config.model} sends comments to a server that speaks the Perspective API. Give its "
            "address, starting with https:// or http://, as the server (--server)."
        )
    if address.query or address.fragment or address.username:
        raise InputError(
            "The server's address is stored with the run, so it must hold no key or password. "
            "Remove those, and give the key apart (CCTK_PERSPECTIVE_KEY)."
        )


def _note(option: str, value: object) -> str:
    words = _spoken(option).lower()
    if isinstance(value, bool):
        return words if value else f"no {words}"
    if option in ("target", "encoder", "vectors"):
        return Path(str(value)).name
    return f"{words} {value}"


def _spoken(option: str) -> str:
    return option.replace("_", " ").capitalize()
