"""Whether the arms' people differ in their answers and other attributes. For researchers only."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from cctk.findings.document import Blocks, Caution, Lead, Note, Table
from cctk.schemes.scheme import ARM_NAMES, ARMS
from cctk.services.study import questionnaire, setup
from cctk.services.study.dataset import Dataset
from cctk.services.study.questionnaire import DECLINED, SEPARATOR, Question
from cctk.stats import balance
from cctk.stats.estimate import Estimate
from cctk.wording import count, figure, p_value, percent

MOST_LISTED = 12
METHOD = (
    "People count if they have a rating that counts, and n is those of them with an answer. The "
    "difference is the second group less the first, with a 95% interval: Newcombe's for shares and "
    "Welch's for means. One choice has one Fisher's exact test over all its answers (estimated "
    f"from {balance.SHUFFLES:,} shuffles where there are over two), several choices have one each, "
    "and numbers have Welch's t test. Among few people, only a large difference can be found."
)

_Pair = Sequence[pd.Series]
"""An attribute's values in each of the two groups."""


@dataclass(frozen=True)
class Line:
    attribute: str
    answer: str
    sizes: list[int]
    values: list[float | None]
    """In each group: how many gave this answer, or the mean."""
    difference: Estimate
    is_mean: bool = False
    p: float | None = None
    untested: str = ""
    """Why there is no `p`. Empty where the attribute's first line has the test of all its lines."""


@dataclass(frozen=True)
class Balance:
    groups: list[str]
    people: list[int]
    lines: list[Line]
    reason: str = ""
    """Why nothing can be compared."""
    in_both_arms: int = 0
    asked_after: Sequence[str] = ()


def measure(data: Dataset, fewest: int = 0) -> Balance:
    """In a counterbalanced study, the groups are the two orders.

    No line describes under `fewest` people. The tests are on every answer all the same.
    """
    has_orders = setup.of(data.study).has_blocks
    names = [f"{ARM_NAMES[arm]} first" if has_orders else ARM_NAMES[arm] for arm in ARMS]
    raters = [data.annotators.index.intersection(data.ratings(a)["annotator_pk"]) for a in ARMS]
    if has_orders:
        people = data.annotators.loc[raters[0].union(raters[1])].query("blocks == 'finished'")
        raters = [people.index[people["arm"] == arm] for arm in ARMS]
    both = raters[0].intersection(raters[1])
    groups = [each.difference(both) for each in raters]
    found = Balance(names, [len(group) for group in groups], [], in_both_arms=len(both))
    table = questionnaire.attributes(data.study)
    if table.empty:
        return replace(found, reason="Nobody has answered a question or has an imported attribute.")
    if not all(found.people):
        cause = "People rated in both arms" if len(both) else "A group has no known annotator yet"
        return replace(found, reason=f"{cause}, so there are no two groups to compare.")
    questions = questionnaire.by_name(data.study)
    lines: list[Line] = []
    for name in table:
        pair = [table[name].reindex(group).dropna() for group in groups]
        lines += (_guarded(of, fewest) for of in _lines(name, pair, questions.get(name), fewest))
    after = [name for name, each in questions.items() if each.when == "after" and name in table]
    return replace(found, lines=lines, asked_after=after)


def blocks(found: Balance) -> Blocks:
    yield Lead(found.reason or _summary(found))
    if found.reason:
        return
    if found.in_both_arms:
        yield Note(f"Left out, since they rated in both arms: {found.in_both_arms:,}.")
    if found.asked_after:
        names = ", ".join(found.asked_after)
        yield Caution(
            f"Asked after the rating, which may itself have changed the answers: {names}."
        )
    rows = [
        [line.attribute, line.answer, *_cells(line), line.difference.text(2), _test(line)]
        for line in found.lines
    ]
    columns = ["Attribute", "Answer", *found.groups, "Difference", "Test"]
    yield Table("Answers by group", pd.DataFrame(rows, columns=columns), METHOD)


def to_json(found: Balance) -> dict[str, Any]:
    lines = [
        {
            "attribute": line.attribute,
            "answer": line.answer,
            "n": dict(zip(ARMS, line.sizes, strict=True)),
            "mean" if line.is_mean else "count": dict(zip(ARMS, line.values, strict=True)),
            "difference": line.difference.to_json(),
            "p": line.p,
        }
        | ({"reason": line.untested} if line.untested else {})
        for line in found.lines
    ]
    people = dict(zip(ARMS, found.people, strict=True))
    result = {"groups": dict(zip(ARMS, found.groups, strict=True)), "people": people}
    return result | {"balance": lines} | ({"reason": found.reason} if found.reason else {})


