"""Do models notice? What swapping parents shows of the runs that read them."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import pandas as pd

from cctk.charts import result_charts
from cctk.findings.document import Block, Figure, Lead, Note, Table
from cctk.findings.results import caveats, differences
from cctk.services.runs import comparable, hard_comments, probes
from cctk.services.runs.runs import Run
from cctk.wording import count, percent, side_of_zero, stated

TITLE = "Each run's probe, and the method"
METHOD = (
    "Each test comment that has a parent is scored with it, with other test comments' parents, and "
    "with none. The gain is the mean squared error with swapped parents less that with its own, "
    "against people's score, or the label where there are no ratings. The model's shift is its "
    "prediction with the comment's own parent less its mean with swapped ones, and tracking is the "
    "correlation of that with people's shift. A comment counts once, as the mean of its test "
    "folds. The 95% intervals are over comments, widened because folds share training data. The "
    "ceiling is the square root of the share of the variance of people's shifts that is not noise."
)
_USES = {
    1: "uses the parent: swapping parents raises",
    0: "does not clearly use the parent: swapping parents changes",
    -1: "is misled by the parent: swapping parents changes",
}
_MOVES = {
    1: "moves where people moved",
    0: "does not clearly move where people moved",
    -1: "moves against people",
}


def readers(runs: Sequence[Run]) -> list[Run]:
    """Those that read the parent: the probed ones first, and otherwise the best first.

    The probe's own figures play no part in the order, which would flatter the first.
    """
    ranked = filter(probes.applies, comparable.best_first(runs))
    return sorted(ranked, key=lambda run: not probes.of(run).folds)


def leader(runs: Sequence[Run]) -> Run | None:
    """The run that the answer is about, if any has been probed."""
    return next((run for run in readers(runs) if probes.of(run).folds), None)


def answer(runs: Sequence[Run]) -> list[Block]:
    """Empty unless a run that reads the parent has been probed."""
    probed = [run for run in readers(runs) if probes.of(run).folds]
    if not probed:
        return []
    said: list[Block] = [Lead(sentence(probed[0]))]
    if len(distinct := comparable.without_repeats(probed)) > 1:
        found = [probes.of(run) for run in distinct]
        use = sum(side_of_zero(each.gain) == 1 for each in found)
        track = sum(side_of_zero(each.tracking) == 1 for each in found)
        said.append(
            f"That is the leading one of {len(found)} probed runs. Of those, {use} clearly used "
            f"the parent and {track} clearly moved with people. Nothing corrects for their number."
        )
    return said


def sentence(run: Run) -> str:
    probe, name = probes.of(run), run.plain_name
    if probe.gain.low is None:
        return f"Whether {name} uses the parent is unknown: {probe.gain.reason}."
    some = len(probe.folds) < run.config.folds
    part = f" Only {len(probe.folds)} of its {run.config.folds} folds are probed." if some else ""
    if probe.ignores_parent:
        return (
            f"{name} does not use the parent: swapping parents changes none of its predictions for "
            f"{count(probe.gain.n, 'comment')}, so it cannot move where people moved.{part}"
        )
    claim = _USES[side_of_zero(probe.gain) or 0]
    return f"{name} {claim} its squared error by {stated(probe.gain, 4)}. {_tracking(run)}{part}"


def in_brief(run: Run, runs: Sequence[Run]) -> Iterator[str]:
    """For a terminal: a run's own answer, unless it opened the list, or how to get one."""
    if not probes.applies(run):
        return
    probe = probes.of(run)
    if probe.folds and run.pk != readers(runs)[0].pk:
        yield sentence(run)
    if probes.obstacle(run):
        yield sentence(run)
    elif probes.is_due(run):
        yield f"To see whether it uses the parent: cctk runs probe {run.pk}"


def blocks(runs: Sequence[Run]) -> Iterator[Block]:
    """What the answer rests on."""
    if run := leader(runs):
        yield from shifts(run)
        yield from map(differences.shortened, parting(run))
        yield from every_run(runs)


def every_run(runs: Sequence[Run]) -> Iterator[Block]:
    yield table(runs)
    yield Note(METHOD)


def shifts(run: Run) -> Iterator[Figure]:
    """The plot, for a run whose tracking is defined."""
    probe = probes.of(run)
    if probe.tracking.value is not None:
        both = probe.comments.dropna()
        yield Figure(
            "The model's shift against people's",
            partial(result_charts.tracking, both),
            f"{run.plain_name}, on {count(len(both), 'test comment')}. The more it moves with "
            "people, the more steadily the tenths rise from left to right.",
            download=both.reset_index,
        )


def parting(run: Run) -> Iterator[Table]:
    if probes.of(run).tracking.value is not None:
        yield Table(
            "Where the model and people part",
            hard_comments.parting(run),
            "The widest gaps between the two shifts. A few ratings make people's shift noisy.",
        )


def table(runs: Sequence[Run]) -> Table:
    found, rows = readers(runs), []
    names = comparable.names(found)
    for run in found:
        probe = probes.of(run)
        ends = dict.fromkeys(probe.swaps[:1] + probe.swaps[-1:])
        rows.append(
            {
                "Run": names[run.pk],
                "Gain over swapped": probe.gain.text(4),
                "Gain over none": probe.gain_over_none.text(4),
                "n": probe.gain.n,
                "Tracking": probe.tracking.text(),
                "n in both arms": probe.tracking.n,
                "Swaps": " to ".join(map(str, ends)) or "–",
            }
        )
    note = f"Gains in squared error, and tracking, with 95% intervals. {caveats.legend(found)}"
    return Table("Probes", pd.DataFrame(rows), note, wide=True)


def to_json(run: Run) -> dict[str, Any]:
    if not probes.applies(run):
        return {}
    probe = probes.of(run)
    return {"parent_gain": probe.gain.to_json(), "shift_correlation": probe.tracking.to_json()}


def _tracking(run: Run) -> str:
    probe = probes.of(run)
    if (value := probe.tracking.value) is None:
        return f"Whether it moves where people moved is unknown: {probe.tracking.reason}."
    side = side_of_zero(probe.tracking) or 0
    said = f"It {_MOVES[side]}: the two shifts correlate at {stated(probe.tracking)}."
    if side != 1 and side_of_zero(probe.gain) == 1:
        said += " It may only have learnt which threads are rough."
    ceiling, is_current = probes.ceiling(run)
    if ceiling.value is None:
        return f"{said} The best that any model could do is unknown: {ceiling.reason}."
    if side_of_zero(ceiling) != 1:
        return f"{said} People's shifts may be all noise, so there may be nothing to follow."
    since = "" if is_current else ", by ratings that have changed since the run"
    best = f"the most that any model can expect is {stated(ceiling)}{since}"
    if side == 1 and value < ceiling.value:
        return f"{said} That is {percent(value / ceiling.value)} of the ceiling: {best}."
    return f"{said} As a ceiling, {best}."
