"""Questions about what the values of ratings and labels mean. A file's own scale stays whole."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from cctk.errors import InputError
from cctk.formats import values
from cctk.formats.faults import CellError, listed, quoted
from cctk.formats.import_options import Pairs
from cctk.formats.ratings.assembly import label_reader
from cctk.formats.ratings.codes import RatingCells
from cctk.formats.readings import words
from cctk.formats.readings.reading import Answer, Doubt, Question
from cctk.formats.readings.view import View
from cctk.formats.roles import EXTRA, of_kind
from cctk.formats.sheet import plain_name
from cctk.formats.table import Table
from cctk.schemes.scheme import Code

_MOST_POINTS = 11

_NO_ANSWER_FROM = 77
"""Surveys write 77, 88 or 99 for an answer that is missing."""
_ENOUGH_TO_MISS_A_CODE = 30
_NUMBERED = re.compile(r"\s*(-?\d+)\s*(?:[-–:=.)(,]|\s)\s*[^\W\d].*|.*[^\W\d]\s*\((-?\d+)\)\s*")


def which_scale(view: View) -> Question | None:
    tally: Counter[str] = Counter()
    for table, cells in zip(view.tables, view.cells, strict=True):
        if not cells.items:
            continue
        if question := _which_is_toxic(table, cells, view):
            return question
        if (scale := cells.scale(view.scale)) is None:
            return _zero_or_one(table, view)
        if scale == "codes" or not all(view.meanings.knows(cell, scale) for cell in cells.tally):
            tally.update(dict.fromkeys(of_kind(table.roles, "count").values(), 0))
            tally.update(cells.tally)
    tally = Counter({cell: n for cell, n in tally.items() if not values.is_missing(cell)})
    if not tally or len({values.key(cell) for cell in tally}) > 10 * _MOST_POINTS:
        return None
    return _own_words(tally, view) or _own_numbers(tally, view)


def which_labels(table: Table, view: View) -> Question | None:
    """A column of labels whose values are not 0 and 1."""
    name = table.column("label")
    if name is None or table.of_kind("level"):
        return None
    column, read = view.column(table, name), label_reader(table, view.meanings)
    try:
        for cell in column.tally:
            read(cell)
    except CellError:
        pass
    else:
        return None
    labels = sum(n for cell, n in column.tally.items() if values.key(cell) in (0.0, 1.0))
    is_slip = labels > 0.95 * column.tally.total()
    if is_slip or not (column.items or 1 < len(column.keys) <= _MOST_POINTS):
        return None
    answers = []
    if table.has_ratings:
        answers.append(Answer(f"{quoted(name)} is not read as a label.", 1, {name: EXTRA}))
    elif not column.items:
        for ranked, start, weight in _thresholds(_in_order(column.tally)):
            recode = tuple((cell, str(int(at >= start))) for at, cell in enumerate(ranked))
            says = f"The label is toxic where it is {listed(ranked[start:])}."
            answers.append(Answer(says, weight, {name: "label"}, recode))
    if not (name in table.mapped or table.has_ratings):
        says = f"{quoted(name)} holds ratings, and not labels."
        answers.append(Answer(says, 0.7 if len(column.keys) > 2 else 0.1, {name: "code"}))
    says = f"{table.name}: {quoted(name)} holds {listed(column.tally)}, and a label is 0 or 1."
    return Question(Doubt("scale", says, table.name, (name,)), answers)


def is_export(table: Table) -> bool:
    """Whether CCTK wrote it, so that it holds a study's own codes."""
    return "rating_source" in table.cells


def _which_is_toxic(table: Table, cells: RatingCells, view: View) -> Question | None:
    """Answers of yes and no to a question such as "acceptable?", where no is the toxic one."""
    columns, meanings = tuple(table.of_kind("code")), view.meanings
    if view.scale or not columns or not all(map(words.names_harmlessness, columns)):
        return None
    if cells.scale(None) not in ("binary", None) or any(map(meanings.is_recoded, cells.tally)):
        return None
    no, yes = meanings.code("0", "binary"), meanings.code("1", "binary")
    turned = tuple(
        (cell, str(no if meanings.code(cell, "binary") == yes else yes))
        for cell in cells.tally
        if not values.is_missing(cell)
    )
    says = (
        f"{table.name}: under {listed(columns)}, yes or 1 could mean that a comment is not toxic."
    )
    answers = [
        Answer("No or 0 is toxic, and yes or 1 is not.", 1, recode=turned),
        Answer("Yes or 1 is toxic, and no or 0 is not.", 0.2, settings={"scale": "binary"}),
    ]
    return Question(Doubt("scale", says, table.name, columns), answers)


def _zero_or_one(table: Table, view: View) -> Question:
    columns = tuple(table.of_kind("code"))
    says = (
        f"{table.name}, column {quoted(columns[0])}: the ratings are all 0 or 1, so 1 could mean "
        "toxic, or be this study's code 1. Say which (--scale binary or --scale codes)."
    )
    answers = [Answer("1 is toxic and 0 is not.", 1, settings={"scale": "binary"})]
    return Question(Doubt("scale", says, table.name, columns), [*answers, _our_codes(view, 0.2)])


