"""A study's comments, ratings, labels and switches, as the tables that are exported."""

import numpy as np
import pandas as pd

from cctk.schemes.scheme import ARMS, MEANINGS
from cctk.services.study import tags
from cctk.services.study.dataset import Dataset
from cctk.store import dataset_rows


def comments(data: Dataset) -> pd.DataFrame:
    """With `parent_id` where a parent had an id, then imported scores and the other columns."""
    table = _threaded(data).join(data.imported_scores)
    extras = data.extras.rename(columns={name: f"{name} (imported)" for name in table.columns})
    return table.join(extras.astype("str")).reset_index(drop=True)


def ratings(data: Dataset) -> pd.DataFrame:
    """The ratings that count, by comment and then in order of arrival."""
    with data.study.db.read() as tx:
        sources = dataset_rows.sources(tx, data.study.pk)
    found = pd.concat([data.ratings(arm).assign(arm=arm) for arm in ARMS])
    found = found.sort_values("row", kind="stable")
    marks = data.all_marks.reindex(found.index).astype("Int64").reset_index(drop=True)
    found = found.reset_index(drop=True)
    people = data.annotators.reindex(found["annotator_pk"]).reset_index(drop=True)
    unnamed = "simulated" if sources == {"simulated"} else "import"
    table = _of_scheme(data).iloc[found["row"]].reset_index(drop=True)
    return table.assign(
        arm=found["arm"].astype("str"),
        annotator=people["name"].fillna("").astype("str"),
        code=found["code"],
        rating_source=people["source"].fillna(unnamed).astype("str"),
    ).join(marks)


def ratings_with_attributes(data: Dataset) -> pd.DataFrame:
    """With a column `person:NAME` for each attribute of annotators. These are personal data."""
    with data.study.db.read() as tx:
        attributes = dataset_rows.attributes(tx, data.study.pk)
    by_name = attributes.set_axis(data.annotators["name"].reindex(attributes.index))
    table = ratings(data)
    columns = by_name.reindex(table["annotator"]).fillna("").astype("str").add_prefix("person:")
    return table.join(columns.reset_index(drop=True))


def labels(data: Dataset) -> pd.DataFrame:
    """Every comment, with its binary label and its distribution in each arm.

    `source_ARM` says whether the label was adjudicated. Each feature has a column `NAME_ARM`.
    """
    derived, table = data.labels, _of_scheme(data)
    for arm in ARMS:
        table[f"score_{arm}"] = derived[f"score_{arm}"]
        table[f"label_{arm}"] = derived[f"label_{arm}"].astype("Int64")
    table["switch"] = derived["switch"].astype("str")
    table["shift"] = derived["shift"]
    for arm in ARMS:
        table[f"n_{arm}"] = derived[f"ratings_{arm}"].astype(np.int64)
        for meaning in MEANINGS:
            table[f"share_{meaning}_{arm}"] = derived[f"{meaning}_{arm}"]
        table[f"level_{arm}"] = derived[f"level_{arm}"].astype("Int64")
        table[f"source_{arm}"] = derived[f"source_{arm}"].astype("str")
    features = [data.features(arm).astype("Int64").add_suffix(f"_{arm}") for arm in data.arms]
    return pd.concat([table, *features], axis=1).reset_index(drop=True)


def switches(data: Dataset) -> pd.DataFrame:
    """The labels of the comments that switch, with the causes that they were tagged with."""
    switched = data.only((data.labels["switch"] != "").to_numpy(dtype=bool))
    tagged = tags.of(data.study).groupby("comment_pk")["tag"].agg("; ".join)
    causes = tagged.reindex(switched.comments.index).fillna("").astype("str")
    return labels(switched).assign(tags=causes.array)


def _of_scheme(data: Dataset) -> pd.DataFrame:
    """A graded study is read in threads, so its tables keep them."""
    return _threaded(data) if data.study.scheme.is_graded else _texts(data)


def _threaded(data: Dataset) -> pd.DataFrame:
    table = _texts(data)
    with data.study.db.read() as tx:
        parent_ids = dataset_rows.parent_ids(tx, data.study.pk)
    if len(parent_ids):
        table["parent_id"] = parent_ids.reindex(table.index).fillna("").astype("str")
    return table


def _texts(data: Dataset) -> pd.DataFrame:
    return data.texts[["comment_id", "text", "parent", "title"]].astype("str")
