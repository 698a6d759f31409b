"""A finding's table or figure as a LaTeX float that fits a two-column page."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from string import ascii_lowercase

import pandas as pd

from cctk.findings.document import Table
from cctk.formats import latex

# Widths are in characters of the tables' type, on A4 with margins of 2.5 cm.
_COLUMN, _PAGE, _GAP = 51, 106, 1.9
_NARROWEST_TEXT = 14
_LONGEST_WORD = 14
_MOST_LINES = 44

_VALUE = r"[+−-]?[0-9][0-9,]*(?:\.[0-9]+)?"
_ESTIMATE = re.compile(rf"({_VALUE})(?:( \[{_VALUE}, {_VALUE}\])(.*)|( \(no interval.*))?")
_WORDS_FOR_A_NUMBER = re.compile(r"(undefined):?( .*)|p [=<] \S+|–|")
_SMALL_P = re.compile(r"(?<=\bp [=<] )(\d(?:\.\d+)?)e-0?(\d+)")


def text(plain: str) -> str:
    """Escaped, with places to break a long word, and small p-values as powers of ten."""
    pieces = _SMALL_P.split(re.sub(r"(?<=[ (\[])-(?=\d)", "−", latex.printable(plain)))
    said = _breakable(pieces[0])
    for value, power, rest in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        said += rf"${value}\times10^{{-{power}}}${_breakable(rest)}"
    return re.sub(r"\b([np]) = ", r"\1~=~", said)


def cells(table: Table) -> list[list[str]]:
    """The headings and then the rows, as they are printed."""
    frame, columns = table.flat, []
    for place, heading in enumerate(frame.columns):
        column = frame.iloc[:, place]
        digits = 3 if pd.api.types.is_float_dtype(column) else 0
        is_number = pd.api.types.is_numeric_dtype(column)
        shown = [
            "–" if pd.isna(cell) else f"{cell:z,.{digits}f}" if is_number else str(cell)
            for cell in column
        ]
        if any(shown):
            columns.append([str(heading), *shown])
    return [[latex.printable(cell).strip() for cell in row] for row in zip(*columns, strict=True)]


def figure(name: str, title: str, note: str) -> str:
    picture = r"\includegraphics[width=\linewidth,height=0.7\textheight,keepaspectratio]"
    caption = [rf"\caption{{{_caption(title, note)}}}", rf"\label{{fig:{name}}}"]
    return _float("figure", [f"{picture}{{figures/{name}.pdf}}", *caption])


def table(name: str, rows: list[list[str]], title: str, note: str) -> str:
    """One float, or several where a page is too narrow or too short for it."""
    floats: list[str] = []
    for wide in _by_width(rows):
        for part in _by_height(wide):
            if floats:
                caption = [r"\ContinuedFloat", rf"\caption{{{_caption(title, 'Continued.')}}}"]
            else:
                caption = [rf"\caption{{{_caption(title, note)}}}", rf"\label{{tab:{name}}}"]
            floats.append(_tabular(part, caption))
    return "".join(floats)


@dataclass(frozen=True)
class _Column:
    heading: str
    cells: tuple[str, ...]
    is_numeric: bool

    @property
    def estimates(self) -> list[re.Match[str]]:
        return [found for cell in self.cells if (found := _ESTIMATE.fullmatch(cell))]

    @property
    def interval(self) -> int:
        """The width of what follows its values: intervals, and the marks of notes."""
        return max(len(each[2] or "") + bool(each[3] or each[4]) for each in self.estimates)

    @property
    def digits(self) -> tuple[int, int]:
        """Before the decimal point, and after it."""
        parts = [each[1].partition(".") for each in self.estimates]
        return max(len(each[0]) for each in parts), max(len(each[2]) for each in parts)

    @property
    def natural(self) -> float:
        """Its width where no cell is wrapped. A heading may be."""
        if self.is_numeric:
            words = [
                len(cell) if cell.startswith("p ") else 10
                for cell in self.cells
                if cell[:1].isalpha()
            ]
            inside = max([sum(self.digits) + 1 + 0.85 * self.interval, *words])
        else:
            inside = max(len(latex.spelled(cell)) for cell in self.cells)
        return max(inside, *(min(len(word), _LONGEST_WORD) for word in self.heading.split(" ")))


def _columns(rows: list[list[str]]) -> list[_Column]:
    """The first names the rows, so it is text even where the names are numbers."""
    found = []
    for place, (heading, *own) in enumerate(zip(*rows, strict=True)):
        others = [cell for cell in own if not _ESTIMATE.fullmatch(cell)]
        is_numeric = len(others) < len(own) and all(map(_WORDS_FOR_A_NUMBER.fullmatch, others))
        found.append(_Column(heading, tuple(own), is_numeric and place > 0))
    return found


def _widths(columns: list[_Column], room: float) -> list[float]:
    """Each column's, with the widest texts narrowed until all fit, if they can."""
    natural = [each.natural for each in columns]
    for most in range(_PAGE, _NARROWEST_TEXT - 1, -1):
        widths = [
            width if each.is_numeric else min(width, most)
            for each, width in zip(columns, natural, strict=True)
        ]
        if _total(widths) <= room:
            break
    return widths


