"""`cctk export`."""

from pathlib import Path
from typing import Annotated

import typer

from cctk.cli.arguments import StudyName, open_study, option
from cctk.cli.output import tell

app = typer.Typer()


@app.command()
def export(
    study: StudyName,
    kind: Annotated[
        str, typer.Argument(help="comments, ratings, labels, switches, archive or release.")
    ],
    out: Annotated[
        Path,
        option("FILE", "A table is .csv, .tsv, .xlsx, .jsonl or .parquet; the others are .zip."),
    ],
) -> None:
    """Write one of a study's tables, its whole archive, or a bundle to publish."""
    from cctk.exports import writing

    rows = writing.export(open_study(study), kind, out)
    tell(f"Wrote {out}." if rows is None else f"Wrote {rows:,} rows to {out}.")
