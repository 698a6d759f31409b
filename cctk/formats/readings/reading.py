"""Ways to read an import's files. A reading is one answer to each question that they raise."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from cctk.errors import InputError
from cctk.formats.import_options import Pairs, ReadOptions

Topic = Literal["header", "text", "parent", "layout", "scale", "arm", "people"]


@dataclass(frozen=True)
class Doubt:
    """Why the files were not read as they stand. It names no option, so a page can show it."""

    topic: Topic
    says: str
    file: str = ""
    columns: tuple[str, ...] = ()


@dataclass(frozen=True)
class Reading:
    says: str
    """What the files would mean. It names no option."""
    options: ReadOptions
    """All that choose it, with those that were given."""
    columns: tuple[str, ...] = ()
    """Those that `says` is about."""


class UnclearError(InputError):
    """The files could mean several things. `readings` has them, the likeliest first."""

    def __init__(
        self,
        causes: Sequence[str],
        readings: Sequence[Reading],
        lead: str = "Nothing was imported. Run it again with the options that are right:",
        spell: Callable[[ReadOptions], str] = lambda options: shlex.join(options.arguments()),
    ) -> None:
        self.causes, self.readings = list(causes), list(readings)
        lines = [*causes, lead]
        for number, reading in enumerate(readings, start=1):
            lines += [f"{number}. {reading.says}", f"   {spell(reading.options)}"]
        super().__init__("\n".join(lines))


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


@dataclass(frozen=True)
class Question:
    doubt: Doubt
    answers: Sequence[Answer]
    is_settled: bool = False
    """Whether the only answer is taken unasked. The doubt then says so, as a warning."""
