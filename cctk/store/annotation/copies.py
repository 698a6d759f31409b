"""Copying comments from one study to another."""

from collections.abc import Collection

from sqlalchemy import bindparam, insert, select, update

from cctk.store.counted import committed
from cctk.store.database import Transaction
from cctk.store.tables.studies import comments, imported_scores, imports


def copy_comments(
    tx: Transaction, from_study_pk: int, to_study_pk: int, comment_pks: Collection[int], name: str
) -> None:
    """These comments, to be rated, with their imported scores and the threads above them.

    They arrive as a finished import of this name.
    """
    query = select(comments).where(comments.c.study_pk == from_study_pk, committed(comments))
    source = {row.pk: row for row in tx.execute(query)}
    wanted, to_rate = set(), set(comment_pks)
    for pk in to_rate:
        while pk in source and pk not in wanted:
            wanted.add(pk)
            pk = source[pk].parent_pk
    originals = [source[pk] for pk in sorted(wanted)]
    finished = insert(imports).values(study_pk=to_study_pk, name=name, committed=True)
    import_pk = tx.execute(finished.returning(imports.c.pk)).scalar_one()
    rows = [
        {key: getattr(row, key) for key in ("comment_id", "text", "title", "extra")}
        | {"study_pk": to_study_pk, "import_pk": import_pk, "is_target": row.pk in to_rate}
        for row in originals
    ]
    tx.execute(insert(comments), rows)
    added = select(comments.c.comment_id, comments.c.pk).where(comments.c.study_pk == to_study_pk)
    by_id = dict(tx.execute(added).all())
    copy_of = {row.pk: by_id[row.comment_id] for row in originals}
    replies = [
        {"reply": copy_of[row.pk], "parent_pk": copy_of[row.parent_pk]}
        for row in originals
        if row.parent_pk in copy_of
    ]
    if replies:
        tx.execute(update(comments).where(comments.c.pk == bindparam("reply")), replies)
    scored = select(imported_scores).join(comments).where(comments.c.study_pk == from_study_pk)
    scores = [
        {"comment_pk": copy_of[row.comment_pk], "name": row.name, "value": row.value}
        for row in tx.execute(scored.where(committed(imported_scores)))
        if row.comment_pk in to_rate
    ]
    if scores:
        tx.execute(insert(imported_scores), scores)
