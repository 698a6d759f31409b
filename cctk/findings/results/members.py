"""What a combined run is made of: its members, their weights, and what it cannot do."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

import pandas as pd

from cctk.findings.document import Note, Table
from cctk.services.runs.runs import Run, why_no_text
from cctk.training.options import describe_member, learns_from_an_arm

TITLE = "The members of combined runs, and their weights"
METHOD = (
    "A combination is a logistic regression on its members' standardised log-odds, fitted in each "
    "fold to the validation comments only, with positive weights that are shrunk towards equal. "
    "Choosing members by their test figures flatters it."
)


def blocks(runs: Sequence[Run]) -> Iterator[Table | Note]:
    """Empty unless one of these runs is a combination."""
    combined = [run for run in runs if run.members]
    for run in combined:
        yield table(run)
        if cause := why_no_text(run.config):
            yield Note(f"This combination cannot score new comments: {cause}.")
    if combined:
        yield Note(METHOD)


def table(run: Run) -> Table:
    rows = [
        (describe_member(each.config), fmean(each.shares), min(each.shares), max(each.shares))
        for each in run.members
    ]
    return Table(
        f"Members of {run.plain_name}",
        pd.DataFrame(rows, columns=["Member", "Weight", "Lowest", "Highest"]),
        "Each member's share of the weight: its mean over the folds, and its range.",
        wide=True,
    )


def to_json(run: Run) -> dict[str, Any]:
    """A combination has no `labels` of its own, since its members' may differ."""
    members = [
        {
            "name": describe_member(each.config),
            "model": each.config.model,
            "labels": each.config.labels if learns_from_an_arm(each.config) else None,
            "weight": fmean(each.shares),
            "weight_by_fold": list(each.shares),
        }
        for each in run.members
    ]
    return {"labels": None, "members": members} if members else {}
