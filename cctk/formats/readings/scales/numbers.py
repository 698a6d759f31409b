"""Ratings that are numbers, but perhaps not this study's codes."""

from collections import Counter
from collections.abc import Iterator

from cctk.formats import values
from cctk.formats.faults import listed, quoted
from cctk.formats.readings.question import Answer, Question
from cctk.formats.readings.reading import Doubt
from cctk.formats.readings.scales.shared import MOST_POINTS, doubt_at, question_of, starts
from cctk.formats.readings.view import View
from cctk.formats.sheet import plain_name
from cctk.formats.table import Table

_NO_ANSWER_FROM = 77
"""Surveys write 77, 88 or 99 for an answer that is missing."""
_ENOUGH_TO_MISS_A_CODE = 30


def zero_or_one(table: Table, view: View) -> Question:
    columns = tuple(table.of_kind("code"))
    says = (
        f"{table.name}, column {quoted(columns[0])}: the ratings are all 0 or 1, so 1 could mean "
        "toxic, or be this study's code 1. Say which (--scale binary or --scale codes)."
    )
    answers = [Answer("1 is toxic and 0 is not.", 1, settings={"scale": "binary"})]
    return Question(Doubt("scale", says, table.name, columns), [*answers, _our_codes(view, 0.2)])


def own_numbers(tally: Counter[str], view: View) -> Question | None:
    if view.scale or any(map(view.meanings.is_recoded, tally)):
        return None
    numbers = sorted({key for cell in tally if isinstance(key := values.key(cell), float)})
    if not numbers or not all(number.is_integer() for number in numbers):
        return None
    found, codes = [int(number) for number in numbers], view.scheme.raw_codes
    strays = [number for number in found if number not in codes]
    holds = (
        f"{', '.join(map(str, found))}"
        if len(found) <= MOST_POINTS
        else f"{found[0]} to {found[-1]}"
    )
    if strays:
        adjoins = codes[0] - 1 <= strays[0] <= codes[-1] + 1
        stray = next(cell for cell in tally if values.key(cell) == strays[0])
        is_odd_one = len(strays) == 1 and (codes[0] in found or tally[stray] == 1)
        if len(found) == 1 or (is_odd_one and not adjoins):
            return None  # A slip, which is reported with its row.
        cause = f"is not a code of this study ({', '.join(map(str, codes))})"
        doubt = doubt_at(
            view, stray, f"{cause}. The ratings are {holds}, like a scale of their own."
        )
        return question_of(view, doubt, list(_spans(found)) if view.may_choose_scale else [])
    if found[0] == codes[0] or not _misses_lowest(found, tally, view):
        return None
    lowest = view.scheme.codes[0]
    table = next(table for table in view.tables if table.has_ratings)
    says = (
        f"{table.name}: the ratings are {holds}, and never {lowest.code}, which is this study's "
        f"{quoted(lowest.name)}. They may be on a scale of their own."
    )
    doubt = Doubt("scale", says, table.name, tuple(table.of_kind("code", "count")))
    answers = list(_spans(found)) if view.may_choose_scale else []
    return Question(doubt, [*answers, _our_codes(view, 0.4)])


def _misses_lowest(found: list[int], tally: Counter[str], view: View) -> bool:
    """Whether the lowest code's absence suggests another scale, and is not just chance."""
    if any(isinstance(values.key(cell), str) for cell in tally) or view.scheme.raw_codes[0] != 0:
        return False
    headers = [plain_name(name) for table in view.tables for name in table.of_kind("code")]
    is_export = any("rating_source" in table.cells for table in view.tables)
    if is_export or any(role.startswith("count") for role, _ in view.files.given.map):
        return False
    is_named_code = bool(headers) and all(name.startswith(("code", "toxcode")) for name in headers)
    if tally.total() >= _ENOUGH_TO_MISS_A_CODE:
        return True
    return found[0] == 1 and len(found) > (2 if is_named_code else 1)


def _spans(found: list[int]) -> Iterator[Answer]:
    points = [number for number in found if abs(number) < _NO_ANSWER_FROM]
    if not (len(points) > 1 and points[-1] - points[0] < MOST_POINTS):
        points = found
    gaps = tuple((str(number), "") for number in found if number not in points)
    skipped = f" {listed(number for number, _ in gaps)} is no rating." if gaps else ""
    low, high = min(points[0], 1), points[-1]
    is_falling = -low > high  # As in 1, 0, -1, -2, -3, where the negative end is the harsh one.
    if high - low >= 10 * MOST_POINTS:
        return
    for start, weight in starts(low, high):
        says = f"The scale is {low} to {high}, and toxic from {start} up.{skipped}"
        settings = {"scale": f"{low}-{high}", "toxic_from": start}
        yield Answer(says, weight * (0.3 if is_falling else 1), {}, gaps, settings)
    turned = tuple((str(number), str(high - number)) for number in reversed(points))
    for start, weight in starts(0, high - low) if len(points) <= MOST_POINTS else ():
        says = f"The scale is {low} to {high}, and toxic from {high - start} down.{skipped}"
        weight = (1 if high - start == -1 else weight / 2) if is_falling else weight / 8
        settings = {"scale": f"0-{high - low}", "toxic_from": start}
        yield Answer(says, weight, {}, turned + gaps, settings)


def _our_codes(view: View, weight: float) -> Answer:
    meant = ", ".join(f"{code.code} is {code.name}" for code in view.scheme.codes)
    return Answer(f"They are this study's codes: {meant}.", weight, settings={"scale": "codes"})
