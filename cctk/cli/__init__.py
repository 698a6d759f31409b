"""The `cctk` command. `stages.py` lists its commands.

A command's module is imported only when that command is named, so `cctk --help` answers at once.
"""

import atexit
import gc
import importlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import cctk
from cctk.cli.output import allow_any_character, tell
from cctk.cli.stages import COMMANDS, STAGES
from cctk.errors import CctkError, describe


def main(arguments: Sequence[str] | None = None) -> None:
    if arguments is None:  # The process is ours.
        _spare_the_collector()
    allow_any_character()
    try:
        _build()(args=arguments, prog_name="cctk")
    except (CctkError, OSError) as error:
        tell(describe(error))
        raise SystemExit(1) from None


def _spare_the_collector() -> None:
    """It would go through the libraries' objects while they are imported, and again at the exit."""
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)


def _build() -> typer.Typer:
    app = typer.Typer(
        cls=_ByStage,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    app.callback()(_options)
    return app


class _Commands(Mapping[str, Any]):
    """The commands by name, each imported when it is looked up."""

    def __getitem__(self, name: str) -> Any:
        app = typer.Typer(rich_markup_mode=None)
        app.add_typer(importlib.import_module(f"{__name__}.{COMMANDS[name].module}").app)
        return typer.main.get_group(app).commands[name]

    def __iter__(self) -> Iterator[str]:
        return iter(COMMANDS)

    def __len__(self) -> int:
        return len(COMMANDS)


class _ByStage(TyperGroup):
    def __init__(self, **options: Any) -> None:
        options["commands"] = _Commands()
        super().__init__(**options)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for stage, commands in STAGES.items():
            with formatter.section(stage):
                formatter.write_dl([(each.name.ljust(width), each.summary) for each in commands])


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(cctk.__version__)
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Does seeing the conversation change what people call toxic, and do models notice?

    The workspace is the folder CCTK_HOME, or else your user data folder.
    """
