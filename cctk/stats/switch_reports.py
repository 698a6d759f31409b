"""The switch report: whether context moved labels and scores by more than noise would."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy

from cctk.schemes.scheme import CONTEXT, NO_CONTEXT, Arm, Scheme
from cctk.stats import labels, noise
from cctk.stats.between import NOT_IN_BOTH
from cctk.stats.estimate import Estimate
from cctk.stats.labels import Floats
from cctk.stats.rated import Integers, RatedArm
from cctk.stats.shift import Shift, mean_shift

NOT_COMPARED = "no comment has a label in both arms"


@dataclass(frozen=True)
class SwitchReport:
    table: Integers
    """Comments by their label without context (rows) and with it (columns), non-toxic first."""
    by_ratings: Integers
    """The same by the ratings alone, with no imported or adjudicated label. `noise` is for this."""
    noise: dict[str, Estimate]
    """The switches to expect if context did nothing: `switched`, `up` and `down`."""
    shift: Shift
    p_values: Floats
    """For each comment, the exact two-sided p-value of its shift, or NaN."""
    uneven: int
    """Compared comments that have more ratings in one arm than in the other."""
    given: int
    """Compared comments with a label that their ratings would not give."""

    @property
    def compared(self) -> int:
        return int(self.table.sum())

    @property
    def up(self) -> int:
        return int(self.table[0, 1])

    @property
    def down(self) -> int:
        return int(self.table[1, 0])

    @property
    def switched(self) -> int:
        return self.up + self.down

    @property
    def mcnemar_p(self) -> float | None:
        return mcnemar_p(self.up, self.down) if self.compared else None

    @property
    def follows_ratings(self) -> bool:
        """Whether the counts of labels are those that the ratings give."""
        return np.array_equal(self.table, self.by_ratings)

    @property
    def of_ratings(self) -> "SwitchReport":
        """The report whose counts can be held against the noise floor."""
        return replace(self, table=self.by_ratings, given=0)

    @property
    def observed(self) -> dict[str, int]:
        """By the keys of `noise`."""
        return {"switched": self.switched, "up": self.up, "down": self.down}

    def to_json(self) -> dict[str, Any]:
        return {
            "compared": self.compared,
            "switched": self.switched,
            "up": self.up,
            "down": self.down,
            "mcnemar_p": self.mcnemar_p,
            "expected_from_noise": self.noise["switched"].to_json(),
            "expected_up_from_noise": self.noise["up"].to_json(),
            "expected_down_from_noise": self.noise["down"].to_json(),
            "by_ratings": {"compared": self.of_ratings.compared} | self.of_ratings.observed,
            "mean_shift": self.shift.mean.to_json(),
            "people_in_both_arms": self.shift.people_in_both,
            "shift_ignores_annotators": list(self.shift.ignores_annotators),
        } | ({} if self.compared else {"reason": NOT_COMPARED})


def mcnemar_p(up: int, down: int) -> float:
    """McNemar's exact test of whether up and down are equally likely."""
    return min(1.0, 2 * float(scipy.special.bdtr(min(up, down), up + down, 0.5)))


def switch_report(arms: Mapping[Arm, RatedArm], scheme: Scheme) -> SwitchReport:
    plain, context = arms[NO_CONTEXT], arms[CONTEXT]
    cells = 2 * plain.labels + context.labels
    compared = ~np.isnan(cells)
    rated = (plain.sizes > 0) & (context.sizes > 0)
    derived = 2 * labels.labels(plain.counts, scheme) + labels.labels(context.counts, scheme)

    p_values = np.full(len(cells), np.nan)
    found = noise.chances(plain.counts[rated], context.counts[rated], scheme)
    if found and rated.any():
        p_values[rated] = found.p_values
        by_kind = {"switched": found.up + found.down, "up": found.up, "down": found.down}
        floor = {kind: noise.expected_count(chance) for kind, chance in by_kind.items()}
    else:
        reason = NOT_IN_BOTH if found else "too many codes and ratings a comment to list every deal"
        floor = dict.fromkeys(("switched", "up", "down"), Estimate.undefined(reason))

    return SwitchReport(
        table=_two_by_two(cells[compared]),
        by_ratings=_two_by_two(derived[rated]),
        noise=floor,
        shift=mean_shift(arms, scheme),
        p_values=p_values,
        uneven=int((rated & (plain.sizes != context.sizes)).sum()),
        given=int((compared & (cells != derived)).sum()),
    )


def _two_by_two(cells: Floats) -> Integers:
    """Each cell is twice a comment's label without context, plus its label with it."""
    return np.bincount(cells.astype(np.int64), minlength=4).reshape(2, 2)
