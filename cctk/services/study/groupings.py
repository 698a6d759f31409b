"""Sorting comments or annotators into groups, and the shift in each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cctk.errors import InputError
from cctk.services.study import conditions, questionnaire
from cctk.services.study.dataset import UNKNOWN, Dataset
from cctk.services.study.selection import Selected
from cctk.stats.estimate import Estimate
from cctk.stats.group_differences import FEWEST_COMMENTS, Arms, GroupTest, group_test
from cctk.stats.shift import mean_shift, shifts

MOST_GROUPS = 30
MOST_NUMBERS = 12
"""A column with more distinct numbers is cut into thirds."""

_TITLES = {"parent": "Parent's label", "parent_length": "Parent's length", "length": "Length"}
_MOST_WORDS_AMONG_NUMBERS = 3  # Such as "NA" or "prefer not to say".
_FEWEST_PEOPLE = 2


@dataclass(frozen=True)
class Group:
    name: str
    members: pd.Index
    """By `comment_pk` or `annotator_pk`."""
    is_rest: bool = False
    """It holds those that the grouping says nothing of, so it is shown and not tested."""


@dataclass(frozen=True)
class Grouping:
    key: str
    """As `--by` takes it."""
    title: str
    groups: list[Group]
    shifts: list[Estimate]
    test: GroupTest
    by_one_arm: bool
    """An imported column that seems to repeat one arm's ratings."""


def offered(data: Dataset, *, people: bool) -> list[str]:
    """The keys of the study's groupings. Those of `people` are personal data."""
    imported = [*data.extras, *data.imported_scores]
    named = [f"column:{name}" for name in imported if name != "label_parent"]
    attributes = questionnaire.without_free_text(data.study, data.attributes if people else ())
    return [*_TITLES, *named, *(f"person:{name}" for name in attributes)]


def grouping(selected: Selected, key: str) -> Grouping:
    """Kept for as long as `selected` is."""
    kept = selected.once(_kept)
    if key not in kept:
        kept[key] = _grouping(selected, key)
    return kept[key]


def ratings_of(selected: Selected, key: str, group: Group) -> Arms:
    """The arms with only this group's ratings left."""
    data, arms = selected.data, selected.arms.items()
    if key.startswith("person:"):
        return {arm: rated.by(group.members, data.study.scheme) for arm, rated in arms}
    inside = data.comments.index.isin(group.members)
    return {arm: rated.only(inside) for arm, rated in arms}


def _kept(selected: Selected) -> dict[str, Grouping]:
    return {}


def _grouping(selected: Selected, key: str) -> Grouping:
    data, scheme = selected.data, selected.data.study.scheme
    kind, _, name = key.partition(":")
    compared = data.comments.index[~np.isnan(shifts(selected.arms, scheme))]
    if key in _TITLES:
        title, groups = _TITLES[key], _of_texts(data, key, compared)
    elif kind == "column":
        title, groups = name, _by_value(_column(data, name)[compared], FEWEST_COMMENTS)
    elif kind == "person":
        title, groups = f"Annotators' {name}", _of_people(selected, name)
    else:
        raise InputError(
            f'"{key}" is not a grouping. Use {", ".join(_TITLES)}, column:NAME or person:NAME.'
        )

    groups = sorted((each for each in groups if len(each.members)), key=lambda each: each.is_rest)
    arms = [ratings_of(selected, key, group) for group in groups]
    told_apart = arms[: sum(not group.is_rest for group in groups)]
    return Grouping(
        key,
        title,
        groups,
        [mean_shift(each, scheme).mean for each in arms],
        group_test(told_apart, scheme, of_people=kind == "person"),
        kind == "column" and conditions.follows_one_arm(selected.whole or data, name),
    )


