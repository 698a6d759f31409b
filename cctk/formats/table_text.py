"""A table of results as CSV, Markdown or LaTeX, without its index."""

import re
from collections.abc import Callable

import pandas as pd

from cctk.formats import latex
from cctk.formats.cells import escape_cell


def to_csv(table: pd.DataFrame) -> str:
    def escape(cell: object) -> object:
        return escape_cell(cell) if isinstance(cell, str) else cell

    cells = table.astype(object).map(escape).rename(columns=escape)
    return cells.to_csv(index=False, lineterminator="\r\n")


def to_csv_file(table: pd.DataFrame) -> str:
    """For saving. Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark."""
    return "\ufeff" + to_csv(table)


def to_markdown(table: pd.DataFrame) -> str:
    header, *rows = _rows(table, lambda text: re.sub(r"[\\`*_\[\]<>|~&$]", r"\\\g<0>", text))
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def to_latex(table: pd.DataFrame) -> str:
    """A `tabular` that needs the booktabs package."""
    cells = _rows(table, latex.escape)
    header, *rows = (" & ".join(row) + r" \\" for row in cells)
    columns = "".join("r" if pd.api.types.is_numeric_dtype(kind) else "l" for kind in table.dtypes)
    start = [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule"]
    return "\n".join([*start, *rows, r"\bottomrule", r"\end{tabular}", ""])


WRITERS: dict[str, tuple[str, Callable[[pd.DataFrame], str]]] = {
    "CSV": ("csv", to_csv_file),
    "Markdown": ("md", to_markdown),
    "LaTeX": ("tex", to_latex),
}
"""Each format's file extension and writer, by its name."""


def _rows(table: pd.DataFrame, escape: Callable[[str], str]) -> list[list[str]]:
    def show(cell: object) -> str:
        text = f"{cell:z.4f}".rstrip("0").rstrip(".") if isinstance(cell, float) else str(cell)
        return escape(" ".join(text.split()))

    cells = table.astype(object).where(table.notna(), "").to_numpy()
    return [[show(cell) for cell in row] for row in [table.columns, *cells]]
