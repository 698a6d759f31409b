"""How each annotator of an arm compares with the others."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from cctk.charts import agreement_charts
from cctk.findings.document import Blocks, Figure, Lead, Only, Row, Table, Tabs
from cctk.schemes.scheme import ARM_NAMES, Arm
from cctk.services.study.selection import Selected
from cctk.stats.annotator_reports import Habits, annotator_habits, pair_agreement
from cctk.stats.estimate import Estimate
from cctk.wording import IN_ARM, count, stated

NOBODY_KNOWN = "No rating names its annotator, so annotators cannot be compared."

ENOUGH_SHARED = 30
"""The fewest comments, rated by someone else too, on which a person is called harsh or mild."""
MOST_DRAWN = 30
MOST_PAIRED = 15

METHOD = (
    "An annotator's severity is their normalised rating minus the mean of the others who rated "
    "the same comment, and their agreement is the share of those others who gave the same code. "
    "Both are averaged over their comments, with t intervals. Someone is called harsher or milder "
    f"only on {ENOUGH_SHARED} such comments or more, and by a t test at 5% over the number of such "
    "people (Bonferroni). The α without them has a bootstrap interval, and the agreement of a pair "
    "has Wilson's."
)


@dataclass(frozen=True)
class Group:
    """The known annotators of one arm, most active first."""

    arm: Arm
    names: list[str]
    habits: list[Habits]
    pairs: list[list[Estimate]]
    """Each pair's agreement, among the first `MOST_PAIRED`."""
    alpha: Estimate

    @property
    def has_overlap(self) -> bool:
        return any(own.severity.n for own in self.habits)


def blocks(selected: Selected, *, named: bool) -> Blocks:
    """A tab for each arm whose annotators are known."""
    if found := groups(selected, named=named):
        yield Tabs("annotators_tab", {ARM_NAMES[group.arm]: _blocks(group) for group in found})
        yield Only(("report",), [METHOD])
    else:
        yield Only(("terminal",), [NOBODY_KNOWN])


def to_json(selected: Selected) -> dict[str, Any]:
    def people(group: Group) -> list[dict[str, object]]:
        return [
            {"name": name, "ratings": own.ratings}
            | {key: estimate.to_json() for key, estimate in own.estimates.items()}
            for name, own in zip(group.names, group.habits, strict=True)
        ]

    return {"annotators": {group.arm: people(group) for group in groups(selected)}}


def groups(selected: Selected, *, named: bool = True) -> list[Group]:
    """One for each arm whose annotators are known. Unless `named`, they are only numbered."""
    if named:
        return selected.once(_named_groups)
    numbered = []
    numbers: dict[int, int] = {}
    for group in selected.once(_named_groups):
        if not selected.data.people_in_both_arms:  # Otherwise a person has one number in both.
            numbers.clear()
        own = [numbers.setdefault(each.annotator, len(numbers) + 1) for each in group.habits]
        numbered.append(replace(group, names=[f"Annotator {number}" for number in own]))
    return numbered


def _named_groups(selected: Selected) -> list[Group]:
    categories, found = selected.categories, []
    for arm, rated in selected.arms.items():
        if habits := annotator_habits(rated, categories):
            people = [own.annotator for own in habits]
            names = list(selected.data.annotators.loc[people, "name"])
            pairs = pair_agreement(rated, categories, people[:MOST_PAIRED])
            alpha = selected.agreement.arms[arm].subsets["all"].coefficients["alpha_interval"]
            found.append(Group(arm, names, habits, pairs, alpha))
    return found


def _blocks(group: Group) -> Blocks:
    yield Lead(summary(group))
    if group.has_overlap:
        yield Row([_severity_figure(group), _pair_figure(group)])
    yield _table(group)


def summary(group: Group) -> str:
    start = f"{count(len(group.names), 'known annotator')} rated {IN_ARM[group.arm]}."
    if not group.has_overlap:
        return f"{start} Severity and agreement are undefined, as nobody else rated their comments."
    everyone = dict(zip(group.names, group.habits, strict=True))
    judged = {name: own for name, own in everyone.items() if own.severity.n >= ENOUGH_SHARED}
    enough = f"{ENOUGH_SHARED} comments or more with others"
    if not judged:
        return f"{start} Nobody shares {enough}, so nobody can be called harsher or milder."
    if len(judged) < len(everyone):
        start += f" Only the {len(judged):,} who shared {enough} can be judged."
    # Among many people some seem extreme by chance, so the 5% is divided among them.
    clear = {name: own for name, own in judged.items() if own.severity_p < 0.05 / len(judged)}
    if not clear:
        return f"{start} Nobody is harsher or milder than the rest by more than chance would give."
    return " ".join([start, *_clearest(clear, "harsher", 1), *_clearest(clear, "milder", -1)])


def _clearest(people: dict[str, Habits], word: str, sign: int) -> list[str]:
    """A sentence on the person whose severity is most surely of this sign, if there is one."""
    names = [name for name, own in people.items() if sign * (own.severity.value or 0) > 0]
    if not names:
        return []
    name = min(names, key=lambda name: people[name].severity_p)
    severity = stated(people[name].severity)
    return [f"{name} is most clearly {word} than the rest, with severity {severity}."]


def _severity_figure(group: Group) -> Figure:
    severities = [own.severity for own in group.habits[:MOST_DRAWN]]
    draw = partial(agreement_charts.severities, group.names[:MOST_DRAWN], severities, group.arm)
    note = "Right of the line is harsher than the others on the same comments."
    note += _cut(group, MOST_DRAWN)
    return Figure(f"Severity: {ARM_NAMES[group.arm].lower()}", draw, note)


def _pair_figure(group: Group) -> Figure:
    draw = partial(agreement_charts.pairs, group.names[:MOST_PAIRED], group.pairs, group.arm)
    note = (
        "The share of their shared comments on which two people gave the same code. Columns are "
        "numbered as the rows are. Point at a cell for its n and interval; a blank one has no "
        f"shared comment.{_cut(group, MOST_PAIRED)}"
    )
    return Figure(f"Agreement of pairs: {ARM_NAMES[group.arm].lower()}", draw, note)


def _table(group: Group) -> Table:
    rows = [
        {
            "Annotator": name,
            "Ratings": own.ratings,
            "Severity": own.severity.text(),
            "Agreement with the rest": own.agreement.text(),
            "n (shared)": own.severity.n,
            "α interval without them": own.alpha_without.text(),
            "n (α)": own.alpha_without.n,
        }
        for name, own in zip(group.names, group.habits, strict=True)
    ]
    note = f"With everyone, interval α is {stated(group.alpha, 3)}."
    return Table(f"Annotators: {ARM_NAMES[group.arm].lower()}", pd.DataFrame(rows), note)


def _cut(group: Group, most: int) -> str:
    return f" Only the {most} most active are drawn." if len(group.names) > most else ""
