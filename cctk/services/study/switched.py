"""The comments whose label switched, for reading and tagging."""

import numpy as np
import pandas as pd

from cctk.schemes.scheme import ARMS
from cctk.services.study.comment_lists import containing, rating_lists
from cctk.services.study.selection import Selected


def switched(selected: Selected) -> pd.DataFrame:
    """Strongest evidence first: by p-value, then by the size of the shift.

    Indexed by `comment_pk`: the texts, `switch`, `shift`, `p_value`, and for each arm `score_ARM`
    and `ratings_ARM` (its raw codes, as text).
    """
    data, (plain, context) = selected.data, selected.arms.values()
    keep = np.abs(context.labels - plain.labels) == 1
    numbers = data.labels.loc[keep, ["switch", "shift", *(f"score_{arm}" for arm in ARMS)]]
    table = data.texts[keep].join(numbers).assign(p_value=selected.switches.p_values[keep])
    for arm, rated in selected.arms.items():
        table[f"ratings_{arm}"] = rating_lists(rated.counts[keep], data.study.scheme)
    # Rounded, so that equal evidence is ordered by id and not by floating-point error.
    evidence = table.assign(
        p_value=table["p_value"].round(12), shift=-table["shift"].abs().round(9)
    )
    return table.loc[evidence.sort_values(["p_value", "shift", "comment_id"]).index]


def narrowed(
    switches: pd.DataFrame, direction: str | None = None, least_shift: float = 0, search: str = ""
) -> pd.DataFrame:
    if direction:
        switches = switches[switches["switch"] == direction]
    if least_shift:
        switches = switches[switches["shift"].abs().round(9) >= least_shift]
    return containing(switches, search)


def tagged_as(switches: pd.DataFrame, tags: pd.DataFrame, tag: str | None) -> pd.DataFrame:
    """Those that have this tag or, for None, those that have none."""
    if tag is None:
        return switches[~switches.index.isin(tags["comment_pk"])]
    return switches[switches.index.isin(tags.loc[tags["tag"] == tag, "comment_pk"])]


def with_tags(switches: pd.DataFrame, tags: pd.DataFrame) -> pd.DataFrame:
    joined = tags.groupby("comment_pk")["tag"].agg("; ".join)
    return switches.assign(tags=joined.reindex(switches.index, fill_value=""))


def tag_counts(switches: pd.DataFrame, tags: pd.DataFrame) -> pd.DataFrame:
    """`tag`, `up` and `down`, commonest first. Comments that no longer switch are not counted."""
    tagged = tags.join(switches["switch"], on="comment_pk", how="inner")
    directions = {way: tagged["switch"] == way for way in ("up", "down")}
    counts = pd.DataFrame(directions).groupby(tagged["tag"]).sum()
    return counts.loc[
        counts.sum(axis=1).sort_values(ascending=False, kind="stable").index
    ].reset_index()
