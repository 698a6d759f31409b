"""Writing an import in short transactions that stay out of sight until the last one."""

import hashlib
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout

from cctk.errors import ConflictError, UnavailableError
from cctk.formats.batch import NO_POSITION
from cctk.formats.changes import Changes
from cctk.schemes.scheme import Scheme
from cctk.services.workspace.workspace import STUDIES_FOLDER, Workspace
from cctk.store import import_rows, study_rows
from cctk.store.database import Transaction

Progress = Callable[[float, str], None]
"""Called with the fraction that is done, and the stage. It may raise to stop the work."""

COMPLETED = "completed"
"""In an import's summary, the number of stored comments that it added to."""
MADE_STUDY = "made_study"
"""In an import's summary, whether the study was new."""
CHUNK_ROWS = 50_000
ABANDONED_SECONDS = 600.0
# Other processes poll for SQLite's write lock, so they get it only if we pause between writes.
_PAUSE_SECONDS = 0.025


@contextmanager
def turn(workspace: Workspace, study_name: str, progress: Progress) -> Iterator[None]:
    """Wait until no other import into this study runs, and clear what dead ones have left."""
    key = hashlib.sha256(study_name.encode()).hexdigest()[:16]
    lock = FileLock(workspace.folder("locks") / f"import-{key}.lock")
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.5)
        except Timeout:
            progress(0.0, "Waiting for another import into this study")
    try:
        sweep(workspace, study_name)
        yield
    finally:
        lock.release()


def sweep(workspace: Workspace, study_name: str | None = None) -> None:
    """Delete what abandoned imports have staged. Name a study only while holding its turn."""
    with workspace.db.read() as tx:
        import_pks = import_rows.abandoned(tx, time.time() - ABANDONED_SECONDS, study_name)
    for import_pk in import_pks:
        _discard(workspace, import_pk)


