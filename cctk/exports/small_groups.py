"""Annotators' attributes as a release may hold them: no row describes under five people."""

from collections.abc import Sequence

import pandas as pd

from cctk.errors import InputError
from cctk.services.study import questionnaire
from cctk.services.study.questionnaire import DECLINED
from cctk.services.study.studies import Study

SMALLEST = 5
NOT_GIVEN = "not given"
MERGED = "other (merged)"


def releasable(study: Study) -> list[str]:
    return questionnaire.without_free_text(study, questionnaire.attributes(study))


def of(study: Study, annotator_pks: pd.Index, names: Sequence[str]) -> pd.DataFrame:
    """These attributes of these people, merged."""
    offered, table = releasable(study), questionnaire.attributes(study)
    for name in names:
        if name not in offered:
            is_text = name in table
            cause = "is free text, which is never released" if is_text else "is nobody's attribute"
            raise InputError(
                f'"{name}" {cause}. A release can hold: {", ".join(offered) or "none"}.'
            )
    if len(annotator_pks) < SMALLEST:
        raise InputError(
            f"Under {SMALLEST} known annotators have ratings, so any attribute could tell who they "
            "are. Make the release without attributes."
        )
    table = table.reindex(annotator_pks)[list(dict.fromkeys(names))]
    questions = questionnaire.by_name(study)
    numeric = [n for n in table if questionnaire.holds_numbers(table[n].dropna(), questions.get(n))]
    return merged(table.fillna(NOT_GIVEN).replace(DECLINED, NOT_GIVEN).astype("str"), numeric)


def merged(table: pd.DataFrame, numeric: Sequence[str] = ()) -> pd.DataFrame:
    """Each column is merged within the groups that the columns before it make.

    So every combination of values has `SMALLEST` people too. The first column keeps most detail.
    """
    table, groups = table.copy(), pd.Series(0, table.index)
    for place, name in enumerate(table, start=1):
        if name in numeric:
            table[name] = table[name].groupby(groups).transform(_in_ranges)
        table[name] = table[name].groupby(groups).transform(_without_rare)
        groups = table.groupby(list(table.columns[:place])).ngroup()
    return table


def _without_rare(values: pd.Series) -> pd.Series:
    """Rare values become one. If that is rare too, it joins the smallest of the other groups."""
    sizes = values.value_counts().sort_index()
    rare, label = list(sizes.index[sizes < SMALLEST]), MERGED
    if 0 < sizes[rare].sum() < SMALLEST:
        smallest = sizes.drop(rare).idxmin()
        rare, label = [*rare, smallest], f"{smallest} or {MERGED}"
    return values.mask(values.isin(rare), label)


def _in_ranges(values: pd.Series) -> pd.Series:
    """Neighbouring numbers become ranges. The outer ones are open, to hide the extremes."""
    numbers = pd.to_numeric(values[values != NOT_GIVEN])
    ranges: list[list[float]] = [[]]
    for number, size in numbers.value_counts().sort_index().items():
        if len(ranges[-1]) >= SMALLEST:
            ranges.append([])
        ranges[-1] += [number] * size
    if len(ranges) > 1 and len(ranges[-1]) < SMALLEST:
        ranges[-2:] = [ranges[-2] + ranges[-1]]
    labels: dict[float, str] = {}
    for own in filter(None, ranges):
        low, high = f"{own[0]:.12g}", f"{own[-1]:.12g}"
        if low == high:
            label = low
        elif len(ranges) == 1:
            label = "any number"
        elif own is ranges[0]:
            label = f"{high} or less"
        else:
            label = f"{low} or more" if own is ranges[-1] else f"{low} to {high}"
        labels |= dict.fromkeys(own, label)
    return numbers.map(labels).reindex(values.index).fillna(NOT_GIVEN).astype("str")
