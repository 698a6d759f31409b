"""`cctk agreement`, `switches`, `tag` and `report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cctk.cli.arguments import AsJson, StudyName, open_study, pairs
from cctk.cli.output import print_blocks, print_json, save_text, tell
from cctk.errors import InputError

if TYPE_CHECKING:
    from cctk.services.study.selection import Selected
    from cctk.stats.categories import Coding

app = typer.Typer()

Minimum = Annotated[
    int, typer.Option("--min-ratings", min=0, help="Leave out comments with fewer in an arm.")
]
Without = Annotated[
    list[str] | None, typer.Option(metavar="ANNOTATOR", help="Leave out their ratings. Repeats.")
]
Only = Annotated[
    list[str] | None,
    typer.Option(metavar="ANNOTATOR", help="Leave out the others of their arm. Repeats."),
]
Where = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN=VALUE", help="Keep comments by an imported column. Repeats."),
]


@app.command()
def agreement(
    study: StudyName,
    raw_codes: Annotated[
        bool, typer.Option("--raw-codes", help="Keep apart the codes that the scheme merges.")
    ] = False,
    by_annotator: Annotated[
        bool, typer.Option("--by-annotator", help="Also compare each annotator with the rest.")
    ] = False,
    minimum: Minimum = 0,
    without: Without = None,
    only: Only = None,
    where: Where = None,
    as_json: AsJson = False,
) -> None:
    """How far annotators agree, in each arm and between them, and on each feature."""
    from cctk.findings import agreement, annotators, features

    selected = _select(study, minimum, without, only, where, raw_codes)
    if as_json:
        document = agreement.FINDING.to_json(selected) | features.FINDING.to_json(selected)
        print_json(document | (annotators.to_json(selected) if by_annotator else {}))
        return
    print_blocks(agreement.FINDING.blocks(selected))
    print_blocks(features.FINDING.blocks(selected))
    if by_annotator:
        print_blocks(annotators.blocks(selected, named=True))


@app.command()
def switches(
    study: StudyName,
    minimum: Minimum = 0,
    without: Without = None,
    only: Only = None,
    where: Where = None,
    as_json: AsJson = False,
) -> None:
    """Whether context changed labels and scores by more than noise would."""
    from cctk.findings.switches import FINDING

    selected = _select(study, minimum, without, only, where)
    if as_json:
        print_json(FINDING.to_json(selected))
    else:
        print_blocks(FINDING.blocks(selected))


@app.command()
def tag(
    study: StudyName,
    comment_id: Annotated[str, typer.Argument(metavar="COMMENT_ID")],
    tags: Annotated[list[str] | None, typer.Argument(metavar="[TAG]...")] = None,
) -> None:
    """Say why a comment's label switched. These tags replace its earlier ones."""
    from cctk.services.study.tags import replace

    stored = replace(open_study(study), comment_id, tags or [])
    tell(f"The comment's tags are: {', '.join(stored)}." if stored else "The comment has no tags.")


@app.command()
def report(
    study: StudyName,
    out: Annotated[Path, typer.Option(metavar="FILE.html", dir_okay=False, help="What to write.")],
    names: Annotated[
        bool, typer.Option("--names", help="Name annotators instead of numbering them.")
    ] = False,
) -> None:
    """Write findings, tables, figures and methods as one self-contained HTML file."""
    from cctk.exports.report import html

    if out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f'The report is HTML, and --out is "{out}". End its name with .html.')
    save_text([html(open_study(study), named=names)], out)
    tell(f"Wrote {out}.")


def _select(
    study: str,
    minimum: int,
    without: list[str] | None,
    only: list[str] | None,
    where: list[str] | None,
    raw_codes: bool = False,
) -> "Selected":
    from cctk.services.study import dataset
    from cctk.services.study.selection import Selection, select

    values = pairs("--where", "COLUMN=VALUE", where)
    coding: Coding = "raw" if raw_codes else "clipped"
    selection = Selection(minimum, tuple(without or ()), tuple(only or ()), values, coding)
    return select(dataset.load(open_study(study)), selection)
