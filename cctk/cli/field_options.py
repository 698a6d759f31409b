"""Giving a command a flag for each option of a record."""

from collections.abc import Callable, Collection
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any

import typer

from cctk.fields import Option, options_of

Command = Callable[..., None]


def with_options_of(
    record: type, only: Collection[str] | None = None, show_defaults: bool = True
) -> Callable[[Command], Command]:
    """For a command that ends in `**given`, where it receives the flags that were typed.

    A parameter that the command declares itself is left as it is. Values are not checked here.
    """

    def decorate(command: Command) -> Command:
        *own, _given = signature(command).parameters.values()
        added = {
            name: _flag(option, show_defaults)
            for name, option in options_of(record).items()
            if name not in signature(command).parameters and (only is None or name in only)
        }

        @wraps(command)
        def run(**values: Any) -> None:
            typed = {name: value for name in added if (value := values.pop(name)) is not None}
            command(**values, **{k: tuple(v) if type(v) is list else v for k, v in typed.items()})

        run.__signature__ = Signature([*own, *added.values()])  # type: ignore[attr-defined]
        return run

    return decorate


def _flag(option: Option, show_default: bool) -> Parameter:
    text = option.help
    if option.repeats:
        text += " Repeats."
    elif show_default and option.default is not None:
        default = ("off", "on")[option.default] if option.kind is bool else option.default
        text += f"  [default: {default}]"
    metavar = option.metavar or "|".join(option.choices) or {int: "N", float: "X"}.get(option.kind)
    flag = typer.Option(help=text, metavar=metavar, show_default=False)
    kind: Any = list[str] if option.repeats else option.kind
    annotation = Annotated[kind | None, flag]
    return Parameter(option.name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
