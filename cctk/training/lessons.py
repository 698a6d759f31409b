"""What a run learns from beside its study's labels, and which of it each fold must not see.

A plan's `extra` has a row for each comment of each lesson: `lesson` (its place in
`config.lessons`), `comment_id`, `text`, `truth`, and `used_N` for each fold N.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from cctk.errors import InputError
from cctk.models.config import Lesson, RunConfig
from cctk.models.placeholders import with_placeholders
from cctk.training.examples import fingerprint
from cctk.training.splits import MIN_PER_CLASS, TRAIN

FEWEST = 2 * MIN_PER_CLASS


class Material(NamedTuple):
    study: str
    column: str
    rows: pd.DataFrame
    """`comment_id`, `text` and `truth`, in order of `comment_id`."""


def settle(
    materials: Sequence[Material], config: RunConfig, examples: pd.DataFrame, parts: pd.DataFrame
) -> tuple[RunConfig, pd.DataFrame]:
    """The configuration with its `lessons`, and the plan's `extra`.

    A fold drops each comment whose text is that of one that it does not train on, or of such a
    comment's parent.
    """
    texts, parents = (_likeness(examples[column], config) for column in ("text", "parent"))
    held_out = {
        fold: {*texts[part != TRAIN], *parents[part != TRAIN]} for fold, part in parts.items()
    }
    lessons, tables = [], []
    for number, (study, column, rows) in enumerate(materials):
        likeness = _likeness(rows["text"], config)
        used = {_used(fold): ~likeness.isin(held) for fold, held in held_out.items()}
        dropped = tuple(int((~kept).sum()) for kept in used.values())
        lesson = Lesson(study, column, fingerprint_of(rows), len(rows), dropped)
        for fold, kept in zip(parts, used.values(), strict=True):
            _check_enough(lesson, fold, rows["truth"][kept])
        lessons.append(lesson)
        tables.append(rows.assign(lesson=number, **used))
    return replace(config, lessons=tuple(lessons)), pd.concat(tables, ignore_index=True)


def for_fold(extra: pd.DataFrame, fold: int) -> list[pd.DataFrame]:
    """Each lesson's `text` and `truth`. There are none until a stored plan's texts are read."""
    if "text" not in extra:
        return []
    rows = extra[extra[_used(fold)].astype(bool)]
    return [lesson[["text", "truth"]] for _, lesson in rows.groupby("lesson")]


def fingerprint_of(rows: pd.DataFrame) -> str:
    return fingerprint(rows[["comment_id", "text", "truth"]])


def _used(fold: object) -> str:
    return f"used_{fold}"


def _likeness(texts: pd.Series, config: RunConfig) -> pd.Series:
    """Equal for texts that the splits take as one, and for those that differ in case or spacing."""
    if config.placeholders:
        texts = texts.map(with_placeholders)
    return pd.Series([" ".join(text.casefold().split()) for text in texts], texts.index, object)


def _check_enough(lesson: Lesson, fold: object, truths: pd.Series) -> None:
    if len(truths) < FEWEST or truths.nunique() < 2:
        raise InputError(
            f"There is too little to learn from {lesson.describe(named=True)}. It takes {FEWEST} "
            f"comments that are not all judged alike. Fold {fold} would have {len(truths):,} once "
            "those that it holds out are dropped, and they may be all alike. Leave it out."
        )
