"""Erasing someone who withdrew consent, from the database and from every copy in the workspace."""

import shutil
from contextlib import closing
from pathlib import Path

from cctk.atomic_write import PARTIAL_PREFIX
from cctk.bundles import backup_file
from cctk.errors import CctkError, NotFoundError
from cctk.services.study import studies
from cctk.services.study.studies import Study
from cctk.services.workspace import leftovers
from cctk.services.workspace.workspace import (
    BACKUPS_FOLDER,
    DATABASE_FILE,
    TRANSFERS_FOLDER,
    Workspace,
)
from cctk.store import erasing
from cctk.store.database import Database, Transaction


def erase(study: Study, name: str) -> str:
    """Delete a person with their ratings, notes, answers, consent and ids. Says what copies remain.

    The copies go first: after a failure the person is still listed, and can be erased again.
    """
    workspace = study.workspace
    with study.db.read() as tx:
        if not (rows := erasing.find(tx, study.name, name)):
            raise NotFoundError(f'This study has no annotator "{name}". The monitor lists them.')
        ids = _ids_of(tx, rows)
    leftovers.clear(workspace.home, workspace.db)
    studies.sweep(workspace)
    unchanged = [path for path in _copies(workspace) if not _erase_from(path, study, name, ids)]
    _discard_transfers(study)
    with leftovers.purging(workspace.home, workspace.db):
        with study.db.locked(study.pk) as tx:
            _remove(tx, study.name, name, ids)
            others = erasing.elsewhere(tx, ids)
        _discard_transfers(study)  # An export may have been prepared meanwhile.
    return _what_remains(others, unchanged)


def _ids_of(tx: Transaction, rows: list[tuple[int, int]]) -> set[str]:
    return {each for _, annotator_pk in rows for each in erasing.ids_of(tx, annotator_pk)}


def _remove(tx: Transaction, study_name: str, name: str, ids: set[str]) -> bool:
    """False if this database had neither the person nor any of these ids of theirs."""
    rows = erasing.find(tx, study_name, name)
    ids = ids | _ids_of(tx, rows)
    for study_pk, annotator_pk in rows:
        erasing.remove(tx, study_pk, annotator_pk)
    return erasing.overwrite(tx, ids) or bool(rows)


def _copies(workspace: Workspace) -> list[Path]:
    """Backups, databases that were set aside or moved out of, and what killed commands left."""
    home = workspace.home
    beside = [path for path in home.glob("*.zip") if backup_file.is_backup(path)]
    if not workspace.db.is_sqlite:
        beside += home.glob(DATABASE_FILE)
    # Release 0.1.0 named its temporary folders backup-* and restore-*.
    kinds = ("backup-", "restore-", PARTIAL_PREFIX)
    folders = [path for kind in kinds for path in home.glob(f"{kind}*") if path.is_dir()]
    return sorted([*(home / BACKUPS_FOLDER).glob("*"), *beside, *folders])


def _erase_from(copy: Path, study: Study, name: str, ids: set[str]) -> bool:
    """Write a backup or a database again without the person. False if it cannot be read."""
    if not copy.is_file():
        return False
    with study.workspace.scratch() as scratch:
        try:
            is_database = copy.name == DATABASE_FILE
            database, files = (copy, None) if is_database else backup_file.unpack(copy, scratch)
            with closing(Database.in_file(database)) as snapshot:
                with snapshot.write() as tx:
                    if not _remove(tx, study.name, name, ids):
                        return True
                snapshot.purge()
        except CctkError:
            return False
        if files:
            backup_file.write(copy, database, files, scratch=scratch)
    return True


def _discard_transfers(study: Study) -> None:
    """Prepared exports, uploads and import reports may all name the person."""
    for folder in study.workspace.folder(TRANSFERS_FOLDER).iterdir():
        shutil.rmtree(folder, ignore_errors=True)


def _what_remains(others: list[tuple[str, str]], unchanged: list[Path]) -> str:
    said = ["They are erased. Backups and exports that you saved elsewhere still hold them."]
    for study, name in others:
        said.append(f'They are also "{name}" in the study "{study}": erase them there too.')
    if unchanged:
        paths = ", ".join(map(str, unchanged))
        said.append(f"These copies could not be changed, and may hold them. Delete them: {paths}")
    return " ".join(said)
