"""Whether the shift and the difference in α hold under the robustness checks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cctk.charts.intervals import forest
from cctk.findings import concentration
from cctk.findings.document import Block, Blocks, Caution, Figure, Folded, Lead, Table
from cctk.services.study.selection import Selected
from cctk.stats import robustness
from cctk.stats.estimate import Estimate
from cctk.stats.rated import Integers
from cctk.stats.robustness import Check
from cctk.stats.switch_reports import mcnemar_p
from cctk.wording import count, digits_for, listed, side_of_zero, stated

METHOD = (
    "A check fails if its estimate leaves the reported interval by more than a smaller sample "
    "would by chance, or if it changes whether the interval holds 0. One that keeps under "
    f"{robustness.FEWEST_COMMENTS} comments of a larger study decides nothing."
)

_OUTCOMES = {
    "holds": "Holds",
    "moved": "Moves it",
    "unclear": "No longer clear",
    "clear": "Becomes clear",
    "imprecise": "Too few to tell",
    "same": "Changes nothing",
    "not_run": "Not run",
}
_FAILURES = {
    "moved": "it moves to {}, outside the reported interval",
    "unclear": "it is no longer clear, at {}",
    "clear": "it becomes clear, at {}",
}


@dataclass(frozen=True)
class Checked:
    """One estimate, under each check."""

    subject: str
    whole: Estimate
    checks: list[Check]
    target: int
    caveat: str = ""

    def how(self, check: Check) -> str:
        return {
            "without_flagged": "without flagged annotators",
            "max_ratings": f"with at most {count(self.target, 'rating')} a comment",
            "complete": "on complete comments",
            "toxic_or_not": "on toxic-or-not",
        }[check.name]

    def verdict(self) -> Iterator[Lead | Caution]:
        if side_of_zero(self.whole) is None:
            return
        finding = f"The {self.subject}"
        if not side_of_zero(self.whole):
            finding = f"The lack of a clear {self.subject}"
        failed = [
            f"{self.how(check)} {_FAILURES[check.outcome].format(stated(check.estimate, 3))}"
            for check in self.checks
            if check.fails
        ]
        held = [self.how(check) for check in self.checks if check.outcome == "holds"]
        if failed:
            text = f"{finding} does not survive every robustness check: {'; '.join(failed)}."
        elif self.whole.n < robustness.FEWEST_COMMENTS:
            few = count(self.whole.n, "comment")
            text = f"No robustness check changes the {self.subject}, but {few} can show little."
        elif held:
            text = f"{finding} survives the robustness checks: it holds {listed(held)}."
        else:
            text = f"{finding} survives the robustness checks, which find nothing to change."
            if any(check.outcome == "imprecise" for check in self.checks):
                text = f"No robustness check changes the {self.subject}, but not all can tell."
        for check in self.checks:
            if check.outcome == "imprecise":
                text += f" The check {self.how(check)} leaves too few ratings to tell."
            elif check.outcome == "not_run":
                text += f" The check {self.how(check)} cannot be run: {check.estimate.reason}."
        yield Caution(text) if failed else Lead(text)

    def doubts(self) -> list[str]:
        """The verdict in brief, if it is a failure, for tables and figures that travel alone."""
        failed = listed([self.how(check) for check in self.checks if check.fails])
        if not failed or side_of_zero(self.whole) is None:
            return []
        return [f"The overall {self.subject} fails the robustness check {failed}."]

    def plot(self) -> Blocks:
        if side_of_zero(self.whole) is None:
            return
        names = {check.name: self.how(check).capitalize() for check in self.checks}
        rows = [("As reported", self.whole)] + [
            (names[check.name] + " (too few)" * (check.outcome == "imprecise"), check.estimate)
            for check in self.checks
            if check.outcome != "not_run"
        ]
        marked = [names[check.name] for check in self.checks if check.fails]
        axis = self.subject[0].upper() + self.subject[1:]
        note = "Bars are 95% intervals, and the band is the first one's."
        note += " A diamond is a check that fails." if marked else ""
        draw = partial(forest, rows, axis, whole=self.whole, marked=marked)
        yield Figure(f"Does the {self.subject} hold?", draw, note + self.caveat)
        every = [("As reported", self.whole, "")]
        every += [(names[c.name], c.estimate, _OUTCOMES[c.outcome]) for c in self.checks]
        cells = [(name, of.text(digits_for(of, 3)), of.n, outcome) for name, of, outcome in every]
        frame = pd.DataFrame(cells, columns=["Check", axis, "n", "Outcome"])
        table = Table(f"Robustness of the {self.subject}", frame, METHOD + self.caveat)
        yield Folded("The checks in numbers", [table])

    def to_json(self, key: str) -> dict[str, Any]:
        return {
            "robustness": [
                {"name": check.name, key: check.estimate.to_json(), "outcome": check.outcome}
                for check in self.checks
                if check.outcome != "not_run"
            ],
            "robustness_not_run": [
                {"name": check.name, "reason": check.estimate.reason}
                for check in self.checks
                if check.outcome == "not_run"
            ],
        }


def method(knows_annotators: bool) -> str:
    first = "without flagged annotators, " if knows_annotators else ""
    last = " Switches are also counted on Dawid–Skene labels." if knows_annotators else ""
    return (
        f"As robustness checks, the shift and the difference in α are estimated again {first}"
        "with a seeded draw of at most the target's number of ratings a comment, on complete "
        f"comments, and on toxic-or-not. {METHOD}{last}"
    )


def of_shift(selected: Selected) -> Checked:
    study, shift = selected.data.study, selected.switches.shift
    checks = robustness.shift_checks(selected.arms, study.scheme, study.target, selected.flagged)
    caveat = " The intervals ignore unknown annotators." if shift.ignores_annotators else ""
    if selected.by_one_arm:
        caveat += " The filters bias all of these by regression to the mean."
    return Checked("shift", shift.mean, checks, study.target, caveat)


def of_alpha(selected: Selected) -> Checked:
    study, whole = selected.data.study, selected.agreement.between["alpha_interval_difference"]
    checks = robustness.alpha_checks(
        selected.arms, study.scheme, study.target, selected.flagged, selected.coding
    )
    caveat = " The filters bias all of these." if selected.by_one_arm else ""
    return Checked("difference in α", whole, checks, study.target, caveat)


def shift_doubts(selected: Selected) -> list[str]:
    return selected.once(of_shift).doubts() if selected.switches.shift.mean.n else []


def alpha_doubts(selected: Selected) -> list[str]:
    return selected.once(of_alpha).doubts()


def shift_verdict(selected: Selected) -> Blocks:
    if not selected.switches.shift.mean.n:
        return
    said = [*selected.once(of_shift).verdict(), *_on_dawid_skene_labels(selected)]
    yield from _one_caution(said, [*concentration.of_shift(selected), *_flagged_left_out(selected)])


def alpha_verdict(selected: Selected) -> Blocks:
    notes = [*concentration.of_alpha(selected), *_flagged_left_out(selected)]
    yield from _one_caution(list(selected.once(of_alpha).verdict()), notes)


def _flagged_left_out(selected: Selected) -> Iterator[str]:
    """The checks only take ratings away, so none of them tries this choice."""
    if gone := set(selected.left_out) & set(selected.flagged):
        yield (
            f"The filters leave out {count(len(gone), 'flagged annotator')}, and no check puts "
            "them back. To drop people for their answers can make a difference as well as remove "
            "one."
        )


def _one_caution(said: Sequence[Block], notes: list[str]) -> Blocks:
    """A stack of warnings would push the plot out of sight."""
    yield from (block for block in said if not isinstance(block, Caution))
    if doubts := [*(block.text for block in said if isinstance(block, Caution)), *notes]:
        yield Caution(" ".join(doubts))


def shift_evidence(selected: Selected) -> Blocks:
    return selected.once(of_shift).plot()


def alpha_evidence(selected: Selected) -> Blocks:
    return selected.once(of_alpha).plot()


def alpha_json(selected: Selected) -> dict[str, Any]:
    return selected.once(of_alpha).to_json("alpha_interval_difference")


def shift_json(selected: Selected) -> dict[str, Any]:
    table = selected.once(_dawid_skene_table)
    if isinstance(table, str):
        counts: dict[str, Any] = {"reason": table}
    else:
        up, down = int(table[0, 1]), int(table[1, 0])
        counts = {"compared": int(table.sum()), "switched": up + down, "up": up, "down": down}
    return selected.once(of_shift).to_json("mean_shift") | {"by_dawid_skene": counts}


def _dawid_skene_table(selected: Selected) -> Integers | str:
    return robustness.dawid_skene_table(selected.arms, selected.data.study.scheme)


def _on_dawid_skene_labels(selected: Selected) -> Iterator[str | Caution]:
    if isinstance(table := selected.once(_dawid_skene_table), str):
        return
    first = selected.switches.of_ratings
    up, down = int(table[0, 1]), int(table[1, 0])
    before, after = (
        np.sign(one - other) * (mcnemar_p(one, other) < 0.05)
        for one, other in ((first.up, first.down), (up, down))
    )
    lean = {1: "lean up", 0: "lean neither way", -1: "lean down"}
    counts = f"{up:,} go up and {down:,} down, against {first.up:,} and {first.down:,}"
    start = "On Dawid–Skene labels, which weigh each person by their errors, the switches"
    if before == after:
        yield f"{start} still {lean[after]}: {counts}."
    else:
        yield Caution(f"{start} {lean[after]}, while as reported they {lean[before]}: {counts}.")
