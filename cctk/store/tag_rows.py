"""Reading and changing switch tags."""

import pandas as pd
from sqlalchemy import func, select

from cctk.store.database import Transaction, frame
from cctk.store.rows import Rows
from cctk.store.tables.studies import comments
from cctk.store.tables.tags import switch_tags

TAGS = Rows(switch_tags)


def of_study(tx: Transaction, study_pk: int) -> pd.DataFrame:
    query = select(switch_tags.c.comment_pk, switch_tags.c.tag).join(comments)
    rows = frame(tx, query.where(comments.c.study_pk == study_pk))
    rows = rows.astype({"comment_pk": "int64", "tag": "str"})
    return rows.sort_values(["comment_pk", "tag"], ignore_index=True)


def version(tx: Transaction, study_pk: int) -> tuple[object, ...]:
    query = select(func.count(), func.max(switch_tags.c.created_at)).join(comments)
    return tuple(tx.execute(query.where(comments.c.study_pk == study_pk)).one())
