"""A study's comments, ratings, labels, switches and parents, as the tables that are exported."""

import json

import numpy as np
import pandas as pd

from cctk.schemes.scheme import ARMS, MEANINGS, NO_CONTEXT
from cctk.services.study import questionnaire, setup
from cctk.services.study.comment_lists import rating_lists
from cctk.services.study.dataset import UNKNOWN, Dataset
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
    found = in_order(data)
    marks = data.all_marks.reindex(found.index).astype("Int64").reset_index(drop=True)
    found = found.reset_index(drop=True)
    people = data.annotators.reindex(found["annotator_pk"]).reset_index(drop=True)
    unnamed = "simulated" if sources == {"simulated"} else "import"
    table = _of_scheme(data).iloc[found["row"]].reset_index(drop=True)
    table = table.assign(
        arm=found["arm"].astype("str"),
        annotator=people["name"].astype("str").fillna(""),
        code=found["code"],
        rating_source=people["source"].fillna(unnamed).astype("str"),
    ).join(marks)
    if setup.of(data.study).has_blocks:
        block = (2 - (found["arm"] == people["arm"])).where(people["blocks"] == "finished")
        table["rating_block"] = block.astype("Int64")
    return table


def private_ratings(data: Dataset) -> pd.DataFrame:
    """With each rating's time taken and order, and `person:NAME` for each attribute of annotators.

    These are personal data. A rating that was not made on the card has no time and no order.
    """
    found = in_order(data)
    keys = [data.comments.index[found["row"]], found["arm"], found["annotator_pk"]]
    times = data.read(dataset_rows.rating_times).reindex(pd.MultiIndex.from_arrays(keys))
    times = times.astype({"seconds": "float64", "order": "Int64"}).add_prefix("rating_")
    people = data.attributes.reindex(found["annotator_pk"]).fillna("").astype("str")
    parts = [ratings(data), people.add_prefix("person:"), times]
    return pd.concat([part.reset_index(drop=True) for part in parts], axis=1)


def parents(data: Dataset) -> pd.DataFrame:
    """Every comment, with JSON lists of its parent's codes and of who gave them.

    They are empty where the parent has no ratings, or is a comment to rate and so in `ratings`.
    """
    above = data.of_parents()
    found = above.ratings(NO_CONTEXT)
    names = data.annotators["name"].reindex(found["annotator_pk"]).fillna("").to_numpy(object)
    codes, lists = found["code"].to_numpy(), {}
    for row, own in found.groupby("row").indices.items():
        both = codes[own].tolist(), names[own].tolist()
        lists[above.comments.index[row]] = [json.dumps(each, ensure_ascii=False) for each in both]
    columns = ["codes_parent", "annotators_parent"]
    listed = pd.DataFrame.from_dict(lists, "index", "str", columns)
    listed = listed.drop(data.comments.index, errors="ignore")
    listed = listed.reindex(data.comments["parent_pk"]).fillna("").set_axis(data.comments.index)
    return _texts(data).join(listed).reset_index(drop=True)


def annotators(data: Dataset) -> pd.DataFrame:
    """Everyone, with the arm that they began in and their attributes. These are personal data."""
    people = data.annotators[["name", "arm"]].astype("str").rename(columns={"name": "annotator"})
    attributes = questionnaire.attributes(data.study).reindex(people.index).fillna("").astype("str")
    people["excluded"] = data.annotators["excluded"].astype("int64")
    return people.join(attributes.add_prefix("person:")).reset_index(drop=True)


def labels(data: Dataset) -> pd.DataFrame:
    """Every comment, with its binary label and its distribution in each arm.

    `source_ARM` says whether the label was adjudicated. Each feature has a column `NAME_ARM`.
    The last columns are the parent's, without context.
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
    codes = rating_lists(data.of_parents().counts[NO_CONTEXT], data.study.scheme)
    of_parent = data.parents.astype({"label_parent": "Int64", "n_parent": np.int64})
    of_parent["codes_parent"] = pd.array(codes[pd.factorize(data.comments["parent_pk"])[0]], "str")
    return pd.concat([table, *features, of_parent], axis=1).reset_index(drop=True)


def switches(data: Dataset) -> pd.DataFrame:
    """The labels of the comments that switch, with the causes that they were tagged with."""
    switched = data.only((data.labels["switch"] != "").to_numpy(dtype=bool))
    tagged = data.tags.groupby("comment_pk")["tag"].agg("; ".join)
    causes = tagged.reindex(switched.comments.index).fillna("").astype("str")
    return labels(switched).assign(tags=causes.array)


def in_order(data: Dataset) -> pd.DataFrame:
    """Both arms' `Dataset.ratings`, as the rows of `ratings`."""
    found = pd.concat([data.ratings(arm).assign(arm=arm) for arm in ARMS])
    return found.sort_values("row", kind="stable")


def pseudonyms(data: Dataset) -> pd.Series:
    """By `annotator_pk`, for those with a rating. Names may be Prolific or Mechanical Turk ids."""
    raters = [in_order(data), data.of_parents().ratings(NO_CONTEXT)]
    people = pd.concat([each["annotator_pk"] for each in raters]).unique()
    people = people[people != UNKNOWN]
    names = [f"a{number:0{len(str(len(people)))}}" for number in range(1, len(people) + 1)]
    return pd.Series(names, people, dtype="str")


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
