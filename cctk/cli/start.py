"""Commands to start with: the sample, the public data, and the list of studies."""

import typer

from cctk.cli.arguments import AsJson
from cctk.cli.output import ProgressLine, print_json, print_table, print_text, tell
from cctk.cli.waiting import work_here

app = typer.Typer()


@app.command()
def sample() -> None:
    """Make the sample study, with simulated ratings, and train its first two models."""
    from cctk.services.study.studies import SAMPLE_NOTICE
    from cctk.services.transfer.sample import open_sample
    from cctk.services.workspace.workspace import open_workspace

    workspace = open_workspace()
    study, queued = open_sample(workspace, held=True)
    finished = work_here(workspace, {run.job.pk: run.name for run in queued if run.job})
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


@app.command()
def studies(as_json: AsJson = False) -> None:
    """List the workspace's studies."""
    import pandas as pd

    from cctk.services import overview
    from cctk.services.workspace.workspace import open_workspace

    workspace = open_workspace()
    records = overview.listing(workspace)
    if as_json:
        print_json({"workspace": str(workspace.home), "studies": records})
    elif records:
        print_table(pd.DataFrame(records))
    else:
        tell(f"{workspace.home} has no study yet. Try `cctk sample` or `cctk import`.")
