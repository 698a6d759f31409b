"""`bow` and `chain-bow`: TF-IDF of words and word pairs, under linear SVCs."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save_file
from sklearn.feature_extraction.text import TfidfVectorizer

from cctk.errors import InputError
from cctk.models.base import Grades, LevelModel, Progress
from cctk.models.config import RunConfig
from cctk.models.levels.svc import Svc

WEIGHTS, VOCABULARY = "bow.safetensors", "vocabulary.json"
TERMS = 5_000

_READING = {"ngram_range": (1, 2), "lowercase": True, "strip_accents": "unicode"}


class _Pipeline:
    """A vocabulary of its own, and an SVC on it."""

    def __init__(self, vectorizer: TfidfVectorizer, svc: Svc) -> None:
        self.vectorizer, self.svc = vectorizer, svc

    @classmethod
    def fitted(cls, texts: pd.Series, truth: pd.Series, config: RunConfig) -> "_Pipeline":
        vectorizer = TfidfVectorizer(max_features=TERMS, **_READING)
        try:
            features = vectorizer.fit_transform(texts)
        except ValueError:
            raise InputError(
                f"{config.model} found no word of two or more letters in the training comments "
                "of a class. Choose tfidf, which also reads single characters."
            ) from None
        return cls(vectorizer, Svc.fitted(features, truth.to_numpy(), config))

    def features(self, comments: pd.DataFrame) -> Any:
        if comments.empty:
            return np.empty((0, len(self.svc.weights)))
        return self.vectorizer.transform(comments["text"])


class Bow(LevelModel):
    _pipelines: dict[str, _Pipeline]

    def fit(self, train: pd.DataFrame, validation: pd.DataFrame) -> None:
        self._pipelines, tasks = {}, self._tasks(train["truth"])
        for step, (name, truth) in enumerate(tasks.items()):
            self.runtime.report(Progress(step / len(tasks), "fitting"))
            texts = train.loc[truth.index, "text"]
            self._pipelines[name] = _Pipeline.fitted(texts, truth, self.config)

    def grade(self, comments: pd.DataFrame) -> Grades:
        only = self._pipelines["level"]
        return only.svc.grade(only.features(comments), self.config.toxic_levels)

    def save(self, folder: Path) -> None:
        tensors: dict[str, Any] = {}
        terms = {}
        for name, each in self._pipelines.items():
            tensors |= each.svc.tensors(name) | {f"{name}.idf": each.vectorizer.idf_}
            terms[name] = each.vectorizer.get_feature_names_out().tolist()
        save_file(tensors, folder / WEIGHTS)
        (folder / VOCABULARY).write_text(json.dumps(terms), encoding="utf-8")

    def load(self, folder: Path) -> None:
        self._pipelines, tensors = {}, load_file(folder / WEIGHTS)
        for name, terms in json.loads((folder / VOCABULARY).read_bytes()).items():
            vectorizer = TfidfVectorizer(vocabulary=terms, **_READING)
            vectorizer.idf_ = tensors[f"{name}.idf"]
            self._pipelines[name] = _Pipeline(vectorizer, Svc.from_tensors(tensors, name))

    def _tasks(self, levels: pd.Series) -> dict[str, pd.Series]:
        """What each pipeline learns, for the comments that it learns from."""
        return {"level": levels}


class ChainBow(Bow):
    """One pipeline says whether a comment is toxic, and then that side's own gives the level."""

    def grade(self, comments: pd.DataFrame) -> Grades:
        first = self._pipelines["side"]
        probabilities, sides = first.svc.grade(first.features(comments), (1,))
        levels = np.empty_like(sides)
        for side, name in enumerate(("non_toxic", "toxic")):
            second = self._pipelines[name]
            levels[sides == side] = second.svc.predict(second.features(comments[sides == side]))
        return Grades(probabilities, levels)

    def _tasks(self, levels: pd.Series) -> dict[str, pd.Series]:
        toxic = levels.isin(self.config.toxic_levels)
        return {"side": toxic, "non_toxic": levels[~toxic], "toxic": levels[toxic]}
