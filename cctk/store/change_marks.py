"""Noticing cheaply that something in a study has changed."""

from sqlalchemy import LargeBinary, func, select

from cctk.store import archive_rows
from cctk.store.counted import comments_to_rate
from cctk.store.database import Transaction
from cctk.store.tables.ratings import ratings
from cctk.store.tables.runs import runs

_IN_THE_DATASET = {"comments", "ratings", "replaced_ratings", "given_labels", "imported_scores"}
_ROWS_READ = 2_000


def beside_the_dataset(tx: Transaction, study_pk: int) -> list[object]:
    """A value that changes with the archived tables that the dataset's version does not cover.

    It holds each table's number of rows, and its newest rows.
    """
    found: list[object] = []
    for name, table in archive_rows.archived_tables().items():
        if name in _IN_THE_DATASET:
            continue
        rows = archive_rows.belongs(table, study_pk)
        columns = [
            column
            for column in table.columns
            if not archive_rows.is_left_out(column) and not isinstance(column.type, LargeBinary)
        ]
        newest = select(*columns).where(rows).order_by(*(c.desc() for c in table.primary_key))
        found.append(tx.scalar(select(func.count()).select_from(table).where(rows)))
        found += map(tuple, tx.execute(newest.limit(_ROWS_READ)))
    return found


def sizes(tx: Transaction, study_pk: int) -> dict[str, int]:
    rows = {
        "comment": comments_to_rate(study_pk),
        "rating": ratings.c.study_pk == study_pk,
        "run": runs.c.study_pk == study_pk,
    }
    return {
        noun: tx.execute(select(func.count()).where(own)).scalar_one() for noun, own in rows.items()
    }


def is_rated_since(tx: Transaction, study_pk: int, moment: float) -> bool:
    """Whether the study's newest rating came from the card, after this moment."""
    query = select(ratings.c.source, ratings.c.created_at).where(ratings.c.study_pk == study_pk)
    newest = tx.execute(query.order_by(ratings.c.pk.desc()).limit(1)).first()
    return newest is not None and newest.source == "browser" and newest.created_at > moment
