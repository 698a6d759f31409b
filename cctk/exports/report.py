"""A study's report: a list of sections, written as one HTML file."""

from datetime import UTC, datetime
from itertools import chain

import cctk
from cctk.exports.report_html import render
from cctk.findings import agreement, annotators, contents, features, methods, switch_summary
from cctk.findings import switches as effect
from cctk.findings.document import Block, Section
from cctk.findings.results import section as models
from cctk.services.study import dataset, tags
from cctk.services.study import switched as switches
from cctk.services.study.selection import Selected
from cctk.services.study.studies import SAMPLE_NOTICE, Study


def headlines(selected: Selected) -> list[Block]:
    """All that a reader in a hurry needs. A caution that two parts share is given once."""
    blocks = [
        contents.summary(selected.data),
        *(switch_summary.summary(selected.switches) if len(selected.data.arms) > 1 else ()),
        *agreement.summary(selected.agreement, selected.data.arms),
    ]
    return list(dict.fromkeys(blocks))


def html(study: Study, *, named: bool = False) -> str:
    """The report on the study as it is now. Annotators are only numbered unless `named`."""
    selected = Selected(dataset.load(study))
    sections = [
        Section("Findings", headlines(selected)),
        _context(selected),
        _agreement(selected),
        _features(selected),
        _annotators(selected, named),
        _dataset(selected),
        models.section(study),
        Section("Methods", methods.paragraphs(selected.data)),
    ]
    return render(
        study.name,
        f"{contents.subject(selected.data)} "
        f"Made on {datetime.now(UTC):%Y-%m-%d} with CCTK {cctk.__version__}",
        SAMPLE_NOTICE if study.is_sample else "",
        [section for section in sections if section],
    )


def _context(selected: Selected) -> Section | None:
    report = selected.switches
    if not report.compared:
        return None
    blocks: list[Block] = [*effect.rating_figures(selected), effect.effect_table(report)]
    blocks += [effect.flow_figure(report), effect.label_table(report)]
    if report.switched:
        switched = switches.switched(selected)
        causes = switches.tag_counts(switched, tags.of(selected.data.study))
        blocks += [effect.tag_table(causes)] if len(causes) else []
        blocks.append(effect.strongest_table(switched))
    return Section("The effect of context", blocks)


def _agreement(selected: Selected) -> Section | None:
    report = selected.agreement
    if not report.has_overlap:
        return None
    blocks: list[Block] = [agreement.figure(report), *agreement.tables(selected)]
    blocks += [agreement.coincidence_figure(report), agreement.coincidence_table(report)]
    return Section("Agreement", blocks)


def _features(selected: Selected) -> Section | None:
    blocks = [block for arm in features.of(selected) for block in arm.blocks()]
    title = "Levels and features" if selected.data.study.scheme.features else "Levels"
    return Section(title, blocks) if blocks else None


def _annotators(selected: Selected, named: bool) -> Section | None:
    blocks: list[Block] = []
    for group in annotators.groups(selected, named=named):
        blocks.append(annotators.summary(group))
        if group.has_overlap:
            blocks += [annotators.severity_figure(group), annotators.pair_figure(group)]
            blocks.append(annotators.table(group))
    return Section("Annotators", [*blocks, annotators.METHOD]) if blocks else None


def _dataset(selected: Selected) -> Section | None:
    data = selected.data
    if data.comments.empty:
        return None
    return Section("Dataset", [contents.table(data), *chain(*contents.figures(data))])
