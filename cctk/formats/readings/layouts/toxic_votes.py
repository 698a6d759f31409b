"""How many of a comment's raters said toxic, beside how many they were."""

from collections.abc import Iterator

from cctk.formats.faults import quoted
from cctk.formats.readings import doubts, words
from cctk.formats.readings.question import Answer
from cctk.formats.readings.view import View
from cctk.formats.table import Table

_ROWS = 300
_MOST_COLUMNS = 12
_COUNTING = {"n", "num", "number", "of", "count", "total"}
_COUNTED = ("rater", "annotat", "worker", "coder", "judg", "vote", "rating", "response")


def offers(table: Table, view: View) -> Iterator[Answer]:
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
            if not (weight := _hint(column.name)):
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


def _hint(header: str) -> float:
    severity = words.severity(header)
    if severity is None:
        return 0 if words.names_id(header) else 0.5
    return 2 * words.abuse_weight(header) if severity > words.UNSURE else 0


def _is_part_of(table: Table, part: str, total: str) -> bool:
    votes, raters = doubts.counts(table.sample[0][[part, total]].head(_ROWS)).T
    return bool((votes <= raters).mean() >= 0.95 and (raters > 1).mean() > 0.5)
