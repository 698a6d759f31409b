"""The dataset that an import would give, made in memory with no database."""

import json
from typing import cast

import numpy as np
import pandas as pd

from cctk.formats.changes import Changes
from cctk.schemes.scheme import CONTEXT, Scheme
from cctk.services.study import studies
from cctk.services.study.dataset import UNKNOWN, Dataset, marks_of
from cctk.services.workspace.workspace import Workspace


def dataset(
    changes: Changes, scheme: Scheme, target: int | None, times: pd.DataFrame, *, has_texts: bool
) -> Dataset:
    """Labels follow the ratings. Unless it `has_texts`, the comments' are only stand-ins.

    `times` has the `rating_seconds` and `rating_order` of the table's rows, or NaN.
    """
    added, usual = changes.added, studies.starting(scheme)
    study = studies.Study(
        workspace=cast(Workspace, None),
        pk=UNKNOWN,
        name="",
        scheme=scheme,
        origin="import",
        state="closed",
        target=target or usual["target"],
        language=usual["language"],
        settings={},
    )
    everything = added.comments.reset_index(drop=True).rename_axis("comment_pk")
    if not has_texts:
        everything["text"] = ""
    # A row's position is its key, and `get_indexer` gives -1, which is UNKNOWN, for none.
    comment_pks = pd.Index(everything["comment_id"]).get_indexer
    annotator_pks = pd.Index(changes.annotators["annotator"]).get_indexer
    everything["parent_pk"] = comment_pks(everything["parent_id"])
    everything["parent"] = everything["text"].reindex(everything["parent_pk"], fill_value="").array
    targets = everything[everything["is_target"]]

    people = changes.annotators.rename(columns={"annotator": "name"}).reset_index(drop=True)
    ratings = added.ratings.assign(
        comment_pk=comment_pks(added.ratings["comment_id"]),
        arm=(added.ratings["arm"] == CONTEXT).astype(np.int64),
        annotator_pk=annotator_pks(added.ratings["annotator"]),
    ).sort_values("comment_pk", kind="stable", ignore_index=True)
    scores = added.scores.assign(pk=comment_pks(added.scores["comment_id"]))
    attributes = added.attributes.assign(pk=annotator_pks(added.attributes["annotator"]))
    extras = targets.loc[targets["extra"] != "", "extra"]
    timed = ratings.join(times, on="row").query("annotator_pk >= 0 and rating_seconds >= 0")
    timed = timed.sort_values(["rating_order", "row"])[["annotator_pk", "arm", "rating_seconds"]]
    given = ["comment_pk", "arm", "source", "label", "level", "features"]
    return Dataset(
        study,
        targets[["parent_pk"]],
        ratings[["comment_pk", "arm", "annotator_pk", "code"]],
        pd.DataFrame(columns=given).astype({"comment_pk": int, "label": float, "level": float}),
        people.assign(source="import", excluded=False, blocks="").rename_axis("annotator_pk"),
        marks_of(ratings.loc[ratings["features"] != "", "features"].map(json.loads), scheme),
        held={
            "texts": targets[["comment_id", "text", "parent", "title"]],
            "links": everything[["comment_id", "text", "parent_pk"]],
            "extras": pd.DataFrame([*map(json.loads, extras)], extras.index, dtype="str"),
            "timings": timed.set_axis(["annotator", "arm", "seconds"], axis=1),
            "scores": scores.pivot(index="pk", columns="name", values="score"),
            "attributes": attributes.pivot(index="pk", columns="name", values="value"),
        },
    )
