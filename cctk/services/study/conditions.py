"""Conditions on comments, such as `topic=news` or `score:api>0.5`, for every filter and copy."""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple
from warnings import catch_warnings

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
_UNEXPLAINED = 0.02  # Of a column's variance, where it repeats another.


class Condition(NamedTuple):
    column: str
    sign: str
    value: str


def columns(data: Dataset, ours_first: bool = False) -> dict[str, Callable[[], pd.Series]]:
    """What a condition may name, each read when called.

    Where an imported column has the name of one of ours, it is the one meant. With `ours_first`,
    as in a copy, the comment's own texts and labels are.
    """
    tables = {
        "texts": ["comment_id", "text", "parent", "title"],
        "labels": [*_OF_ONE_ARM, "switch"],
        "parents": ["label_parent", "score_parent"],
        "imported_scores": list(data.imported_scores),
    }
    ours = {*tables["texts"], *tables["labels"]} if ours_first else set()
    tables["extras"] = [name for name in data.extras if name not in ours]

    def read(table: str, name: str) -> pd.Series:
        cells: pd.Series = getattr(data, table)[name]
        return cells.round(9) if table in ("labels", "parents") and name != "switch" else cells

    def pooled() -> pd.Series:
        counts = np.add(*data.counts.values())
        return pd.Series(scores(counts, data.study.scheme), data.comments.index).round(9)

    named = {name: partial(read, table, name) for table, names in tables.items() for name in names}
    return named | {POOLED: named.get(POOLED, pooled)}


def meeting(
    data: Dataset, conditions: Sequence[str], ours_first: bool = False
) -> NDArray[np.bool_]:
    """The comments that meet them all, except that several `=` on one column mean any of them."""
    keep = np.ones(len(data.comments), dtype=bool)
    either: dict[str, NDArray[np.bool_]] = {}
    for text in conditions:
        condition = parse(data, text, ours_first)
        cells = columns(data, ours_first)[condition.column]()
        met = _meets(cells, condition, text).to_numpy(dtype=bool)
        if condition.sign == "=":
            either[condition.column] = met | either.get(condition.column, met)
        else:
            keep &= met
    return np.logical_and.reduce([keep, *either.values()])


def parse(data: Dataset, text: str, ours_first: bool = False) -> Condition:
    """A column's name may hold signs, as `age>30` does, so the longest name that fits is taken."""
    names = columns(data, ours_first)
    for name in sorted(names, key=len, reverse=True):
        if not text.lstrip().startswith(name.lstrip()):
            continue
        rest = text.lstrip().removeprefix(name.lstrip()).lstrip()
        if not (sign := next(filter(rest.startswith, _SIGNS), None)):
            continue
        value, sign = rest.removeprefix(sign).strip(), sign.replace("==", "=")
        if sign == "=" and name in data.extras and names[name]().equals(data.extras[name]):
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

    An imported column does if it all but repeats an arm's scores or labels, or the shift.
    """
    if column in (*_OF_ONE_ARM, "switch"):
        return True
    if column not in (*data.extras, *data.imported_scores):
        return False
    cells = columns(data)[column]().replace("", np.nan).dropna()
    counts = np.concatenate(list(data.counts.values()))
    sizes = counts.sum(axis=1)
    has_no_noise = (counts.max(axis=1) == sizes).all() and sizes.max(initial=0) > 1
    if len(cells) < _FEWEST_TO_RECOGNISE or has_no_noise:
        return False
    numbers = cells.eq(cells.iloc[0]) if cells.nunique() == 2 else numbers_in(cells)
    with np.errstate(all="ignore"), catch_warnings(action="ignore"):  # A constant has no fit.
        fits = data.labels[[*_OF_ONE_ARM, "shift"]].corrwith(numbers.astype(float)).fillna(0)
    left = 1 - fits**2
    near, far = sorted(min(left[f"label_{arm}"], left[f"score_{arm}"]) for arm in ARMS)
    return bool(left["shift"] < _UNEXPLAINED or near < min(_UNEXPLAINED, far / 4))


def numbers_in(cells: pd.Series) -> pd.Series:
    """NaN where a cell holds no finite number."""
    numbers = pd.to_numeric(cells, errors="coerce").astype(float)
    return numbers.where(np.isfinite(numbers))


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
