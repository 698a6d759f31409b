"""Reading a scheme's file, and saying exactly what is wrong with one."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Final

from cctk.errors import InputError

BUILT_IN: Final = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}
MAX_BYTES: Final = 100_000
MAX_CODES: Final = 10
"""The card has one digit for each."""
MAX_CODE: Final = 999
MAX_FEATURES: Final = 20
"""The card has one letter for each, and needs some for itself."""
MAX_TARGET: Final = 100

_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8}){0,2}")
_KINDS = {str: "text in quotes", int: "a whole number", float: "a number", bool: "true or false"}
_COLUMNS = (
    "id comment_id text comment parent parent_id title arm annotator code rating label level "
    "toxicity toxicity_level score n source rating_source switch shift"
)
_NEEDED: Any = object()


def parse_language(text: str) -> str:
    language = text.strip().lower().replace("_", "-")
    if not _LANGUAGE.fullmatch(language):
        raise InputError(f'"{text}" is not a language code. Use one such as en, es or pt-br.')
    return language


def read(source: str | Path, arms: Sequence[str], meanings: Sequence[str]) -> dict[str, Any]:
    path = BUILT_IN.get(str(source).strip().lower(), Path(source))
    return checked(_parse(path), path.name, arms, meanings)


def checked(
    values: Any, place: str, arms: Sequence[str], meanings: Sequence[str]
) -> dict[str, Any]:
    """The scheme as it is stored: checked, and with everything optional filled in."""
    top = _Table(values, place)
    top.allow("name", "question", "label_rule", "codes", "features", "defaults")
    rule = top.choice("label_rule", ("mean", "median"))
    return {
        "name": top.text("name", 80),
        "question": top.text("question", 300),
        "label_rule": rule,
        "codes": _codes(top, rule, meanings),
        "features": _features(top),
        "defaults": _defaults(top, arms),
    }


class _Table:
    """One table of the file, which knows where it is."""

    def __init__(self, values: Any, place: str) -> None:
        self.values, self.place = values, place
        if not isinstance(values, dict):
            raise self.fault("it must be a table of keys and values.")

    def fault(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}")

    def allow(self, *keys: str) -> None:
        for key in self.values:
            if key not in keys:
                raise self.fault(f'"{key}" means nothing here. The keys are {", ".join(keys)}.')

    def get(self, key: str, kind: type, default: Any = _NEEDED) -> Any:
        value = self.values.get(key, default)
        if value is _NEEDED:
            raise self.fault(f'"{key}" is missing. Add it, as {_KINDS[kind]}.')
        if type(value) is not kind and (kind, type(value)) != (float, int):
            raise self.fault(f'"{key}" must be {_KINDS[kind]}.')
        return kind(value)

    def number(self, key: str, kind: type, low: int, high: int, default: Any = _NEEDED) -> Any:
        if not low <= (value := self.get(key, kind, default)) <= high:
            raise self.fault(f'"{key}" must be from {low} to {high}, not {value}.')
        return value

    def text(self, key: str, longest: int) -> str:
        value = unicodedata.normalize("NFC", " ".join(self.get(key, str).split()))
        if not 0 < len(value) <= longest or any(unicodedata.category(c) == "Cc" for c in value):
            raise self.fault(f'"{key}" must be 1 to {longest:,} characters of plain text.')
        return value

    def choice(self, key: str, choices: Sequence[str]) -> str:
        value = re.sub(r"[ -]", "_", self.get(key, str).strip().lower())
        if value not in choices:
            raise self.fault(f'"{key}" must be {" or ".join(choices)}, not "{self.values[key]}".')
        return value

    def each(self, key: str, fewest: int, most: int) -> list["_Table"]:
        tables = self.values.get(key, [])
        if not isinstance(tables, list) or not fewest <= len(tables) <= most:
            raise self.fault(f"a scheme has {fewest} to {most} {key}, each under [[{key}]].")
        return [_Table(t, f"{self.place}, [[{key}]] number {n}") for n, t in enumerate(tables, 1)]


def _parse(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(
            f'"{path}" is not a scheme. Use {" or ".join(BUILT_IN)}, or the path of a TOML file.'
        )
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path.name} is over {MAX_BYTES:,} bytes, so it cannot be a scheme.")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeError:
        raise InputError(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path.name} is not valid TOML: {error}. Correct it.") from None


def _codes(top: _Table, rule: str, meanings: Sequence[str]) -> list[dict[str, Any]]:
    tables = top.each("codes", 2, MAX_CODES)
    for table in tables:
        table.allow("code", "name", "definition", "meaning", "clipped", "normalised")
    tables.sort(key=lambda table: table.number("code", int, -MAX_CODE, MAX_CODE))
    codes = []
    for place, table in enumerate(tables):
        code, meaning = table.get("code", int), table.choice("meaning", meanings)
        by_meaning = meanings.index(meaning) / (len(meanings) - 1)
        normalised = by_meaning if rule == "mean" else place / (len(tables) - 1)
        codes.append(
            {
                "code": code,
                "name": table.text("name", 80),
                "definition": table.text("definition", 2_000),
                "meaning": meaning,
                "clipped": table.number("clipped", int, -MAX_CODE, MAX_CODE, code),
                "normalised": table.number("normalised", float, 0, 1, normalised),
            }
        )
    _distinct(top, "codes", (code["name"] for code in codes))
    for lower, higher in pairwise(codes):
        if lower["code"] == higher["code"]:
            raise top.fault(f"two codes are both {lower['code']}. Number them differently.")
        falls = [key for key in ("clipped", "normalised") if higher[key] < lower[key]]
        if meanings.index(higher["meaning"]) < meanings.index(lower["meaning"]):
            falls = ["meaning"]
        if falls:
            raise top.fault(
                f'"{falls[0]}" falls from code {lower["code"]} to code {higher["code"]}. Number '
                "the codes from the least toxic to the most."
            )
    if (codes[0]["meaning"], codes[-1]["meaning"]) != (meanings[0], meanings[-1]):
        raise top.fault(f"one code must mean {meanings[0]}, and one {meanings[-1]}.")
    if rule == "mean" and not codes[0]["normalised"] <= 0.5 < codes[-1]["normalised"]:
        raise top.fault('by the mean rule, "normalised" must rise from 0.5 or less to above 0.5.')
    return codes


def _features(top: _Table) -> list[dict[str, str]]:
    features = []
    for table in top.each("features", 0, MAX_FEATURES):
        table.allow("name", "definition")
        name = table.text("name", 80)
        if _plain(name) in map(_plain, _COLUMNS.split()):
            raise table.fault(f'"{name}" is the name of a column in exports. Choose another.')
        if "," in name:
            raise table.fault("a feature's name cannot hold a comma, which separates them.")
        features.append({"name": name, "definition": table.text("definition", 2_000)})
    _distinct(top, "features", (feature["name"] for feature in features))
    return features


def _defaults(top: _Table, arms: Sequence[str]) -> dict[str, Any]:
    table = _Table(top.values.get("defaults", {}), f"{top.place}, [defaults]")
    table.allow("arms", "whole_thread", "target", "language")
    chosen = table.values.get("arms", list(arms))
    if not isinstance(chosen, list) or not chosen or any(arm not in arms for arm in chosen):
        raise table.fault(f'"arms" must list {" or ".join(arms)} or both, as in ["{arms[-1]}"].')
    language = table.get("language", str, "en")
    try:
        language = parse_language(language)
    except InputError as error:
        raise table.fault(str(error)) from None
    return {
        "arms": [arm for arm in arms if arm in chosen],
        "whole_thread": table.get("whole_thread", bool, False),
        "target": table.number("target", int, 1, MAX_TARGET, 5),
        "language": language,
    }


def _distinct(top: _Table, what: str, names: Iterable[str]) -> None:
    seen: dict[str, str] = {}
    for name in names:
        if (plain := _plain(name)) in seen:
            raise top.fault(f'the {what} "{seen[plain]}" and "{name}" are named alike. Rename one.')
        seen[plain] = name


def _plain(name: str) -> str:
    """Files are read whatever their case and punctuation, so those cannot tell names apart."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold()) or name
