"""The `fields` parameter of Google's APIs, which names the parts of a response to send."""

import re
from typing import Any

from cctk.errors import InputError

Path = tuple[str, ...]

_MAX_LENGTH = 1_000
_PATH = re.compile(r"(\w+|\*)(/(\w+|\*))*")


def parse(fields: str) -> list[Path]:
    """The paths that are asked for. With no `fields` that is the empty path, the whole response.

    >>> parse("a/b, c(d,e/*)")
    [('a', 'b'), ('c', 'd'), ('c', 'e', '*')]
    """
    if not fields.strip():
        return [()]
    refusal = InputError(f"Invalid field selection {fields[:100]}")
    if len(fields) > _MAX_LENGTH:
        raise refusal
    paths: list[Path] = []
    above: list[Path] = [()]
    before = ","
    for name, mark in re.findall(r"([^,()]*)([,()])", "".join(fields.split()) + ","):
        is_sound = not name and mark != "(" if before == ")" else _PATH.fullmatch(name)
        if not is_sound or (mark == ")" and len(above) == 1):
            raise refusal
        path = (*above[-1], *name.split("/"))
        if mark == "(":
            above.append(path)
        elif name:
            paths.append(path)
        if mark == ")":
            above.pop()
        before = mark
    if len(above) > 1:
        raise refusal
    return paths


def select(value: Any, paths: list[Path]) -> Any:
    """What lies on these paths. A path passes through a list to each of its items."""
    if () in paths:
        return value
    if isinstance(value, list):
        return [kept for each in value if (kept := select(each, paths)) is not None] or None
    if not isinstance(value, dict):
        return None
    below = {key: [path[1:] for path in paths if path[0] in (key, "*")] for key in value}
    chosen = {key: select(value[key], rest) for key, rest in below.items() if rest}
    return {key: kept for key, kept in chosen.items() if kept is not None} or None
