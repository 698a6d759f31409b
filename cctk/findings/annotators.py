"""How each annotator of an arm compares with the others."""

from dataclasses import dataclass

import pandas as pd

from cctk.charts import annotator_charts
from cctk.findings.document import Figure, Table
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
    """Among the first `MOST_PAIRED`."""
    alpha: Estimate

    @property
    def has_overlap(self) -> bool:
        return any(own.severity.n for own in self.habits)

    def to_json(self) -> list[dict[str, object]]:
        return [
            {"name": name, "ratings": own.ratings}
            | {key: estimate.to_json() for key, estimate in own.estimates.items()}
            for name, own in zip(self.names, self.habits, strict=True)
        ]


def groups(selected: Selected, *, named: bool = True) -> list[Group]:
    """One for each arm whose annotators are known. Unless `named`, they are only numbered."""
    categories, found = selected.categories, []
    numbers: dict[int, int] = {}
    for arm, rated in selected.arms.items():
        if not (habits := annotator_habits(rated, categories)):
            continue
        people = [own.annotator for own in habits]
        if not selected.data.people_in_both_arms:  # Or else a person keeps their number.
            numbers.clear()
        names = [f"Annotator {numbers.setdefault(pk, len(numbers) + 1)}" for pk in people]
        if named:
            names = list(selected.data.annotators.loc[people, "name"])
        pairs = pair_agreement(rated, categories, people[:MOST_PAIRED])
        alpha = selected.agreement.arms[arm].subsets["all"].coefficients["alpha_interval"]
        found.append(Group(arm, names, habits, pairs, alpha))
    return found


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
    # Among many people some seem extreme by chance, so the test's level is shared out.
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


def severity_figure(group: Group) -> Figure:
    severities = [own.severity for own in group.habits[:MOST_DRAWN]]
    figure = annotator_charts.severities(group.names[:MOST_DRAWN], severities, group.arm)
    note = "Right of the line is harsher than the others on the same comments."
    note += _cut(group, MOST_DRAWN)
    return Figure(f"Severity: {ARM_NAMES[group.arm].lower()}", figure, note)


def pair_figure(group: Group) -> Figure:
    figure = annotator_charts.pairs(group.names[:MOST_PAIRED], group.pairs, group.arm)
    note = (
        "The share of their shared comments on which two people gave the same code. Columns are "
        "numbered as the rows are. Point at a cell for its n and interval; a blank one has no "
        f"shared comment.{_cut(group, MOST_PAIRED)}"
    )
    return Figure(f"Agreement of pairs: {ARM_NAMES[group.arm].lower()}", figure, note)


def table(group: Group) -> Table:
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