def _own_numbers(tally: Counter[str], view: View) -> Question | None:
    if view.scale or any(map(view.meanings.is_recoded, tally)):
        return None
    numbers = sorted({key for cell in tally if isinstance(key := values.key(cell), float)})
    if not numbers or not all(number.is_integer() for number in numbers):
        return None
    found, codes = [int(number) for number in numbers], view.scheme.raw_codes
    strays = [number for number in found if number not in codes]
    is_few = len(found) <= _MOST_POINTS
    holds = ", ".join(map(str, found)) if is_few else f"{found[0]} to {found[-1]}"
    if strays:
        adjoins = codes[0] - 1 <= strays[0] <= codes[-1] + 1
        stray = next(cell for cell in tally if values.key(cell) == strays[0])
        is_odd_one = len(strays) == 1 and (codes[0] in found or tally[stray] == 1)
        if len(found) == 1 or (is_odd_one and not adjoins):
            return None  # A slip, which is reported with its row.
        cause = f"is not a code of this study ({', '.join(map(str, codes))})"
        cause += f". The ratings are {holds}, like a scale of their own."
        return _asked_at(view, stray, cause, list(_spans(found)) if view.may_choose_scale else [])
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
    has_export = any(map(is_export, view.tables))
    if has_export or any(role.startswith("count") for role, _ in view.files.given.map):
        return False
    is_named_code = bool(headers) and all(name.startswith(("code", "toxcode")) for name in headers)
    if tally.total() >= _ENOUGH_TO_MISS_A_CODE:
        return True
    return found[0] == 1 and len(found) > (2 if is_named_code else 1)


def _spans(found: list[int]) -> Iterator[Answer]:
    points = [number for number in found if abs(number) < _NO_ANSWER_FROM]
    if not (len(points) > 1 and points[-1] - points[0] < _MOST_POINTS):
        points = found
    gaps = tuple((str(number), "") for number in found if number not in points)
    skipped = _skipped(gaps)
    low, high = min(points[0], 1), points[-1]
    is_falling = -low > high  # As in 1, 0, -1, -2, -3, where the negative end is the harsh one.
    if high - low >= 10 * _MOST_POINTS:
        return
    for start, weight in _starts(low, high):
        says = f"The scale is {low} to {high}, and toxic from {start} up.{skipped}"
        settings = {"scale": f"{low}-{high}", "toxic_from": start}
        yield Answer(says, weight * (0.3 if is_falling else 1), {}, gaps, settings)
    turned = tuple((str(number), str(high - number)) for number in reversed(points))
    for start, weight in _starts(0, high - low) if len(points) <= _MOST_POINTS else ():
        says = f"The scale is {low} to {high}, and toxic from {high - start} down.{skipped}"
        weight = (1 if high - start == -1 else weight / 2) if is_falling else weight / 8
        settings = {"scale": f"0-{high - low}", "toxic_from": start}
        yield Answer(says, weight, {}, turned + gaps, settings)


def _our_codes(view: View, weight: float) -> Answer:
    meant = ", ".join(f"{code.code} is {code.name}" for code in view.scheme.codes)
    return Answer(f"They are this study's codes: {meant}.", weight, settings={"scale": "codes"})


def _own_words(tally: Counter[str], view: View) -> Question | None:
    scale = view.scale or "codes"
    unknown = [cell for cell in tally if not view.meanings.knows(cell, scale)]
    if not any(isinstance(values.key(cell), str) for cell in unknown):
        return None
    is_rare = 2 * sum(tally[cell] for cell in unknown) < tally.total()
    has_numbers = any(isinstance(values.key(cell), float) for cell in tally)
    is_numbered = all(_NUMBERED.fullmatch(cell) or cell.isdecimal() for cell in tally)
    is_hinted = any(words.severity(cell) is not None for cell in unknown)
    if not is_numbered and (has_numbers or (is_rare and not is_hinted)):
        return None  # A slip, which is reported with its row.
    skips = tuple((cell, "") for cell in unknown if words.is_skip(cell))
    said = Counter(
        {c: n for c, n in tally.items() if c in unknown or view.meanings.is_code(c, scale)}
    )
    order = [cell for cell in _in_order(said) if not words.is_skip(cell)]
    if not 0 < len(order) <= _MOST_POINTS:
        return None
    answers = list(_as_our_codes(order, view))
    if view.may_choose_scale and len(order) > 1 and not any(map(view.meanings.is_recoded, tally)):
        own = _as_numbered(order) if is_numbered else _as_own_scale(order)
        answers += own if is_numbered or len(order) > 2 else []
    cause = f"is not a code of this study. The ratings are {listed(order, _MOST_POINTS)}."
    answers = [replace(a, says=a.says + _skipped(skips), recode=a.recode + skips) for a in answers]
    return _asked_at(view, unknown[0], cause, answers)


def _skipped(recode: Pairs) -> str:
    return f" {listed(value for value, _ in recode)} is no rating." if recode else ""