class Staging:
    """One import's rows. Leaving the `with` block without `commit` deletes them."""

    def __init__(self, workspace: Workspace, study_pk: int, import_pk: int) -> None:
        self.workspace, self.study_pk, self.pk = workspace, study_pk, import_pk

    def __enter__(self) -> "Staging":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure:
            with suppress(UnavailableError):  # A later sweep will do it.
                _discard(self.workspace, self.pk)

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        with self.workspace.db.write() as tx:
            if not import_rows.beat(tx, self.pk):
                raise ConflictError(
                    "The study was deleted, or another import took over, while this one ran. "
                    "Nothing was imported. Try again."
                )
            yield tx

    @contextmanager
    def commit(self, summary: dict[str, Any]) -> Iterator[Transaction]:
        """The last transaction, which shows everything at once."""
        with self.write() as tx:
            yield tx
            import_rows.IMPORTS.change(tx, self.pk, committed=True, summary=summary)
            study_rows.change(tx, self.study_pk, visible=True)

    def chunks(self, rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
        for start in range(0, len(rows), CHUNK_ROWS):
            if start:
                self.pause()
            yield rows.iloc[start : start + CHUNK_ROWS]

    def pause(self) -> None:
        if self.workspace.db.is_sqlite:
            time.sleep(_PAUSE_SECONDS)


def begin(
    workspace: Workspace, name: str, scheme: Scheme, title: str, is_new: bool, **columns: Any
) -> Staging:
    """Start to stage rows. A new study is made with these columns, and is hidden until the end."""
    with workspace.db.write() as tx:
        row = study_rows.named(tx, name)
        if is_new != (row is None):
            raise ConflictError(
                f'The study "{name}" was made or deleted while the files were read. Nothing was '
                "imported. Try again."
            )
        study_pk = row["pk"] if row else study_rows.add(tx, name, scheme, visible=False, **columns)
        pk = import_rows.IMPORTS.add(tx, study_pk=study_pk, name=title, heartbeat_at=time.time())
        return Staging(workspace, study_pk, pk)


def store_changes(
    staging: Staging, changes: Changes, source: str, summary: dict[str, Any], progress: Progress
) -> None:
    added, db, study_pk = changes.added, staging.workspace.db, staging.study_pk
    total, done = sum(map(len, [*vars(added).values(), changes.completed])), 0
    own = {"study_pk": study_pk, "source": source}

    def add(table: str, rows: pd.DataFrame, **constants: Any) -> None:
        nonlocal done
        for part in staging.chunks(rows):
            progress(min(done / total, 1), f"Storing {table.split('_')[-1]}")
            columns = _lists(part.dropna(axis=1, how="all"))  # Binding nulls is slow.
            with staging.write() as tx:
                import_rows.stage(tx, table, columns, import_pk=staging.pk, **constants)
            done += len(part)

    # Parents that are only context go first, so that most comments can name theirs at once.
    comments = added.comments.assign(extra=added.comments["extra"].replace("", None))
    unlinked, pks = [], pd.Series(dtype="int64")
    for part in (comments[~comments["is_target"]], comments[comments["is_target"]]):
        part = part.assign(parent_pk=_keys(part["parent_id"], pks))
        columns = ["comment_id", "text", "title", "is_target", "extra", "parent_pk"]
        add("comments", part[columns], study_pk=study_pk)
        unlinked.append(part[(part["parent_id"] != "") & part["parent_pk"].isna()])
        with db.read() as tx:
            pks = import_rows.comment_pks(tx, study_pk)
    for part in staging.chunks(pd.concat(unlinked)):
        with staging.write() as tx:
            _change_comments(tx, part, pks, [])

    add("annotators", changes.annotators.rename(columns={"annotator": "name"}), **own)
    with db.read() as tx:
        people = import_rows.annotator_pks(tx, study_pk)
    owners = _keys(added.attributes["annotator"], people)
    add("annotator_attributes", added.attributes[["name", "value"]].assign(annotator_pk=owners))
    ratings = _by_pk(added.ratings, pks, ["arm", "code"]).assign(
        annotator_pk=_keys(added.ratings["annotator"], people),
        position=added.ratings["position"].astype("Int64").replace(NO_POSITION, pd.NA),
    )
    if (added.ratings["features"] != "").any():
        ratings["features"] = added.ratings["features"].replace("", None)
    # Sorted as the indexes are, so that each transaction touches few index pages.
    add("ratings", ratings.sort_values("comment_pk", kind="stable"), **own)
    labels = _by_pk(added.labels, pks, ["arm", "label"]).assign(
        level=added.labels["level"].replace("", None).astype("Int64"),
        features=added.labels["features"].replace("", None),
    )
    add("given_labels", labels, source="import")
    scores = _by_pk(added.scores, pks, ["name", "score"])
    add("imported_scores", scores.rename(columns={"score": "value"}))
    add("comment_additions", _by_pk(changes.completed, pks, ["parts", "extra_columns"]))

    with staging.commit(summary | {COMPLETED: len(changes.completed)}) as tx:
        _change_comments(tx, changes.completed, pks, ["text", "title", "is_target", "extra"])


def _change_comments(tx: Transaction, rows: pd.DataFrame, pks: pd.Series, also: list[str]) -> None:
    columns = _lists(rows[also].assign(parent_pk=_keys(rows["parent_id"], pks)))
    import_rows.change_comments(tx, _keys(rows["comment_id"], pks).tolist(), columns)


def _by_pk(rows: pd.DataFrame, pks: pd.Series, columns: list[str]) -> pd.DataFrame:
    return rows[columns].assign(comment_pk=_keys(rows["comment_id"], pks))


def _keys(names: pd.Series, pks: pd.Series) -> pd.api.extensions.ExtensionArray:
    """The `pk` of each name, or a missing value."""
    positions, distinct = pd.factorize(names)
    return pks.astype("Int64").reindex(distinct).array.take(positions)


def _lists(rows: pd.DataFrame) -> dict[str, list[Any]]:
    return {name: rows[name].to_numpy(object, na_value=None).tolist() for name in rows.columns}


def _discard(workspace: Workspace, import_pk: int) -> None:
    with workspace.db.write() as tx:
        study_pk = import_rows.give_up(tx, import_pk)
    if study_pk is None:
        return
    staging = Staging(workspace, study_pk, import_pk)
    while True:
        with workspace.db.write() as tx:
            if not import_rows.discard_some(tx, study_pk, import_pk, CHUNK_ROWS):
                import_rows.discard(tx, study_pk, import_pk)
                is_gone = study_rows.get(tx, study_pk) is None
                break
        staging.pause()
    if is_gone:
        shutil.rmtree(workspace.folder(STUDIES_FOLDER, str(study_pk)))