def _of_texts(data: Dataset, key: str, compared: pd.Index) -> list[Group]:
    has_parent = data.comments.loc[compared, "parent_pk"] != UNKNOWN
    if key == "parent":
        labels = data.parents["label_parent"]
        if data.imports_parent_labels:
            labels = conditions.numbers_in(data.extras["label_parent"])
        labels = labels[compared]
        unlabelled = ~labels.isin([0, 1])
        return [
            Group("Non-toxic parent", compared[labels == 0]),
            Group("Toxic parent", compared[labels == 1]),
            Group("Unrated parent", compared[unlabelled & has_parent], is_rest=True),
            Group("No parent", compared[unlabelled & ~has_parent], is_rest=True),
        ]
    lengths = data.texts.loc[compared, "text" if key == "length" else "parent"].str.len()
    rest = Group("No text" if key == "length" else "No parent", compared[lengths == 0], True)
    return [*_thirds(lengths[lengths > 0], " characters"), rest]


def _column(data: Dataset, name: str) -> pd.Series:
    imported = [*data.extras, *data.imported_scores]
    if name not in imported and conditions.follows_one_arm(data, name):
        raise InputError(
            f'Comments cannot be grouped by "{name}", which follows the ratings of one arm: '
            "regression to the mean would make an effect out of nothing. Group them by their "
            f"score over both arms, column:{conditions.POOLED}."
        )
    safe = [conditions.POOLED, "label_parent", "score_parent", "title"]
    conditions.require([name], [*imported, *safe], "a column to group by")
    return conditions.columns(data)[name]().astype("str").fillna("")


def _of_people(selected: Selected, name: str) -> list[Group]:
    attributes = selected.data.attributes
    usable = questionnaire.without_free_text(selected.data.study, attributes)
    if name in attributes and name not in usable:
        raise InputError(f'"{name}" is free text, which makes no groups. Choose another attribute.')
    conditions.require([name], usable, "an attribute of this study's annotators")
    people = np.unique(np.concatenate([rated.annotators for rated in selected.arms.values()]))
    values = attributes[name].reindex(people).fillna("").astype("str")
    unknown = Group("Not known", values.index[values == ""], is_rest=True)
    groups = _by_value(values[values != ""], _FEWEST_PEOPLE)
    shown = [each for each in groups if len(each.members) >= selected.fewest_people]
    hidden = [each.members for each in groups if len(each.members) < selected.fewest_people]
    small = Group("(small groups)", values.index[:0].append(hidden), is_rest=True)
    return [*shown, small, unknown]


def _by_value(cells: pd.Series, fewest: int) -> list[Group]:
    """A group for each value. Many numbers are cut into thirds, and of many words the rare pool."""
    numbers = conditions.numbers_in(cells).dropna()
    words = cells.drop(numbers.index)
    if numbers.nunique() > MOST_NUMBERS and words.nunique() <= _MOST_WORDS_AMONG_NUMBERS:
        return [*_thirds(numbers), *_each(words, words.unique(), is_rest=True)]
    sizes = cells.value_counts()
    if len(sizes) > MOST_GROUPS:
        sizes = sizes[sizes >= fewest].head(MOST_GROUPS)
    others = Group("(other values)", cells.index[~cells.isin(sizes.index)], is_rest=True)
    return [*_each(cells, sizes.index), others]


def _each(cells: pd.Series, values: Sequence[str], is_rest: bool = False) -> list[Group]:
    """Numbers in rising order, then words."""
    in_order = pd.Series(sorted(values), dtype="str")
    in_order = in_order.sort_values(key=conditions.numbers_in, kind="stable")
    return [Group(value or "(empty)", cells.index[cells == value], is_rest) for value in in_order]


def _thirds(numbers: pd.Series, unit: str = "") -> list[Group]:
    """Equal numbers stay together, so there may be fewer than three."""
    if numbers.empty:
        return []
    last_edge = np.unique(numbers)[-2:][0]
    edges = np.quantile(numbers, [1 / 3, 2 / 3], method="lower").clip(max=last_edge)
    groups = []
    for _, third in numbers.groupby(np.searchsorted(edges, numbers)):
        ends = [f"{x:.0f}" if x % 1 == 0 else f"{x:.4g}" for x in (third.min(), third.max())]
        groups.append(Group(" to ".join(dict.fromkeys(ends)) + unit, third.index))
    return groups
