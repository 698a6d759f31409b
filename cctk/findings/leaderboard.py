"""A leaderboard as tables."""

from collections.abc import Iterable, Sequence

import pandas as pd

from cctk.services.scoring.board import Board, Standing
from cctk.stats.estimate import Estimate
from cctk.stats.scorecard import SCORECARD


def standings(ranking: Sequence[Standing], metrics: Iterable[str]) -> pd.DataFrame:
    """Each figure as text, with its interval or its reason."""
    shown = list(metrics)
    table = pd.DataFrame(
        {"Rank": each.rank, "Team": each.entry.team, "Run": each.entry.name}
        | {SCORECARD[name].title: each.metrics[name].text() for name in shown}
        | {"n": len(each.entry.flagged)}
        for each in ranking
    )
    return table.astype({"Rank": "Int64"})


def figures(ranking: Sequence[Standing]) -> pd.DataFrame:
    """One row a figure, as numbers."""
    return pd.DataFrame(
        {"Rank": each.rank, "Team": each.entry.team, "Run": each.entry.name}
        | {"Metric": SCORECARD[name].title, **_cells(found)}
        for each in ranking
        for name, found in each.metrics.items()
    ).astype({"Rank": "Int64"})


def by_feature(board: Board, ranking: Sequence[Standing], metric: str) -> pd.DataFrame:
    return pd.DataFrame(
        {"Feature": feature, "Run": each.entry.name, **_cells(measured[metric])}
        for each in ranking
        for feature, measured in board.by_feature(each.entry).items()
    ).astype(dict.fromkeys(("Value", "Low", "High"), float))


def hardest(board: Board, metric: str) -> pd.DataFrame:
    return board.hardest(metric).rename(columns=lambda name: name.replace("_", " ").capitalize())


def _cells(found: Estimate) -> dict[str, object]:
    ends = {"Low": found.low, "High": found.high}
    return {"Value": found.value, **ends, "n": found.n, "Note": found.reason or ""}
