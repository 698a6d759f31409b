"""What an import did or would do, in numbers and in the words that pages and commands share."""

import shlex
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from cctk.errors import InputError
from cctk.formats.changes import Changes
from cctk.formats.file_report import FileReport
from cctk.formats.readings.reading import Doubt, Reading, UnclearError
from cctk.schemes.scheme import ARM_NAMES, ARMS, CONTEXT, Arm
from cctk.services.study import dataset
from cctk.services.study.dataset import UNKNOWN, Dataset
from cctk.services.study.studies import Study
from cctk.store import import_rows

_MOST_VALUES = 30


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


@dataclass
class ImportReport:
    """The outcome of an import or a dry run. If anything is `refused`, nothing is stored."""

    study: str
    is_new: bool
    dry_run: bool
    files: list[FileReport]
    added: dict[str, int] = field(default_factory=dict)
    """Numbers of `comments`, `parents`, `ratings`, `annotators`, `labels` and `scores`, and of
    annotators' `attributes` where there are any."""
    ratings_by_arm: dict[str, int] = field(default_factory=dict)
    completed: int = 0
    """Stored comments that gain a text, a parent, a title or other columns."""
    skipped: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    """What is unclear. Each is in `refused` too."""
    readings: list[Reading] = field(default_factory=list)
    """The ways to settle the doubts, the likeliest first."""
    comments: int = 0
    """How many the whole study has after this import."""
    arms: list[ArmSummary] = field(default_factory=list)
    """The whole study's ratings and labels after this import."""
    number: int | None = None
    """The import's number, once something is stored."""
    version: str | None = None
    """Changes when the study has changed so that the import would add something else."""

    @property
    def changes_anything(self) -> bool:
        return bool(self.completed or any(self.added.values()))

    def summary(self) -> str:
        """Such as `978 comments and 5,988 ratings`, or `nothing`."""
        return listed(self.added) or "nothing"

    def sentence(self) -> str:
        verb = "Would add" if self.dry_run else "Added"
        what = self.summary()
        if self.completed and not any(self.added.values()):
            what = f"more about {listed({'comments': self.completed})}"
        return f'{verb} {what} to the {"new " if self.is_new else ""}study "{self.study}".'

    def details(self) -> list[str]:
        lines = [f"Ratings in the {arm} arm: {n:,}." for arm, n in self.ratings_by_arm.items() if n]
        if self.completed:
            lines.append(f"Comments that gain a text, parent, title or column: {self.completed:,}.")
        return lines + [f"Skipped {reason}: {n:,}." for reason, n in self.skipped.items()]

    def values(self) -> pd.DataFrame:
        """Each `value` of the files' ratings and labels, with its `meaning` and its `count`."""
        rows = [value for file in self.files for value in file.values]
        table = pd.DataFrame(rows, columns=["value", "meaning", "count"]).fillna("")
        return table.groupby(["value", "meaning"], sort=False, as_index=False).sum()

    def rating_values(self) -> dict[str, int]:
        """How often each value stands for a rating, or might."""
        counts: Counter[str] = Counter()
        for row in (row for file in self.files for row in file.values):
            if row["value"] and row.get("kind", "rating") == "rating":
                counts[str(row["value"])] += int(row["count"] or 0)
        return dict(counts)

    def outcome(self) -> list[str]:
        """What the study holds with this import: its comments, and a sentence for each arm."""
        if not self.comments:
            return []
        start = f"With this import the study has {listed({'comments': self.comments})}"
        end = "." if self.arms else ", and no ratings or labels."
        return [start + end, *(arm.sentence() for arm in self.arms)]

    def preview_lines(self) -> list[str]:
        """The `values` and the `outcome`, for a terminal."""
        values = self.values()
        lines = [
            f"  {count:>9,} × {' '.join(value.split())[:40] or '(empty)':<20} {meaning}"
            for value, meaning, count in values.head(_MOST_VALUES).to_numpy()
        ]
        if len(values) > _MOST_VALUES:
            lines.append(f"  and {len(values) - _MOST_VALUES:,} other values")
        return ["Values, and what they mean:", *lines, *self.outcome()] if lines else self.outcome()

    def raise_refusals(self, *kept: str) -> None:
        """`kept` are further arguments of the command, which each reading is offered with."""
        if self.readings:
            raise UnclearError(
                self.refused, self.readings, spell=lambda own: shlex.join([*own.arguments(), *kept])
            )
        if self.refused:
            raise InputError("\n".join([*self.refused, "Nothing was imported."]))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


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
