"""Erasing someone who withdrew consent, from the database and from every copy in the workspace."""

import shutil
from contextlib import closing
from pathlib import Path

from cctk.errors import CctkError, NotFoundError
from cctk.formats import backup
from cctk.services import leftovers, studies
from cctk.services.studies import Study
from cctk.services.workspace import BACKUPS_FOLDER, TRANSFERS_FOLDER
from cctk.store import erasure as store
from cctk.store.database import Database, Transaction


def erase(study: Study, name: str) -> str:
    """Delete a person with their ratings, notes, consent, link and ids. Says what still has them.

    The copies go first: after a failure the person is still listed, and can be erased again.
    """
    workspace = study.workspace
    with study.db.read() as tx:
        if not store.find(tx, study.name, name):
            raise NotFoundError(f'This study has no annotator "{name}". The monitor lists them.')
    leftovers.clear(workspace.home, workspace.db)
    studies.sweep(workspace)
    unchanged = [path for path in _copies(workspace.home) if not _erase_from(path, study, name)]
    _discard_transfers(study)
    with leftovers.purging(workspace.home, workspace.db):
        with study.db.locked(study.pk) as tx:
            others = store.elsewhere(tx, _remove(tx, study.name, name))
        _discard_transfers(study)  # An export may have been prepared meanwhile.
    return _what_remains(others, unchanged)


def _remove(tx: Transaction, study_name: str, name: str) -> set[str]:
    """Gives the ids that the person had."""
    rows = store.find(tx, study_name, name)
    ids = {each for _, annotator_pk in rows for each in store.ids_of(tx, annotator_pk)}
    for study_pk, annotator_pk in rows:
        store.remove(tx, study_pk, annotator_pk, ids)
    return ids


def _copies(home: Path) -> list[Path]:
    """Backups, damaged databases that were set aside, and what release 0.1.0 left when killed."""
    beside = [path for path in home.glob("*.zip") if backup.is_backup(path)]
    folders = [path for kind in ("backup-*", "restore-*") for path in home.glob(f"{kind}/")]
    return sorted([*(home / BACKUPS_FOLDER).glob("*"), *beside, *filter(Path.is_dir, folders)])


def _erase_from(copy: Path, study: Study, name: str) -> bool:
    """Write a backup again without the person. False if it is not a sound backup."""
    if not copy.is_file():
        return False
    with study.workspace.scratch() as scratch:
        try:
            database, files = backup.unpack(copy, scratch)
            with closing(Database.in_file(database)) as snapshot:
                with snapshot.write() as tx:
                    if not store.find(tx, study.name, name):
                        return True
                    _remove(tx, study.name, name)
                snapshot.purge()
        except CctkError:
            return False
        backup.write(copy, database, files, scratch=scratch)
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
