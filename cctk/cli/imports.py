"""`cctk import`, and `cctk imports`, which lists what it did and undoes it."""

import gc
import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from cctk.cli.arguments import AsJson, StudyName, Yes, open_study, option, pairs
from cctk.cli.output import ProgressLine, print_json, print_records, print_text, tell

if TYPE_CHECKING:
    from cctk.services.transfer.import_report import ImportReport

app = typer.Typer()


@app.command("import")
def import_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", show_default=False)],
    study: Annotated[str, typer.Option(help="The study, which is made if it is new.")],
    scheme: Annotated[
        str | None, typer.Option(help="A new study's scheme: cctk, detoxis or a TOML file.")
    ] = None,
    language: Annotated[
        str | None, typer.Option(help="The language of a new study's comments, such as es.")
    ] = None,
    roles: Annotated[
        list[str] | None,
        typer.Option(
            "--map",
            metavar="ROLE=COLUMN",
            help="Give a column a role: comment_id, text, parent, parent_id, title, arm, "
            "annotator, code, count:CODE, share, raters, person:NAME, label, level, feature:NAME, "
            "score:NAME, extra or ignore. Repeat code for one column an annotator.",
        ),
    ] = None,
    arm: Annotated[
        str | None, typer.Option(help="no_context or context, for files that name no arm.")
    ] = None,
    scale: Annotated[
        str | None,
        typer.Option(
            help="What the ratings are: codes, normalized or binary. Or LOW-HIGH, such as 1-5, "
            "which gives a new study the files' own scale."
        ),
    ] = None,
    toxic_from: Annotated[
        int | None, option("N", "Where toxic starts on the scale LOW-HIGH.")
    ] = None,
    recode: Annotated[
        list[str] | None,
        option("FROM=TO", "Read a value as a code, or as no rating (FROM=)."),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="For text that is not Unicode or Windows-1252.")
    ] = None,
    annotator_from_file: Annotated[
        bool, typer.Option("--annotator-from-file", help="Each file is one person's ratings.")
    ] = False,
    people_in_rows: Annotated[
        bool, typer.Option("--people-in-rows", help="A row is a person, and a column a comment.")
    ] = False,
    no_header: Annotated[
        bool, typer.Option("--no-header", help="There is none. The columns are 1, 2 and so on.")
    ] = False,
    same_people: Annotated[
        bool, typer.Option("--same-people", help="A name in both arms is one person.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would happen, and store nothing.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Import comments, ratings or labels from CSV, TSV, Excel, JSON, JSON Lines or Parquet.

    Files that could mean several things are refused, and each reading is offered with its options.
    A study's archive is imported the same way, as a new study.
    """
    # Both save time: Arrow's own allocator starts slowly, and the garbage collector would scan
    # the libraries' objects many times over.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    gc.disable()
    from cctk.services.transfer import imports
    from cctk.services.workspace.workspace import open_workspace

    gc.freeze()
    gc.enable()
    options = imports.ImportOptions(
        map=pairs("--map", "ROLE=COLUMN", roles),
        recode=pairs("--recode", "FROM=TO", recode, split=str.rpartition),
        arm=arm,
        scale=scale,
        toxic_from=toxic_from,
        annotator_from_file=annotator_from_file,
        people_in_rows=people_in_rows,
        no_header=no_header,
        same_people=same_people,
        encoding=encoding,
        scheme=scheme,
        language=language,
        dry_run=dry_run,
    )
    with ProgressLine() as progress:
        report = imports.attempt(open_workspace(), study, files, options, progress)
    of_study = ["--scheme", scheme] if scheme else []
    of_study += ["--language", language] if language else []
    if as_json and (dry_run or report.doubts or not report.refused):
        print_json(_document(report, of_study))
    elif dry_run or not report.refused:
        _print_report(report)
    for warning in report.warnings:
        tell(f"Warning: {warning}")
    report.raise_refusals(*of_study)


def _document(report: "ImportReport", of_study: list[str]) -> dict[str, Any]:
    """A refusal has the `error` and the `readings`, and in a dry run the report as well."""
    if not report.refused:
        return report.to_json()
    readings = [
        {"says": reading.says, "options": [*reading.options.arguments(), *of_study]}
        for reading in report.readings
    ]
    refusal = {"error": "\n".join(report.refused), "readings": readings}
    return report.to_json() | refusal if report.dry_run else refusal


def _print_report(report: "ImportReport") -> None:
    for file in report.files:
        print_text(f"{file.name}: {file.facts()}")
        for position, (column, role) in enumerate(file.roles.items()):
            if role != "ignore":
                cells = [" ".join(row[position].split())[:24] for row in file.preview[:3]]
                sample = f"  {' | '.join(cells)}" if report.dry_run else ""
                print_text(f"  {role:<20} {column:<20}{sample}".rstrip())
    if not report.refused:
        print_text("\n".join([report.sentence(), *report.details(), *report.preview_lines()]))


@app.command("imports")
def list_imports(
    study: StudyName,
    undo: Annotated[int | None, option("N", "Take back all that this import brought.")] = None,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """List a study's imports, or undo one."""
    from cctk.services.transfer import import_history

    opened = open_study(study)
    if undo is None:
        print_records("imports", import_history.table(opened), as_json)
        return
    planned = import_history.plan_undo(opened, undo)
    planned.raise_obstacles()
    tell("\n".join(planned.consequences))
    if not yes:
        typer.confirm(f"Undo import {undo}?", abort=True, err=True)
    done = import_history.undo(opened, undo, planned.version)
    if as_json:
        print_json({"undone": undo, "study_deleted": done.deletes_study})
    else:
        print_text(f"Import {undo} is undone.")
