"""A way to read an import's files, a doubt about the plain way, and the refusal that has both."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from cctk.errors import InputError
from cctk.formats.import_options import ReadOptions

Topic = Literal["header", "text", "parent", "layout", "scale", "arm", "people"]


@dataclass(frozen=True)
class Doubt:
    """Why the files were not read as they stand. It names no option, so a page can show it."""

    topic: Topic
    says: str
    file: str = ""
    columns: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Doubt":
        return cls(**{**stored, "columns": tuple(stored["columns"])})


@dataclass(frozen=True)
class Reading:
    says: str
    """What the files would mean. It names no option."""
    options: ReadOptions
    """All that choose it, with those that were given."""
    columns: tuple[str, ...] = ()
    """Those that `says` is about."""

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Reading":
        options = ReadOptions.from_json(stored["options"])
        return cls(stored["says"], options, tuple(stored["columns"]))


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
