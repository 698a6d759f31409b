"""The doubt that a file's first row is not a header."""

from collections.abc import Iterator, Sequence

from cctk.formats import roles, values
from cctk.formats.faults import listed
from cctk.formats.readings.reading import Doubt
from cctk.formats.sheet import Sheet

SAYS = "There is no header, so the columns are numbered."

_ROWS = 200


def doubts(sheets: Sequence[Sheet], mapping: Sequence[tuple[str, str]]) -> Iterator[Doubt]:
    for sheet in sheets:
        is_named = set(roles.assign(sheet, mapping).values()) - {roles.EXTRA}
        if sheet.unit == "row" and not is_named and _reads_like_a_row(sheet):
            says = (
                f"{sheet.name} seems to have no header: it starts with {listed(sheet.cells, 4)}. "
                "Add a row of column names, or read it without one (--no-header)."
            )
            yield Doubt("header", says, sheet.name)


def _reads_like_a_row(sheet: Sheet) -> bool:
    """Whether most headers are like the cells under them: a number, a value, or a sentence."""
    alike = 0
    for name in sheet.cells:
        cells = [cell for cell in sheet.cells[name].head(_ROWS) if cell]
        if isinstance(values.key(name), float):
            alike += any(isinstance(values.key(cell), float) for cell in cells)
        elif len(name.split()) > 2:
            alike += 2 * sum(len(cell.split()) > 2 for cell in set(cells)) > len(cells)
        elif len(name) > 3 and any(map(str.isdigit, name)):  # An id, as long as those below.
            alike += len(name) in map(len, cells)
        else:
            alike += name in cells
    return 2 * alike > len(sheet.cells.columns)
