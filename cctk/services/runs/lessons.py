"""Reading what a run learns from beside its study's labels: other studies, and teachers.

A run keeps their values as they were when it was queued, and never another study's texts. Those
go when that study is deleted, and are in no archive of this one.
"""

from dataclasses import replace

import pandas as pd

from cctk.errors import ConflictError, InputError
from cctk.models.config import RunConfig
from cctk.services.study import dataset, studies, withheld
from cctk.services.study.dataset import Dataset
from cctk.services.study.studies import Study
from cctk.store import dataset_rows
from cctk.training.lessons import Material, fingerprint_of
from cctk.training.plans import Plan

_SCORE = "score:"


def offered(study: Study) -> dict[str, list[str]]:
    """The values that `also_learn` and `teacher` can have in this study."""
    others = [
        other
        for other in studies.all_studies(study.workspace)
        if other.pk != study.pk and not other.is_sample
    ]
    with study.db.read() as tx:
        teachers = [
            f"{'' if each is study else each.name + '/'}{_SCORE}{name}"
            for each in (study, *others)
            for name in dataset_rows.score_names(tx, each.pk)
        ]
    return {"also_learn": [other.name for other in others], "teacher": teachers}


def read(study: Study, examples: pd.DataFrame, config: RunConfig) -> list[Material]:
    """What the configuration asks for, as it is now."""
    return [
        *(_labels(_other(study, name), config) for name in config.also_learn),
        *(_scores(study, examples, teacher) for teacher in config.teacher),
    ]


def with_texts(plan: Plan, study: Study) -> Plan:
    """A stored plan, with its lessons' texts read again."""
    tables = []
    for number, lesson in enumerate(plan.config.lessons):
        rows = plan.extra[plan.extra["lesson"] == number]
        if source := studies.find(study.workspace, lesson.study) if lesson.study else study:
            texts = dataset.load(source).texts.set_index("comment_id")["text"]
            rows = rows.join(texts, on="comment_id")
        if not source or fingerprint_of(rows) != lesson.fingerprint:
            # Visitors can read a run's error, so it names no study.
            raise ConflictError(
                "A study that this run also learns from is no longer in this workspace, or its "
                "texts have changed. Import it again under the same name and retry, or start anew."
            )
        tables.append(rows)
    return replace(plan, extra=pd.concat(tables)) if tables else plan


def _other(study: Study, name: str) -> Dataset:
    other = studies.get(study.workspace, name)
    if other.pk == study.pk:
        raise InputError(f'The run already learns from "{other.name}". Choose another study.')
    if other.is_sample:
        raise InputError(
            f'"{other.name}" is the sample, whose ratings are simulated. Choose another study.'
        )
    withheld.require_texts(other, f'Learning from "{other.name}"')
    return dataset.load(other)


def _labels(data: Dataset, config: RunConfig) -> Material:
    """Those of the run's own arm, unless the study has only the other's."""
    if not (arms := data.labelled_arms):
        raise InputError(
            f'"{data.study.name}" has no labels to learn from. Collect or import ratings there, '
            "or leave it out."
        )
    column = f"label_{config.labels if config.labels in arms else arms[0]}"
    return Material(data.study.name, column, _rows(data.texts, data.labels[column]))


def _scores(study: Study, examples: pd.DataFrame, teacher: str) -> Material:
    if teacher not in (there := offered(study)["teacher"]):
        advice = "Import some first (--map score:NAME=COLUMN)."
        advice = f"Choose from {', '.join(there)}." if there else advice
        raise InputError(f'The teacher "{teacher}" is not a set of imported scores. {advice}')
    if teacher in examples:
        return Material("", teacher, _rows(examples, examples[teacher]))
    name, _, score = teacher.rpartition(f"/{_SCORE}")
    data, column = _other(study, name), _SCORE + score
    return Material(data.study.name, column, _rows(data.texts, data.imported_scores[column]))


def _rows(comments: pd.DataFrame, truth: pd.Series) -> pd.DataFrame:
    rows = comments[["comment_id", "text"]].assign(truth=truth.astype(float))
    rows = rows[truth.notna() & rows["text"].str.strip().ne("")]
    return rows.sort_values("comment_id", ignore_index=True)
