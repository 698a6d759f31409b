"""What comparing runs shows: each question's answer, and the comments behind the figures."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from cctk.charts.intervals import dot_plot
from cctk.findings.document import Block, Figure, Lead, Only, Table
from cctk.findings.results import caveats, tables
from cctk.services.runs import comparable, comparison, hard_comments
from cctk.services.runs.comparison import Comparison, Question
from cctk.services.runs.evaluation import ALL, SUBSETS
from cctk.services.runs.runs import Run
from cctk.stats.metrics import ALL_METRICS

_REPORTED_COMMENTS = 10
_CLAIMS = {"better": "better than", "worse": "worse than", "unclear": "not clearly different from"}
_REPLIES = {"better": "Yes.", "worse": "No.", "unclear": "These data do not show it."}


def sentence(compared: Comparison) -> str:
    found = compared.difference
    run, baseline = compared.run.plain_name, compared.baseline.plain_name
    subset = SUBSETS[compared.subset].title.lower()
    what = f"{ALL_METRICS[compared.metric].title} on {subset} comments"
    if found.value is None:
        return f"{run} and {baseline} cannot be compared by {what}: {found.reason}."
    if found.low is None:
        return (
            f"{run} and {baseline} differ by {found.value:+z.3f} in {what} ({found.basis}). "
            f"That may be chance, and has no interval: {found.reason}."
        )
    spread = f"95% interval {found.low:+z.3f} to {found.high:+z.3f}"
    narrow = " The folds are equal, so the interval is too narrow." if found.folds_alike else ""
    return (
        f"{run} is {_CLAIMS[compared.verdict]} {baseline}: {what} differs by "
        f"{found.value:+z.3f} ({spread}; {found.basis}).{narrow}"
    )


def to_json(compared: Comparison) -> dict[str, Any]:
    return {"difference": compared.difference.to_json(), "verdict": compared.verdict}


def reply(question: Question, answers: Sequence[Comparison]) -> str:
    """The question, and what these pairs of runs say to it."""
    if not answers:
        return f"{question.text} To find out, train {question.needs}. Only finished runs count."
    judged = [answer for answer in answers if answer.difference.low is not None]
    if not judged:
        return f"{question.text} These runs cannot tell. {sentence(answers[0])}"
    if len(judged) == 1:
        said = f"{_REPLIES[judged[0].verdict]} {sentence(judged[0])}"
    else:
        count = [answer.verdict for answer in judged].count
        said = (
            f"Of {len(judged)} pairs of runs, {count('better')} did clearly better, "
            f"{count('worse')} clearly worse, and {count('unclear')} showed no clear "
            "difference. The pairs share their comments, and nothing corrects for their number."
        )
    if unjudged := len(answers) - len(judged):
        said += f" Pairs with no interval, which are not counted: {unjudged}."
    return f"{question.text} {said}"


def questions(runs: Sequence[Run], metric: str | None = None, subset: str = ALL) -> Iterator[Block]:
    """By default each pair is compared by the metric that ranks its runs."""
    for question in comparison.QUESTIONS:
        answers = question.answers(runs, metric, subset)
        if not answers:
            yield Only(("page",), [reply(question, answers)])
            continue
        pairs = pd.DataFrame(
            {"run": each.run.name, "baseline": each.baseline.name}
            | {"metric": ALL_METRICS[each.metric].title, "verdict": each.verdict}
            | tables.estimate_cells(each.difference, "difference")
            for each in answers
        )
        title = f"Pairs with and without {question.subject}"
        table = tables.readable(title, pairs, caveats.legend(runs))
        axis = f"Difference in {' or '.join(pairs['metric'].unique())} from the baseline"
        draw = partial(dot_plot, table.headed, "Run", "Difference", axis, reference=0)
        yield Lead(reply(question, answers))
        yield Figure(f"The effect of {question.subject}", draw, key="effect_of_option")
        yield table


def comments(runs: Sequence[Run]) -> Iterator[Table]:
    """The first few of each list of comments."""
    pairs = comparison.PARENT.pairs(runs)[:1]
    for table in [hardest(runs), *(twins_differ(*pair) for pair in pairs)]:
        yield shortened(table)


def shortened(table: Table) -> Table:
    first = table.frame.head(_REPORTED_COMMENTS).drop(columns="Id")
    return replace(table, frame=first, note=f"{table.note} The Results page has the whole list.")


def hardest(runs: Sequence[Run]) -> Table:
    peers = comparable.contenders(runs)
    note = f"Runs that count: {len(peers)}, each at its tuned threshold."
    return Table("Comments that most runs get wrong", hard_comments.hardest(peers), note)


def twins_differ(aware: Run, twin: Run) -> Table:
    return Table(
        "Where reading the parent matters most",
        hard_comments.twins_differ(aware, twin),
        f"{aware.plain_name} against the baseline {twin.plain_name}, as means over the test folds.",
    )
