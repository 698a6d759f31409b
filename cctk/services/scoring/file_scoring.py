"""Scoring each row of a file: at once for a command, and as a job for an upload."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

import pandas as pd

from cctk.atomic_write import replacing
from cctk.errors import InputError, NotFoundError
from cctk.formats import files, roles
from cctk.formats.import_options import Pairs
from cctk.formats.sheet import Sheet, is_filled
from cctk.formats.tools.reddit import COMMENT_PREFIX
from cctk.services.background.jobs import Claim, Job
from cctk.services.scoring import model_jobs
from cctk.services.scoring.saved_models import SavedModel
from cctk.services.study.studies import Study
from cctk.training.examples import thread_text

JOB = "score_file"


def score_file(
    model: SavedModel, source: Path, out: Path, mapping: Pairs, report: Callable[[float, str], None]
) -> str:
    """Write the file again with `probability` and `flagged`, and say what was found."""
    write = files.writer(out.suffix)
    if out.resolve() == source.resolve():
        raise InputError(
            f"The predictions would overwrite {source.name}. Write them to another file."
        )
    sheet = read(source, mapping)
    texts, parents = comments(sheet, mapping, model.run.config.thread)
    filled = is_filled(texts)
    if not filled.any():
        raise InputError(f"{sheet.name} has no comments to score. Check that it is the right file.")
    predict = partial(model.predict_here, texts[filled].tolist(), parents[filled].tolist(), report)
    probability = pd.Series(predict(), texts.index[filled])
    flagged = (probability >= model.threshold).astype("Int8")
    table, added = sheet.cells.copy(), {"probability": probability, "flagged": flagged}
    if model.gives_levels:
        added["level"] = pd.Series(predict(levels=True), probability.index, "Int64")
    for name, values in added.items():
        while name in table:
            name = f"new_{name}"
        table[name] = values
    with replacing(out) as file:
        write(table, file)
    said = [
        f"{model.plain_name}, flagged {flagged.sum():,} of {len(flagged):,} comments at its "
        f"threshold of {model.threshold:.3f}."
    ]
    if blank := int((~filled).sum()):
        said.append(f"Rows with no text, and so no prediction: {blank:,}.")
    if model.reads_parent and (orphans := int((filled & ~is_filled(parents)).sum())):
        said.append(f"Comments with no parent in the file, scored alone: {orphans:,}.")
    return " ".join(said + sheet.warnings)


def start(model: SavedModel, upload: model_jobs.Upload, mapping: Pairs = ()) -> int:
    """Queue an upload, and give the job's pk."""
    return model_jobs.add(model, JOB, upload, map=mapping)


def work(claim: Claim) -> str:
    source, mapping = model_jobs.uploaded(claim.workspace, claim.arguments), claim.arguments["map"]
    return score_file(model_jobs.model_of(claim), source, _scored(source), mapping, claim.report)


def latest(model: SavedModel, upload: model_jobs.Upload | None, mapping: Pairs) -> Job | None:
    return model_jobs.latest(model, JOB, upload, map=mapping)


def result(study: Study, job: Job) -> Path:
    path = _scored(model_jobs.uploaded(study.workspace, job.arguments))
    if not path.exists():
        raise NotFoundError("Scored files are kept for a day. Score this one again.")
    return path


def read(source: Path, mapping: Pairs = ()) -> Sheet:
    return files.read(source, roles.header_fit(column for _, column in mapping))


def comments(sheet: Sheet, mapping: Pairs, thread: bool) -> tuple[pd.Series, pd.Series]:
    """Each row's text, and its parent or thread. A parent may be named by another row's id."""
    listed = ", ".join(f'"{column}"' for column in sheet.cells.columns[:30])
    for _, name in mapping:
        if not roles.find_column(sheet, name):
            raise InputError(f'{sheet.name} has no column "{name}". Its columns are {listed}.')
    parsed = [(roles.parse_role(role), column) for role, column in mapping]
    cells = {role: sheet.cells[column] for column, role in roles.assign(sheet, parsed).items()}
    if "text" not in cells:
        raise InputError(
            f'{sheet.name} has no column named "text". Its columns are {listed}. Name the one that '
            "holds the comments (--map text=COLUMN)."
        )
    parents = cells.get("parent", pd.Series("", sheet.cells.index))
    if {"comment_id", "parent_id"} <= cells.keys():
        own, above = (
            cells[role].str.strip().str.removeprefix(COMMENT_PREFIX)
            for role in ("comment_id", "parent_id")
        )
        text_of = dict(zip(own, cells["text"], strict=True)) | {"": ""}
        parents = parents.where(is_filled(parents) | (own == above), above.map(text_of).fillna(""))
        if thread:
            links = dict(zip(own, zip(above, parents, strict=True), strict=True))
            threads = own.map(lambda comment_id: thread_text(_ancestors(comment_id, links)))
            parents = threads.where((own != "") & (own != above), parents)
    return cells["text"], parents


def _scored(upload: Path) -> Path:
    return upload.with_name(f"{upload.name}.scored.csv")


def _ancestors(comment_id: str, links: Mapping[str, tuple[str, str]]) -> Iterator[str]:
    """Their texts, nearest first. `links` has each row's parent, by id and as text."""
    seen = {comment_id}
    while comment_id in links:
        comment_id, text = links[comment_id]
        if not text or comment_id in seen:
            return
        seen.add(comment_id)
        yield text
