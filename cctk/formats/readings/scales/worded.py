"""Ratings that are words which this study's scheme does not know."""

import re
from collections import Counter
from collections.abc import Iterator

from cctk.formats import values
from cctk.formats.faults import listed, quoted
from cctk.formats.readings import words
from cctk.formats.readings.question import Answer, Question
from cctk.formats.readings.scales.shared import MOST_POINTS, doubt_at, question_of, starts
from cctk.formats.readings.view import View
from cctk.schemes.scheme import Code

_NUMBERED = re.compile(r"\s*(-?\d+)\s*(?:[-–:=.)(,]|\s)\s*[^\W\d].*|.*[^\W\d]\s*\((-?\d+)\)\s*")


def own_words(tally: Counter[str], view: View) -> Question | None:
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
    order = [cell for cell in in_order(said) if not words.is_skip(cell)]
    if not 0 < len(order) <= MOST_POINTS:
        return None
    answers = list(_as_our_codes(order, view))
    if view.may_choose_scale and len(order) > 1 and not any(map(view.meanings.is_recoded, tally)):
        own = _as_numbered(order) if is_numbered else _as_own_scale(order)
        answers += own if is_numbered or len(order) > 2 else []
    cause = f"is not a code of this study. The ratings are {listed(order, MOST_POINTS)}."
    answers = [answer.also(skips) for answer in answers]
    return question_of(view, doubt_at(view, unknown[0], cause), answers)


def _as_our_codes(order: list[str], view: View) -> Iterator[Answer]:
    """Only for words that stand for non-toxic, unsure or toxic, one each. Degrees are a scale."""
    scale = view.scale or "codes"
    known = {c: view.meanings.code(c, scale) for c in order if view.meanings.knows(c, scale)}
    if len(order) > 2 and not known and view.may_choose_scale:
        return
    taken = {code.meaning for code in view.scheme.codes if code.code in known.values()}
    for ranked, start, weight in thresholds(order) if order[1:] else [(order, 0, 1), (order, 1, 1)]:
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
    for ranked, start, weight in thresholds(order):
        yield _worded({cell: at for at, cell in enumerate(ranked)}, start, weight)


def _as_numbered(order: list[str]) -> Iterator[Answer]:
    """Answers such as `1 - Not at all` keep their numbers."""
    matches = {cell: _NUMBERED.fullmatch(cell) for cell in order}
    numbers = {cell: int(m[1] or m[2] if m else cell) for cell, m in matches.items()}
    numbers = dict(sorted(numbers.items(), key=lambda item: item[1]))
    for start, weight in starts(min(numbers.values()), max(numbers.values())):
        yield _worded(numbers, start, 2 * weight)


def _worded(numbers: dict[str, int], start: int, weight: float) -> Answer:
    first = next(cell for cell, number in numbers.items() if number >= start)
    order = listed(numbers, MOST_POINTS)
    says = f"The scale rises through {order}, and toxic starts at {quoted(first)}."
    settings = {"scale": f"{min(numbers.values())}-{max(numbers.values())}", "toxic_from": start}
    recode = tuple((cell, str(number)) for cell, number in numbers.items() if cell != str(number))
    return Answer(says, weight, {}, recode, settings)


def in_order(tally: Counter[str]) -> list[str]:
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


def thresholds(order: list[str]) -> list[tuple[list[str], int, float]]:
    """The answers in order, the position of the first toxic one, and how likely that is."""
    severities = [words.severity(cell) for cell in order]
    mild = sum(severity is not None and severity <= words.UNSURE for severity in severities)
    likeliest = min(max(mild, 1), len(order) - 1)
    found = [(order, at, 0.4 ** abs(at - likeliest)) for at in range(1, len(order))]
    if not mild:
        found += [(order[::-1], at, 0.5 * weight) for _, at, weight in found]
    return found