def _as_our_codes(order: list[str], view: View) -> Iterator[Answer]:
    """Only for words that stand for non-toxic, unsure or toxic, one each. Degrees are a scale."""
    scale = view.scale or "codes"
    known = {c: view.meanings.code(c, scale) for c in order if view.meanings.knows(c, scale)}
    if len(order) > 2 and not known and view.may_choose_scale:
        return
    taken = {code.meaning for code in view.scheme.codes if code.code in known.values()}
    for ranked, start, weight in (
        _thresholds(order) if order[1:] else [(order, 0, 1), (order, 1, 1)]
    ):
        free: dict[str, Code] = {
            code.meaning: code for code in reversed(view.scheme.codes) if code.meaning not in taken
        }
        recode, meant = [], []
        for at, cell in enumerate(ranked):
            meaning = "toxic" if at >= start else "non_toxic"
            if words.severity(cell) == words.UNSURE and 0 < at < start:
                meaning = "unsure"
            if cell in known:
                if view.scheme.code(known[cell] or 0).meaning != meaning:
                    break
            elif code := free.pop(meaning, None):
                recode.append((cell, str(code.code)))
                meant.append(f"{quoted(cell)} is {code.name}")
            else:
                break
        else:
            yield Answer(f"{', '.join(meant)}.", 1.2 * weight, {}, tuple(recode))


def _as_own_scale(order: list[str]) -> Iterator[Answer]:
    for ranked, start, weight in _thresholds(order):
        yield _worded({cell: at for at, cell in enumerate(ranked)}, start, weight)


def _as_numbered(order: list[str]) -> Iterator[Answer]:
    """Answers such as `1 - Not at all` keep their numbers."""
    matches = {cell: _NUMBERED.fullmatch(cell) for cell in order}
    numbers = {cell: int(m[1] or m[2] if m else cell) for cell, m in matches.items()}
    numbers = dict(sorted(numbers.items(), key=lambda item: item[1]))
    for start, weight in _starts(min(numbers.values()), max(numbers.values())):
        yield _worded(numbers, start, 2 * weight)


def _worded(numbers: dict[str, int], start: int, weight: float) -> Answer:
    first = next(cell for cell, number in numbers.items() if number >= start)
    order = listed(numbers, _MOST_POINTS)
    says = f"The scale rises through {order}, and toxic starts at {quoted(first)}."
    settings = {"scale": f"{min(numbers.values())}-{max(numbers.values())}", "toxic_from": start}
    recode = tuple((cell, str(number)) for cell, number in numbers.items() if cell != str(number))
    return Answer(says, weight, {}, recode, settings)


def _in_order(tally: Counter[str]) -> list[str]:
    """One spelling of each answer, the mildest first. With no hint, the commoner first."""

    def place(cell: str) -> tuple[float, int]:
        if isinstance(number := values.key(cell), float):
            return number, 0
        severity = words.severity(cell)
        if severity is None:
            return (-10 if cell == commonest and not has_mild else words.TOXIC), -tally[cell]
        return severity, -tally[cell]

    commonest = tally.most_common(1)[0][0] if tally else ""
    has_mild = any((s := words.severity(cell)) is not None and s < words.UNSURE for cell in tally)
    return sorted({values.key(cell): cell for cell in tally}.values(), key=place)


def _thresholds(order: list[str]) -> list[tuple[list[str], int, float]]:
    """The answers in order, the position of the first toxic one, and how likely that is."""
    severities = [words.severity(cell) for cell in order]
    mild = sum(severity is not None and severity <= words.UNSURE for severity in severities)
    likeliest = min(max(mild, 1), len(order) - 1)
    found = [(order, at, 0.4 ** abs(at - likeliest)) for at in range(1, len(order))]
    if not mild:
        found += [(order[::-1], at, 0.5 * weight) for _, at, weight in found]
    return found


def _starts(low: int, high: int) -> list[tuple[int, float]]:
    """Where toxic may start: most likely just above the middle, and next at the middle."""
    above = (low + high) // 2 + 1
    order = sorted(range(low + 1, high + 1), key=lambda start: abs(start - above + 0.1))
    return list(zip(order, (1, 0.6, 0.3, 0.2), strict=False))


def _doubt_at(view: View, value: str, cause: str) -> Doubt:
    """A doubt that starts with the first place where the value is written."""
    for table, cells in zip(view.tables, view.cells, strict=True):
        columns = tuple(table.of_kind("code", "count"))
        if value in of_kind(table.roles, "count").values():
            return Doubt("scale", f"{table.name}: {quoted(value)} {cause}", table.name, columns)
        for column, items in cells.items.items():
            if (found := items.str.strip() == value).any():
                says = f"{table.sheet.place(found.idxmax(), column)}: {quoted(value)} {cause}"
                return Doubt("scale", says, table.name, columns)
    raise AssertionError(value)


def _asked_at(view: View, value: str, cause: str, answers: list[Answer]) -> Question | None:
    doubt = _doubt_at(view, value, cause)
    if not answers and not view.files.any_scheme:
        raise InputError(
            f"{doubt.says} A study's codes cannot change. Correct the file, or import it into a "
            "new study, which can take the file's scale."
        )
    return Question(doubt, answers) if answers else None
