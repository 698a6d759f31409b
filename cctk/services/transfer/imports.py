"""Importing files into a study: all that they hold, or nothing."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from cctk.bundles import archive_file
from cctk.errors import ConflictError, InputError
from cctk.formats.batch import COLUMNS, Batch
from cctk.formats.changes import STORED, Changes
from cctk.formats.file_report import FileReport
from cctk.formats.import_options import Pairs, ReadOptions
from cctk.formats.reader import Reader
from cctk.schemes.scheme import ARMS, DEFAULT_SCHEME, Scheme, load_scheme
from cctk.schemes.scheme_files import parse_language
from cctk.services.study import questionnaire, studies
from cctk.services.study.studies import Study
from cctk.services.transfer import archives, import_report, staging
from cctk.services.transfer.import_report import ImportReport
from cctk.services.transfer.staging import Progress
from cctk.services.workspace import versions
from cctk.services.workspace.workspace import Workspace
from cctk.store import import_rows

_READING_SHARE = 0.3
_RECODE = "recode"
"""In an import's summary, how its ratings were recoded."""


@dataclass(frozen=True)
class ImportOptions(ReadOptions):
    scheme: str | None = None
    """A name or a file, for a new study. One that exists keeps its own."""
    language: str | None = None
    """The language of the comments, if the study is new."""
    dry_run: bool = False
    origin: str = "import"
    """The study's `origin`, if it is new."""
    source: str = "import"
    """Stored with the ratings and their annotators."""
    seen: str | None = None
    """The `version` of the report that was agreed to. An import that would differ is refused."""


def import_files(
    workspace: Workspace,
    study_name: str,
    paths: Sequence[Path],
    options: ImportOptions | None = None,
    progress: Progress = lambda fraction, stage: None,
) -> ImportReport:
    """Import the files, making the study if it is new. Raises if anything in them is refused."""
    report = attempt(workspace, study_name, paths, options or ImportOptions(), progress)
    report.raise_refusals()
    return report


def attempt(
    workspace: Workspace,
    study_name: str,
    paths: Sequence[Path],
    options: ImportOptions,
    progress: Progress = lambda fraction, stage: None,
) -> ImportReport:
    """As `import_files`, but refusals are in the report, beside how the files were understood."""
    name = studies.checked_name(study_name)
    if not paths:
        raise InputError("Name at least one file to import.")
    if any(archive_file.is_archive(Path(path)) for path in paths):
        return _restore(workspace, name, paths, options, progress)
    if options.dry_run:
        return _plan(workspace, name, paths, options, progress)[0]

    def storing(done: float, stage: str) -> None:
        progress(_READING_SHARE + done * (1 - _READING_SHARE), stage)

    with staging.turn(workspace, name, progress):
        report, changes, scheme = _plan(workspace, name, paths, options, progress)
        if changes and report.changes_anything:
            versions.require_unchanged("The study", options.seen, report.version)
            title = ", ".join(file.name for file in report.files)
            columns = studies.starting(scheme, options.language) | {"origin": options.origin}
            summary: dict[str, Any] = report.added | {staging.MADE_STUDY: report.is_new}
            if options.recode and report.added["ratings"]:
                summary[_RECODE] = options.recode
            with staging.begin(workspace, name, scheme, title, report.is_new, **columns) as run:
                staging.store_changes(run, changes, options.source, summary, storing)
            report.number = run.pk
    return report


def _restore(
    workspace: Workspace,
    name: str,
    paths: Sequence[Path],
    options: ImportOptions,
    progress: Progress,
) -> ImportReport:
    if len(paths) > 1 or options != ImportOptions(dry_run=options.dry_run, seen=options.seen):
        raise InputError(
            "A study's archive is restored as it is. Import it alone, with no other option."
        )
    path = Path(paths[0])
    added = archives.restore(workspace, name, path, progress, dry_run=options.dry_run)
    file = FileReport(path.name, "Study archive", None, sum(added.values()), {}, [])
    return ImportReport(name, is_new=True, dry_run=options.dry_run, files=[file], added=added)


