"""Lists of comments with their ratings, for people to read."""

import numpy as np
import pandas as pd

from cctk.schemes.scheme import ARMS, Arm, Scheme
from cctk.services.study.dataset import Dataset
from cctk.services.study.selection import Selected
from cctk.stats.bootstrap import profiles
from cctk.stats.coefficients import pairwise, variances
from cctk.stats.labels import CodeCounts

SEARCHED = ("comment_id", "text", "parent", "title")


def rating_lists(counts: CodeCounts, scheme: Scheme) -> np.ndarray:
    """Each comment's raw codes in rising order, such as `0 0 2`."""
    distinct, place = profiles(counts)
    lists = [" ".join(map(str, np.repeat(scheme.raw_codes, row))) for row in distinct]
    return np.array(lists, dtype=object)[place]


def readable(comments: pd.DataFrame) -> pd.DataFrame:
    """For showing: a text that is withheld says so, with the comment's id."""
    stand_in = "(text withheld: " + comments["comment_id"].astype("str") + ")"
    return comments.assign(text=comments["text"].mask(comments["text"] == "", stand_in))


def containing(comments: pd.DataFrame, search: str) -> pd.DataFrame:
    """The comments with these characters, in any case, in their id, text, parent or title."""
    if not (search := search.strip()) or comments.empty:
        return comments
    found = [comments[part].str.contains(search, case=False, regex=False) for part in SEARCHED]
    return comments[np.logical_or.reduce(found)]


def all_comments(data: Dataset) -> pd.DataFrame:
    """Texts; labels, scores and distributions of the arms that have any; imported columns."""
    labels, scheme = data.labels, data.study.scheme
    labelled = data.labelled_arms
    rated = [arm for arm in ARMS if data.counts[arm].any()]
    table = data.texts.join(labels[[f"label_{arm}" for arm in labelled]].astype("Int8"))
    for arm in labelled if scheme.is_graded else ():
        table[f"level_{arm}"] = labels[f"level_{arm}"].astype("Int16")
        table[f"source_{arm}"] = labels[f"source_{arm}"]
    for arm in labelled if scheme.features else ():
        has = data.features(arm) == 1
        table[f"features_{arm}"] = [", ".join(has.columns[row]) for row in has.to_numpy()]
    if len(labelled) == len(ARMS):
        table["switch"] = labels["switch"]
    table = table.join(labels[[f"score_{arm}" for arm in rated]])
    meanings = dict.fromkeys(code.meaning for code in scheme.codes)
    for arm in rated:
        table[f"ratings_{arm}"] = rating_lists(data.counts[arm], scheme)
        table = table.join(labels[[f"{meaning}_{arm}" for meaning in meanings]])
    table = table.join(data.imported_scores)
    return table.join(data.extras.rename(columns={name: f"{name} (imported)" for name in table}))


def most_disputed(selected: Selected, arm: Arm, limit: int = 20) -> pd.DataFrame:
    """The comments whose ratings spread most: their texts, `ratings`, `variance` and `pairwise`."""
    data, rated, categories = selected.data, selected.arms[arm], selected.categories
    spread, agreeing = variances(rated.counts, categories), pairwise(categories.fold(rated.counts))
    rows = np.flatnonzero(agreeing < 1)
    sizes = rated.sizes[rows]
    # Over n, since over n − 1 any two ratings that differ would outrank a three-to-three split.
    split = (spread[rows] * (sizes - 1) / sizes).round(9)
    rows = rows[np.lexsort((-sizes, -split))[:limit]]
    return data.texts.iloc[rows].assign(
        ratings=rating_lists(rated.counts[rows], data.study.scheme),
        variance=spread[rows],
        pairwise=agreeing[rows],
    )
