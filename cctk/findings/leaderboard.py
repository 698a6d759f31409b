"""A leaderboard's ranking and the closer looks at it, for its page and `cctk evaluate`."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

import pandas as pd

from cctk.charts import leaderboard_charts
from cctk.charts.intervals import dot_plot
from cctk.findings.document import Blocks, Figure, Folded, Lead, Note, Only, Row, Slot, Table, Tabs
from cctk.findings.results.caveats import LEVELS_METHOD, marks_in
from cctk.services.scoring.board import Board, Metrics, Standing
from cctk.services.scoring.entries import OUR_TEAM
from cctk.stats.estimate import Estimate
from cctk.stats.metrics import LEVEL_METRICS
from cctk.stats.scorecard import DETECTION_METRICS, SCORECARD

LEADERS = 3
"""How many are compared by feature, unless others are chosen."""

_METHOD = (
    f"F1, precision and recall are of the toxic class. {LEVELS_METHOD} Each 95% interval, in "
    "square brackets, is a percentile bootstrap over the gold comments. A team's best run is "
    "chosen on these same labels, which flatters teams with many runs."
)
_HARDEST = {
    "row": "Row",
    "gold": "Gold",
    "missed_by": "Missed by",
    "of": "Of",
    "features": "Features",
    "comment": "Comment",
}


def blocks(board: Board, metric: str, *, teams: bool = True) -> Blocks:
    """With `teams`, the ranking and the figures show only each team's best run."""
    ranking, everyone = board.ranking(metric, teams=teams), board.ranking(metric)
    entries = {each.entry.name: each.metrics for each in ranking}
    title = SCORECARD[metric].title
    kin = LEVEL_METRICS if metric in LEVEL_METRICS else DETECTION_METRICS
    yield Lead(_finding(board, metric))
    if legend := marks_in(each.name for each in board.entries if each.team.startswith(OUR_TEAM)):
        yield Note(legend)
    tabs: dict[str, Blocks] = {
        "Ranking": [
            Figure(f"Ranking by {title}", partial(leaderboard_charts.ranking, entries, metric)),
            _standings("Each team's best run" if teams else "Every run", ranking, kin),
        ],
        "Precision and recall": [
            Figure(
                "Precision against recall",
                partial(leaderboard_charts.precision_recall, entries),
                "Whiskers are 95% intervals. A run that flags nothing has no precision or point.",
            ),
            _standings("Every run, on toxic or not", everyone, DETECTION_METRICS),
        ],
        "CEM and the others": _against_cem(board, entries, everyone),
        "By feature": [Slot("features", by_feature(board, ranking[:LEADERS], metric))],
        "Most often missed": _hardest(board, metric),
    }
    yield Tabs("leaderboard_view", tabs)
    yield Folded("Method", [Note(_METHOD)])


def by_feature(board: Board, standings: Sequence[Standing], metric: str) -> Blocks:
    if board.gold.features.empty:
        yield Only(("page",), ["The gold file has no column for any feature of the scheme."])
        return
    frame = pd.DataFrame(
        {"Feature": feature, "Run": each.entry.name, **_cells(measured[metric])}
        for each in standings
        for feature, measured in board.by_feature(each.entry).items()
    ).astype(dict.fromkeys(("Value", "Low", "High"), float))
    title = SCORECARD[metric].title
    yield Figure(f"{title} by feature", partial(dot_plot, frame, "Feature", "Value", title, "Run"))
    yield Table(f"{title} on the comments with each feature", frame)


def to_json(board: Board, metric: str) -> dict[str, Any]:
    """Submissions are in the order given, and teams in order of rank."""
    ranks = {standing.entry.name: standing.rank for standing in board.ranking(metric)}
    return {
        "comments": len(board.gold.labels),
        "ranked_by": metric,
        "submissions": [
            {"name": entry.name, "team": entry.team, "rank": ranks[entry.name]}
            | {name: found.value for name, found in board.metrics[entry.name].items()}
            | {"estimates": _to_json(board.metrics[entry.name])}
            for entry in board.entries
        ],
        "teams": [
            {"team": each.entry.team, "rank": each.rank, "best": each.entry.name}
            | {"features": {f: _to_json(m) for f, m in board.by_feature(each.entry).items()}}
            for each in board.ranking(metric, teams=True)
        ],
        "hardest": board.hardest(metric).to_dict("records"),
        "warnings": board.warnings,
    }


def _finding(board: Board, metric: str) -> str:
    first, *rest = board.ranking(metric, teams=True)
    best, title = first.metrics[metric], SCORECARD[metric].title
    if best.value is None:
        return f"No entry has a value for {title}: {best.reason}."
    place = "shares the lead" if rest and rest[0].rank == 1 else "leads"
    claim = f"{place} among {len(rest) + 1} teams, with" if rest else "has"
    return f"{first.entry.team} {claim} {title} {best.text()} on {best.n:,} comments."


def _against_cem(
    board: Board, entries: leaderboard_charts.Entries, everyone: Sequence[Standing]
) -> Blocks:
    if not board.has_levels:
        yield Only(("page",), ["CEM needs levels, in the gold file and in a submission."])
        return
    others = [name for name in (*LEVEL_METRICS, "f1") if name != "cem"]
    figures = [
        Figure(
            f"CEM and {SCORECARD[other].title}",
            partial(leaderboard_charts.scatter, entries, "cem", other, legend=place < 2),
        )
        for place, other in enumerate(others)
    ]
    yield from (Row(figures[start : start + 2]) for start in range(0, len(figures), 2))
    yield _standings("Every run, on levels", everyone, LEVEL_METRICS)


def _hardest(board: Board, metric: str) -> Blocks:
    frame = board.hardest(metric)
    if frame.empty:
        yield "No run missed any comment."
    wrong = "level" if metric in LEVEL_METRICS else "answer to toxic (1) or not (0)"
    note = f"How many of all the runs gave the wrong {wrong}. Rows count from 0."
    table = partial(Table, "Most often missed", note=note, headings=_HARDEST)
    yield Only(("page",), [table(frame)])
    yield Only(("terminal",), [table(frame.drop(columns="comment", errors="ignore"))])


def _standings(title: str, ranking: Sequence[Standing], metrics: Collection[str]) -> Table:
    """Each figure as text, with its interval or its reason. The download has the numbers."""

    def who(each: Standing) -> dict[str, object]:
        return {"Rank": each.rank, "Team": each.entry.team, "Run": each.entry.name}

    texts = pd.DataFrame(
        who(each)
        | {SCORECARD[name].title: each.metrics[name].text() for name in metrics}
        | {"n": len(each.entry.flagged)}
        for each in ranking
    )
    numbers = pd.DataFrame(
        who(each) | {"Metric": SCORECARD[name].title, **_cells(found)}
        for each in ranking
        for name, found in each.metrics.items()
    )
    whole = {"Rank": "Int64"}
    return Table(title, texts.astype(whole), download=lambda: numbers.astype(whole))


def _cells(found: Estimate) -> dict[str, object]:
    ends = {"Low": found.low, "High": found.high}
    return {"Value": found.value, **ends, "n": found.n, "Note": found.reason or ""}


def _to_json(metrics: Metrics) -> dict[str, Any]:
    return {name: found.to_json() for name, found in metrics.items()}
