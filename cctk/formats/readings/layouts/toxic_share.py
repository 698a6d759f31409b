"""The share of a comment's raters who said toxic, beside how many they were."""

from collections.abc import Iterator

from cctk.formats.faults import Faults, quoted
from cctk.formats.ratings import votes
from cctk.formats.readings import words
from cctk.formats.readings.column_profiles import Column
from cctk.formats.readings.question import Answer
from cctk.formats.readings.view import View
from cctk.formats.sheet import Sheet
from cctk.formats.table import Table

_MOST_COLUMNS = 12
_MOST_RATERS = 10_000


def offers(table: Table, view: View) -> Iterator[Answer]:
    named = view.number_of_raters(table)
    if table.of_kind("annotator") and not named:
        return
    free = view.free(table)
    shares = sorted((c.name for c in free if _holds_shares(c)), key=_hint, reverse=True)
    counts = [
        c.name for c in free if c.holds_counts and 1 < max(c.numbers, default=0) < _MOST_RATERS
    ]
    counts.sort(key=words.names_count, reverse=True)
    counts = [named] if named else counts
    for share in shares[:_MOST_COLUMNS]:
        for raters in counts[:_MOST_COLUMNS]:
            if _give_whole_votes(table, share, raters):
                weight = _hint(share) * (4 if words.names_count(raters) else 1)
                if set(words.tokens(share)) <= set(words.tokens(raters)):
                    weight *= 2
                if words.names_measure(raters) or words.names_id(raters):
                    weight /= 20
                says = (
                    f"{quoted(share)} is the share of raters who said toxic, and {quoted(raters)} "
                    "is how many they were."
                )
                yield Answer(says, weight, {share: "share", raters: "raters"})


def _holds_shares(column: Column) -> bool:
    if column.numbers:
        return column.numbers[0] >= 0 and column.numbers[-1] <= 1 and not column.holds_counts
    return bool(column.tally) and all(cell.endswith("%") for cell in column.tally)


def _hint(share: str) -> float:
    kinds = words.kinds_of_abuse(share)
    return 4 if kinds == {"toxi"} else 2 if kinds else 1.5


def _give_whole_votes(table: Table, share: str, raters: str) -> bool:
    cells, faults = table.sample[0][[share, raters]].head(300), Faults()
    roles = {share: "share", raters: "raters"}
    votes.read(Table(Sheet(table.name, cells, ""), roles, set(), None), faults)
    return faults.count <= len(cells) / 20
