"""`word-vectors`: the mean of a comment's word vectors, under a linear SVC.

Both steps are linear, so what is saved is each word's margin for each level. A saved model is
small, and needs the file of vectors no more.
"""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from cctk.errors import InputError
from cctk.models.base import Floats, Grades, LevelModel, Progress
from cctk.models.levels.svc import Svc

WEIGHTS, VOCABULARY = "words.safetensors", "vocabulary.json"

Vectors = NDArray[np.float32]

_WORD = re.compile(r"\w+")
_WORD2VEC_HEADER = re.compile(r"\d+\s+\d+\s*")


class WordVectors(LevelModel):
    _rows: Mapping[str, int]
    _margins: Vectors
    _svc: Svc

    def fit(self, train: pd.DataFrame, validation: pd.DataFrame) -> None:
        self.runtime.report(Progress(0.0, "reading the word vectors"))
        path = Path(str(self.config.vectors))
        self._rows, vectors = _read(path, path.stat().st_mtime_ns)
        self.runtime.report(Progress(0.5, "fitting"))
        means = self._means(train, vectors)
        if not means.any():
            raise InputError(
                f"{path.name} has no word of the training comments. Choose vectors in their "
                "language."
            )
        svc = Svc.fitted(means, train["truth"].to_numpy(), self.config)
        self._margins = vectors @ svc.weights.astype(np.float32)
        self._svc = replace(svc, weights=np.eye(len(svc.classes)))

    def grade(self, comments: pd.DataFrame) -> Grades:
        return self._svc.grade(self._means(comments, self._margins), self.config.toxic_levels)

    def save(self, folder: Path) -> None:
        save_file(self._svc.tensors("level") | {"scores": self._margins}, folder / WEIGHTS)
        (folder / VOCABULARY).write_text(json.dumps(list(self._rows)), encoding="utf-8")

    def load(self, folder: Path) -> None:
        tensors, words = load_file(folder / WEIGHTS), json.loads((folder / VOCABULARY).read_bytes())
        self._svc, self._margins = Svc.from_tensors(tensors, "level"), tensors["scores"]
        self._rows = {word: row for row, word in enumerate(words)}

    def _means(self, comments: pd.DataFrame, vectors: Vectors) -> Floats:
        """A word is looked up as written, then in lower case. With no known word the mean is 0."""
        means = np.zeros((len(comments), vectors.shape[1]))
        for mean, text in zip(means, comments["text"], strict=True):
            rows = (self._rows.get(w, self._rows.get(w.lower())) for w in _WORD.findall(text))
            if known := [row for row in rows if row is not None]:
                mean[:] = vectors[known].mean(axis=0)
        return means


@lru_cache(maxsize=1)
def _read(path: Path, _changed: int) -> tuple[dict[str, int], Vectors]:
    """Each word's row, and the rows. Of a repeated word the first is kept."""
    rows: dict[str, int] = {}
    numbers = bytearray()
    for word, vector in _entries(path):
        if word not in rows and _WORD.fullmatch(word):
            rows[word] = len(rows)
            numbers += vector.tobytes()
    if not rows:
        raise InputError(f"{path.name} holds no word vectors. Check that it is the right file.")
    return rows, np.frombuffer(numbers, np.float32).reshape(len(rows), -1)


def _entries(path: Path) -> Iterator[tuple[str, Vectors]]:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines: Iterator[tuple[int, str]] = (each for each in enumerate(file, 1) if each[1].strip())
        first = next(lines, (1, "0 0"))
        if _WORD2VEC_HEADER.fullmatch(first[1]):
            width = int(first[1].split()[1])
        else:
            width, lines = len(first[1].split()) - 1, chain([first], lines)
        for number, line in lines:
            cells = line.rsplit(maxsplit=width)
            # A word that is itself a kind of space leaves only the numbers.
            word = cells.pop(0) if len(cells) > width else ""
            try:
                vector = np.array(cells, np.float32)
            except ValueError:
                vector = np.empty(0, np.float32)
            if not width or len(vector) != width or not np.isfinite(vector).all():
                raise InputError(
                    f"{path.name}, line {number:,}, is not a word and its {width or 'vector of'} "
                    "numbers. Give word2vec or GloVe vectors as text: unpacked, and not binary."
                )
            yield word, vector
