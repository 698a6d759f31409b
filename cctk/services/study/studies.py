"""Finding, making, changing and deleting studies."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from cctk.errors import NotFoundError
from cctk.languages.catalogue import translatable
from cctk.schemes import scheme_files
from cctk.schemes.scheme import Scheme
from cctk.services.workspace.names import one_line
from cctk.services.workspace.versions import require_unchanged
from cctk.services.workspace.workspace import STUDIES_FOLDER, Workspace
from cctk.store import deleting, study_rows
from cctk.store.annotation import texts
from cctk.store.database import Database, Row, Transaction

State = Literal["open", "paused", "closed"]

MAX_NAME_LENGTH = 80
MAX_TARGET = scheme_files.MAX_TARGET
DELETED_AT_ONCE = 5_000
_KEYS_FOLDER = "keys"
# A process that waits for SQLite's write lock looks for it every 0.1 s.
_PAUSE_SECONDS = 0.1

SAMPLE_NOTICE = translatable(
    "This is the sample study. Its comments are model-written and its ratings are simulated, "
    "so its figures say nothing about real people or real comments."
)


@dataclass(frozen=True)
class Study:
    """A study as it was when read. Get it again to see changes."""

    workspace: Workspace
    pk: int
    name: str
    scheme: Scheme
    origin: str
    """`import`, `sample`, or `cat` for the downloaded CAT data."""
    state: State
    target: int
    """The full number of ratings for a comment in each arm."""
    language: str
    settings: Mapping[str, Any]
    """JSON, in sections that each belong to one service."""

    @classmethod
    def from_row(cls, workspace: Workspace, row: Row) -> "Study":
        plain = ("pk", "name", "origin", "state", "target", "language", "settings")
        return cls(workspace, scheme=Scheme.from_json(row["scheme"]), **{k: row[k] for k in plain})

    @property
    def db(self) -> Database:
        return self.workspace.db

    @property
    def is_sample(self) -> bool:
        return self.origin == "sample"

    def folder(self, *parts: str) -> Path:
        """A folder for this study's files, which are backed up and deleted with it."""
        return self.workspace.folder(STUDIES_FOLDER, str(self.pk), *parts)

    def key_file(self, name: str) -> Path:
        """Where a server's key waits for the worker: outside the database, backups and archives."""
        return self.workspace.folder(_KEYS_FOLDER) / f"{self.pk}-{name}"


def all_studies(workspace: Workspace) -> list[Study]:
    with workspace.db.read() as tx:
        return [Study.from_row(workspace, row) for row in study_rows.STUDIES.find(tx, visible=True)]


def find(workspace: Workspace, name: str) -> Study | None:
    with workspace.db.read() as tx:
        row = study_rows.named(tx, name.strip())
    return Study.from_row(workspace, row) if row and row["visible"] else None


def get(workspace: Workspace, name: str) -> Study:
    if study := find(workspace, name):
        return study
    names = ", ".join(f'"{study.name}"' for study in all_studies(workspace))
    advice = f"This workspace has {names}." if names else "Import a file to make the first one."
    raise NotFoundError(f'There is no study named "{name}". {advice}')


def get_by_pk(workspace: Workspace, study_pk: int) -> Study:
    with workspace.db.read() as tx:
        return _read(tx, workspace, study_pk)


def as_stored(tx: Transaction, study: Study) -> Study:
    """The study as this transaction finds it, for a write that builds on its settings."""
    return _read(tx, study.workspace, study.pk)


def comment(tx: Transaction, study: Study, comment_id: str) -> Row:
    """A comment to rate, by its id: `comment_pk`, `text`, `title`, and `parent` or None."""
    if found := texts.with_id(tx, study.pk, comment_id):
        return found
    raise NotFoundError(f'The study "{study.name}" has no comment with id "{comment_id}".')


def checked_name(name: str) -> str:
    refusal = (
        f"A study's name must be one line of 1 to {MAX_NAME_LENGTH} characters. Choose another."
    )
    return one_line(name, MAX_NAME_LENGTH, refusal)


def starting(scheme: Scheme, language: str | None = None) -> dict[str, Any]:
    """The columns that a new study of this scheme starts with."""
    language = scheme_files.parse_language(language) if language else scheme.defaults.language
    return {"target": scheme.defaults.target, "language": language}


def set_state(study: Study, state: State, *, seen: State | None = None) -> Study:
    with study.db.locked(study.pk) as tx:
        if row := study_rows.get(tx, study.pk):
            require_unchanged("Whether this study is open", seen, row["state"])
            study_rows.change(tx, study.pk, state=state)
    return get_by_pk(study.workspace, study.pk)


def delete(study: Study) -> None:
    """Delete the study with its ratings, runs and saved models. This cannot be undone."""
    for file in study.workspace.folder(_KEYS_FOLDER).glob(f"{study.pk}-*"):
        file.unlink(missing_ok=True)
    with study.workspace.deleting(study.folder()), study.db.locked(study.pk) as tx:
        deleting.begin(tx, study.pk)
    sweep(study.workspace)


def sweep(workspace: Workspace) -> None:
    """Remove the rows of deleted studies, a few at a time so that other writers get their turn."""
    with workspace.db.read() as tx:
        study_pks = deleting.begun(tx)
    for study_pk in study_pks:
        while True:
            with workspace.db.locked(study_pk) as tx:
                if not deleting.remove_some(tx, study_pk, DELETED_AT_ONCE):
                    break
            time.sleep(_PAUSE_SECONDS)


def _read(tx: Transaction, workspace: Workspace, study_pk: int) -> Study:
    row = study_rows.get(tx, study_pk)
    if row is None or deleting.is_begun(row["name"]):
        raise NotFoundError("This study has been deleted.")
    return Study.from_row(workspace, row)
