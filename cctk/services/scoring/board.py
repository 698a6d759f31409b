"""Entries judged against gold labels: the ranking, the features, and the hardest comments."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cctk.errors import InputError
from cctk.formats.gold import Gold
from cctk.services.scoring.entries import Entry
from cctk.stats import scorecard
from cctk.stats.estimate import Estimate
from cctk.stats.metrics import LEVEL_METRICS
from cctk.stats.scorecard import SCORECARD

HARDEST = 20

Metrics = Mapping[str, Estimate]


@dataclass(frozen=True)
class Standing:
    entry: Entry
    metrics: Metrics
    rank: int | None
    """Equal values share one. None where the metric is undefined."""


@dataclass(frozen=True)
class Board:
    gold: Gold
    entries: Sequence[Entry]

    @cached_property
    def metrics(self) -> dict[str, Metrics]:
        everything = np.ones(len(self.gold.labels), dtype=bool)
        return {entry.name: self._measure(entry, everything) for entry in self.entries}

    @property
    def warnings(self) -> list[str]:
        of_entries = (warning for entry in self.entries for warning in entry.warnings)
        return list(dict.fromkeys([*self.gold.warnings, *of_entries]))

    @property
    def has_levels(self) -> bool:
        return any(metrics["cem"].value is not None for metrics in self.metrics.values())

    def ranking(self, metric: str, *, teams: bool = False) -> list[Standing]:
        """Every entry, or each team's best, from the best down."""
        if metric not in SCORECARD:
            raise InputError(f'"{metric}" is not a metric. Use one of {", ".join(SCORECARD)}.')
        sign = 1 if SCORECARD[metric].lower_is_better else -1

        def cost(entry: Entry) -> float:
            value = self.metrics[entry.name][metric].value
            return np.inf if value is None else sign * round(value, 12)

        ordered = sorted(self.entries, key=cost)
        if teams:
            best = {entry.team: entry for entry in reversed(ordered)}
            ordered = [entry for entry in ordered if best[entry.team] is entry]
        costs = list(map(cost, ordered))
        return [
            Standing(
                entry, self.metrics[entry.name], costs.index(own) + 1 if own < np.inf else None
            )
            for entry, own in zip(ordered, costs, strict=True)
        ]

    def by_feature(self, entry: Entry) -> dict[str, Metrics]:
        """The entry's metrics on the comments that have each feature."""
        features = self.gold.features
        return {name: self._measure(entry, features[name].to_numpy()) for name in features}

    def hardest(self, metric: str) -> pd.DataFrame:
        """The comments that most entries get wrong: in level or in label, as the metric is."""
        gold: NDArray[Any] = self.gold.labels
        answers: list[NDArray[Any]] = [entry.flagged for entry in self.entries]
        if metric in LEVEL_METRICS and self.gold.levels is not None and self.has_levels:
            gold = self.gold.levels
            answers = [entry.levels for entry in self.entries if entry.levels is not None]
        table = pd.DataFrame({"row": range(len(gold)), "gold": gold.astype(int)})
        table["missed_by"] = np.sum([answer != gold for answer in answers], axis=0)
        table["of"] = len(answers)
        table = table[table["missed_by"] > 0].nlargest(HARDEST, "missed_by")
        marks = self.gold.features
        if not marks.empty:
            table["features"] = [", ".join(marks.columns[marks.iloc[row]]) for row in table.index]
        if texts := self.gold.texts:
            table["comment"] = [texts[row] for row in table.index]
        return table

    def _measure(self, entry: Entry, rows: NDArray[np.bool_]) -> Metrics:
        gold = self.gold
        if not rows.any():
            return dict.fromkeys(SCORECARD, Estimate.undefined("no comment has this feature"))
        metrics = scorecard.detection(gold.labels[rows], entry.flagged[rows])
        if gold.levels is None or entry.levels is None:
            lacking = "the gold file" if gold.levels is None else "this entry"
            reason = Estimate.undefined(f"{lacking} has no levels", int(rows.sum()))
            return metrics | dict.fromkeys(LEVEL_METRICS, reason)
        codes = gold.scheme.raw_codes
        return metrics | scorecard.grading(gold.levels[rows], entry.levels[rows], codes)
