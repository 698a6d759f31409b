"""A study's report: a list of sections, written as one HTML file."""

from datetime import UTC, datetime

import cctk
from cctk.exports.report_html import render
from cctk.findings import agreement, annotators, answers, contents, features, methods, switches
from cctk.findings.document import Section
from cctk.findings.results.section import section
from cctk.services.study import dataset
from cctk.services.study.selection import Selected
from cctk.services.study.studies import SAMPLE_NOTICE, Study


def html(study: Study, *, named: bool = False) -> str:
    """The report on the study as it is now. Annotators are only numbered unless `named`."""
    selected = Selected(dataset.load(study))
    levels = "Levels and features" if study.scheme.features else "Levels"
    sections = [
        Section("Findings", answers.headlines(selected)),
        Section("The effect of context", switches.FINDING.details(selected)),
        Section("Agreement", agreement.FINDING.details(selected)),
        Section(levels, features.FINDING.blocks(selected)),
        Section("Annotators", annotators.blocks(selected, named=named)),
        Section("Dataset", contents.FINDING.details(selected)),
        section(study),
        Section("Methods", methods.paragraphs(selected.data)),
    ]
    return render(
        study.name,
        f"{contents.subject(selected.data)} "
        f"Made on {datetime.now(UTC):%Y-%m-%d} with CCTK {cctk.__version__}",
        SAMPLE_NOTICE if study.is_sample else "",
        [each for each in sections if each],
    )