def _plan(
    workspace: Workspace,
    name: str,
    paths: Sequence[Path],
    options: ImportOptions,
    progress: Progress,
) -> tuple[ImportReport, Changes | None, Scheme]:
    study = studies.find(workspace, name)
    scheme = scheme_of(study, options)
    language = options.language and parse_language(options.language)
    if study and language and study.language != language:
        raise ConflictError(
            f'The study "{study.name}" has the language {study.language}. Name no language here '
            "(--language), and change it in the study's set-up (cctk setup --language)."
        )
    reader = Reader(scheme, options, any_scheme=study is None and not options.scheme)
    for done, path in enumerate(paths):
        progress(_READING_SHARE * done / (len(paths) + 1), f"Reading {Path(path).name}")
        reader.read(Path(path))
    progress(_READING_SHARE * len(paths) / (len(paths) + 1), "Looking for repeats")
    changes = reader.changes(*_stored(study)) if study else reader.changes()
    scheme = reader.scheme
    sheets = [source.sheet for source in reader.sources]
    report = ImportReport(
        name,
        is_new=study is None,
        dry_run=options.dry_run,
        files=reader.files,
        warnings=[warning for sheet in sheets for warning in sheet.warnings],
        refused=reader.faults.lines(),
        doubts=reader.doubts,
        readings=reader.readings,
    )
    if changes and study:
        _require_no_answers(study, changes)
    if changes:
        _count(report, changes, sum((Counter(sheet.skipped) for sheet in sheets), Counter()))
        # No row has the `pk` of a study that is yet to be made, so it reads as empty.
        columns = studies.starting(scheme)
        into = study or Study(workspace, 0, name, scheme, "import", "open", settings={}, **columns)
        report.comments, report.arms = import_report.after(into, changes)
    report.version = versions.fingerprint(study and study.pk, report.added, report.completed)
    return report, changes, scheme


def scheme_of(study: Study | None, options: ImportOptions) -> Scheme:
    """The study's own, or for a new study the one that the options name or describe."""
    if study is None and not options.scheme and (own := options.own_scheme()):
        return own
    scheme = study.scheme if study else load_scheme(options.scheme or DEFAULT_SCHEME)
    if study and options.scheme and load_scheme(options.scheme) != scheme:
        raise ConflictError(
            f'The study "{study.name}" has the scheme {scheme.name}, which cannot change. '
            "Name no scheme (--scheme), or import into a new study."
        )
    if options.span and not scheme.has_scale(*options.span, options.toxic_from):
        raise ConflictError(
            f'The scheme "{scheme.name}" is not the scale that you gave (--scale {options.scale}), '
            "and a study has one scheme for good. Import into a new study, and name no scheme."
        )
    return scheme


def _require_no_answers(study: Study, changes: Changes) -> None:
    """Imported values under a question's name would pass for answers to its wording."""
    if asked := questionnaire.by_name(study).keys() & set(changes.added.attributes["name"]):
        raise InputError(
            f'"{min(asked)}" is a question of this study, and holds only answers given in the '
            "browser. Import the column under another name (--map person:NAME=COLUMN)."
        )


def _stored(study: Study) -> tuple[Batch, pd.DataFrame, Pairs]:
    with study.db.read() as tx:
        tables = import_rows.stored(tx, study.pk)
        earlier = import_rows.IMPORTS.find(tx, study_pk=study.pk, committed=True)
    recoded = tuple((old, new) for row in earlier for old, new in row["summary"].get(_RECODE, ()))
    batch = Batch.of(**{name: [tables[name].assign(file=STORED, row=0)] for name in COLUMNS})
    return batch, tables["annotators"].astype("str"), recoded


def _count(report: ImportReport, changes: Changes, skipped: Mapping[str, int]) -> None:
    added = changes.added
    to_rate = int(added.comments["is_target"].sum())
    report.added = {
        "comments": to_rate,
        "parents": len(added.comments) - to_rate,
        "ratings": len(added.ratings),
        "annotators": len(changes.annotators),
        "labels": len(added.labels),
        "scores": len(added.scores),
    }
    if len(added.attributes):
        report.added["attributes"] = len(added.attributes)
    report.ratings_by_arm = {arm: int((added.ratings["arm"] == arm).sum()) for arm in ARMS}
    report.completed = len(changes.completed)
    repeats = {f"{what} that are there already": n for what, n in changes.repeats.items() if n}
    report.skipped = {**skipped, **repeats}
    report.warnings += changes.warnings
