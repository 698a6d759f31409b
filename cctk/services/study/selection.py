"""Choosing the comments and ratings of a study, and the reports on what was chosen."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from cctk.errors import InputError
from cctk.schemes.scheme import ARMS, Arm
from cctk.services.study.dataset import Dataset
from cctk.stats.agreement_reports import AgreementReport, agreement_report
from cctk.stats.categories import Categories, Coding
from cctk.stats.question_reports import QuestionReport, question_report
from cctk.stats.rated import RatedArm
from cctk.stats.switch_reports import SwitchReport, switch_report

T = TypeVar("T")

MAX_CHOICES = 200
"""An imported column with more distinct values is free text, and no use as a filter."""

_NAMED_IN_ERRORS = 12


@dataclass(frozen=True)
class Selection:
    minimum: int = 0
    """The fewest ratings that a comment needs in an arm to count in that arm."""
    without: tuple[str, ...] = ()
    """Annotators whose ratings are left out."""
    only: tuple[str, ...] = ()
    """Annotators who stand for their arm. An arm with none of them stays whole."""
    where: tuple[tuple[str, str], ...] = ()
    """Imported columns and their values. A comment needs one of the values of each column."""
    coding: Coding = "clipped"


@dataclass(frozen=True)
class Selected:
    """A dataset as a selection leaves it."""

    data: Dataset
    minimum: int = 0
    coding: Coding = "clipped"
    _computed: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def once(self, compute: "Callable[[Selected], T]") -> T:
        """`compute(self)`, kept for as long as this is. Pages share it until the data changes."""
        if compute not in self._computed:
            self._computed[compute] = compute(self)
        result: T = self._computed[compute]
        return result

    @property
    def categories(self) -> Categories:
        return Categories.of(self.data.study.scheme, self.coding)

    @cached_property
    def agreement(self) -> AgreementReport:
        """Adjudicated labels are ignored, also in sorting comments into toxic and non-toxic."""
        original = self.data.unadjudicated()
        arms = self.arms if original is self.data else replace(self, data=original).arms
        return agreement_report(arms, self.data.study.scheme, self.coding)

    @cached_property
    def questions(self) -> dict[Arm, QuestionReport]:
        """For each arm that has labels, where the scheme is graded."""
        if not self.data.study.scheme.is_graded:
            return {}
        labelled = [arm for arm in ARMS if not np.isnan(self.arms[arm].labels).all()]
        return {arm: self._questions(arm) for arm in labelled}

    @cached_property
    def switches(self) -> SwitchReport:
        return switch_report(self.arms, self.data.study.scheme)

    @cached_property
    def arms(self) -> dict[Arm, RatedArm]:
        return {arm: self._rated(arm) for arm in ARMS}

    def _questions(self, arm: Arm) -> QuestionReport:
        data, rated = self.data, self.arms[arm]
        kept, marks = ~np.isnan(rated.labels), data.marks(arm)
        return question_report(
            data.study.scheme,
            rated.counts,
            marks[kept[marks.index.get_level_values("row")]],
            data.features(arm)[kept],
            data.labels[f"level_{arm}"].to_numpy()[kept],
        )

    def _rated(self, arm: Arm) -> RatedArm:
        data, ratings = self.data, self.data.ratings(arm)
        rated = RatedArm.of(
            ratings["row"],
            ratings["code"],
            len(data.comments),
            data.study.scheme,
            ratings["annotator_pk"],
            data.labels[f"label_{arm}"],
        )
        return rated.only(rated.sizes >= self.minimum) if self.minimum else rated


def select(data: Dataset, selection: Selection) -> Selected:
    if selection.without:
        data = data.without(_named(data, selection.without).index)
    if selection.only:
        data = _only(data, _named(data, selection.only))
    if selection.where:
        data = data.only(_matching(data.extras, selection.where))
    return Selected(data, selection.minimum, selection.coding)


def filter_choices(data: Dataset) -> dict[str, list[str]]:
    """The values of each imported column that can serve as a filter."""
    values = {column: data.extras[column].unique() for column in data.extras}
    return {column: sorted(of) for column, of in values.items() if 1 < len(of) <= MAX_CHOICES}


def annotator_names(data: Dataset) -> list[str]:
    """Everyone who has a rating that counts."""
    active = data.annotators.index.isin(data.all_ratings["annotator_pk"].unique())
    return sorted(data.annotators.loc[active, "name"])


def _only(data: Dataset, people: pd.DataFrame) -> Dataset:
    """In these people's arms, nothing but their own ratings makes a label."""
    ratings = data.all_ratings
    is_theirs = ratings["annotator_pk"].isin(people.index)
    arms = {*people["arm"].dropna(), *(ARMS[arm] for arm in ratings.loc[is_theirs, "arm"].unique())}
    in_their_arms = ratings["arm"].isin([ARMS.index(arm) for arm in arms])
    return replace(
        data,
        all_ratings=ratings[is_theirs | ~in_their_arms],
        given=data.given[~data.given["arm"].isin(arms)],
    )


def _named(data: Dataset, names: tuple[str, ...]) -> pd.DataFrame:
    _require(names, data.annotators["name"], "an annotator of this study")
    return data.annotators[data.annotators["name"].isin(names)]


def _matching(extras: pd.DataFrame, where: tuple[tuple[str, str], ...]) -> np.ndarray:
    _require([column for column, _ in where], extras.columns, "an imported column of this study")
    keep = np.ones(len(extras), dtype=bool)
    for column in dict(where):
        values = [value for named, value in where if named == column]
        _require(values, extras[column].unique(), f'a value of the column "{column}"')
        keep &= extras[column].isin(values).to_numpy()
    return keep


def _require(wanted: Iterable[str], present: Iterable[str], what: str) -> None:
    choices = set(present)
    for name in wanted:
        if name not in choices:
            listed = ", ".join(f'"{choice}"' for choice in sorted(choices)[:_NAMED_IN_ERRORS])
            more = ", …" if len(choices) > _NAMED_IN_ERRORS else ""
            advice = f"Choose from {listed}{more}." if choices else "It has none."
            raise InputError(f'"{name}" is not {what}. {advice}')
