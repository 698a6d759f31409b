"""`embed`, `blend` and their twins that read the parent: linear heads on frozen encoders.

A view is one vector that an encoder gives for a text. Each gets a ridge head, whose penalty is
chosen on validation, and whose output is a margin. The heads of the comment are averaged, and so
are those of the parent; the parent's share is chosen on validation too. Margins become
probabilities by a fit to the training comments' leave-one-out margins, so a model that learns from
one arm takes no base rate from the other. What is saved is one linear head.

A lesson gets heads of its own, on the views of the comment. Their margins on the training comments
join that last fit, which weighs each lesson by what it adds here and takes no base rate from it.

Where every training comment had a parent, a missing one counts as their average. The vector of an
empty text is unlike any that the head has seen, and would move every such margin the same way.
"""

import json
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from safetensors.numpy import load_file, save_file
from sklearn.metrics import roc_auc_score

from cctk.models.base import AdditiveModel, Floats, Progress, comment_weights
from cctk.models.embeddings import Embedder
from cctk.models.memo import Rows
from cctk.models.pretrained import prefix_for
from cctk.models.recalling import RecallingEmbedder
from cctk.models.registry import E5, MINILM, MULTILINGUAL, reading
from cctk.models.ridge import PENALTIES, calibration, ridge_path

WEIGHTS, SOURCES = "head.safetensors", "sources.json"
LARGE_ENCODERS = (
    "FacebookAI/roberta-base",
    "sentence-transformers/all-mpnet-base-v2",
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
)
"""Trained for words, for meaning and for sentiment, so that their errors differ."""
SMALL_ENCODER = E5
LARGE_MULTILINGUAL = "FacebookAI/xlm-roberta-base"
MAX_TOKENS = 128
PARENT_SHARES = (0.0, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0)

Source = tuple[str, Embedder]
"""The column that is read, and what reads it."""

_CHUNK = 4_096


class _Taught(NamedTuple):
    head: dict[str, Floats]
    margins: Floats
    """Of the study's training comments, each left out of the lesson."""


