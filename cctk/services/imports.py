"""Importing files into a study: all that they hold, or nothing."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from cctk.errors import ConflictError, InputError
from cctk.formats import archive
from cctk.formats.batch import COLUMNS, Batch
from cctk.formats.changes import STORED, Changes
from cctk.formats.options import ReadOptions
from cctk.formats.reader import FileReport, Reader
from cctk.scheme import ARMS, DEFAULT_SCHEME, Scheme, load_scheme
from cctk.schemes.reading import parse_language
from cctk.services import archives, staging, studies
from cctk.services.staging import Progress
from cctk.services.studies import Study
from cctk.services.workspace import Workspace
from cctk.store import imports as store

_READING_SHARE = 0.3


@dataclass(frozen=True)
class ImportOptions(ReadOptions):
    scheme: str | None = None
    """A name or a file, for a new study. One that exists keeps its own."""
    language: str | None = None
    """Of a new study's comments."""
    dry_run: bool = False
    origin: str = "import"
    """Of a new study."""
    source: str = "import"
    """Of the ratings and their annotators."""


@dataclass
class ImportReport:
    """What an import did, or would do. With anything in `refused`, it does nothing."""

    study: str
    is_new: bool
    dry_run: bool
    files: list[FileReport]
    added: dict[str, int] = field(default_factory=dict)
    """Numbers of `comments`, `parents`, `ratings`, `annotators`, `labels` and `scores`, and of
    annotators' `attributes` where there are any."""
    ratings_by_arm: dict[str, int] = field(default_factory=dict)
    completed: int = 0
    """Stored comments that gain a text, a parent, a title or other columns."""
    skipped: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)

    @property
    def changes_anything(self) -> bool:
        return bool(self.completed or any(self.added.values()))

    def summary(self) -> str:
        """Such as `978 comments and 5,988 ratings`, or `nothing`."""
        counts = [f"{n:,} {what[:-1] if n == 1 else what}" for what, n in self.added.items() if n]
        return " and ".join(filter(None, [", ".join(counts[:-1]), *counts[-1:]])) or "nothing"

    def sentence(self) -> str:
        verb = "Would add" if self.dry_run else "Added"
        return f'{verb} {self.summary()} to the {"new " * self.is_new}study "{self.study}".'

    def details(self) -> list[str]:
        lines = [f"Ratings in the {arm} arm: {n:,}." for arm, n in self.ratings_by_arm.items() if n]
        if self.completed:
            lines.append(f"Comments that gain a text, parent, title or column: {self.completed:,}.")
        return lines + [f"Skipped {reason}: {n:,}." for reason, n in self.skipped.items()]

    def raise_refusals(self) -> None:
        if self.refused:
            raise InputError("\n".join([*self.refused, "Nothing was imported."]))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "ImportReport":
        return cls(**{**stored, "files": [FileReport(**file) for file in stored["files"]]})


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
    if any(archive.is_archive(Path(path)) for path in paths):
        return _restore(workspace, name, paths, options, progress)
    if options.dry_run:
        return _plan(workspace, name, paths, options, progress)[0]
    with staging.turn(workspace, name, progress):
        report, changes, scheme = _plan(workspace, name, paths, options, progress)
        if changes and report.changes_anything:
            title = ", ".join(file.name for file in report.files)
            columns = studies.starting(scheme, options.language) | {"origin": options.origin}
            with staging.begin(workspace, name, scheme, title, report.is_new, **columns) as run:
                staging.store_changes(
                    run,
                    changes,
                    options.source,
                    report.added,
                    lambda done, stage: progress(
                        _READING_SHARE + done * (1 - _READING_SHARE), stage
                    ),
                )
    return report


def history(study: Study) -> pd.DataFrame:
    """The study's imports: `files`, `when`, and the numbers that each added."""
    with study.db.read() as tx:
        rows = store.history(tx, study.pk)
    when = [pd.Timestamp(int(row["created_at"]), unit="s", tz="UTC") for row in rows]
    return pd.DataFrame([{"files": row["name"], **row["summary"]} for row in rows]).assign(
        when=when
    )


def _restore(
    workspace: Workspace,
    name: str,
    paths: Sequence[Path],
    options: ImportOptions,
    progress: Progress,
) -> ImportReport:
    if len(paths) > 1 or options != ImportOptions(dry_run=options.dry_run):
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
    scheme = _scheme(study, options.scheme)
    if options.language:
        _check_language(study, options.language)
    reader = Reader(scheme, options)
    for done, path in enumerate(paths):
        progress(_READING_SHARE * done / (len(paths) + 1), f"Reading {Path(path).name}")
        reader.read(Path(path))
    progress(_READING_SHARE * len(paths) / (len(paths) + 1), "Looking for repeats")
    changes = reader.changes(*_stored(study)) if study else reader.changes()
    sheets = [source.sheet for source in reader.sources]
    report = ImportReport(
        name,
        is_new=study is None,
        dry_run=options.dry_run,
        files=reader.files,
        warnings=[warning for sheet in sheets for warning in sheet.warnings],
        refused=reader.faults.lines(),
    )
    if changes:
        _count(report, changes, sum((Counter(sheet.skipped) for sheet in sheets), Counter()))
    return report, changes, scheme


def _scheme(study: Study | None, wanted: str | None) -> Scheme:
    if study is None:
        return load_scheme(wanted or DEFAULT_SCHEME)
    if wanted and load_scheme(wanted) != study.scheme:
        raise ConflictError(
            f'The study "{study.name}" has the scheme {study.scheme.name}, which cannot change. '
            "Name no scheme (--scheme), or import into a new study."
        )
    return study.scheme


def _check_language(study: Study | None, wanted: str) -> None:
    language = parse_language(wanted)
    if study and study.language != language:
        raise ConflictError(
            f'The study "{study.name}" has the language {study.language}. Name no language here '
            "(--language), and change it in the study's set-up (cctk setup --language)."
        )


def _stored(study: Study) -> tuple[Batch, pd.DataFrame]:
    with study.db.read() as tx:
        tables = store.stored(tx, study.pk)
    batch = Batch.of(**{name: [tables[name].assign(file=STORED, row=0)] for name in COLUMNS})
    return batch, tables["annotators"].astype("str")


def _count(report: ImportReport, changes: Changes, skipped: Mapping[str, int]) -> None:
    added = changes.added
    targets = int(added.comments["is_target"].sum())
    report.added = {
        "comments": targets,
        "parents": len(added.comments) - targets,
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
