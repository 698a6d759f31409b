"""What shifts, and for whom: the shift in groups of comments and of annotators."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from cctk.charts import intervals
from cctk.findings import robustness
from cctk.findings.document import Block, Blocks, Caution, Figure, Lead, Note, Table
from cctk.findings.switch_summary import REGRESSES, TOO_NARROW, regression
from cctk.services.study.groupings import Grouping, grouping, offered
from cctk.services.study.selection import Selected
from cctk.stats.estimate import Estimate
from cctk.stats.group_differences import FEWEST_COMMENTS, holm
from cctk.wording import count, digits_for, p_value, stated

TITLE = "What shifts, and for whom"
EXPLORATORY = (
    "These comparisons are exploratory. Groups differ in other ways too, so a difference is no "
    "cause, and needs a new study to confirm it. Small groups can hide a real one."
)
METHOD = (
    "Each grouping has one Wald test of whether its groups' shifts are equal, with a covariance "
    "that is clustered by comment and by annotator. The p-values are corrected by Holm's method "
    f"over all the groupings tested. A group with under {FEWEST_COMMENTS} comments, or that rests "
    "on one annotator, is not tested; nor is one that only holds what is unknown or left over."
)

_LEVEL = 0.05
_SPELLED_OUT = 3


@dataclass(frozen=True)
class Family:
    """Groupings whose tests are corrected together."""

    selected: Selected
    groupings: list[Grouping]
    left_out: list[Grouping]

    @classmethod
    def of(cls, selected: Selected, by: Sequence[str] = (), *, people: bool = False) -> "Family":
        """Those named, or else all that can be tested. Attributes are among them with `people`."""
        keys = dict.fromkeys(by or offered(selected.data, people=people))
        kept: list[Grouping] = []
        left_out: list[Grouping] = []
        for each in (grouping(selected, key) for key in keys):
            is_sound = each.test.p is not None and not each.by_one_arm
            (kept if by or is_sound else left_out).append(each)
        return cls(selected, kept, left_out)

    @property
    def corrected(self) -> dict[str, float]:
        """Holm's p-values by key, smallest first."""
        raw = {each.key: each.test.p for each in self.groupings if each.test.p is not None}
        keys = sorted(raw, key=raw.__getitem__)
        return dict(zip(keys, holm([raw[key] for key in keys]), strict=True))

    @property
    def claimed(self) -> list[Grouping]:
        """The groupings in which the shift is said to differ, clearest first."""
        by_key = {each.key: each for each in self.groupings}
        found = [by_key[key] for key, p in self.corrected.items() if p < _LEVEL]
        return [each for each in found if not each.by_one_arm]

    def summary(self) -> Iterator[Block]:
        tested = count(len(self.corrected), "grouping")
        if claimed := self.claimed:
            yield Lead(f"The shift differs by {_titles(claimed)} ({tested} tested).")
            yield from map(self._extremes, claimed[:_SPELLED_OUT])
        elif not self.corrected:
            yield Lead("No grouping can be tested.")
        elif not self.repeating():
            yield Lead(f"The shift does not clearly differ between groups ({tested} tested).")
        yield from map(Caution, self.repeating())
        if any(len(each.groups) > 1 for each in self.groupings):
            yield Caution(" ".join([EXPLORATORY, *self._doubts()]))

    def headline(self) -> list[str]:
        """For the top of a report or paper: the clearest difference, if one is claimed."""
        if not (claimed := self.claimed):
            return []
        tested = count(len(self.corrected), "grouping")
        start = f"In an exploratory comparison ({tested}), the shift differs by {_titles(claimed)}."
        return [f"{start} {self._extremes(claimed[0])}"]

    def details(self, drawn: Collection[str] | None = None) -> Iterator[Block]:
        """`drawn` has the keys of the groupings to show in full, where that is not all."""
        if shown := [each for each in self.groupings if drawn is None or each.key in drawn]:
            caveats = [TOO_NARROW] if self.selected.switches.shift.ignores_annotators else []
            caveats += [*regression(self.selected), *self._doubts()]
            yield self._forest(shown, caveats)
            yield self._shifts(shown, caveats)
        yield self._tests()
        reasons: dict[str | None, list[str]] = {}
        for each in self.left_out:
            repeats = "it seems to repeat one arm's ratings"
            why = repeats if each.by_one_arm else each.test.reason
            reasons.setdefault(why, []).append(f"“{each.title}”")
        for why, titles in reasons.items():
            yield Note(f"Left out, because {why}: {', '.join(titles)}.")

    def repeating(self) -> list[str]:
        return [
            f"The column “{each.title}” seems to repeat the ratings, so grouping by it {REGRESSES}"
            for each in self.groupings
            if each.by_one_arm
        ]

    def _doubts(self) -> list[str]:
        found = robustness.shift_doubts(self.selected)
        return [f"{each} The groups' shifts may move too." for each in found]

    def _extremes(self, each: Grouping) -> str:
        low, *_, high = sorted(each.test.tested, key=lambda at: each.shifts[at].value or 0)
        ends = [f"{stated(each.shifts[at], 3)} for “{each.groups[at].name}”" for at in (high, low)]
        p = p_value(self.corrected[each.key])
        return f"{each.title}: the shift is {ends[0]}, and {ends[1]}; corrected {p}."

    def _forest(self, shown: list[Grouping], caveats: list[str]) -> Figure:
        rows: list[tuple[str, Estimate | None]] = []
        for each in shown:
            rows.append((each.title, None))
            named = zip((group.name for group in each.groups), each.shifts, strict=True)
            rows += [(name, shift) for name, shift in named if shift.value is not None]
        whole = self.selected.switches.shift.mean
        draw = partial(intervals.forest, rows, "Mean shift in score", whole=whole)
        note = "Each group's shift with its 95% interval. The band is the interval of them all."
        return Figure("Shift by group", draw, " ".join([note, *caveats]))

    def _shifts(self, shown: list[Grouping], caveats: list[str]) -> Table:
        rows = [
            (each.title, group.name, shift.text(digits_for(shift, 3)), shift.n)
            for each in shown
            for group, shift in zip(each.groups, each.shifts, strict=True)
        ]
        is_biased = self.selected.by_one_arm or any(each.by_one_arm for each in shown)
        heading = "Mean shift (biased by regression to the mean)" if is_biased else "Mean shift"
        frame = pd.DataFrame(rows, columns=["Grouping", "Group", heading, "n (comments)"])
        return Table("The shift in each group", frame, " ".join(caveats))

    def _tests(self) -> Table:
        rows, corrected = [], self.corrected
        for each in self.groupings:
            raw, fair = f"undefined: {each.test.reason}", ""
            if each.test.p is not None:
                raw, fair = p_value(each.test.p), p_value(corrected[each.key])
            rows.append((each.title, len(each.test.tested), raw, fair))
        frame = pd.DataFrame(
            rows, columns=["Grouping", "Groups tested", "Uncorrected", "Corrected"]
        )
        note = METHOD
        if self.selected.switches.shift.ignores_annotators:
            note += " Where annotators are unknown it cannot allow for them, and p may be too low."
        return Table("Tests of a difference between groups", frame, note)


def _titles(groupings: Sequence[Grouping]) -> str:
    return ", ".join(f"“{each.title}”" for each in groupings)


def blocks(selected: Selected, by: Sequence[str] = ()) -> Blocks:
    family = Family.of(selected, by)
    yield from family.summary()
    yield from family.details()


def to_json(selected: Selected, by: Sequence[str] = ()) -> dict[str, Any]:
    family = Family.of(selected, by)
    corrected = family.corrected
    return {
        "groups": [
            {"name": group.name, "mean_shift": shift.to_json()}
            | {"by": each.key, "tested": at in each.test.tested}
            for each in family.groupings
            for at, (group, shift) in enumerate(zip(each.groups, each.shifts, strict=True))
        ],
        "group_tests": [
            {"by": each.key, "p": each.test.p, "p_holm": corrected.get(each.key)}
            | ({"reason": each.test.reason} if each.test.reason else {})
            for each in family.groupings
        ],
        "warnings": [*regression(selected), *family.repeating()],
    }
