"""Several models' predictions for one comment, and drawing a comment that none of them has seen."""

import random
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, astuple, dataclass
from functools import partial

from cctk.errors import InputError, NotFoundError, UnavailableError
from cctk.models import registry
from cctk.models.config import Combination, RunConfig
from cctk.schemes.scheme import ARMS, Arm
from cctk.services.runs import comparable, comparison, runs
from cctk.services.runs.evaluation import SUBSETS, evaluate
from cctk.services.runs.runs import Run
from cctk.services.scoring import inference_client, saved_models
from cctk.services.scoring.saved_models import SavedModel
from cctk.services.study import access, dataset
from cctk.services.study.access import Role
from cctk.services.workspace.workspace import Workspace
from cctk.stats.attribution import MAX_PIECES, Attribution, attribute
from cctk.store.annotation import texts

MAX_CHARACTERS = 20_000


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
    comment_id: str
    text: str
    parent: str


@dataclass(frozen=True)
class Known:
    """What the study holds about a drawn comment."""

    switch: str
    """Empty unless it is a switch in every model's test part."""
    people: Mapping[Arm, Rated]
    """For each arm in which it has ratings now."""


def suggested(runs: Sequence[Run]) -> list[Run]:
    """The best context-aware run beside its plain twin, or else the two best runs."""
    peers = comparable.contenders(runs)
    twins = {run.pk: twin for run, twin in comparison.PARENT.pairs(peers)}
    return next(([twins[run.pk], run] for run in peers if run.pk in twins), peers[:2])


def chosen(workspace: Workspace, role: Role, run_pks: Sequence[int], fold: int) -> list[SavedModel]:
    """These runs' models. They are of one study, which is open to this role."""
    found = {run.pk: run for run in runs.get_many(workspace, run_pks)}
    owners = {run.study.pk for run in found.values()}
    is_open = owners <= {study.pk for study in access.studies_for(workspace, role)}
    if not (is_open and len(owners) == 1 and set(found) == set(run_pks)):
        raise NotFoundError("A chosen run is deleted, or not open to you. Choose another.")
    return [saved_models.of(found[pk], fold) for pk in run_pks]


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
    study = models[0].run.study
    with study.db.read() as tx:
        rows = texts.with_ids(tx, study.pk, _unseen_switches(models))
    if not rows:
        raise InputError(
            "No switched comment is in the test part of all these models. Choose another fold or "
            "fewer models, or type a comment."
        )
    row = random.choice([row for row in rows if row["text"] != other_than] or rows)
    return Drawn(row["comment_id"], row["text"], row["parent"] or "")


def known(models: Sequence[SavedModel], drawn: Drawn) -> Known | None:
    """None if the study no longer has this comment with these texts."""
    data = dataset.load(models[0].run.study)
    is_it = (data.texts[list(asdict(drawn))] == list(astuple(drawn))).all(axis=1).to_numpy()
    if not is_it.any():
        return None
    return Known(_unseen_switches(models).get(drawn.comment_id, ""), _people(data.only(is_it)))


def _unseen_switches(models: Sequence[SavedModel]) -> dict[str, str]:
    """By the comment's id."""
    held_out = []
    for model in models:
        rows = evaluate(model.run).rows(SUBSETS["switched"])
        held_out.append(rows[rows["fold"] == model.fold].set_index("comment_id")["switch"])
    return {one: held_out[0][one] for one in set.intersection(*(set(s.index) for s in held_out))}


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
