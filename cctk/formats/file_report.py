"""How one file of an import was understood."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from cctk.formats import values
from cctk.formats.faults import CellError
from cctk.formats.import_options import Scale
from cctk.formats.ratings.assembly import label_reader
from cctk.formats.ratings.codes import RatingCells
from cctk.formats.roles import Roles
from cctk.formats.table import Table

PREVIEW_ROWS = 8
_PREVIEW_LENGTH = 300
_MOST_VALUES = 120

Value = dict[str, str | int | None]


@dataclass
class FileReport:
    name: str
    format: str
    encoding: str | None
    rows: int
    roles: Roles
    preview: list[list[str]]
    """The first rows, with a cell for each column of `roles`."""
    scale: str | None = None
    values: list[Value] = field(default_factory=list)
    """Each `value` with its `kind` (rating, level or label), `code`, `meaning` and `count`."""

    @classmethod
    def of(cls, table: Table) -> "FileReport":
        sheet, head = table.sheet, table.cells.head(PREVIEW_ROWS).to_numpy()
        # A report is stored with its job, where personal data would outlast an erasure.
        hidden = table.cells.columns.isin(table.of_kind("person"))
        head = head[:0] if table.lists_people else head
        preview = [[cell[:_PREVIEW_LENGTH] for cell in row] for row in np.where(hidden, "…", head)]
        return cls(sheet.name, sheet.format, sheet.encoding, len(sheet.cells), table.roles, preview)

    def count(self, cells: RatingCells, scale: Scale | None) -> None:
        """Add the values of ratings, levels and labels. With no `scale`, ratings' are in doubt."""
        table, meanings = cells.table, cells.meanings

        def name(code: int) -> str:
            own = meanings.scheme.code(code)
            meaning = own.meaning.replace("non_", "not ")
            is_unclear = own.name == f"level {code}" or meanings.scheme.label_rule == "median"
            return f"{own.name} ({meaning})" if is_unclear and own.name != meaning else own.name

        self.scale = scale if cells.items else None
        read = partial(meanings.code, scale=scale) if scale else None
        self._add("rating", cells.tally, read, name)
        as_code = partial(meanings.code, scale="codes")
        self._add("level", _tally(table, "level"), as_code, lambda code: f"level: {name(code)}")
        names = ("not toxic", "toxic")
        self._add("label", _tally(table, "label"), label_reader(table, meanings), names.__getitem__)

    def facts(self) -> str:
        rows = f"{self.rows:,} row{'' if self.rows == 1 else 's'}"
        facts = [self.format, self.encoding, rows, self.scale and f"scale {self.scale}"]
        return ", ".join(filter(None, facts))

    def _add(
        self,
        kind: str,
        tally: Counter[str],
        read: Callable[[str], int | None] | None,
        name: Callable[[int], str],
    ) -> None:
        found: list[tuple[tuple[bool, int, float], Value]] = []
        for cell, count in tally.most_common(_MOST_VALUES):
            code, meaning = None, ""
            try:
                if read:
                    code = read(cell)
                    meaning = f"no {kind}" if code is None else name(code)
            except CellError:
                pass  # It is refused elsewhere, with its row.
            number = key if isinstance(key := values.key(cell), float) else 0
            value: Value = {"kind": kind, "value": cell[:_PREVIEW_LENGTH], "code": code}
            found.append(
                ((code is None, code or 0, number), value | {"meaning": meaning, "count": count})
            )
        self.values += [value for _, value in sorted(found, key=lambda pair: pair[0])]


def _tally(table: Table, kind: str) -> Counter[str]:
    tally: Counter[str] = Counter()
    for column in table.of_kind(kind):
        tally.update(table.cells[column].str.strip().value_counts().to_dict())
    del tally[""]
    return tally
