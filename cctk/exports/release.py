"""What a paper publishes of a study. Only what is listed here gets in."""

from collections.abc import Sequence
from dataclasses import replace
from typing import BinaryIO

import pandas as pd

from cctk.bundles import release_file
from cctk.errors import ConflictError, InputError
from cctk.exports import small_groups
from cctk.findings import answers, methods
from cctk.findings.contents import subject
from cctk.findings.document import Caution, Lead
from cctk.models.config import RunConfig
from cctk.services.annotation import documents
from cctk.services.runs import run_queue, runs
from cctk.services.study import dataset, export_tables, questionnaire
from cctk.services.study.dataset import Dataset
from cctk.services.study.selection import Selected
from cctk.services.study.studies import SAMPLE_NOTICE, Study
from cctk.training import splits

_NOTICES = {
    "sample": SAMPLE_NOTICE,
    "cat": "The comments and what was imported with them are from Pavlopoulos, Sorensen, Dixon, "
    "Thain and Androutsopoulos, Toxicity Detection: Does Context Really Matter? (ACL 2020), "
    "Apache-2.0.",
}


def write(study: Study, file: BinaryIO, attributes: Sequence[str] = ()) -> None:
    """Of annotators' answers and other attributes, it holds only those named."""
    data = dataset.load(study)
    if data.comments.empty:
        raise ConflictError(f'The study "{study.name}" has no comments to release. Import some.')
    folds, folds_note = _folds(study)
    tables = {"labels": export_tables.labels(data), **_ratings(data, attributes), "folds": folds}
    questions = questionnaire.by_name(study)
    bundle = release_file.Release(
        name=study.name,
        language=study.language,
        scheme=study.scheme,
        tables=tables,
        guidelines=documents.current(study, "guidelines").text,
        subject=subject(data),
        notice=_NOTICES.get(study.origin, ""),
        methods=methods.paragraphs(data),
        findings=_findings(Selected(data)),
        folds_note=folds_note,
        questions={name: questions[name].text for name in attributes if name in questions},
    )
    release_file.write(bundle, file)


def _ratings(data: Dataset, attributes: Sequence[str]) -> dict[str, pd.DataFrame]:
    names = export_tables.pseudonyms(data)
    data = replace(data, annotators=data.annotators.loc[names.index].assign(name=names))
    tables = {
        "ratings": export_tables.ratings(data).drop(columns=["text", "parent", "title"]),
        "parents": export_tables.parents(data)
        .query("codes_parent != ''")
        .drop(columns=["text", "title"]),
    }
    if attributes:
        merged = small_groups.of(data.study, data.annotators.index, attributes)
        merged = merged.add_prefix("person:").set_axis(pd.Index(names, name="annotator"))
        tables["annotators"] = merged.reset_index()
    return tables


def _folds(study: Study) -> tuple[pd.DataFrame, str]:
    """Those of the newest finished run, or else those that a run would get by default."""
    if finished := [run for run in runs.classifiers(study) if run.trained and run.finished_at]:
        plan = run_queue.plan_of(finished[-1])
        examples, parts = plan.examples, plan.parts
        note = f"The folds are those of the study's newest run, with seed {plan.config.seed}."
    else:
        examples = run_queue.examples(study)
        try:
            parts = splits.split(examples, RunConfig.folds, RunConfig.seed)
        except InputError:
            return pd.DataFrame(), "There are no folds: too few comments are labelled to split."
        note = f"The folds are CCTK's default ones, with seed {RunConfig.seed}."
    table = parts.assign(comment_id=examples["comment_id"]).melt(
        "comment_id", var_name="fold", value_name="part"
    )
    table = table[table["part"] != splits.UNUSED].astype({"fold": "int64", "part": "str"})
    return table, note


def _findings(selected: Selected) -> list[str]:
    """The report's headlines, so that each figure comes with its cautions."""
    lines = []
    for block in answers.headlines(selected):
        match block:
            case Caution(text):
                lines.append(f"Caution: {text}")
            case str(text) | Lead(text):
                lines.append(text)
    return lines