def _total(widths: list[float]) -> float:
    return sum(widths) + _GAP * (len(widths) - 1)


def _layout(rows: list[list[str]]) -> tuple[list[_Column], list[float], int]:
    """One column of the page where that wraps no text to over two lines, or else both."""
    columns = _columns(rows)
    widths = _widths(columns, _COLUMN)
    wraps_little = all(of.natural <= 1.8 * width for of, width in zip(columns, widths, strict=True))
    if _total(widths) <= _COLUMN and wraps_little:
        return columns, widths, _COLUMN
    return columns, _widths(columns, _PAGE), _PAGE


def _by_width(rows: list[list[str]]) -> Iterator[list[list[str]]]:
    """Each part repeats the first column."""
    end = len(rows[0])
    while end > 2 and _total(_layout([row[:end] for row in rows])[1]) > 1.05 * _PAGE:
        end -= 1
    yield [row[:end] for row in rows]
    if end < len(rows[0]):
        yield from _by_width([[row[0], *row[end:]] for row in rows])


def _by_height(rows: list[list[str]]) -> Iterator[list[list[str]]]:
    """Each part repeats the headings."""
    columns, widths, _ = _layout(rows)
    part: list[list[str]] = []
    lines = 0.0
    for row in rows[1:]:
        own = zip(row, columns, widths, strict=True)
        tall = max(-(-len(latex.spelled(cell)) // w) for cell, of, w in own if not of.is_numeric)
        if part and lines + tall > _MOST_LINES:
            yield [rows[0], *part]
            part, lines = [], 0
        part.append(row)
        lines += max(tall, 1)
    yield [rows[0], *part]


def _tabular(rows: list[list[str]], caption: list[str]) -> str:
    columns, widths, room = _layout(rows)
    notes: dict[str, str] = {}
    kinds, set_columns = [], []
    for column, width in zip(columns, widths, strict=True):
        lines = textwrap.wrap(column.heading, round(width) + 1) if column.heading else [""]
        if column.is_numeric:
            span = 2 if column.interval else 1
            kinds.append("D{{.}}{{.}}{{{}.{}}}".format(*column.digits) + "@{}l" * (span - 1))
            heading = rf"\multicolumn{{{span}}}{{c}}{{{_stacked(lines, 'c')}}}"
            set_columns.append([heading, *(_number(cell, span, notes) for cell in column.cells)])
        else:
            wrapped = rf">{{\raggedright\arraybackslash}}p{{{width / room:.2f}\linewidth}}"
            kinds.append("l" if width >= column.natural else wrapped)
            set_columns.append([_stacked(lines, "l"), *map(text, column.cells)])
    heading, *body = (" & ".join(row) + r" \\" for row in zip(*set_columns, strict=True))
    tabular = [rf"\cctkfit{{\begin{{tabular}}{{@{{}}{' '.join(kinds)}@{{}}}}", r"\toprule", heading]
    tabular += [r"\midrule", *body, r"\bottomrule", r"\end{tabular}}"]
    tabular += [rf"\cctknote{{{mark}}}{{{text(note)}}}" for note, mark in notes.items()]
    return _float("table" if room == _COLUMN else "table*", [*tabular, *caption])


def _number(cell: str, span: int, notes: dict[str, str]) -> str:
    """A reason or a caveat becomes a note under the table."""

    def marked(note: str | None) -> str:
        if not note:
            return ""
        note = re.sub(r"^ \((.*)\)", r"\1", note).strip(" ,")
        rounds, place = divmod(len(notes), len(ascii_lowercase))
        mark = notes.setdefault(
            f"{note[0].upper()}{note[1:]}.", ascii_lowercase[place] * (rounds + 1)
        )
        return rf"\textsuperscript{{{mark}}}"

    if found := _ESTIMATE.fullmatch(cell):
        value = found[1].replace("−", "-").replace(",", "{,}")
        rest = text((found[2] or "").strip().replace("-", "−")) + marked(found[3] or found[4])
        return value if span == 1 else f"{value} & {'~' if found[2] else ''}{rest}"
    words = _WORDS_FOR_A_NUMBER.fullmatch(cell)
    shown = words[1] + marked(words[2]) if words and words[1] else text(cell)
    return rf"\multicolumn{{{span}}}{{c}}{{{shown}}}"


def _stacked(lines: list[str], side: str) -> str:
    joined = r"\\".join(map(text, lines))
    return rf"\cctkstack{{{side}}}{{{joined}}}" if len(lines) > 1 else joined


def _caption(title: str, note: str) -> str:
    return text(f"{title}{'' if title.endswith(('?', '.')) else '.'} {note}".strip())


def _float(kind: str, lines: list[str]) -> str:
    return "\n".join([rf"\begin{{{kind}}}[tbp]", r"\centering", *lines, rf"\end{{{kind}}}", ""])


def _breakable(plain: str) -> str:
    def word(found: str) -> str:
        if len(latex.spelled(found)) <= _LONGEST_WORD + 4:
            return latex.escape(found)
        return r"\allowbreak{}".join(
            latex.escape(found[at : at + 4]) for at in range(0, len(found), 4)
        )

    return " ".join(map(word, plain.split(" ")))
