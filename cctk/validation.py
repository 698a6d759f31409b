"""Checking values against a pydantic record, with errors that say where, what and how to fix it.

A record is a pydantic model or dataclass. A rule of its own raises `ValueError` with a whole
sentence, which is shown as it is written.
"""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

from pydantic import TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from cctk.errors import InputError

Record = TypeVar("Record")

_KINDS = {
    "string_type": "text in quotes",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "a whole number"),
    **dict.fromkeys(("float_type", "float_parsing"), "a number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "true or false"),
    **dict.fromkeys(("list_type", "tuple_type"), "a list"),
    **dict.fromkeys(("model_type", "dataclass_type", "dict_type"), "a table of keys and values"),
}
"""What was expected, by pydantic's type of error."""
_UNKNOWN_KEY = ("extra_forbidden", "unexpected_keyword_argument")


def checked(
    record: type[Record], values: Any, place: str = "", name: Callable[[str], str] = '"{}"'.format
) -> Record:
    """The record that `values` make, or an `InputError` about their first fault.

    `place` says where the values came from, and `name` words the name of a field.
    """
    try:
        return TypeAdapter(record).validate_python(values)
    except ValidationError as error:
        # A misspelt key is both unknown and missing. Its spelling is the more useful to hear of.
        fault = min(error.errors(), key=lambda each: each["type"] not in _UNKNOWN_KEY)
    fields, path = fields_of(record), list(fault["loc"])
    # Follow the path down to the innermost record, and name each as a TOML file heads it.
    while len(path) > 1 and (inner := _record_in(fields[str(path[0])])):
        fields, table = fields_of(inner), path.pop(0)
        if isinstance(number := path[0], int):
            place += f", [[{table}]] number {number + 1}"
            path.pop(0)
        else:
            place += f", [{table}]"
    key = str(path[0]) if path else ""
    cause = _cause(fault, name(key) if key else "it", fields, key)
    raise InputError(f"{place}: {cause}" if place else cause)


def fields_of(record: Any) -> dict[str, FieldInfo]:
    return record.__pydantic_fields__


def bounds(field: FieldInfo) -> tuple[Any, Any]:
    """A field's `ge` and `le`. One that it does not have is None."""
    low = next((rule.ge for rule in field.metadata if hasattr(rule, "ge")), None)
    high = next((rule.le for rule in field.metadata if hasattr(rule, "le")), None)
    return low, high


def _record_in(field: FieldInfo) -> Any:
    """The record that a field holds, alone or in a list."""
    kinds = (field.annotation, *get_args(field.annotation))
    return next((kind for kind in kinds if hasattr(kind, "__pydantic_fields__")), None)


def _cause(fault: ErrorDetails, name: str, fields: dict[str, FieldInfo], key: str) -> str:
    kind, given, context = fault["type"], fault["input"], fault.get("ctx", {})
    if kind == "value_error":
        return str(context["error"])
    if kind in _UNKNOWN_KEY:
        return f"{name} means nothing here. The keys are {', '.join(fields)}."
    if kind == "missing":
        return f"{name} is missing. Add it."
    if kind == "literal_error":
        choices = context["expected"].replace("'", "")
        return f'{name} must be {choices}, not "{given}".'
    if kind in ("greater_than_equal", "less_than_equal") and None not in bounds(fields[key]):
        low, high = bounds(fields[key])
        shown = f"{given:,}" if isinstance(given, int | float) else given
        return f"{name} must be from {low:,} to {high:,}, not {shown}."
    if kind in _KINDS:
        return f"{name} must be {_KINDS[kind]}."
    return f"{name} is wrong. {fault['msg']}."
