"""What an import did or would do, in numbers and in the words that pages and commands share."""

import shlex
from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd

from cctk.errors import InputError
from cctk.formats.file_report import FileReport
from cctk.formats.readings.reading import Doubt, Reading, UnclearError
from cctk.services.transfer.import_summary import ArmSummary, listed

_MOST_VALUES = 30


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