class Embed(AdditiveModel):
    _sources: list[Source]
    _head: dict[str, Floats]
    """`bias`, each source's weights (views by dimensions) under its number, and under `N.average`
    what a source that was never empty in training adds on average."""

    def embedders(self, tokens: int) -> list[Embedder]:
        """Those that read the comment, the smallest last."""
        encoder = self.config.encoder or MINILM
        return [Embedder(encoder, tokens, self.config.deep, prefix=prefix_for(encoder))]

    def sources(self) -> list[Source]:
        """The parent matters less than the comment, so only the smallest encoder reads it."""
        embedders = self.embedders(self.config.max_tokens or MAX_TOKENS)
        sources = [("text", embedder) for embedder in embedders]
        return [*sources, ("parent", embedders[-1])] if reading(self.config) else sources

    def fit(self, train: pd.DataFrame, validation: pd.DataFrame) -> None:
        self._sources = [(column, each.pinned(self.runtime)) for column, each in self.sources()]
        truth = train["truth"].to_numpy(float)
        weights = comment_weights(truth, self.config.class_weighting)
        both = pd.concat([train, validation])
        heads, biases, margins = zip(
            *(self._fit_views(n, both, truth, weights) for n in range(len(self._sources))),
            strict=True,
        )
        taught = [self._fit_lesson(lesson, train) for lesson in self.lessons]
        held_out = np.column_stack(margins)[len(train) :]
        shares = max(self._mixtures(), key=lambda mix: self._merit(held_out @ mix, validation))
        left_out = np.column_stack(margins)[: len(train)] @ shares
        columns = np.column_stack([left_out, *(each.margins for each in taught)])
        (slope, *slopes), bias = calibration(columns, truth, weights)
        self._head = {str(n): slope * shares[n] * head for n, head in enumerate(heads)}
        self._head["bias"] = np.array([slope * shares @ np.array(biases) + bias])
        for weight, each in zip(slopes, taught, strict=True):
            for name, part in each.head.items():
                self._head[name] += weight * part
        for n, (column, _) in enumerate(self._sources):
            if column == "parent" and not is_blank(train[column]).any():
                self._head[f"{n}.average"] = np.array([-slope * shares[n] * biases[n]])

    def margins(self, comments: pd.DataFrame) -> Floats:
        logits = np.full(len(comments), self._head["bias"][0])
        for n, (column, embedder) in enumerate(self._sources):
            if not (head := self._head[str(n)]).any():
                continue
            for start in range(0, len(comments), _CHUNK):
                texts = comments[column].iloc[start : start + _CHUNK]
                added = np.einsum("tvd,vd->t", embedder.embed(texts.tolist(), self.runtime), head)
                missing = self._head.get(f"{n}.average", added)
                logits[start : start + _CHUNK] += np.where(is_blank(texts), missing, added)
        return logits

    def save(self, folder: Path) -> None:
        save_file(self._head, folder / WEIGHTS)
        sources = [[column, asdict(embedder)] for column, embedder in self._sources]
        (folder / SOURCES).write_text(json.dumps(sources, indent=2), encoding="utf-8")

    def load(self, folder: Path) -> None:
        self._head = load_file(folder / WEIGHTS)
        sources = json.loads((folder / SOURCES).read_text(encoding="utf-8"))
        self._sources = [(column, Embedder(**embedder)) for column, embedder in sources]

    def prepare_to_serve(self) -> None:
        self._sources = [(read, RecallingEmbedder(**asdict(by))) for read, by in self._sources]

    def _fit_views(
        self, number: int, both: pd.DataFrame, truth: Floats, weights: Floats
    ) -> tuple[Floats, float, Floats]:
        """One source's mean head and bias, and its margins: leave-one-out, then validation."""
        vectors, size = self._embed(number, both), len(truth)
        heads, biases, margins = [], [], []
        for view in vectors.swapaxes(0, 1):
            self.runtime.report(Progress((number + 1) / len(self._sources), "fitting the head"))
            path = ridge_path(view[:size], truth, weights)
            held_out = view[size:] @ path.coefficients + path.intercepts
            merits = [self._merit(held_out[:, p], both[size:]) for p in range(len(PENALTIES))]
            best = int(np.argmax(merits))
            heads.append(path.coefficients[:, best])
            biases.append(path.intercepts[best])
            margins.append(np.concatenate([path.left_out[:, best], held_out[:, best]]))
        return np.stack(heads) / len(heads), float(np.mean(biases)), np.mean(margins, axis=0)

    def _fit_lesson(self, lesson: pd.DataFrame, train: pd.DataFrame) -> _Taught:
        """The mean of its heads. It has not seen the training labels, so they pick the penalty."""
        truth = lesson["truth"].groupby(lesson["text"].str.strip()).mean()
        rows = truth.index.get_indexer(train["text"].str.strip())
        both = pd.DataFrame({"text": [*truth.index, *train["text"]]})
        readers = [n for n, (column, _) in enumerate(self._sources) if column == "text"]
        head, margins, size = {"bias": np.zeros(1)}, np.zeros(len(train)), len(truth)
        for number in readers:
            views, heads = self._embed(number, both).swapaxes(0, 1), []
            share = 1 / len(readers) / len(views)
            for view in views:
                self.runtime.report(Progress(1.0, "learning from the extra comments"))
                path = ridge_path(view[:size], truth.to_numpy(), np.ones(size), (view[size:], rows))
                best = np.argmax([covariation(each, train["truth"]) for each in path.left_out.T])
                heads.append(share * path.coefficients[:, best])
                head["bias"] += share * path.intercepts[best]
                margins += share * path.left_out[:, best]
            head[str(number)] = np.stack(heads)
        return _Taught(head, margins)

    def _embed(self, number: int, comments: pd.DataFrame) -> Rows:
        def report(progress: Progress) -> None:
            fraction = (number + progress.fraction) / len(self._sources)
            self.runtime.report(replace(progress, fraction=fraction))

        column, embedder = self._sources[number]
        return embedder.embed(comments[column].tolist(), replace(self.runtime, report=report))

    def _mixtures(self) -> list[Floats]:
        """The candidates for each source's share of the margin."""
        columns = [column for column, _ in self._sources]
        count = Counter(columns)
        return [
            np.array([(share if c == "parent" else 1 - share) / count[c] for c in columns])
            for share in (PARENT_SHARES if count["parent"] else [0.0])
        ]

    def _merit(self, margins: Floats, validation: pd.DataFrame) -> float:
        """Higher is better: ROC AUC, or for the shift how far the margins follow it."""
        if self.config.goal.is_toxicity:
            return float(roc_auc_score(validation["label"], margins))
        return covariation(margins, validation["truth"])


class Blend(Embed):
    def embedders(self, tokens: int) -> list[Embedder]:
        if not self.config.is_english:
            encoders = (LARGE_MULTILINGUAL, MULTILINGUAL[MINILM])
            return [Embedder(encoder, tokens, deep=True) for encoder in encoders]
        large = [Embedder(encoder, tokens, deep=True) for encoder in LARGE_ENCODERS]
        return [*large, Embedder(SMALL_ENCODER, tokens, deep=True, prefix="query: ")]


def covariation(margins: Floats, truth: pd.Series) -> float:
    """A constant multiple of their correlation."""
    return float(np.cov(margins, truth)[0, 1] / (margins.std() or np.inf))


def is_blank(texts: pd.Series) -> pd.Series:
    return texts.str.strip().eq("")
