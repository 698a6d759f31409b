"""A study's report: one HTML file that needs no network, each table and figure ready to save."""

import json
import re
from base64 import b64encode
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import plotly.io as pio
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from plotly.offline import get_plotlyjs

import cctk
from cctk.errors import InputError
from cctk.findings import (
    agreement,
    annotators,
    answers,
    contents,
    features,
    groups,
    methods,
    mixed,
    switches,
)
from cctk.findings.document import Caution, Figure, Section, Table, in_order
from cctk.findings.llm import overview as language_models
from cctk.findings.results.section import section
from cctk.findings.switch_summary import regression
from cctk.formats.table_text import WRITERS
from cctk.services.study import dataset
from cctk.services.study.selection import UNFILTERED, Selection, select
from cctk.services.study.studies import SAMPLE_NOTICE, Study
from cctk.settings import PACKAGE


def html(
    study: Study, selection: Selection = UNFILTERED, by: Sequence[str] = (), *, named: bool = False
) -> str:
    """The report on the study as it is now. Annotators are only numbered unless `named`.

    Without `by` it has every grouping of comments, and none of people.
    """
    selected = select(dataset.load(study), selection)
    if selection.where and selected.data.comments.empty:
        raise InputError("No comment meets the conditions, so there is no report. Loosen them.")
    filters = selection.described(named=named)
    effect = [*map(Caution, regression(selected)), *switches.FINDING.details(selected)]
    has_groups = by or selected.switches.shift.mean.n
    differences = groups.Family.of(selected, by).headline() if has_groups else []
    paragraphs = methods.paragraphs(selected.data, len(selected.left_out))
    levels = "Levels and features" if study.scheme.features else "Levels"
    sections = [
        Section("Findings", [*answers.headlines(selected), *differences]),
        Section("The effect of context", effect),
        Section(groups.TITLE, groups.blocks(selected, by) if has_groups else ()),
        Section("The mixed model", mixed.if_fitted(selected)),
        Section("Agreement", agreement.FINDING.details(selected)),
        Section(levels, features.FINDING.blocks(selected)),
        Section("Annotators", annotators.blocks(selected, named=named)),
        Section("Dataset", contents.FINDING.details(selected)),
        section(study),
        Section(language_models.TITLE, language_models.whole(study)),
        Section("Methods", [*filter(None, [filters]), *paragraphs]),
    ]
    notices = [SAMPLE_NOTICE] if study.is_sample else []
    if filters:
        notices.append(f"{filters} They do not apply to any models' results.")
    drawn = [Section(s.title, list(in_order(s.blocks, "report"))) for s in sections if s]
    made = f"Made on {datetime.now(UTC):%Y-%m-%d} with CCTK {cctk.__version__}"
    templates = Environment(
        loader=FileSystemLoader(PACKAGE / "exports"), autoescape=True, undefined=StrictUndefined
    )
    return templates.get_template("report.html").render(
        title=study.name,
        byline=f"{contents.subject(selected.data)} {made}",
        notice=" ".join(notices),
        sections=[each for each in drawn if each.blocks],
        plotly=get_plotlyjs(),
        kind=lambda block: type(block).__name__,
        slug=lambda text: re.sub(r"\W+", "-", text.lower()).strip("-"),
        rows=_rows,
        downloads=_downloads,
        drawing=_drawing,
    )


def _rows(table: Table) -> list[list[object]]:
    return table.flat.round(4).astype(object).where(table.flat.notna(), "–").to_numpy().tolist()


def _downloads(table: Table) -> list[tuple[str, str, str]]:
    """Each format's name, extension and `data:` address."""
    start = "data:application/octet-stream;base64,"
    return [
        (name, extension, start + b64encode(write(table.flat).encode()).decode())
        for name, (extension, write) in WRITERS.items()
    ]


def _drawing(block: Figure) -> Any:
    drawing = json.loads(block.draw().to_json())
    # Set on the JSON, since a figure would check the whole template anew.
    drawing["layout"]["template"] = pio.templates["plotly_white"].to_plotly_json()
    return drawing
