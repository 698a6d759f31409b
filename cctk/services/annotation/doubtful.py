"""People whose status, as release 0.1.0 stored it, does not fit the work that they did.

That release called people finished who had been excluded, stopped or cut off, and sent people away
while others only held the work. Somebody may have been paid on its word, so nothing is rewritten.
"""

import numpy as np
import pandas as pd

from cctk.services.study import setup
from cctk.services.study.studies import Study
from cctk.store.annotation import doubtful_rows
from cctk.store.database import Transaction

COLUMNS = ["annotator", "status", "ratings", "comments_left", "reason"]

_REASONS = {
    "finished": "Stored as finished below the cap, while comments still lacked ratings",
    "no_work": "Sent away while comments still lacked ratings",
}


def table(study: Study) -> pd.DataFrame:
    """`comments_left` is how many they had not answered that lacked ratings when they left.

    It is counted by today's target and comments, since earlier ones were not recorded.
    """
    cap = setup.of(study).cap
    with study.db.read() as tx:
        people = doubtful_rows.stored_by_first_release(tx, study.pk)
        if cap:
            people = people[people["ratings"] < cap]
        left: dict[int, int] = {}
        for arm, in_arm in people.groupby("arm"):
            left |= _comments_left(tx, study, str(arm), in_arm["left_at"])
    people = people.assign(
        comments_left=pd.Series(left, dtype="int64"), reason=people["status"].map(_REASONS)
    )
    listed = people[people["comments_left"] > 0].sort_values(["status", "ratings"], kind="stable")
    return listed[COLUMNS].reset_index(drop=True)


def warning(listed: pd.DataFrame) -> str | None:
    """What to tell a researcher who is about to pay."""
    if listed.empty:
        return None
    who = "1 person has" if len(listed) == 1 else f"{len(listed):,} people have"
    return (
        f"{who} a status from release 0.1.0 that may be wrong. It has not been changed, so those "
        "stored as finished are still listed for approval. Check them before you pay."
    )


def _comments_left(tx: Transaction, study: Study, arm: str, left_at: pd.Series) -> dict[int, int]:
    filled_at = doubtful_rows.filled_at(tx, study.pk, arm, study.target).fillna(np.inf)
    lacking = len(filled_at) - np.searchsorted(np.sort(filled_at), left_at, side="right")
    answers = doubtful_rows.answered(tx, study.pk, arm)
    was_lacking = answers["comment_pk"].map(filled_at) > answers["annotator_pk"].map(left_at)
    theirs = was_lacking.groupby(answers["annotator_pk"]).sum().reindex(left_at.index, fill_value=0)
    return dict(zip(left_at.index, lacking - theirs, strict=True))