def _guarded(line: Line, fewest: int) -> Line:
    if line.is_mean:
        sizes = line.sizes
    else:
        given = int(sum(each or 0 for each in line.values))
        sizes = [given, sum(line.sizes) - given]
    if line.values == [None, None] or not any(0 < size < fewest for size in sizes):
        return line
    hidden = Estimate.undefined(f"not shown, as it describes under {fewest} people")
    return replace(line, values=[None, None], difference=hidden)


def _lines(name: str, pair: _Pair, question: Question | None, fewest: int) -> Iterator[Line]:
    everyone = pd.concat(pair)
    has_declined = bool((everyone == DECLINED).any())
    if everyone.empty or (question and question.kind == "text"):
        reason = "nobody who counts has answered" if everyone.empty else "free text is not compared"
        sizes = [len(own) for own in pair]
        yield Line(name, "", sizes, [None, None], Estimate.undefined(reason), untested=reason)
    elif question and question.kind == "several":
        ticked = [own.str.split(SEPARATOR) for own in pair]
        for choice in [*question.choices, *([DECLINED] if has_declined else [])]:
            yield _yes_or_no(name, choice, [own.map({choice}.issubset) for own in ticked])
    elif questionnaire.holds_numbers(everyone, question):
        yield _mean(name, [pd.to_numeric(own[own != DECLINED]) for own in pair])
        if has_declined:
            yield _yes_or_no(name, DECLINED, [own == DECLINED for own in pair])
    else:
        yield from _categories(name, pair, question.choices if question else (), fewest)


def _categories(name: str, pair: _Pair, choices: Sequence[str], fewest: int) -> Iterator[Line]:
    """The commonest answers, in the order of the question. The test is over all of them."""
    tally = pd.concat(pair).value_counts().sort_index().sort_values(ascending=False, kind="stable")
    common = list(tally.index[tally >= fewest][:MOST_LISTED])
    if 0 < tally.drop(common).sum() < fewest:  # Or the rest could be found by subtraction.
        common = common[:-1]
    listed = [answer for answer in dict.fromkeys([*choices, *common]) if answer in common]
    lines = [_share(name, answer, [own == answer for own in pair]) for answer in listed]
    if rest := len(tally) - len(listed):
        lines.append(_share(name, count(rest, "other answer"), [~own.isin(listed) for own in pair]))
    yield _tested(lines[0], pair)
    yield from lines[1:]


def _yes_or_no(name: str, answer: str, pair: _Pair) -> Line:
    return _tested(_share(name, answer, pair), pair)


def _share(name: str, answer: str, pair: _Pair) -> Line:
    first, second = (int(own.sum()) for own in pair)
    difference = balance.share_difference((first, second), (len(pair[0]), len(pair[1])))
    return Line(name, answer, [len(own) for own in pair], [first, second], difference)


def _tested(line: Line, pair: _Pair) -> Line:
    if not all(line.sizes):
        return replace(line, untested="one group has no answer")
    tallies = pd.concat([own.value_counts() for own in pair], axis=1).fillna(0).sort_index()
    if len(tallies) < 2:
        return replace(line, untested="everyone answered alike")
    return replace(line, p=balance.categories_p(*tallies.to_numpy("int64").T))


def _mean(name: str, pair: _Pair) -> Line:
    difference, p = balance.mean_difference(*pair)
    means = [float(own.mean()) if len(own) else None for own in pair]
    sizes = [len(own) for own in pair]
    return Line(name, "mean", sizes, means, difference, True, p, difference.reason or "")


def _summary(found: Balance) -> str:
    sizes = " and ".join(
        f"{n:,} ({name.lower()})" for name, n in zip(found.groups, found.people, strict=True)
    )
    tests = [(line.attribute, line.p) for line in found.lines if line.p is not None]
    if not tests:
        return f"The groups have {sizes} people. No attribute can be tested yet."
    differing = dict.fromkeys(name for name, p in tests if p < 0.05 / len(tests))
    level = f"at 5% shared among {count(len(tests), 'test')}"
    verdict = f"They differ in {', '.join(differing)}" if differing else "No attribute differs"
    said = f"The groups have {sizes} people. {verdict} by more than chance would give, {level}."
    return said if differing else f"{said} The intervals show how large a difference could hide."


def _cells(line: Line) -> Iterator[str]:
    for value, n in zip(line.values, line.sizes, strict=True):
        if value is None or not n:
            yield f"n = {n:,}"
        elif line.is_mean:
            yield f"{figure(value)} (n = {n:,})"
        else:
            yield f"{value:,} of {n:,} ({percent(value / n)})"


def _test(line: Line) -> str:
    if line.p is not None:
        return p_value(line.p)
    return f"none: {line.untested}" if line.untested else "as above"
