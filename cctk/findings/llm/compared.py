"""One model annotator beside the people: its shift, its agreement, and if it could stand in."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cctk.charts import intervals, llm_charts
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
from cctk.schemes.scheme import ARM_NAMES, ARMS, Arm
from cctk.services.llm.annotators import Roster
from cctk.services.llm.comparison import Comparison
from cctk.stats.alternative_annotator import LEAST_COMMENTS, LEAST_PEOPLE, AlternativeTest
from cctk.stats.estimate import Estimate
from cctk.wording import IN_ARM, count, digits_for, side_of_zero, stated

METHOD = (
    "A language model that is asked here gets what the card shows in each arm, one comment at a "
    "time. Its answers are model-labelled, and enter none of the people's figures. Its score is "
    "the mean normalised rating under its probabilities for the codes, or else that of its code. "
    "Its shift is paired by comment, and the interval allows for neither other prompts nor other "
    "models. Any added text may move a model, so only the correlation shows that it reads context "
    "as people do. In the alternative annotator test, each person who shares at least "
    f"{LEAST_COMMENTS} comments with the model and someone else is left out in turn, and both are "
    "compared with the remaining people by root mean squared distance, on raw codes. The winning "
    "rate is the share of people whose lead over the model is clearly under ε (one-sided t, "
    "Benjamini–Yekutieli at 0.05), and 0.5 passes. The advantage probability is the chance that "
    "the model is at least as close as a person."
)
OUTCOMES = {
    "rated": "Rated",
    "refused": "Refused",
    "unreadable": "Unreadable",
    "too_long": "Too long",
    "outdated": "Outdated",
    "not_asked": "Not asked",
}
_EXPLAINED = {
    "unreadable": "A reply is unreadable unless it is plainly one code.",
    "too_long": "Too long is more than the model can read, since no text is cut.",
    "outdated": "Outdated answers predate a change to the context. Resuming renews them.",
}
_MOVES = {1: "Context raises", -1: "Context lowers", 0: "Context does not clearly move"}
_FOLLOWS = {
    1: "It tends to move where people moved",
    -1: "It tends to move against people",
    0: "It does not clearly move where people moved",
    None: "Whether it moves where people moved cannot be told",
}
_UNKNOWN_PEOPLE = "People's interval ignores differences between annotators, who are unknown."
_WAYS = {"server": "asked through a server", "local": "run locally", "import": "imported"}


def blocks(found: Comparison, roster: Roster, epsilon: float) -> Iterator[Block]:
    yield from summary(found, epsilon)
    yield from tried(roster)
    yield Tabs("llm_tab", details(found, epsilon))


def summary(found: Comparison, epsilon: float) -> Iterator[Block]:
    own, whose = found.mean_shift, f"the scores of {found.annotator.title}"
    if (side := side_of_zero(own)) is None:
        yield Lead(f"The shift in {whose} is {stated(own, 3)}.")
    else:
        yield Lead(f"{_MOVES[side]} {whose}: its shift is {stated(own, 3)}.")
    if (people := found.people_shift.mean).value is not None:
        ceiling = f" The most that the noise in their ratings allows is {stated(found.ceiling)}."
        same = "On the same comments"
        if people.n != own.n:
            same = f"Where people rated both arms, it is {stated(found.shared_shift, 3)}, and"
        yield (
            f"{same} people's shift is {stated(people, 3)}. "
            f"{_FOLLOWS[side_of_zero(found.correlation)]}: the correlation of the shifts is "
            f"{stated(found.correlation)}.{ceiling if found.correlation.value is not None else ''}"
        )
        if found.people_shift.ignores_annotators:
            yield Note(_UNKNOWN_PEOPLE)
    yield from _verdicts(found, epsilon)
    yield from cautions(found)


def cautions(found: Comparison) -> Iterator[Block]:
    lost = found.answers.loc[found.answers["outcome"] != "rated", "outcome"].value_counts()
    if len(lost):
        kinds = ", ".join(f"{n:,} {OUTCOMES[kind].lower()}" for kind, n in lost.items())
        yield Caution(
            f"Of {count(len(found.answers), 'answer')} by {found.annotator.name}, some have no "
            f"code and are left out: {kinds}. They may not be a random part of the comments."
        )
    answered, all_of_them = found.answers["comment_pk"].nunique(), len(found.people.data.comments)
    if answered < all_of_them:
        yield Note(f"{found.annotator.name} has answered {answered:,} of {all_of_them:,} comments.")


def tried(roster: Roster) -> Iterator[Block]:
    deleted = f" ({roster.deleted:,} since deleted)" if roster.deleted else ""
    said = f"{count(roster.tried, 'model annotator')} tried on this study{deleted}."
    if roster.tried > 1:
        said += " Each model and prompt counts. The best of several looks better than it is."
    yield Note(said)


def details(found: Comparison, epsilon: float) -> dict[str, Blocks]:
    tabs: dict[str, Blocks] = {"Shift": _shift(found)} if found.mean_shift.n else {}
    return tabs | {
        "Agreement": _agreement(found),
        "Could it stand in?": _test(found, epsilon),
        "Answers": answers(found),
        "Prompt and settings": _prompt(found),
    }


def origin(found: Comparison) -> str:
    annotator, answers = found.annotator, found.answers
    days = [f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d}" for at in answers["created_at"]]
    when = " to ".join(dict.fromkeys([min(days), max(days)])) if days else "no day yet"
    model = annotator.model or "a model that was not named"
    versions = sorted(set(answers["version"]) - {"", annotator.definition.model})
    version = f" (as {', '.join(versions[:5])})" if versions else ""
    return f"{annotator.title} is {model}{version}, {_WAYS[annotator.definition.source]}, {when}."


def cell(estimate: Estimate) -> str:
    return estimate.text(digits_for(estimate, 3))


def verdict(test: AlternativeTest) -> str:
    if test.winning_rate is None:
        return cell(test.advantage)
    return f"{'passes' if test.passes else 'fails'}, {test.beaten:,} of {test.people:,}"


def to_json(found: Comparison, roster: Roster, epsilon: float) -> dict[str, Any]:
    annotator = found.annotator
    return {
        "name": annotator.name,
        "labels": "model-labelled",
        "source": annotator.definition.source,
        "model": annotator.definition.model or None,
        "prompt": annotator.definition.prompt or None,
        "settings": dict(annotator.settings),
        "date": f"{datetime.fromtimestamp(annotator.created_at, UTC):%Y-%m-%d}",
        "tried": roster.tried,
        "epsilon": epsilon,
        "mean_shift": found.mean_shift.to_json(),
        "people_shift": found.people_shift.mean.to_json(),
        "shift_correlation": found.correlation.to_json(),
        "ceiling": found.ceiling.to_json(),
        "arms": {arm: _arm_json(found, arm, epsilon) for arm in ARMS},
    }


def _arm_json(found: Comparison, arm: Arm, epsilon: float) -> dict[str, Any]:
    def figures(test: AlternativeTest, who: str) -> dict[str, Any]:
        return {
            "winning_rate": test.winning_rate,
            "advantage_probability": test.advantage.value,
            "advantage": test.advantage.to_json(),
            "people": test.people,
            "pairwise": found.agreements[arm][who].pairwise.to_json(),
            "xrr_interval": found.agreements[arm][who].beyond_chance.to_json(),
        }

    own, constant = found.tests(arm, epsilon)
    return figures(own, "model") | {
        "roc_auc": found.roc_auc(arm).to_json(),
        "answers": found.outcomes(arm),
        "baseline": {"code": found.commonest(arm), **figures(constant, "baseline")},
    }


def _verdicts(found: Comparison, epsilon: float) -> Iterator[Block]:
    said, reasons = [], []
    for arm in found.arms:
        own, constant = found.tests(arm, epsilon)
        if not own.people:
            reasons.append(str(own.advantage.reason))
            continue
        said.append(
            f"{IN_ARM[arm].capitalize()} it {'passes' if own.passes else 'fails'} the alternative "
            f"annotator test (ε = {epsilon:g}), winning against {own.beaten:,} of "
            f"{count(own.people, 'annotator')}; always the commonest code wins against "
            f"{constant.beaten:,}."
        )
        if own.passes and constant.passes:
            said.append("A constant passes too, so passing says little here.")
        if own.people < LEAST_PEOPLE:
            said.append(f"The test is meant for {LEAST_PEOPLE} people or more.")
    if said or reasons:
        yield " ".join(said) or f"The alternative annotator test cannot be made: {reasons[0]}."


def _shift(found: Comparison) -> Iterator[Block]:
    name, people = found.annotator.name, found.people_shift
    own = found.shared_shift if people.mean.n else found.mean_shift
    rows = [("Model-labelled", own), *([("People", people.mean)] if people.mean.n else [])]
    note = f"With 95% intervals, on {count(own.n, 'comment')}."
    if people.ignores_annotators:
        note += f" {_UNKNOWN_PEOPLE}"
    draw = partial(intervals.forest, rows, "Shift in score")
    figures = [Figure(f"The shift: {name}", draw, note)]
    if people.mean.n:
        draw = partial(llm_charts.shift_by_shift, found.people_shifts, found.shifts)
        note = (
            "The model-labelled mean and its 95% interval, where people shifted alike. The points "
            "rise if it follows them. One with no bar is a single comment, or several that agree."
        )
        figures.append(Figure(f"Shift by shift: {name}", draw, note, key="shift_by_shift"))
    yield Row(figures)


def _raters(found: Comparison, arm: Arm) -> dict[str, str]:
    code, scheme = found.commonest(arm), found.annotator.study.scheme
    always = "the commonest code" if code is None else scheme.code(code).name
    return {"model": "Model-labelled", "baseline": f"Always {always}", "people": "People"}


def _agreement(found: Comparison) -> Iterator[Block]:
    rows = [
        (
            ARM_NAMES[arm],
            _raters(found, arm)[who],
            cell(of.pairwise),
            cell(of.beyond_chance),
            of.pairwise.n,
        )
        for arm in found.arms
        for who, of in found.agreements[arm].items()
    ]
    frame = pd.DataFrame(rows, columns=["Arm", "Rater", "Pairwise", "Beyond chance", "n"])
    note = (
        "Pairwise is how often a rating equals a person's, on merged codes. Beyond chance is "
        "interval xRR with the people, and among people Krippendorff's interval α."
    )
    yield Table(f"Agreement with people: {found.annotator.name}", frame, note, wide=True)


def _test(found: Comparison, epsilon: float) -> Iterator[Block]:
    rows = [
        (ARM_NAMES[arm], who, of.winning_rate, verdict(of), cell(of.advantage))
        for arm in found.arms
        for who, of in zip(_raters(found, arm).values(), found.tests(arm, epsilon), strict=False)
        if of.people
    ]
    columns = ["Arm", "Rater", "Winning rate", "People won against", "Advantage probability"]
    note = (
        f"With ε = {epsilon:g}. A winning rate of 0.5 passes. Where toxic comments are rare a "
        "constant does well, so read the model beside it. The intervals are over people."
    )
    title = f"The alternative annotator test: {found.annotator.name}"
    yield Table(title, pd.DataFrame(rows, columns=columns), note, wide=True)
    if not rows:
        needs = f"The test needs named annotators who each rated {LEAST_COMMENTS} of its comments."
        yield Only(("page",), [needs])


def answers(found: Comparison) -> Iterator[Block]:
    name = found.annotator.name
    counts = pd.DataFrame([{"Arm": ARM_NAMES[arm], **found.outcomes(arm)} for arm in found.arms])
    note = " ".join(said for kind, said in _EXPLAINED.items() if np.any(counts.get(kind)))
    yield Table(
        f"Model-labelled answers: {name}", counts, note, headings=OUTCOMES, download=found.table
    )
    uncoded = found.answers[found.answers["outcome"].isin(["refused", "unreadable", "too_long"])]
    if len(uncoded):
        table = uncoded.join(found.people.data.texts[["comment_id", "text"]], on="comment_pk")
        table = table[["comment_id", "arm", "outcome", "reply", "text"]]
        yield Only(("page",), [Table(f"Answers with no code: {name}", table)])


def _prompt(found: Comparison) -> Iterator[Block]:
    annotator = found.annotator
    yield origin(found)
    if annotator.settings:
        with_shares = int(found.answers["probabilities"].notna().sum())
        yield Note(
            f"{count(with_shares, 'answer')} came with probabilities. "
            f"Settings: {json.dumps(dict(annotator.settings), ensure_ascii=False)}"
        )
    prompt = annotator.definition.prompt or "The import did not give the prompt."
    yield Only(("page", "report"), [prompt])
