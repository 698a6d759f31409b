"""A doubt with its possible answers. A reading is one answer to each question that comes up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from cctk.formats.faults import listed
from cctk.formats.import_options import Pairs, ReadOptions
from cctk.formats.readings.reading import Doubt


@dataclass(frozen=True)
class Answer:
    says: str
    weight: float
    """How likely it is, against the other answers to its question."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """By column of the file in doubt."""
    recode: Pairs = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Other fields of the options."""
    is_sure: bool = False
    """Whether it fits so well that it is taken unasked, unless it has an `objection`."""
    objection: str | None = None

    def also(self, skipped: Pairs) -> "Answer":
        """With these values read as no rating."""
        if not skipped:
            return self
        says = f"{self.says} {listed(value for value, _ in skipped)} is no rating."
        return replace(self, says=says, recode=self.recode + skipped)

    def applied(self, options: ReadOptions, names: Mapping[str, str]) -> ReadOptions:
        """`names` says how an option must name each column."""
        mapping = tuple((role, names[column]) for column, role in self.roles.items())
        changed = replace(options, map=options.map + mapping, recode=options.recode + self.recode)
        return replace(changed, **self.settings)


@dataclass(frozen=True)
class Question:
    doubt: Doubt
    answers: Sequence[Answer]
    is_settled: bool = False
    """Whether the only answer is taken unasked. The doubt then says so, as a warning."""
