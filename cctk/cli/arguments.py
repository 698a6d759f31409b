"""Arguments that many commands take, and what they name."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cctk.cli.output import tell
from cctk.errors import InputError

if TYPE_CHECKING:
    from cctk.services.runs.runs import Run
    from cctk.services.scoring.saved_models import SavedModel
    from cctk.services.study.studies import Study


def option(metavar: str, text: str) -> Any:
    """An option that takes a value, which `--help` calls `metavar`."""
    return typer.Option(metavar=metavar, help=text)


StudyName = Annotated[str, typer.Argument(metavar="STUDY", help="The study's name.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
RunNumber = Annotated[int, typer.Argument(metavar="RUN", help="The run's number.")]
Fold = Annotated[int | None, option("K", "Which fold's model (the first).")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")]
Roles = Annotated[list[str] | None, typer.Option("--map", metavar="ROLE=COLUMN", help="Repeats.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first.")]


def pairs(
    flag: str,
    form: str,
    given: Iterable[str] | None,
    split: Callable[[str, str], tuple[str, str, str]] = str.partition,
) -> tuple[tuple[str, str], ...]:
    """The two sides of each value of an option whose `form` is like `ROLE=COLUMN`."""
    found = []
    for text in given or ():
        name, equals, value = split(text, "=")
        if not equals:
            raise InputError(f'{flag} takes {form}, and "{text}" has no equals sign.')
        found.append((name, value))
    return tuple(found)


def open_study(name: str) -> "Study":
    """The named study. The sample says what it is wherever it is used."""
    from cctk.services.study import studies
    from cctk.services.workspace.workspace import open_workspace

    study = studies.get(open_workspace(), name)
    if study.is_sample:
        tell(studies.SAMPLE_NOTICE)
    return study


def open_run(number: int) -> "Run":
    """The run with this number. One of the sample says what it is."""
    from cctk.services.runs import runs
    from cctk.services.workspace.workspace import open_workspace

    run = runs.get(open_workspace(), number)
    open_study(run.study.name)
    return run


def open_model(run: int, fold: int | None) -> "SavedModel":
    from cctk.services.scoring import saved_models

    return saved_models.of(open_run(run), fold)
