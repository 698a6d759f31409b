"""A saved model for programs of your own: texts in, probabilities out."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from cctk.errors import InputError, UnavailableError
from cctk.models import saved
from cctk.models.base import LevelModel, Model
from cctk.models.placeholders import prepared


class Scorer:
    """A model that does not read the parent ignores it."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def score(self, text: str, parent: str = "") -> float:
        """The probability, from 0 to 1, that the comment is toxic."""
        return self.score_many([text], [parent])[0]

    def score_many(self, texts: Iterable[str], parents: Iterable[str] | None = None) -> list[float]:
        """The same for many comments, which is faster than one at a time."""
        comments = self._comments(texts, parents)
        if comments.empty:
            return []
        probabilities = self._model.predict(comments)
        if not np.isfinite(probabilities).all():
            raise UnavailableError("This model's predictions are not numbers. Train it again.")
        return probabilities.tolist()

    def levels(self, texts: Iterable[str], parents: Iterable[str] | None = None) -> list[int]:
        """Each comment's level, as a code of the scheme that the model was trained on."""
        if not self._model.config.goal.has_levels or not isinstance(self._model, LevelModel):
            raise InputError("This model gives no levels. Train one with the target level.")
        return self._model.grade(self._comments(texts, parents)).levels.tolist()

    def _comments(self, texts: Iterable[str], parents: Iterable[str] | None) -> pd.DataFrame:
        comments = _strings(texts, "texts")
        above = [""] * len(comments) if parents is None else _strings(parents, "parents")
        if len(above) != len(comments):
            raise InputError(
                f"There are {len(comments):,} texts and {len(above):,} parents. Give each text a "
                'parent, or "" where it has none.'
            )
        return prepared(pd.DataFrame({"text": comments, "parent": above}), self._model.config)


def load_model(folder: Path | str, device: str = "auto") -> Scorer:
    """The model in a folder that `cctk export-model` wrote. It needs no workspace."""
    return Scorer(saved.load_model(folder, device))


def _strings(values: Iterable[str], name: str) -> list[str]:
    listed = list(values)
    if isinstance(values, str) or not all(isinstance(value, str) for value in listed):
        raise InputError(f'The {name} must be a list of strings. Write a missing one as "".')
    return [value.encode(errors="replace").decode() for value in listed]  # Halves of an emoji.
