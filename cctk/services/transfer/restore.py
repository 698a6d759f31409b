"""Putting a backup in the place of a workspace's data, which no server may be using."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from cctk.bundles import backup_file
from cctk.errors import CctkError, ConflictError, UnavailableError, describe
from cctk.services.study import studies
from cctk.services.workspace import accounts
from cctk.services.workspace.workspace import (
    BACKUPS_FOLDER,
    DATABASE_FILE,
    STUDIES_FOLDER,
    Workspace,
)
from cctk.store import account_rows, migrations
from cctk.store.annotation import annotator_rows
from cctk.store.database import Database

_LEAP = 1_000_000


@contextmanager
def serving(workspace: Workspace) -> Iterator[None]:
    """Mark the workspace as served. The system lifts the mark even if the server is killed."""
    mark = workspace.folder("servers") / f"{secrets.token_hex(8)}.lock"
    with FileLock(mark, thread_local=False):
        yield
    mark.unlink(missing_ok=True)


def restore(workspace: Workspace, path: Path) -> Path | None:
    """Restore all of a backup or none. Returns where what it replaced is kept, if anything was."""
    _require_no_server(workspace)
    with workspace.scratch() as scratch:
        database, _ = backup_file.unpack(path, scratch / "backup")
        with closing(Database.in_file(database)) as snapshot:
            if snapshot.is_damaged() or migrations.revisions(snapshot)[0] is None:
                raise backup_file.damaged(path)
            migrations.upgrade(snapshot)
            _allow_for_lost_time(snapshot)
        replaced = _set_aside(workspace)
        try:
            workspace.take_over(database.parent)
        except (CctkError, OSError) as error:
            kept = f" What the workspace held is kept in {replaced}." if replaced else ""
            raise UnavailableError(describe(error) + kept) from error
    return replaced


def _allow_for_lost_time(snapshot: Database) -> None:
    """Make a backup safe for browsers that were in use after it was made.

    An open card holds lease numbers that would be given out again, so the numbers jump ahead:
    by a random amount, in case one backup is restored twice. Researchers are signed out, since
    a session in the backup may have been revoked since.
    """
    with snapshot.write() as tx:
        annotator_rows.skip_lease_numbers(tx, _LEAP + secrets.randbelow(_LEAP))
        account_rows.SESSIONS.remove(tx)


def _set_aside(workspace: Workspace) -> Path | None:
    """Keep what the restore will replace. What cannot be backed up is moved away as it is."""
    if workspace.db.is_damaged() or workspace.is_emptied():
        workspace.db.close()
        kept = workspace.folder(BACKUPS_FOLDER, f"damaged-{secrets.token_hex(4)}")
        own = workspace.home.glob(f"{DATABASE_FILE}*") if workspace.db.is_sqlite else ()
        for path in [*own, workspace.folder(STUDIES_FOLDER)]:
            path.rename(kept / path.name)
        return kept
    workspace.migrate()
    holds_data = studies.all_studies(workspace) or accounts.names(workspace)
    return workspace.keep_backup("before-restore") if holds_data else None


def _require_no_server(workspace: Workspace) -> None:
    for mark in workspace.folder("servers").glob("*.lock"):
        try:
            with FileLock(mark, blocking=False):
                pass
        except Timeout:
            raise ConflictError(
                "The app is running on this workspace. Stop it, then restore. Nothing was changed."
            ) from None
        mark.unlink(missing_ok=True)
