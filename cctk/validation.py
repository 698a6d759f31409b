"""Checking values against a record with pydantic, with errors that say where, what and how to fix.

A record is a dataclass or a pydantic model. A rule of its own raises `ValueError` with a whole
sentence, which is shown as it is written.
"""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar, cast

from cctk.errors import InputError

Record = TypeVar("Record")
_Json = Mapping[str, Any]

_KINDS = {
    "string": "text in quotes",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a table of keys and values",
}
_UNKNOWN_KEY = "extra_forbidden"


def checked(
    record: type[Record], values: Any, place: str = "", name: Callable[[str], str] = '"{}"'.format
) -> Record:
    """The record that a mapping of `values` makes, or an `InputError` about their first fault.

    `place` says where the values came from, and `name` words the name of a field.
    """
    # Imported here, since it would add a tenth of a second to commands that check nothing.
    from pydantic import ValidationError

    adapter = _adapter(cast(Any, record))
    try:
        return adapter.validate_python(values)
    except ValidationError as error:
        # A misspelt key is both unknown and missing. Its spelling is the more useful to hear of.
        fault = min(error.errors(), key=lambda each: each["type"] != _UNKNOWN_KEY)
    tables, fields, key = _locate(adapter.json_schema(), list(fault["loc"]))
    cause = _cause(fault, name(key) if key else "it", fields.get(key, {}), list(fields))
    where = ", ".join(filter(None, [place, *tables]))
    raise InputError(f"{where}: {cause}" if where else cause)


@cache
def _adapter(record: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(record)


def _locate(schema: _Json, path: list[Any]) -> tuple[list[str], _Json, str]:
    """Follow a fault's path through a JSON schema, down to the innermost record.

    Gives the records on the way as a TOML file heads them, the last one's fields, and the key of
    the faulty field. The key is empty where the fault is in the record as a whole.
    """
    tables, fields = [], schema["properties"]
    while path:
        key, *rest = path
        field = fields.get(key, {})
        if rest and "$ref" in field.get("items", {}):
            tables.append(f"[[{key}]] number {rest[0] + 1}")
            reference, path = field["items"]["$ref"], rest[1:]
        elif "$ref" in field:
            tables.append(f"[{key}]")
            reference, path = field["$ref"], rest
        else:
            return tables, fields, key
        fields = schema["$defs"][reference.rpartition("/")[2]]["properties"]
    return tables, fields, ""


def _cause(fault: _Json, name: str, field: _Json, keys: list[str]) -> str:
    kind, given = fault["type"], fault["input"]
    field = field.get("anyOf", [field])[0]  # Of `int | None`, the `int`.
    expected = _KINDS[field.get("type", "object")]
    if "$ref" in field.get("items", {}):
        expected = f"tables, each under [[{fault['loc'][-1]}]]"
    if kind == "value_error":
        return str(fault["ctx"]["error"])
    if kind == _UNKNOWN_KEY:
        return f"{name} means nothing here. The keys are {', '.join(keys)}."
    if kind == "missing":
        return f"{name} is missing. Add it, as {expected}."
    if kind == "literal_error":
        choices = " or ".join(field.get("items", field)["enum"])
        verb = "list" if "items" in field else "be"
        return f'{name} must {verb} {choices}, not "{given}".'
    if kind.endswith(("_type", "_parsing", "_from_float")):
        return f"{name} must be {expected}."
    if "minimum" in field and "maximum" in field:
        shown = f"{given:,}" if isinstance(given, int | float) else given
        return f"{name} must be from {field['minimum']:,} to {field['maximum']:,}, not {shown}."
    if kind in ("string_too_short", "string_too_long") and "maxLength" in field:
        return f"{name} must be {field.get('minLength', 0)} to {field['maxLength']:,} characters."
    if "maxItems" in field:
        return f"{name} must have {field.get('minItems', 0)} to {field['maxItems']:,} entries."
    return f"{name} is wrong. {fault['msg']}."
