"""Work on a workspace's files that a kill may cut short, and clearing up after one.

The database rolls back by itself. Files do not, so each kind of work leaves a file (its sign)
that says what it meant to do. The next process to open the workspace finishes it.
"""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from cctk.errors import UnavailableError
from cctk.store.database import Database
from cctk.store.deleting import is_gone

_SCRATCH, _DELETING, _PURGING = "scratch", "deleting", "purging"


@contextmanager
def scratch(home: Path) -> Iterator[Path]:
    """An empty folder that goes when the block ends, or after its process has died."""
    folder = home / _SCRATCH / secrets.token_hex(8)
    folder.parent.mkdir(exist_ok=True)
    with _holding(folder, wait=True):
        folder.mkdir()
        yield folder


@contextmanager
def deleting(home: Path, db: Database, folder: Path) -> Iterator[None]:
    """Delete the folder of a study or a run, if the block deletes its owner from the database."""
    sign = home / _DELETING / secrets.token_hex(8)
    sign.parent.mkdir(exist_ok=True)
    inside = folder.relative_to(home)
    sign.write_text(inside.as_posix(), encoding="utf-8")
    try:
        yield
    finally:  # Without reading the sign: another process's `clear` may have deleted it.
        _finish_deleting(home, db, sign, inside)


@contextmanager
def purging(home: Path, db: Database) -> Iterator[None]:
    """Leave no trace in the database's files of the rows that the block deletes."""
    (home / _PURGING).touch()
    yield
    _finish_purging(home, db)


def clear(home: Path, db: Database) -> None:
    """Finish what killed processes began."""
    (home / _SCRATCH).mkdir(exist_ok=True)
    for name in {path.stem for path in (home / _SCRATCH).iterdir()}:
        with suppress(Timeout), _holding(home / _SCRATCH / name, wait=False):
            pass
    for sign in (home / _DELETING).glob("[!.]*"):  # A Mac's Finder leaves a .DS_Store.
        with suppress(FileNotFoundError):  # Another process has finished it.
            _finish_deleting(home, db, sign, Path(sign.read_text(encoding="utf-8")))
    if (home / _PURGING).exists():
        with suppress(UnavailableError):  # The sign stays, and the next process tries again.
            _finish_purging(home, db)


@contextmanager
def _holding(folder: Path, *, wait: bool) -> Iterator[None]:
    """Hold a scratch folder, then delete it. Without `wait`, one in use raises `Timeout`."""
    lock = folder.with_suffix(".lock")
    held = FileLock(lock, blocking=wait)
    held.acquire()
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        held.release()
        with suppress(OSError):  # Windows refuses while another process's `clear` has it open.
            lock.unlink()


def _finish_deleting(home: Path, db: Database, sign: Path, folder: Path) -> None:
    with db.read() as tx:
        match folder.parts:
            case (_, study_pk):
                was_deleted = is_gone(tx, int(study_pk))
            case (_, study_pk, _, run_key):
                was_deleted = is_gone(tx, int(study_pk), run_key)
            case _:  # The sign itself was cut short, so nothing was deleted.
                was_deleted = False
    if was_deleted:
        shutil.rmtree(home / folder, ignore_errors=True)
    sign.unlink(missing_ok=True)


def _finish_purging(home: Path, db: Database) -> None:
    db.purge()
    (home / _PURGING).unlink(missing_ok=True)
