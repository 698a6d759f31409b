"""Conditions on comments, such as `topic=news` or `score:api>0.5`, for every filter and copy."""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cctk.errors import InputError
from cctk.schemes.scheme import ARMS
from cctk.services.study.dataset import Dataset
from cctk.stats.labels import scores

POOLED = "score_pooled"

_OF_ONE_ARM = [f"{kind}_{arm}" for kind in ("label", "score") for arm in ARMS]
_SIGNS = ("!=", ">=", "<=", "==", "=", ">", "<", "~")
_ORDERINGS: dict[str, Callable[[Any, Any], Any]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}
_NAMED_IN_ERRORS = 12
_FEWEST_TO_RECOGNISE = 20


class Condition(NamedTuple):
    column: str
    sign: str
    value: str


def columns(data: Dataset) -> dict[str, Callable[[], pd.Series]]:
    """What a condition may name, each read when called. An imported column keeps its name."""
    tables = {
        "texts": ["comment_id", "text", "parent", "title"],
        "labels": [*_OF_ONE_ARM, "switch"],
        "parents": ["label_parent", "score_parent"],
        "imported_scores": list(data.imported_scores),
        "extras": list(data.extras),
    }

    def read(table: str, name: str) -> pd.Series:
        cells: pd.Series = getattr(data, table)[name]
        return cells.round(9) if table in ("labels", "parents") and name != "switch" else cells

    def pooled() -> pd.Series:
        counts = np.add(*data.counts.values())
        return pd.Series(scores(counts, data.study.scheme), data.comments.index).round(9)

    named = {name: partial(read, table, name) for table, names in tables.items() for name in names}
    return named | {POOLED: named.get(POOLED, pooled)}


def meeting(data: Dataset, conditions: Sequence[str]) -> NDArray[np.bool_]:
    """The comments that meet them all, except that several `=` on one column mean any of them."""
    keep = np.ones(len(data.comments), dtype=bool)
    either: dict[str, NDArray[np.bool_]] = {}
    for text in conditions:
        condition = parse(data, text)
        met = _meets(columns(data)[condition.column](), condition, text).to_numpy(dtype=bool)
        if condition.sign == "=":
            either[condition.column] = met | either.get(condition.column, met)
        else:
            keep &= met
    return np.logical_and.reduce([keep, *either.values()])


def parse(data: Dataset, text: str) -> Condition:
    """A column's name may hold signs, as `age>30` does, so the longest name that fits is taken."""
    names = columns(data)
    for name in sorted(names, key=len, reverse=True):
        if not text.lstrip().startswith(name.lstrip()):
            continue
        rest = text.lstrip().removeprefix(name.lstrip()).lstrip()
        if not (sign := next(filter(rest.startswith, _SIGNS), None)):
            continue
        value, sign = rest.removeprefix(sign).strip(), sign.replace("==", "=")
        if sign == "=" and name in data.extras:
            if (data.extras[name] == rest[1:]).any():  # It may begin with a space or a sign.
                return Condition(name, sign, rest[1:])
            require([value], data.extras[name].unique(), f'a value of the column "{name}"')
        elif name == "switch" and sign in ("=", "!="):
            require([value], ["up", "down", ""], "a direction of a switch")
        return Condition(name, sign, value)
    raise InputError(
        f'"{text}" is not a condition. Write a column, then one of = != > >= < <= ~, '
        f"then a value. The columns are {', '.join(names)}."
    )


def follows_one_arm(data: Dataset, column: str) -> bool:
    """Whether choosing comments by this column chooses the noise in one arm's ratings too.

    An imported column does if it repeats an arm's scores or labels under another name.
    """
    if column in (*_OF_ONE_ARM, "switch"):
        return True
    if column not in (*data.extras, *data.imported_scores):
        return False
    cells = columns(data)[column]().replace("", np.nan).dropna()
    numbers = pd.to_numeric(cells, errors="coerce")
    for name in _OF_ONE_ARM:
        own = data.labels[name].reindex(cells.index).dropna()
        if len(own) < _FEWEST_TO_RECOGNISE or own.nunique() < 2:
            continue
        said = cells[own.index]
        is_recoded = said.nunique() == own.nunique() == len(set(zip(said, own, strict=True)))
        if is_recoded or np.allclose(numbers[own.index].astype(float), own, atol=0.01):
            return True
    return False


def require(wanted: Iterable[str], present: Iterable[str], what: str) -> None:
    choices = set(present)
    for name in wanted:
        if name not in choices:
            listed = ", ".join(f'"{choice}"' for choice in sorted(choices)[:_NAMED_IN_ERRORS])
            more = ", …" if len(choices) > _NAMED_IN_ERRORS else ""
            advice = f"Choose from {listed}{more}." if choices else "It has none."
            raise InputError(f'"{name}" is not {what}. {advice}')


def _meets(cells: pd.Series, condition: Condition, text: str) -> pd.Series:
    column, sign, value = condition
    if sign == "~":
        return cells.astype("str").fillna("").str.contains(value, case=False, regex=False)
    if sign not in _ORDERINGS and not (value and pd.api.types.is_numeric_dtype(cells)):
        return (cells.astype("str").fillna("") == value) != (sign == "!=")
    number, numbers = pd.to_numeric(value, errors="coerce"), pd.to_numeric(cells, errors="coerce")
    if pd.isna(number):
        raise InputError(f'In "{text}", "{value}" is not a number. Write one such as 0.5.')
    if numbers.isna().all() and not pd.api.types.is_numeric_dtype(cells):
        raise InputError(f'In "{text}", the column "{column}" holds no numbers. Use =, != or ~.')
    if sign in _ORDERINGS:
        return _ORDERINGS[sign](numbers, number)
    return (numbers == number) != (sign == "!=")
