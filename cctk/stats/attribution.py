"""Which words move a prediction: leave each out in turn, and see how far the probability falls."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

MAX_PIECES = 40
"""A text with more words is left out several words at a time."""

Predict = Callable[[Sequence[tuple[str, str]]], list[float]]
"""Probabilities for pairs of text and parent."""


@dataclass(frozen=True)
class Piece:
    text: str
    """A word or a few, with the space that follows."""
    effect: float
    """The probability with the piece less the probability without it."""


@dataclass(frozen=True)
class Attribution:
    comment: list[Piece]
    parent: list[Piece]


def attribute(predict: Predict, text: str, parent: str) -> Attribution:
    own, above = _pieces(text), _pieces(parent)
    variants = [(_without(own, at), parent) for at in range(len(own))]
    variants += [(text, _without(above, at)) for at in range(len(above))]
    whole, *rest = predict([(text, parent), *variants])
    found = [Piece(piece, whole - less) for piece, less in zip(own + above, rest, strict=True)]
    return Attribution(found[: len(own)], found[len(own) :])


def _pieces(text: str) -> list[str]:
    words = re.findall(r"\S+\s*", text)
    size = max(1, math.ceil(len(words) / MAX_PIECES))
    return ["".join(words[start : start + size]) for start in range(0, len(words), size)]


def _without(pieces: list[str], at: int) -> str:
    return "".join(pieces[:at] + pieces[at + 1 :]).strip()
