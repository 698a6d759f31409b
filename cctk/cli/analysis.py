"""`cctk agreement`, `switches`, `tag` and `report`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cctk.cli.arguments import AsJson, StudyName, open_study
from cctk.cli.filters import By, filtering
from cctk.cli.output import print_blocks, print_json, save_text, tell
from cctk.errors import InputError

if TYPE_CHECKING:
    from cctk.findings.asked import Asked
    from cctk.services.study.selection import Selected, Selection
    from cctk.stats.mixed import MixedModel

app = typer.Typer()


@app.command()
@filtering
def agreement(
    study: StudyName,
    selection: "Selection",
    raw_codes: Annotated[
        bool, typer.Option("--raw-codes", help="Keep apart the codes that the scheme merges.")
    ] = False,
    by_annotator: Annotated[
        bool, typer.Option("--by-annotator", help="Also compare each annotator with the rest.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """How far annotators agree, in each arm and between them, and on each feature."""
    from cctk.findings.asked import of_agreement

    selected = _select(study, replace(selection, coding="raw" if raw_codes else "clipped"))
    _print(of_agreement(selected, by_annotator), as_json)


@app.command()
@filtering
def switches(
    study: StudyName,
    selection: "Selection",
    by: By = None,
    mixed: Annotated[
        bool, typer.Option("--mixed", help="Also fit the mixed model, which may take a minute.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Whether context changed labels and scores by more than noise would, and where."""
    from cctk.findings.asked import of_switches

    selected = _select(study, selection)
    asked = of_switches(selected, by or ())
    _print(asked.with_model(_mixed_model(selected, selection)) if mixed else asked, as_json)


@app.command()
def tag(
    study: StudyName,
    comment_id: Annotated[str, typer.Argument(metavar="COMMENT_ID")],
    tags: Annotated[list[str] | None, typer.Argument(metavar="[TAG]...")] = None,
) -> None:
    """Say why a comment's label switched. These tags replace its earlier ones."""
    from cctk.services.study import tags as tagging

    stored = tagging.replace(open_study(study), comment_id, tags or [])
    tell(f"The comment's tags are: {', '.join(stored)}." if stored else "The comment has no tags.")


@app.command()
@filtering
def report(
    study: StudyName,
    selection: "Selection",
    out: Annotated[Path, typer.Option(metavar="FILE.html", dir_okay=False, help="What to write.")],
    names: Annotated[
        bool, typer.Option("--names", help="Name annotators instead of numbering them.")
    ] = False,
    by: By = None,
) -> None:
    """Write findings, tables, figures and methods as one self-contained HTML file."""
    from cctk.exports.report import html

    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f'The report is HTML, and --out is "{out}". End its name with .html.')
    save_text([html(open_study(study), selection, by or (), named=names)], out)
    tell(f"Wrote {out}.")


def _mixed_model(selected: "Selected", selection: "Selection") -> "MixedModel":
    """As a job, so that the page and the report have it too, and it is fitted only once."""
    from cctk.cli.waiting import work_here
    from cctk.services.background import mixed_model

    if model := mixed_model.fitted(selected):
        return model
    job_pk = mixed_model.queue(selected, selection, held=True)
    [job] = work_here(selected.data.study.workspace, {job_pk: "The mixed model"})
    if job.status != "done":
        raise InputError(job.error or "The mixed model was cancelled.")
    return mixed_model.result(job)


def _select(study: str, selection: "Selection") -> "Selected":
    from cctk.services.study import dataset
    from cctk.services.study.selection import select

    return select(dataset.load(open_study(study)), selection)


def _print(asked: "Asked", as_json: bool) -> None:
    if not as_json:
        print_blocks(asked.blocks())
        return
    print_json(document := asked.to_json())
    for warning in document.get("warnings", ()):
        tell(f"Caution: {warning}")
