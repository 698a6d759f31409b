"""`cctk monitor`, `cctk annotator` and `cctk prolific`: a running study and its people."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from cctk.cli.arguments import AsJson, StudyName, Yes, open_study
from cctk.cli.output import (
    print_blocks,
    print_json,
    print_records,
    print_table,
    print_text,
    records,
    tell,
)

if TYPE_CHECKING:
    from cctk.services.study.studies import Study

app = typer.Typer()
annotator = typer.Typer(no_args_is_help=True, help="Exclude, include or erase an annotator.")
app.add_typer(annotator, name="annotator")

Name = Annotated[str, typer.Argument(help="Their pseudonym or imported id.")]


@app.command()
def monitor(
    study: StudyName,
    skips: Annotated[bool, typer.Option("--skips", help="List skips and notes instead.")] = False,
    surplus: Annotated[
        bool, typer.Option("--surplus", help="List the ratings past the target instead.")
    ] = False,
    set_aside: Annotated[
        bool, typer.Option("--set-aside", help="List the comments that too many skipped instead.")
    ] = False,
    doubts: Annotated[
        bool, typer.Option("--doubtful", help="List statuses that may be wrong instead.")
    ] = False,
    compare: Annotated[
        bool, typer.Option("--balance", help="Compare the arms' answers and attributes instead.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print completion by arm, pace, the annotators still needed, and each person's work."""
    import pandas as pd

    from cctk.findings import planning
    from cctk.services.annotation import doubtful, monitor, people
    from cctk.services.planning import forecast, pilots
    from cctk.services.study import dataset, withheld

    opened = open_study(study)
    if compare:
        return _print_balance(opened, as_json)
    if skips:
        return print_records("skips", people.skips(opened), as_json)
    if surplus:
        return print_records("surplus", monitor.surplus(opened), as_json)
    if set_aside:
        return print_records("set_aside", monitor.set_aside(opened), as_json)
    if doubts:
        return print_records("doubtful", doubtful.table(opened), as_json)
    data = dataset.load(opened)
    flags, progress = people.flags(data), monitor.measure(opened)
    table = people.with_flags(people.table(opened), flags)
    tell(withheld.note(opened, "Rating"))
    _warn_of_doubts(opened)
    ahead = forecast.of(opened, pilots.measure(data).values)
    if as_json:
        lists = {"annotators": records(table), "flags": records(flags)}
        precision = planning.precision_json(ahead) if ahead else None
        return print_json(asdict(progress) | lists | {"precision": precision})
    print_text(f"{progress.finding}\n")
    if ahead:
        print_text(f"{planning.precision(ahead)}\n")
    arms = [{"arm": arm, **asdict(figures)} for arm, figures in progress.arms.items()]
    print_table(pd.DataFrame(arms).round(1))
    if len(table):
        print_text()
        print_table(table.assign(flags=table["flags"].map(" ".join)).round(2))
    if len(flags):
        print_text()
        print_table(flags)
    return None


@annotator.command()
def exclude(study: StudyName, name: Name) -> None:
    """Leave their ratings out of every statistic, and give their comments to others."""
    from cctk.services.annotation import people

    people.set_excluded(open_study(study), name, True)
    tell("They are excluded. To undo it: cctk annotator include")


@annotator.command()
def include(study: StudyName, name: Name) -> None:
    """Undo an exclusion."""
    from cctk.services.annotation import people

    people.set_excluded(open_study(study), name, False)
    tell("Their ratings count again, and they can go on from where they were.")


@annotator.command()
def erase(study: StudyName, name: Name, yes: Yes = False) -> None:
    """Delete someone who withdrew consent, with all that they did."""
    from cctk.services.annotation import erasure

    opened = open_study(study)
    if not yes:
        typer.confirm(f'Erase "{name}" and their ratings for good?', abort=True, err=True)
    tell(erasure.erase(opened, name))


@app.command()
def prolific(
    study: StudyName,
    mapping: Annotated[
        bool, typer.Option("--mapping", help="Print each pseudonym's Prolific ids as CSV instead.")
    ] = False,
) -> None:
    """Print the Prolific ids to approve, one a line."""
    from cctk.formats.table_text import to_csv
    from cctk.services.annotation import people, questionnaire_answers

    opened = open_study(study)
    table = people.prolific_mapping(opened)
    if mapping:
        print(to_csv(table).replace("\r\n", "\n"), end="")  # Windows adds a return of its own.
    else:
        for pid in people.to_approve(opened):
            print_text(pid)
        if note := people.unpaid_note(table):
            tell(f"{note} (cctk prolific STUDY --mapping)")
    if warning := questionnaire_answers.payment_warning(opened, table):
        tell(warning)
    _warn_of_doubts(opened)


def _print_balance(study: "Study", as_json: bool) -> None:
    from cctk.findings import balance
    from cctk.services.study import dataset

    found = balance.measure(dataset.load(study))
    if as_json:
        print_json(balance.to_json(found))
    else:
        print_blocks(balance.blocks(found))


def _warn_of_doubts(study: "Study") -> None:
    from cctk.services.annotation import doubtful

    if warning := doubtful.warning(doubtful.table(study)):
        tell(f"{warning} (cctk monitor STUDY --doubtful)")
