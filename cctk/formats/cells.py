"""Keeping text from being run as a formula when a spreadsheet opens a CSV file.

Text that starts, after any spaces, with `=`, `+`, `-`, `@`, a tab or a line break gets an
apostrophe in front. So does text that would look escaped already, which makes the escape exactly
reversible. A negative number is no formula, and stays a number.
"""

import re

import pandas as pd

_RISKY = r"'* *[=+\-@\t\r\n]"
_NEGATIVE_NUMBER = r"-[0-9]*[.,]?[0-9]+(?:[eE][+-]?[0-9]+)?"
_ESCAPED = f"'{_RISKY}"


def escape_cell(text: str) -> str:
    is_risky = re.match(_RISKY, text) and not re.fullmatch(_NEGATIVE_NUMBER, text)
    return f"'{text}" if is_risky else text


def unescape_cell(text: str) -> str:
    return text[1:] if re.match(_ESCAPED, text) else text


def escape_column(cells: pd.Series) -> pd.Series:
    risky = _needs_escape(cells)
    return cells.mask(risky, "'" + cells) if risky.any() else cells


def unescape_column(cells: pd.Series) -> pd.Series:
    """Only if every risky cell is escaped, as in our exports. Else the apostrophes are text."""
    escaped = cells.str.match(_ESCAPED)
    if escaped.any() and escaped.equals(_needs_escape(cells)):
        return cells.mask(escaped, cells.str[1:])
    return cells


def _needs_escape(cells: pd.Series) -> pd.Series:
    return cells.str.match(_RISKY) & ~cells.str.fullmatch(_NEGATIVE_NUMBER)
