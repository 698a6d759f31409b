"""What one cell means: a code, a list of them, a label, an arm or a score.

Each function raises `CellError` with the cause, and its caller adds the file, row and column.
"""

import json
import re
import shlex
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from cctk.errors import InputError
from cctk.formats import limits
from cctk.formats.faults import CellError, quoted
from cctk.formats.import_options import Pairs, Scale
from cctk.formats.sheet import plain_name
from cctk.schemes.scheme import ARMS, Scheme

_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null"}
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.ASCII)
_SEPARATOR = re.compile(r"\s*[,;|]\s*")
YES_NO = {"true": 1, "yes": 1, "false": 0, "no": 0}
_NORMALISED_ROUNDING = 0.005  # A third may be saved as 0.33.

Key = str | float

_MARKS: dict[Key, int] = {0.0: 0, 1.0: 1, "x": 1, "y": 1, "n": 0, "sí": 1, "si": 1}
_MARKS.update(YES_NO.items())


def key(cell: str) -> Key:
    """A cell as its number or its lower-case word, so that `2`, `2.0` and `2,0` are one."""
    text = unicodedata.normalize("NFKC", cell).strip().casefold().replace("−", "-")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else text


def split(cell: str) -> list[str]:
    """The items of a list, as JSON, Python, NumPy or a person writes it."""
    text = cell.strip()
    with suppress(ValueError, RecursionError):
        if isinstance(items := json.loads(text, parse_int=str, parse_float=str), list):
            return ["" if item is None else str(item) for item in items]
    bracketed = text[:1] + text[-1:] in ("[]", "()")
    text = text[1:-1].strip() if bracketed else text
    if not _SEPARATOR.search(text):
        if names := re.findall(r"'([^']*)'", text) if bracketed else None:
            return names
        if bracketed or all(isinstance(key(word), float) for word in text.split()):
            return text.split()
    return [item.strip("'\"") for item in _SEPARATOR.split(text)]


def is_missing(cell: str) -> bool:
    return key(cell) in _MISSING


def count(cell: str) -> int | None:
    """How many votes. A tick, as one-hot columns have, is one."""
    value = key(cell)
    if value in _MISSING or value in _MARKS:
        return _MARKS.get(value)
    if isinstance(value, str) or not (value.is_integer() and 0 <= value <= limits.MAX_RATINGS):
        raise CellError(f"{quoted(cell)} is not a number of people. Correct it, or empty it.")
    return int(value)


def share(cell: str) -> float | None:
    value = key(cell.strip().removesuffix("%"))
    if value in _MISSING:
        return None
    if isinstance(value, float) and cell.strip().endswith("%"):
        value /= 100
    if isinstance(value, str) or not 0 <= value <= 1:
        raise CellError(f"{quoted(cell)} is not a share from 0 to 1. Correct it, or empty it.")
    return value


def score(cell: str) -> float | None:
    value = key(cell)
    if value in _MISSING:
        return None
    if not isinstance(value, float) or not 0 <= value <= 1:
        raise CellError(f"{quoted(cell)} is not a score from 0 to 1. Correct it, or empty it.")
    return value


def mark(cell: str) -> int | None:
    """Whether a feature is marked."""
    value = key(cell)
    if value not in _MISSING and value not in _MARKS:
        raise CellError(f"{quoted(cell)} does not say yes or no to the feature. Write 1 or 0.")
    return _MARKS.get(value)


