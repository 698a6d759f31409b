"""The workspace: one folder with the database, saved models and caches."""

import atexit
import hashlib
import logging
import shutil
import threading
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from cctk import settings
from cctk.bundles import backup_file
from cctk.errors import InputError, StorageError, UnavailableError
from cctk.services.workspace import leftovers
from cctk.store import migrations, snapshots
from cctk.store.database import Database

DATABASE_FILE = "cctk.sqlite3"
STUDIES_FOLDER = "studies"
BACKUPS_FOLDER = "backups"
TRANSFERS_FOLDER = "transfers"
_RESTORING_FOLDER = "restoring"

log = logging.getLogger(__name__)

_opened: dict[tuple[Path, str | None], "Workspace"] = {}
_opening = threading.Lock()


@dataclass(frozen=True)
class Workspace:
    home: Path
    db: Database

    @classmethod
    def at(cls, home: Path, database_url: str | None = None) -> "Workspace":
        """The workspace in this folder, which is made if it is new. It is not migrated yet."""
        try:
            home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise UnavailableError(
                f"The workspace {home} cannot be made: {error.strerror}. "
                "Set CCTK_HOME to a folder that you can write to."
            ) from error
        db = Database(database_url) if database_url else Database.in_file(home / DATABASE_FILE)
        return cls(home, db)

    @classmethod
    def from_settings(cls) -> "Workspace":
        return cls.at(settings.home(), settings.database_url())

    def migrate(self) -> None:
        """Make the workspace ready for use: finish what a kill cut short, and bring the database
        to this release's schema, after a backup of what it holds."""
        with self._lock():
            if (self.home / _RESTORING_FOLDER).exists():
                log.warning("Finishing a restore that was interrupted.")
                self._restore_rows()  # If this fails the folder stays, for the next attempt.
                self._restore_files()
            if self.is_emptied():
                raise StorageError(
                    f"The database {self.db.name} is empty, but the workspace {self.home} has been "
                    "used. Bring back a backup (cctk restore FILE), or start anew: set CCTK_HOME "
                    "to another folder."
                )
            stored, wanted = migrations.revisions(self.db)
            if stored != wanted:
                if stored is not None:
                    self.keep_backup(f"before-schema-{wanted}")
                migrations.upgrade(self.db)
            self._sign_of_use().touch()
        leftovers.clear(self.home, self.db)

    def is_emptied(self) -> bool:
        """Whether the database has no tables, though it had some or studies' files are here."""
        if migrations.revisions(self.db)[0] is not None:
            return False
        files = filter(Path.is_file, (self.home / STUDIES_FOLDER).rglob("*"))
        return self._sign_of_use().exists() or any(files)

    def take_over(self, unpacked: Path) -> None:
        """Replace the database's rows and the studies' files with those of an unpacked backup.

        Renaming its folder commits to that: after a kill, `migrate` does the rest.
        """
        with self._lock():
            self._give_up_restore()  # Drop what an earlier, interrupted restore left.
            unpacked.rename(self.home / _RESTORING_FOLDER)
            try:
                self._restore_rows()
            except Exception:
                self._give_up_restore()  # No row has changed.
                raise
            self._restore_files()

    def back_up(self, path: Path) -> None:
        """Write the database and the studies' files as one file, which appears only when whole."""
        place = path.resolve()
        is_database = place.parent == self.home.resolve() and place.name.startswith(DATABASE_FILE)
        if is_database or place.is_relative_to(self.folder(STUDIES_FOLDER).resolve()):
            raise InputError(f"{path} is part of what is backed up. Name a file somewhere else.")
        # The database goes first: every model that it names is then already on disk.
        with self.scratch() as scratch:
            snapshot = scratch / DATABASE_FILE
            snapshots.save(self.db, snapshot)
            is_kept_here = place.parent == (self.home / BACKUPS_FOLDER).resolve()
            partial = scratch if is_kept_here else None
            backup_file.write(path, snapshot, self.folder(STUDIES_FOLDER), partial)

    def keep_backup(self, occasion: str) -> Path:
        """A backup inside the workspace, taken before something that cannot be undone."""
        name = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{occasion}.zip"
        path = self.folder(BACKUPS_FOLDER) / name
        self.back_up(path)
        return path

    def folder(self, *parts: str) -> Path:
        """A folder inside the workspace, made on first use."""
        path = self.home.joinpath(*parts)
        path.mkdir(parents=True, exist_ok=True)
        return path

    def scratch(self) -> AbstractContextManager[Path]:
        return leftovers.scratch(self.home)

    def deleting(self, folder: Path) -> AbstractContextManager[None]:
        """Delete a study's or a run's folder with the row that the block deletes."""
        return leftovers.deleting(self.home, self.db, folder)

    def _lock(self) -> FileLock:
        return FileLock(self.home / "migrate.lock")

    def _sign_of_use(self) -> Path:
        """A file that marks this database as used. Moving the workspace keeps its name."""
        name = self.db.name.rpartition("/")[2] if self.db.is_sqlite else self.db.name
        return self.folder("databases") / hashlib.sha256(name.encode()).hexdigest()[:16]

    def _give_up_restore(self) -> None:
        with self.scratch() as scratch, suppress(FileNotFoundError):
            (self.home / _RESTORING_FOLDER).rename(scratch / "given up")

    def _restore_rows(self) -> None:
        """This can be repeated after a kill, and so can `_restore_files`."""
        database, _ = backup_file.unpacked(self.home / _RESTORING_FOLDER)
        if database.exists():
            with closing(Database.in_file(database)) as snapshot:
                migrations.upgrade(snapshot)
                migrations.upgrade(self.db)
                snapshots.load(self.db, snapshot)

    def _restore_files(self) -> None:
        restoring = self.home / _RESTORING_FOLDER
        database, files = backup_file.unpacked(restoring)
        database.unlink(missing_ok=True)
        if files.exists():
            shutil.rmtree(self.folder(STUDIES_FOLDER))
            files.rename(self.home / STUDIES_FOLDER)
        shutil.rmtree(self.folder(TRANSFERS_FOLDER))
        shutil.rmtree(restoring)


def open_workspace() -> Workspace:
    """The workspace that the environment names, migrated, and opened once in each process."""
    key = (settings.home(), settings.database_url())
    with _opening:
        if key not in _opened:
            workspace = Workspace.from_settings()
            workspace.migrate()
            atexit.register(workspace.db.close)  # The last to close takes SQLite's log away.
            _opened[key] = workspace
        return _opened[key]
