"""The filters of every command that analyses a study."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from cctk.services.study.selection import Selection

Where = Annotated[
    list[str] | None,
    typer.Option(
        metavar="CONDITION",
        help="Keep comments such as topic=news, label_parent=0 or 'score:api>0.5'. Repeats.",
    ),
]
By = Annotated[
    list[str] | None,
    typer.Option(
        metavar="GROUPING",
        help="The shift by parent, parent_length, length, column:NAME or person:NAME. Repeats.",
    ),
]


def _filters(
    *,
    minimum: Annotated[
        int, typer.Option("--min-ratings", min=0, help="Leave out comments with fewer in an arm.")
    ] = 0,
    max_ratings: Annotated[
        int, typer.Option(min=0, help="Keep a seeded draw of at most this many of each comment's.")
    ] = 0,
    without_flagged: Annotated[
        bool, typer.Option("--without-flagged", help="Leave out flagged annotators' ratings.")
    ] = False,
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="ANNOTATOR", help="Leave out their ratings. Repeats."),
    ] = None,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="ANNOTATOR", help="Leave out the others of their arm. Repeats."),
    ] = None,
    where: Where = None,
) -> None:
    """Only a signature: an option for each field of `Selection` that filters."""


def filtering(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the filters as options. It receives them as its parameter `selection`."""
    options = signature(_filters).parameters

    @wraps(command)
    def run(**values: Any) -> None:
        command(selection=_selection({name: values.pop(name) for name in options}), **values)

    own = [each for name, each in signature(command).parameters.items() if name != "selection"]
    parameters: list[Parameter] = [*own, *options.values()]
    run.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run


def _selection(given: dict[str, Any]) -> "Selection":
    from cctk.services.study.selection import Selection

    return Selection.from_json({name: value for name, value in given.items() if value is not None})
