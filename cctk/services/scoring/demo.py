"""Several models' predictions for one comment, and drawing a comment that none of them has seen."""

import random
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from cctk.errors import InputError, NotFoundError, UnavailableError
from cctk.models import registry
from cctk.models.config import Combination, RunConfig
from cctk.schemes.scheme import ARMS, Arm
from cctk.services.runs import comparable, comparison
from cctk.services.runs.evaluation import SUBSETS, evaluate
from cctk.services.runs.runs import Run
from cctk.services.scoring import inference_client
from cctk.services.scoring.saved_models import SavedModel
from cctk.services.study import dataset
from cctk.stats.attribution import MAX_PIECES, Attribution, attribute

MAX_CHARACTERS = 20_000

Split = tuple[str, str, int]
"""A run's data and splits by their fingerprints, and a fold."""


@dataclass(frozen=True)
class Reading:
    model: SavedModel
    alone: float
    with_parent: float | None
    """None where there is no parent, or the model does not read it."""
    level: int | None = None


@dataclass(frozen=True)
class Rated:
    score: float
    counts: Mapping[str, int]
    """How many people gave each code, by its name."""


@dataclass(frozen=True)
class Drawn:
    text: str
    parent: str
    switch: str
    splits: frozenset[Split]
    """Those whose test part holds it."""
    people: Mapping[Arm, Rated]
    """For each arm in which it has ratings now."""

    def is_unseen_by(self, models: Sequence[SavedModel]) -> bool:
        return self.splits >= _splits(models)


def suggested(runs: Sequence[Run]) -> list[Run]:
    """The best context-aware run beside its plain twin, or else the two best runs."""
    peers = comparable.contenders(runs)
    twins = {run.pk: twin for run, twin in comparison.PARENT.pairs(peers)}
    return next(([twins[run.pk], run] for run in peers if run.pk in twins), peers[:2])


def warm(model: SavedModel) -> None:
    """Have the model loaded on this machine, without waiting. Its first score reports any fault."""
    with suppress(UnavailableError):
        inference_client.submit(model.folder, [("A reply", "A comment")])


def is_quick(model: SavedModel) -> bool:
    """Whether it can keep up with typing: it needs no torch, or only one small frozen encoder."""
    return _is_quick(model.run.config)


def require_short(*texts: str) -> None:
    if any(len(text) > MAX_CHARACTERS for text in texts):
        raise InputError(f"The demo reads at most {MAX_CHARACTERS:,} characters. Shorten the text.")


def read(model: SavedModel, text: str, parent: str) -> Reading:
    if not (model.reads_parent and parent.strip()):
        alone = partial(inference_client.predict, model.folder, [(text, "")])
        level = int(alone(levels=True)[0]) if model.gives_levels else None
        return Reading(model, alone()[0], None, level)
    without, with_parent = inference_client.predict(model.folder, [(text, ""), (text, parent)])
    return Reading(model, without, with_parent)


def explain(model: SavedModel, text: str, parent: str) -> Attribution:
    predict = partial(inference_client.predict, model.folder)
    if is_quick(model):
        predict = partial(predict, at_once=MAX_PIECES + 1)
    return attribute(predict, text, parent if model.reads_parent else "")


def draw(models: Sequence[SavedModel], other_than: str = "") -> Drawn:
    """A switched comment that is in every model's test part, so none was trained or tuned on it."""
    held_out = []
    for model in models:
        rows = evaluate(model.run).rows(SUBSETS["switched"])
        held_out.append(rows[rows["fold"] == model.fold].set_index("comment_id")["switch"])
    shared = set.intersection(*(set(switches.index) for switches in held_out))
    data = dataset.load(models[0].run.study)
    texts = data.texts[data.texts["comment_id"].isin(shared)]
    if texts.empty:
        raise NotFoundError(
            "No switched comment is in the test part of all these models. Choose another fold or "
            "fewer models, or type a comment."
        )
    fresh = texts[texts["text"] != other_than]
    row = texts.loc[random.choice(list(fresh.index if len(fresh) else texts.index))]
    people = _people(data.only((data.texts["comment_id"] == row["comment_id"]).to_numpy()))
    switch = held_out[0][row["comment_id"]]
    return Drawn(row["text"], row["parent"], switch, _splits(models), people)


def _is_quick(config: RunConfig) -> bool:
    if isinstance(config, Combination):
        return all(_is_quick(member.config) for member in config.members)
    entry = registry.entry(config.model)
    if entry.family == "frozen" and entry.encoder:
        return config.encoder in (entry.default_encoder(config), registry.E5)
    return not entry.uses_torch


def _people(comment: dataset.Dataset) -> dict[Arm, Rated]:
    names = [code.name for code in comment.study.scheme.codes]
    return {
        arm: Rated(
            comment.labels[f"score_{arm}"].iloc[0],
            {name: int(n) for name, n in zip(names, comment.counts[arm][0], strict=True) if n},
        )
        for arm in ARMS
        if comment.counts[arm].any()
    }


def _splits(models: Sequence[SavedModel]) -> frozenset[Split]:
    return frozenset((m.run.data_fingerprint, m.run.splits_fingerprint, m.fold) for m in models)
