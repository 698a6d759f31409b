"""Whole studies: the sample and the public data, and listing, copying, deleting and exporting."""

from pathlib import Path
from typing import Annotated

import typer

from cctk.cli.arguments import AsJson, StudyName, Yes, open_study, option
from cctk.cli.filters import Where
from cctk.cli.output import ProgressLine, print_json, print_rows, print_text, tell
from cctk.cli.waiting import briefly, work_here

app = typer.Typer()


@app.command()
def sample() -> None:
    """Make the sample study, with simulated ratings, and train its first two models."""
    from cctk.services.study.studies import SAMPLE_NOTICE
    from cctk.services.transfer.sample import open_sample
    from cctk.services.workspace.workspace import open_workspace

    workspace = open_workspace()
    study, queued = open_sample(workspace, held=True)
    finished = work_here(workspace, {run.job.pk: briefly(run) for run in queued if run.job})
    tell(*(job.error for job in finished), SAMPLE_NOTICE)
    print_text(f'The study "{study.name}" is ready. Try: cctk switches {study.name}')


@app.command()
def download_cat() -> None:
    """Download the public CAT data into the studies cat-small and cat-large."""
    from cctk.services.transfer import cat
    from cctk.services.workspace.workspace import open_workspace

    with ProgressLine() as progress:
        names = cat.download(open_workspace(), progress)
    tell(cat.CREDIT)
    print_text(f"The studies {' and '.join(names)} are ready.")


@app.command("studies")
def list_studies(as_json: AsJson = False) -> None:
    """List the workspace's studies."""
    from cctk.services.study import listing, studies
    from cctk.services.workspace.workspace import open_workspace

    workspace = open_workspace()
    records = [listing.in_brief(study) for study in studies.all_studies(workspace)]
    if as_json:
        print_json({"workspace": str(workspace.home), "studies": records})
    elif records:
        print_rows([records[0], *(record.values() for record in records)])
    else:
        tell(f"{workspace.home} has no study yet. Try `cctk sample` or `cctk import`.")


@app.command()
def copy(
    study: StudyName,
    name: Annotated[str, typer.Argument(help="The new study's name.")],
    comments_from: Annotated[
        str | None, option("STUDY", "Draw the comments from another study.")
    ] = None,
    size: Annotated[int | None, typer.Option(help="How many to draw. Left out, all.")] = None,
    seed: int = 0,
    where: Where = None,
) -> None:
    """Make a new study with this one's settings and checks, and a sample of comments."""
    from cctk.services.transfer import copying

    pilot = open_study(study)
    source = open_study(comments_from) if comments_from else pilot
    made, count = copying.copy(pilot, name, copying.Sample(source, size, seed, where or ()))
    tell(f'Made "{made.name}". Comments: {count:,}.')


@app.command()
def delete(study: StudyName, yes: Yes = False) -> None:
    """Delete a study with its ratings, runs and saved models."""
    from cctk.services.study import studies

    opened = open_study(study)
    if not yes:
        typer.confirm("Delete it for good, with its ratings and runs?", abort=True, err=True)
    studies.delete(opened)
    tell("The study is deleted.")


@app.command()
def export(
    study: StudyName,
    kind: Annotated[
        str,
        typer.Argument(
            help="comments, ratings, labels, switches, parents, annotators, archive or release."
        ),
    ],
    out: Annotated[
        Path,
        option("FILE", "A table is .csv, .tsv, .xlsx, .jsonl or .parquet; the others are .zip."),
    ],
    attribute: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="An answer or attribute for a release to hold, small groups merged. Repeats.",
        ),
    ] = None,
) -> None:
    """Write one of a study's tables, its whole archive, or a bundle to publish."""
    from cctk.exports import writing

    rows = writing.export(open_study(study), kind, out, attribute or ())
    tell(f"Wrote {out}." if rows is None else f"Wrote {rows:,} rows to {out}.")
