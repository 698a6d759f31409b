"""How each annotator of an arm compares with the others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from cctk.charts import annotator_charts
from cctk.findings.document import (
    Block,
    Blocks,
    Caution,
    Figure,
    Lead,
    Note,
    Only,
    Row,
    Table,
    Tabs,
)
from cctk.schemes.scheme import ARM_NAMES, ARMS, Arm, Scheme
from cctk.services.study.selection import Selected
from cctk.stats import flags
from cctk.stats.annotator_reports import Habits, annotator_habits, pair_agreement
from cctk.stats.estimate import Estimate
from cctk.stats.flags import ENOUGH_SHARED, FLAG_NAMES
from cctk.wording import IN_ARM, count, listed, percent, stated

NOBODY_KNOWN = "No rating names its annotator, so annotators cannot be compared."

MOST_DRAWN = 30
MOST_PAIRED = 15
MOST_COLOURED = 6
MOST_WRAPPED = 12

FLAG_METHOD = (
    "A person is flagged as never or always toxic if they gave only that answer where the others' "
    f"shares of the opposite one, on the same comments, add up to {flags.UNLIKELY_MISSES}; as "
    f"uninformative if, on {ENOUGH_SHARED} shared comments or more, they follow the others' "
    "Dawid–Skene labels no better than a guesser may and clearly less than is usual; as too fast "
    f"if their median time, on all or their latest {flags.STRETCH} ratings, is under "
    f"{flags.FEWEST_SECONDS:.0f} s or under {flags.SHARE_OF_USUAL_TIME:.0%} of the typical "
    f"annotator's; and as having failed gold with {flags.FEWEST_WRONG} wrong or more and under "
    f"{flags.GOLD_PASS:.0%} right."
)
NOT_EXCLUDED = (
    "A flag excludes nobody. A lenient or unusual view is not spam, so read some of their ratings "
    "before you decide."
)
METHOD = (
    "An annotator's severity is their normalised rating minus the mean of the others who rated "
    "the same comment, and their agreement is the share of those others who gave the same code. "
    "Both are averaged over their comments, with t intervals. Someone is called harsher or milder "
    f"only on {ENOUGH_SHARED} such comments or more, and by a t test at 5% over the number of such "
    "people (Bonferroni). The α without them has a bootstrap interval, and the agreement of a pair "
    "has Wilson's. Competence is Dawid and Skene's (1979), on toxic-or-not: a person's rate of "
    "saying toxic on toxic comments less their rate on the others, with a Wald interval."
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
    scheme: Scheme
    flags: list[dict[str, str]]
    """For each person, what was seen, by flag."""
    paces: list[pd.DataFrame | None]
    """For each person whose ratings were timed, as `flags.paces` gives it."""

    @property
    def marked_names(self) -> list[str]:
        """For figures, where a flag must go with the name."""
        return [name + " ⚑" * bool(own) for name, own in zip(self.names, self.flags, strict=True)]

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
            | {"codes": dict(zip(map(str, group.scheme.raw_codes), own.codes, strict=True))}
            | {"pace": [] if pace is None else pace[["until", "seconds"]].to_dict("records")}
            | {"flags": list(seen), "seen": seen}
            for name, own, seen, pace in zip(
                group.names, group.habits, group.flags, group.paces, strict=True
            )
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
    categories, scheme, found = selected.categories, selected.data.study.scheme, []
    seen: dict[int, dict[str, str]] = {}
    for person, flag, text in selected.flags.itertuples(index=False):
        seen.setdefault(person, {})[flag] = text
    timings = (selected.whole or selected.data).timings
    for arm, rated in selected.arms.items():
        if habits := annotator_habits(rated, categories, scheme):
            people = [own.annotator for own in habits]
            names = list(selected.data.annotators.loc[people, "name"])
            pairs = pair_agreement(rated, categories, people[:MOST_PAIRED])
            alpha = selected.agreement.arms[arm].subsets["all"].coefficients["alpha_interval"]
            timed = timings[timings["arm"] == ARMS.index(arm)]
            paces = dict(list(flags.paces(timed).groupby("annotator"))) if len(timed) else {}
            own_flags = [seen.get(person, {}) for person in people]
            own_paces = [paces.get(person) for person in people]
            found.append(Group(arm, names, habits, pairs, alpha, scheme, own_flags, own_paces))
    return found


def _blocks(group: Group) -> Blocks:
    yield Lead(summary(group))
    yield from _flags(group)
    if group.has_overlap:
        yield Row([_competence_figure(group), _severity_figure(group)])
        yield Row([_code_figure(group), _pair_figure(group)])
    else:
        yield _code_figure(group)
    yield _pace_figure(group)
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


def flag_summary(flagged: list[str]) -> str:
    """Such as `2 never toxic and 1 too fast`, from each flag that was raised."""
    names = {flag: name.lower() for flag, name in FLAG_NAMES.items() if flag in flagged}
    return listed([f"{flagged.count(flag):,} {name}" for flag, name in names.items()])


def flag_table(title: str, rows: Sequence[Sequence[str]], note: str = "") -> Table:
    """A short one wraps its sentences, and a long one scrolls."""
    frame = pd.DataFrame(rows, columns=["Annotator", "Flag", "What was seen"])
    return Table(title, frame, note, wide=len(rows) <= MOST_WRAPPED, key="flags")


def _flags(group: Group) -> Blocks:
    people = [each for each in zip(group.names, group.habits, group.flags, strict=True) if each[2]]
    if not people:
        yield "None of them is flagged."
        return
    ratings = sum(own.ratings for _, own, _ in people)
    share = percent(ratings / sum(own.ratings for own in group.habits))
    rows = [(name, FLAG_NAMES[flag], seen[flag]) for name, _, seen in people for flag in seen]
    yield Caution(
        f"{count(len(people), 'flagged annotator')} gave {share} of the known annotators' ratings "
        f"{IN_ARM[group.arm]}: {flag_summary([flag for *_, seen in people for flag in seen])}. "
        f"{NOT_EXCLUDED}"
    )
    note = "Flags rest on all of a person's ratings in the study, whatever the filters."
    yield flag_table(_titled("Flags", group), rows, note)


def _competence_figure(group: Group) -> Block:
    drawn = zip(group.marked_names, group.habits, strict=True)
    known = {name: own.competence for name, own in drawn if own.competence.value is not None}
    if not known:
        return f"Competence is {stated(group.habits[0].competence)}."
    names, values = list(known)[:MOST_DRAWN], list(known.values())[:MOST_DRAWN]
    draw = partial(annotator_charts.ranked, names, values, group.arm, "Competence")
    note = (
        "How well each person tells toxic comments from the rest: 1 is never wrong, and 0 is "
        f"guessing or always giving one answer.{_cut(group, MOST_DRAWN)}"
    )
    return Figure(_titled("Competence", group), draw, note)


def _code_figure(group: Group) -> Figure:
    counts = [own.codes for own in group.habits[:MOST_DRAWN]]
    draw = partial(annotator_charts.code_use, group.marked_names[:MOST_DRAWN], counts, group.scheme)
    note = f"People may have had different comments.{_cut(group, MOST_DRAWN)}"
    return Figure(_titled("Use of the codes", group), draw, note, key="code_use")


def _pace_figure(group: Group) -> Block:
    people = zip(group.names, group.flags, group.paces, strict=True)
    timed = {name: ("too_fast" in seen, pace) for name, seen, pace in people if pace is not None}
    if not timed:
        return Note("Pace is unknown, as only ratings that are made in the app are timed.")
    fast = [name for name, (is_fast, _) in timed.items() if is_fast][:MOST_COLOURED]
    drawn = {name: timed[name][1] for name in [*fast, *list(timed)[:MOST_DRAWN]]}
    note = (
        f"Each point is the median of a stretch of {flags.STRETCH} ratings or more, or of all that "
        f"someone has made. Up to {MOST_COLOURED} who are too fast are in colour, beside the "
        f"{MOST_DRAWN} most active."
    )
    draw = partial(annotator_charts.paces, drawn, fast)
    return Figure(_titled("Pace", group), draw, note, key="pace")


def _severity_figure(group: Group) -> Figure:
    names, axis = group.marked_names[:MOST_DRAWN], "Rating minus the others' mean"
    severities = [own.severity for own in group.habits[:MOST_DRAWN]]
    draw = partial(annotator_charts.ranked, names, severities, group.arm, axis)
    note = "Right of the line is harsher than the others on the same comments."
    note += _cut(group, MOST_DRAWN)
    return Figure(_titled("Severity", group), draw, note)


def _pair_figure(group: Group) -> Figure:
    draw = partial(annotator_charts.pairs, group.marked_names[:MOST_PAIRED], group.pairs, group.arm)
    note = (
        "The share of their shared comments on which two people gave the same code. Columns are "
        "numbered as the rows are. Point at a cell for its n and interval; a blank one has no "
        f"shared comment. Two who always give one answer agree fully.{_cut(group, MOST_PAIRED)}"
    )
    return Figure(_titled("Agreement of pairs", group), draw, note, key="pairs")


def _table(group: Group) -> Table:
    rows = [
        {
            "Annotator": name,
            "Ratings": own.ratings,
            "Flags": ", ".join(FLAG_NAMES[flag] for flag in seen),
            "Competence": own.competence.text(),
            "Severity": own.severity.text(),
            "Agreement with the rest": own.agreement.text() + _earned_by(seen),
            "n (shared)": own.severity.n,
            "α interval without them": own.alpha_without.text(),
            "n (α)": own.alpha_without.n,
        }
        | {f"Code {code}": n for code, n in zip(group.scheme.raw_codes, own.codes, strict=True)}
        for name, own, seen in zip(group.names, group.habits, group.flags, strict=True)
    ]
    note = (
        "Judge people by competence: where one answer is common, always giving it earns a high "
        f"agreement with the rest. With everyone, interval α is {stated(group.alpha, 3)}."
    )
    return Table(_titled("Annotators", group), pd.DataFrame(rows), note, key="annotators")


def _earned_by(seen: dict[str, str]) -> str:
    return ", by one answer" if seen.keys() & {"never_toxic", "always_toxic"} else ""


def _titled(title: str, group: Group) -> str:
    return f"{title}: {ARM_NAMES[group.arm].lower()}"


def _cut(group: Group, most: int) -> str:
    cut = f" Only the {most} most active are drawn." if len(group.names) > most else ""
    return cut + (" ⚑ marks a flag." if any(group.flags[:most]) else "")
