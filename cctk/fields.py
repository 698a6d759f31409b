"""A record's fields as options, for a command or a form to ask for.

A record is a pydantic model or a dataclass. A field is an option if it has a description and holds
one number, string or switch, or any number of names.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import TypeAdapter

_KINDS = {"integer": int, "number": float, "boolean": bool, "string": str}


@dataclass(frozen=True)
class Option:
    name: str
    kind: type
    default: Any
    title: str
    help: str
    low: float | None
    high: float | None
    choices: tuple[str, ...]
    metavar: str | None
    """What a command's help calls the value, such as `FILE`."""
    repeats: bool
    """It holds a tuple of strings."""


@cache
def options_of(record: type) -> dict[str, Option]:
    """The record's options by name, in the order of its fields."""
    found = {}
    for name, field in TypeAdapter(record).json_schema()["properties"].items():
        schema = field | field.get("anyOf", [{}])[0]  # Of `int | None`, the `int`.
        if repeats := schema.get("items") == {"type": "string"}:
            schema |= {"type": "string", "default": ()}
        if "description" in schema and schema.get("type") in _KINDS:
            found[name] = Option(
                name,
                _KINDS[schema["type"]],
                schema.get("default"),
                schema["title"],
                schema["description"],
                schema.get("minimum"),
                schema.get("maximum"),
                tuple(schema.get("enum", ())),
                schema.get("metavar"),
                repeats,
            )
    return found
