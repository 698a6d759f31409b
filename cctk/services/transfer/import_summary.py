"""What a study will hold after an import, worked out before anything is stored."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cctk.formats.changes import Changes
from cctk.schemes.scheme import ARM_NAMES, ARMS, CONTEXT, Arm
from cctk.services.study import dataset
from cctk.services.study.dataset import UNKNOWN, Dataset
from cctk.services.study.studies import Study
from cctk.store import import_rows


@dataclass(frozen=True)
class ArmSummary:
    """Counts of the ratings and labels that one arm will have."""

    arm: Arm
    ratings: int
    rated: int
    """Comments with a rating."""
    fewest: int
    most: int
    """`fewest` and `most` are the range of a rated comment's number of ratings."""
    people: int
    unnamed: int
    """Ratings that name no annotator."""
    labelled: int
    toxic: int

    def sentence(self) -> str:
        parts = ["no ratings"]
        if self.ratings:
            people = "1 person" if self.people == 1 else f"{self.people:,} people"
            if self.unnamed:
                people = f"{people} and others unnamed" if self.people else "unnamed people"
            each = f"{self.ratings / self.rated:.3g} a comment"
            if self.fewest != self.most:
                each += f" ({self.fewest:,} to {self.most:,})"
            parts = [f"{listed({'ratings': self.ratings})} by {people}", each]
        toxic = f"{self.toxic:,} of {listed({'comments': self.labelled})}"
        share = f"{self.toxic / self.labelled:.1%}"
        return f"{ARM_NAMES[self.arm]}: {', '.join(parts)}. Toxic: {toxic} ({share})."


def listed(counts: Mapping[str, int]) -> str:
    """Such as `978 comments and 1 rating`, from plural nouns. Empty where all are zero."""
    parts = [f"{n:,} {what[:-1] if n == 1 else what}" for what, n in counts.items() if n]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def after(study: Study, changes: Changes) -> tuple[int, list[ArmSummary]]:
    """The number of comments, and the arms with a label. A new study has a `pk` that none has."""
    data = _with(dataset.load(study), changes)
    arms = [_of_arm(data, arm) for arm in ARMS]
    return len(data.comments), [arm for arm in arms if arm.labelled]


def _of_arm(data: Dataset, arm: Arm) -> ArmSummary:
    people, labels = data.ratings(arm)["annotator_pk"], data.labels[f"label_{arm}"]
    sizes = data.counts[arm].sum(axis=1)
    sizes = sizes[sizes > 0]
    return ArmSummary(
        arm,
        ratings=len(people),
        rated=len(sizes),
        fewest=int(sizes.min()) if len(sizes) else 0,
        most=int(sizes.max(initial=0)),
        people=int((people.unique() != UNKNOWN).sum()),
        unnamed=int((people == UNKNOWN).sum()),
        labelled=int(labels.count()),
        toxic=int(labels.sum()),
    )


def _with(data: Dataset, changes: Changes) -> Dataset:
    """The dataset as if the changes were stored, so that its labels follow the same rules."""
    added = changes.added
    with data.study.db.read() as tx:
        comment_pks = _extended(
            import_rows.comment_pks(tx, data.study.pk), added.comments["comment_id"]
        )
    people = pd.Series(data.annotators.index, data.annotators["name"])
    people = _extended(people, changes.annotators["annotator"])
    touched = pd.concat([added.comments, changes.completed])
    to_rate = _pks(touched.loc[touched["is_target"], "comment_id"], comment_pks)
    ratings = pd.DataFrame(
        {
            "comment_pk": _pks(added.ratings["comment_id"], comment_pks),
            "arm": (added.ratings["arm"] == CONTEXT).to_numpy(np.int64),
            "annotator_pk": _pks(added.ratings["annotator"], people),
            "code": added.ratings["code"].to_numpy(),
        }
    )
    excluded = data.annotators.index[data.annotators["excluded"]]
    ratings = ratings[~ratings["annotator_pk"].isin(excluded)]
    labels = added.labels[["arm", "label"]].assign(
        comment_pk=_pks(added.labels["comment_id"], comment_pks), source="import", level=np.nan
    )
    return replace(
        data,
        comments=pd.DataFrame(index=data.comments.index.union(to_rate)),
        all_ratings=pd.concat([data.all_ratings, ratings], ignore_index=True),
        given=pd.concat([data.given, labels], ignore_index=True),
    )


def _extended(pks: pd.Series, new: pd.Series) -> pd.Series:
    """The keys by name, with unused ones for the new names."""
    fresh = pd.Series(np.arange(len(new)), new)
    if pks.empty:
        return fresh
    both = pd.concat([pks, fresh + pks.max() + 1])
    return both[~both.index.duplicated()]  # An unfinished import may have staged the same name.


def _pks(names: pd.Series, pks: pd.Series) -> np.ndarray:
    positions, distinct = pd.factorize(names)
    return pks.reindex(distinct, fill_value=UNKNOWN).to_numpy(np.int64)[positions]