class Meanings:
    """How the cells of one import are read, given the study's scheme and what is recoded."""

    def __init__(self, scheme: Scheme, recode: Pairs) -> None:
        self.scheme = scheme
        self._names = _names(scheme)
        self._codes: dict[Key, int | None] = {}
        self._arms: dict[Key, str] = {}
        self._listed = ", ".join(map(str, scheme.raw_codes))
        for old, new in recode:
            self._add_recode(old, new)

    def code(self, cell: str, scale: Scale, suggest_recode: bool = True) -> int | None:
        value = key(cell)
        if value in self._codes:
            return self._codes[value]
        if isinstance(value, str) and plain_name(value) in self._names:
            return self._names[plain_name(value)]
        if value in _MISSING:
            return None
        if (code := self._on_scale(value, scale)) is not None:
            return code
        normalised = dict.fromkeys(f"{code.normalised:.3g}" for code in self.scheme.codes)
        expected = {
            "codes": f"a code of this study ({self._listed})",
            "normalized": f"a normalised rating ({', '.join(normalised)})",
            "binary": "a binary rating (0, 1)",
        }
        if suggest_recode:
            advice = f"Correct it, or say what it means (--recode {_recoding(cell, 'CODE')})."
        else:
            advice = (
                "If the file has a scale of its own, import it into a new study with that scale "
                "(--scale LOW-HIGH --toxic-from N)."
            )
        raise CellError(f"{quoted(cell)} is not {expected[scale]}. {advice}")

    def knows(self, cell: str, scale: Scale = "codes") -> bool:
        """Whether the cell is a code, or stands for no rating."""
        try:
            self.code(cell, scale)
        except CellError:
            return False
        return True

    def is_recoded(self, cell: str) -> bool:
        return key(cell) in self._codes

    def has_few_strays(self, cells: Iterable[str], scale: Scale) -> bool:
        """Whether the numbers that are not codes could be a slip, rather than another scale."""
        keys = {key(cell) for cell in cells if not self.knows(cell, scale)}
        return sum(isinstance(value, float) for value in keys) <= 1

    def is_code(self, cell: str, scale: Scale = "codes") -> bool:
        try:
            return self.code(cell, scale) is not None
        except CellError:
            return False

    def scale_of(self, cells: Iterable[str]) -> Scale | None:
        """The scale that these ratings must be on, or None if they could be on two."""
        values = {key(cell) for cell in cells} - _MISSING
        numbers = {v for v in values - self._codes.keys() if isinstance(v, float)}
        if not numbers <= set(self.scheme.raw_codes) and all(0 <= n <= 1 for n in numbers):
            return "normalized"
        if values and values <= YES_NO.keys():
            return "binary"
        is_binary = 1.0 in numbers and values <= {0.0, 1.0}
        if is_binary and self._on_scale(1.0, "binary") != self._on_scale(1.0, "codes"):
            return None
        return "codes"

    def label(self, cell: str, recoded: bool) -> int | None:
        """`recoded` says whether `--recode` is about labels, as it is where there are no codes."""
        value = key(cell)
        if recoded and value in self._codes:
            code = self._codes[value]
            return code if code in (0, 1, None) else self.scheme.label_of(code)
        if value in _MISSING:
            return None
        if value in (0.0, 1.0):
            return int(value)
        word = plain_name(str(value))
        if word in YES_NO:
            return YES_NO[word]
        sure = {code.code for code in self.scheme.codes if code.meaning != "unsure"}
        if self._names.get(word) in sure:
            return self.scheme.label_of(self._names[word])
        raise CellError(
            f"{quoted(cell)} is not a label (0 or 1). Correct it or say what it means (--recode "
            "FROM=TO). If the column holds ratings, give it that role (--map code=COLUMN)."
        )

    def arm(self, cell: str) -> str | None:
        arm = self._arms.get(key(cell)) or arm_named(cell)
        if arm is None and key(cell) not in _MISSING:
            raise CellError(
                f"{quoted(cell)} is not an arm ({', '.join(ARMS)}). Correct it, or say which it "
                f"means (--recode {_recoding(cell, 'ARM')})."
            )
        return arm

    def _on_scale(self, value: Key, scale: Scale) -> int | None:
        """Where several codes fit, as toxic and very toxic both fit 1, the lowest."""
        if scale == "binary":
            meaning = {0: "non_toxic", 1: "toxic"}.get(YES_NO.get(str(value), value))  # type: ignore[arg-type]
            fits = [code for code in self.scheme.codes if code.meaning == meaning]
        elif isinstance(value, str):
            return None
        elif scale == "normalized":
            codes = self.scheme.codes
            fits = [code for code in codes if abs(code.normalised - value) < _NORMALISED_ROUNDING]
        else:
            fits = [code for code in self.scheme.codes if code.code == value]
        return fits[0].code if fits else None

    def _add_recode(self, old: str, new: str) -> None:
        if arm := arm_named(new):
            self._arms[key(old)] = arm
            return
        code = self._on_scale(key(new), "codes")
        code = self._names.get(plain_name(new)) if code is None else code
        if code is None and new.strip():
            raise InputError(
                f'"{old}" cannot be recoded: "{new}" is not a code of this study ({self._listed}), '
                "the name of one, or an arm."
            )
        if self._codes.setdefault(key(old), code) != code:
            raise InputError(f'The recodings give "{old}" two meanings. Keep one of them.')


def _names(scheme: Scheme) -> dict[str, int]:
    """Each code by its name: also after its number, as forms write it, and with not for non."""
    own = {plain_name(code.name): code.code for code in scheme.codes}
    swapped = {"non": "not", "not": "non"}
    alike = {swapped[name[:3]] + name[3:]: own[name] for name in own if name[:3] in swapped} | own
    return {f"{abs(code)}{name}": code for name, code in alike.items()} | alike


def _recoding(cell: str, meaning: str) -> str:
    """An option's value that is safe to paste into a shell."""
    return shlex.quote(f"{quoted(cell)[1:-1]}={meaning}")


def arm_named(text: str) -> str | None:
    return next((arm for arm in ARMS if plain_name(arm) == plain_name(text)), None)
