"""Choosing the comments and ratings of a study, and the reports on what was chosen."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from cctk.errors import InputError
from cctk.schemes.scheme import ARMS, Arm
from cctk.services.study import conditions
from cctk.services.study.dataset import Dataset
from cctk.stats.agreement_reports import AgreementReport, agreement_report
from cctk.stats.categories import Categories, Coding
from cctk.stats.question_reports import QuestionReport, question_report
from cctk.stats.rated import RatedArm
from cctk.stats.robustness import at_most
from cctk.stats.switch_reports import SwitchReport, switch_report
from cctk.wording import count

T = TypeVar("T")

MAX_CHOICES = 200
"""An imported column with more distinct values is free text, and no use as a filter."""


@dataclass(frozen=True)
class Selection:
    minimum: int = 0
    """The fewest ratings that a comment needs in an arm to count in that arm."""
    without: tuple[str, ...] = ()
    """Annotators whose ratings are left out."""
    only: tuple[str, ...] = ()
    """Annotators who stand for their arm. An arm with none of them stays whole."""
    where: tuple[str, ...] = ()
    """Conditions on comments, as `conditions.py` reads them."""
    coding: Coding = "clipped"
    max_ratings: int = 0
    """The most ratings that a comment keeps in an arm, by a seeded draw. 0 is no limit."""
    without_flagged: bool = False

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "Selection":
        lists = {name: tuple(each) for name, each in values.items() if isinstance(each, list)}
        return cls(**{**values, **lists})

    def to_json(self) -> dict[str, Any]:
        """It holds the names of the annotators in `without` and `only`."""
        values = asdict(self)
        return values | {name: list(of) for name, of in values.items() if isinstance(of, tuple)}

    def described(self, *, named: bool = False) -> str:
        """What the filters keep, in a sentence, or nothing if there are none."""

        def people(names: tuple[str, ...]) -> str:
            return ", ".join(names) if named else count(len(set(names)), "chosen annotator")

        kept = []
        if self.where:
            kept.append("comments with " + ", ".join(f"“{each.strip()}”" for each in self.where))
        if self.minimum:
            kept.append(f"in each arm, comments with at least {count(self.minimum, 'rating')}")
        if self.max_ratings:
            kept.append(f"in each arm, a draw of at most {count(self.max_ratings, 'rating')} each")
        if self.without_flagged:
            kept.append("no ratings by flagged annotators")
        if self.without:
            kept.append(f"no ratings by {people(self.without)}")
        if self.only:
            kept.append(f"in their arm, only ratings by {people(self.only)}")
        return f"The filters keep: {'; '.join(kept)}." if kept else ""


UNFILTERED = Selection()


@dataclass(frozen=True)
class Selected:
    """A dataset as a selection leaves it."""

    data: Dataset
    minimum: int = 0
    coding: Coding = "clipped"
    by_one_arm: tuple[str, ...] = ()
    """The columns of the conditions that follow one arm's ratings, and so bias the shift."""
    whole: Dataset | None = None
    """The study before any filter, if there was one."""
    fewest_people: int = 0
    """In what is to be published: an attribute's value that fewer people have is not named."""
    _computed: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def once(self, compute: "Callable[[Selected], T]") -> T:
        """`compute(self)`, kept for as long as this is. Pages share it until the data changes."""
        if compute not in self._computed:
            self._computed[compute] = compute(self)
        result: T = self._computed[compute]
        return result

    @property
    def flags(self) -> pd.DataFrame:
        """They rest on the whole study, so that no filter changes who is flagged."""
        return (self.whole or self.data).flags

    @property
    def flagged(self) -> list[int]:
        return self.flags["annotator"].unique().tolist()

    @cached_property
    def left_out(self) -> list[int]:
        """The annotators of whose ratings the filters on people and ratings leave none."""
        before, after = (
            of.all_ratings["annotator_pk"] for of in (self.whole or self.data, self.data)
        )
        return [pk for pk in np.setdiff1d(before.unique(), after.unique()).tolist() if pk >= 0]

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
    if 0 < selection.max_ratings < selection.minimum:
        raise InputError(
            f"No comment can have at least {selection.minimum:,} ratings and at most "
            f"{selection.max_ratings:,}. Lower the first, or raise the second."
        )
    whole = data
    if selection.without:
        data = data.without(_named(data, selection.without).index)
    if selection.only:
        data = _only(data, _named(data, selection.only))
    if selection.without_flagged:
        data = data.without(whole.flags["annotator"])
    by_one_arm: tuple[str, ...] = ()
    if selection.where:
        named = dict.fromkeys(conditions.parse(data, text).column for text in selection.where)
        by_one_arm = tuple(name for name in named if conditions.follows_one_arm(whole, name))
        data = data.only(conditions.meeting(data, selection.where))
    if selection.max_ratings:
        data = _capped(data, selection.max_ratings)
    return Selected(data, selection.minimum, selection.coding, by_one_arm, whole)


def filter_choices(data: Dataset) -> dict[str, list[str]]:
    """The values of each imported column that can serve as a filter."""
    values = {column: data.extras[column].unique() for column in data.extras}
    return {column: sorted(of) for column, of in values.items() if 1 < len(of) <= MAX_CHOICES}


def annotator_names(data: Dataset) -> list[str]:
    """Everyone who has a rating that counts."""
    active = data.annotators.index.isin(data.all_ratings["annotator_pk"].unique())
    return sorted(data.annotators.loc[active, "name"])


def _capped(data: Dataset, most: int) -> Dataset:
    rated = Selected(data).arms
    dropped = [data.ratings(arm).index[~at_most(rated[arm], most, arm)] for arm in ARMS]
    return data.less(data.all_ratings.index.isin(np.concatenate(dropped)))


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
    conditions.require(names, data.annotators["name"], "an annotator of this study")
    return data.annotators[data.annotators["name"].isin(names)]
