"""What a counterbalanced study adds: its first blocks alone, and whether order mattered."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from cctk.charts.intervals import dot_plot
from cctk.findings.document import Block, Blocks, Caution, Figure, Table
from cctk.findings.finding import Part
from cctk.findings.switch_summary import regression
from cctk.schemes.scheme import ARMS, CONTEXT, NO_CONTEXT, Arm
from cctk.services.study import setup
from cctk.services.study.dataset import Dataset
from cctk.services.study.selection import Selected
from cctk.stats.order import OrderReport, order_report
from cctk.wording import by_order, count, digits_for, side_of_zero, stated

METHOD = (
    "The first blocks alone are a study of two groups, and their shift is computed as one. The "
    "effect of order is the shift among those who began with context, minus that among those who "
    "began without, with a jackknife over people in each order. It cannot tell carry-over from "
    "fatigue."
)
_ORDERS = {NO_CONTEXT: "No context first", CONTEXT: "Context first"}


def has_run(data: Dataset) -> bool:
    """Whether anyone's two blocks are among the ratings."""
    return any(len(people) for people in finished(data).values())


def finished(data: Dataset) -> dict[Arm, pd.Index]:
    """By their first arm, the people whose blocks count."""
    people = data.annotators[data.annotators["blocks"] == "finished"]
    people = people[people.index.isin(data.all_ratings["annotator_pk"])]
    return {arm: people.index[people["arm"] == arm] for arm in ARMS}


def _in_both(data: Dataset) -> dict[Arm, pd.Index]:
    """Less those who filled a study's last places in one arm, and so have no order."""
    arms = data.all_ratings.groupby("annotator_pk")["arm"].nunique()
    return {arm: those[arms[those].to_numpy() > 1] for arm, those in finished(data).items()}


def unfinished(data: Dataset) -> dict[Arm, int]:
    """By their first arm, how many people left before the end, or have yet to reach it."""
    people = data.annotators[~data.annotators["excluded"]]
    began = people.loc[people["blocks"] == "unfinished", "arm"]
    return {arm: int((began == arm).sum()) for arm in ARMS}


def left_out(data: Dataset) -> str:
    """The sentence on those people, or nothing where there are none."""
    counts = unfinished(data)
    if not (total := sum(counts.values())):
        return ""
    who = f"{count(total, 'annotator')} who {'has' if total == 1 else 'have'}"
    return f"The ratings of {who} not finished both blocks are left out ({by_order(counts)})."


def summary(selected: Selected) -> list[Block]:
    """What goes with the shift, wherever that is stated."""
    blocks: list[Block] = []
    if _applies(selected):
        report = selected.once(_report)
        first = f"In the first blocks alone, the shift is {stated(report.first_blocks, 3)}."
        said = f"{_verdict(report)} {first}"
        blocks.append(Caution(said) if side_of_zero(report.difference) else said)
        if others := _other_ratings(selected):
            total = sum(len(rated.rows) for rated in selected.arms.values())
            blocks.append(
                f"The shift includes {count(others, 'rating')} of {total:,} from people who did "
                "not rate both blocks, whose severity does not cancel. Among those who rated "
                f"both, it is {stated(report.both_blocks, 3)}."
            )
    return [*blocks, *filter(None, [left_out(selected.data)])]


def _applies(selected: Selected) -> bool:
    return has_run(selected.data) and selected.switches.shift.mean.n > 0


def _report(selected: Selected) -> OrderReport:
    return order_report(selected.arms, selected.data.study.scheme, _in_both(selected.data))


def _other_ratings(selected: Selected) -> int:
    """How many were imported, or come from a single block."""
    people = np.concatenate(list(_in_both(selected.data).values()))
    return sum(int((~np.isin(each.annotators, people)).sum()) for each in selected.arms.values())


def _verdict(report: OrderReport) -> str:
    difference = (
        "the shift of those who began with context, minus that of the others, is "
        f"{stated(report.difference, 3)}"
    )
    if (side := side_of_zero(report.difference)) is None:
        return f"Whether order mattered cannot be told: {difference}."
    if side:
        return f"Order mattered: {difference}. Carry-over or fatigue may have moved the shift."
    return f"Order made no clear difference: {difference}."


def _blocks(selected: Selected) -> Blocks:
    report = selected.once(_report)
    rows = {"All ratings": selected.switches.shift.mean} if _other_ratings(selected) else {}
    rows |= {"Both blocks": report.both_blocks, "First blocks alone": report.first_blocks}
    rows |= {_ORDERS[arm]: report.by_order[arm] for arm in ARMS}
    drawn = pd.DataFrame(
        [(name, each.value, each.low, each.high, each.n) for name, each in rows.items()],
        columns=["Ratings", "Shift", "Low", "High", "n"],
    ).astype({"Shift": float, "Low": float, "High": float})
    note = (
        "Nothing can carry over into the first blocks. But they compare two groups of people, "
        "whose severity does not cancel, so their interval is usually much wider."
    )
    draw = partial(dot_plot, drawn, "Ratings", "Shift", "Shift in score", reference=0)
    yield Figure("The shift by block and order", draw, " ".join([note, *regression(selected)]))
    rows["Difference in order"] = report.difference
    table = pd.DataFrame(
        [(name, each.text(digits_for(each, 3)), each.n) for name, each in rows.items()],
        columns=["Ratings", "Shift", "n"],
    )
    note = (
        "n counts comments, and for the difference people. The difference is context first minus "
        "no context first, and cannot tell carry-over from fatigue."
    )
    yield Table("Shifts by block and order", table, " ".join([note, *regression(selected)]))
    people = pd.DataFrame(_people(selected.data))
    headings = {
        "order": "Order",
        "finished": "Finished",
        "unfinished": "Not finished, and left out",
    }
    note = (
        "If many more leave in one order, those who stay in it may be a different kind of people."
    )
    people = people.rename(index=_ORDERS).reset_index(names="order")
    yield Table("People by order", people, note, headings=headings)


def _people(data: Dataset) -> dict[str, dict[Arm, int]]:
    done = {arm: len(people) for arm, people in finished(data).items()}
    return {"finished": done, "unfinished": unfinished(data)}


def _to_json(selected: Selected) -> dict[str, Any]:
    chosen = setup.of(selected.data.study)
    if not chosen.has_blocks:
        return {}
    report, people = selected.once(_report), _people(selected.data)
    return {
        "design": chosen.design,
        "both_blocks_shift": report.both_blocks.to_json(),
        "first_blocks_shift": report.first_blocks.to_json(),
        "order_difference": report.difference.to_json(),
        "orders": {
            arm: {"mean_shift": report.by_order[arm].to_json()}
            | {name: counts[arm] for name, counts in people.items()}
            for arm in ARMS
        },
    }


PART = Part("Order", _blocks, _to_json, _applies)
