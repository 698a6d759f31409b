"""Reading and changing switch tags."""

from collections.abc import Collection

import pandas as pd
from sqlalchemy import delete, func, insert, select

from cctk.store.database import Transaction, frame
from cctk.store.tables.studies import comments
from cctk.store.tables.tags import switch_tags


def of_study(tx: Transaction, study_pk: int) -> pd.DataFrame:
    query = select(switch_tags.c.comment_pk, switch_tags.c.tag).join(comments)
    rows = frame(tx, query.where(comments.c.study_pk == study_pk))
    rows = rows.astype({"comment_pk": "int64", "tag": "str"})
    return rows.sort_values(["comment_pk", "tag"], ignore_index=True)


def of_comment(tx: Transaction, comment_pk: int) -> set[str]:
    return set(tx.scalars(select(switch_tags.c.tag).where(switch_tags.c.comment_pk == comment_pk)))


def version(tx: Transaction, study_pk: int) -> tuple[object, ...]:
    query = select(func.count(), func.max(switch_tags.c.created_at)).join(comments)
    return tuple(tx.execute(query.where(comments.c.study_pk == study_pk)).one())


def replace(tx: Transaction, comment_pk: int, tags: Collection[str]) -> None:
    tx.execute(delete(switch_tags).where(switch_tags.c.comment_pk == comment_pk))
    if tags:
        tx.execute(insert(switch_tags), [{"comment_pk": comment_pk, "tag": tag} for tag in tags])
