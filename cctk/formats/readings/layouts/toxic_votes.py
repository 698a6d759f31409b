"""How many of a comment's raters said toxic, or what share, beside how many they were."""

from collections.abc import Iterator

from cctk.formats.faults import Faults, quoted
from cctk.formats.ratings import votes
from cctk.formats.readings import doubts, words
from cctk.formats.readings.column_profiles import Column
from cctk.formats.readings.reading import Answer
from cctk.formats.readings.view import View
from cctk.formats.sheet import Sheet
from cctk.formats.table import Table

_ROWS = 300
_MOST_COLUMNS = 12
_COUNTING = {"n", "num", "number", "of", "count", "total"}
_COUNTED = ("rater", "annotat", "worker", "coder", "judg", "vote", "rating", "response")
_MOST_RATERS = 10_000


def as_count(table: Table, view: View) -> Iterator[Answer]:
    named = view.number_of_raters(table)
    if table.of_kind("annotator") and not named:
        return
    counts = [
        column
        for column in view.free(table)
        if column.holds_counts and column.numbers and not words.names_measure(column.name)
    ]
    totals = [named] if named else [c.name for c in counts if _names_total(c.name)]
    for total in totals[:_MOST_COLUMNS]:
        for column in counts[:_MOST_COLUMNS]:
            if column.name in totals or not _is_part_of(table, column.name, total):
                continue
            if not (weight := _count_hint(column.name)):
                continue
            says = (
                f"{quoted(column.name)} is how many raters said toxic, out of {quoted(total)}. "
                "The others said that it is not."
            )
            roles = {column.name: "count:toxic", total: "raters"}
            # A column of 0 and 1 is more likely a label.
            yield Answer(says, weight / (8 if column.is_binary else 1), roles)


def _names_total(header: str) -> bool:
    """As `n`, `n_raters` and `total votes` do, and `n_sentences` and `toxic_votes` do not."""
    said = words.tokens(header)
    return bool(said) and all(word in _COUNTING or word.startswith(_COUNTED) for word in said)


def _count_hint(header: str) -> float:
    severity = words.severity(header)
    if severity is None:
        return 0 if words.names_id(header) else 0.5
    return 2 * words.abuse_weight(header) if severity > words.UNSURE else 0


def _is_part_of(table: Table, part: str, total: str) -> bool:
    votes, raters = doubts.counts(table.sample[0][[part, total]].head(_ROWS)).T
    return bool((votes <= raters).mean() >= 0.95 and (raters > 1).mean() > 0.5)


def as_share(table: Table, view: View) -> Iterator[Answer]:
    named = view.number_of_raters(table)
    if table.of_kind("annotator") and not named:
        return
    free = view.free(table)
    shares = sorted((c.name for c in free if _holds_shares(c)), key=_share_hint, reverse=True)
    counts = [
        c.name for c in free if c.holds_counts and 1 < max(c.numbers, default=0) < _MOST_RATERS
    ]
    counts.sort(key=words.names_count, reverse=True)
    counts = [named] if named else counts
    for share in shares[:_MOST_COLUMNS]:
        for raters in counts[:_MOST_COLUMNS]:
            if _give_whole_votes(table, share, raters):
                weight = _share_hint(share) * (4 if words.names_count(raters) else 1)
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


def _share_hint(share: str) -> float:
    kinds = words.kinds_of_abuse(share)
    return 4 if kinds == {"toxi"} else 2 if kinds else 1.5


def _give_whole_votes(table: Table, share: str, raters: str) -> bool:
    cells, faults = table.sample[0][[share, raters]].head(300), Faults()
    roles = {share: "share", raters: "raters"}
    votes.read(Table(Sheet(table.name, cells, ""), roles, set(), None), faults)
    return faults.count <= len(cells) / 20
