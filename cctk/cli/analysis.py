"""`cctk agreement`, `switches`, `tag` and `report`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cctk.cli.arguments import AsJson, StudyName, open_study, pairs
from cctk.cli.output import print_json, print_table, print_text, save_text, tell
from cctk.errors import InputError

if TYPE_CHECKING:
    from cctk.findings.document import Block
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
    raw_codes: Annotated[bool, typer.Option("--raw-codes", help="Do not clip codes.")] = False,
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
    from cctk.findings import agreement as findings
    from cctk.findings import annotators, contents, features

    selected = _select(study, minimum, without, only, where, raw_codes)
    report, groups = selected.agreement, annotators.groups(selected) if by_annotator else []
    if as_json:
        people = {"annotators": {group.arm: group.to_json() for group in groups}}
        questions = {arm: found.to_json() for arm, found in selected.questions.items()}
        graded = {"questions": questions} if selected.data.study.scheme.is_graded else {}
        print_json(report.to_json() | graded | (people if by_annotator else {}))
        return
    _print(findings.summary(report, selected.data.arms))
    if report.has_overlap:
        _print([contents.completeness(selected.data), *findings.tables(selected)])
    for arm in features.of(selected):
        _print([*arm.summary(), *arm.agreement(), *arm.by_level()])
    for group in groups:
        _print([annotators.summary(group), annotators.table(group)])
    if by_annotator and not groups:
        _print([annotators.NOBODY_KNOWN])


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
    from cctk.findings import switches as findings
    from cctk.findings.switch_summary import summary
    from cctk.services.study import tags
    from cctk.services.study.switched import switched, tag_counts

    selected = _select(study, minimum, without, only, where)
    report, causes = selected.switches, tag_counts(switched(selected), tags.of(selected.data.study))
    if as_json:
        print_json(report.to_json() | {"tags": causes.set_index("tag").to_dict("index")})
        return
    _print(summary(report))
    if report.compared:
        _print([findings.label_table(report), findings.effect_table(report)])
    if len(causes):
        _print([findings.tag_table(causes)])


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


def _print(blocks: "Iterable[Block]") -> None:
    from cctk.findings.document import Caution, Figure, Table

    for block in blocks:
        if isinstance(block, Table):
            print_text(block.title)
            print_table(block.frame)
            print_text(f"{block.note}\n" if block.note else "")
        elif not isinstance(block, Figure):
            print_text(f"Caution: {block.text}\n" if isinstance(block, Caution) else f"{block}\n")
