"""What belongs to a finished import, what rests on it, and taking it back."""

from typing import Any

from sqlalchemy import (
    ColumnElement,
    CompoundSelect,
    Select,
    Table,
    Text,
    bindparam,
    cast,
    delete,
    exists,
    func,
    select,
    union,
    update,
)

from cctk.store.archive_rows import archived_tables
from cctk.store.database import Transaction
from cctk.store.tables.annotation import invites, leases, needs_bases
from cctk.store.tables.llm import llm_answers
from cctk.store.tables.ratings import annotator_attributes, annotators, given_labels, ratings
from cctk.store.tables.runs import runs
from cctk.store.tables.studies import (
    codes,
    comment_additions,
    comments,
    imported_scores,
    imports,
)
from cctk.store.tables.tags import switch_tags

_MISSING = {"text": "", "title": "", "parent_id": None, "is_target": False}
"""What each part of a comment is before an import fills it in."""


def holdings(tx: Transaction, import_pk: int) -> dict[str, int]:
    """The import's numbers of rows, counted now, since an erasure may have taken some."""
    return {
        "comments": _count(tx, comments, import_pk, comments.c.is_target),
        "parents": _count(tx, comments, import_pk, ~comments.c.is_target),
        "ratings": _count(tx, ratings, import_pk),
        "annotators": _count(tx, annotators, import_pk),
        "labels": _count(tx, given_labels, import_pk),
        "scores": _count(tx, imported_scores, import_pk),
        "attributes": _count(tx, annotator_attributes, import_pk),
    }


def completed(tx: Transaction, import_pk: int) -> int:
    """How many earlier comments the import added something to."""
    return _count(tx, comment_additions, import_pk)


def resting_imports(tx: Transaction, import_pk: int) -> list[int]:
    """The later imports with rows that refer to this one's comments or annotators."""
    own, people = _own(comments, import_pk), _own(annotators, import_pk)
    replies = select(comments.c.pk).where(comments.c.parent_pk.in_(own)).correlate(None)
    gave_parent = cast(comment_additions.c.parts, Text).contains("parent_id", autoescape=True)
    linked = gave_parent & comment_additions.c.comment_pk.in_(replies)
    queries = [
        select(comments.c.import_pk).where(comments.c.parent_pk.in_(own)),
        select(comment_additions.c.import_pk).where(linked),
        *(
            select(table.c.import_pk).where(table.c.comment_pk.in_(own))
            for table in (ratings, given_labels, imported_scores, comment_additions)
        ),
        *(
            select(table.c.import_pk).where(table.c.annotator_pk.in_(people))
            for table in (ratings, annotator_attributes)
        ),
    ]
    later = select(imports.c.pk).where(imports.c.pk > import_pk, imports.c.committed)
    return list(tx.scalars(later.where(imports.c.pk.in_(union(*queries))).order_by(imports.c.pk)))


def shown_to(tx: Transaction, import_pk: int) -> int:
    """How many people have been handed a comment that would go, or would read otherwise."""
    people = select(func.count(leases.c.annotator_pk.distinct()))
    return tx.execute(people.where(leases.c.comment_pk.in_(_as_read(import_pk)))).scalar_one()


def changes_texts(tx: Transaction, import_pk: int) -> bool:
    """Whether the import added a comment, or changed what is shown of an earlier one."""
    return tx.scalar(_as_read(import_pk).limit(1)) is not None


def runs_since(tx: Transaction, study_pk: int, moment: float) -> list[int]:
    query = select(runs.c.pk).where(runs.c.study_pk == study_pk, runs.c.created_at >= moment)
    return list(tx.scalars(query.order_by(runs.c.pk)))


def losses(tx: Transaction, import_pk: int) -> dict[str, int]:
    """The numbers of researchers' decisions that would go with its comments and annotators."""
    own = _own(comments, import_pk)
    queries = {
        "adjudicated labels": select(func.count()).where(
            given_labels.c.comment_pk.in_(own), given_labels.c.source == "adjudication"
        ),
        "tags": select(func.count()).where(switch_tags.c.comment_pk.in_(own)),
        "model-labelled answers": select(func.count()).where(llm_answers.c.comment_pk.in_(own)),
        "exclusions": select(func.count()).where(
            annotators.c.import_pk == import_pk, annotators.c.excluded
        ),
    }
    return {name: tx.execute(query).scalar_one() for name, query in queries.items()}


def has_earlier_comments(tx: Transaction, study_pk: int, import_pk: int) -> bool:
    earlier = exists().where(comments.c.study_pk == study_pk, comments.c.import_pk < import_pk)
    return bool(tx.scalar(select(earlier)))


def is_all_there_is(tx: Transaction, study_pk: int, import_pk: int) -> bool:
    """Whether the study has no row but this import's."""
    for table in (*archived_tables().values(), invites):
        if table is codes or "study_pk" not in table.c:
            continue
        others = exists().where(table.c.study_pk == study_pk)
        if table is imports:
            others = others.where(imports.c.pk != import_pk)
        elif "import_pk" in table.c:
            others = others.where(table.c.import_pk.is_distinct_from(import_pk))
        if tx.scalar(select(others)):
            return False
    return True


def withdraw(tx: Transaction, study_pk: int, import_pk: int) -> None:
    """Put earlier comments back as they were, and mark the import uncommitted to hide it."""
    query = select(comments, *comment_additions.c["parts", "extra_columns"]).join(comment_additions)
    added_to = tx.execute(query.where(comment_additions.c.import_pk == import_pk)).mappings()
    if rows := [_as_before(dict(row)) for row in added_to]:
        tx.execute(update(comments).where(comments.c.pk == bindparam("at")), rows)
    # The first release did not note which comments an import gave a parent.
    orphans = update(comments).where(
        comments.c.parent_pk.in_(_own(comments, import_pk)), comments.c.import_pk != import_pk
    )
    tx.execute(orphans.values(parent_pk=None))
    tx.execute(delete(needs_bases).where(needs_bases.c.study_pk == study_pk))
    hidden = update(imports).where(imports.c.pk == import_pk)
    tx.execute(hidden.values(committed=False, heartbeat_at=None))


def _as_before(row: dict[str, Any]) -> dict[str, Any]:
    was = row | {"parent_id": row["parent_pk"]} | {part: _MISSING[part] for part in row["parts"]}
    extra = {k: v for k, v in (row["extra"] or {}).items() if k not in row["extra_columns"]}
    return {name: was[name] for name in ("text", "title", "is_target")} | {
        "at": row["pk"],
        "parent_pk": was["parent_id"],
        "extra": extra or None,
    }


def _as_read(import_pk: int) -> CompoundSelect[int]:
    """The comments that the import added, or for which it filled in a part of `_MISSING`."""
    gained = select(comment_additions.c.comment_pk).where(
        comment_additions.c.import_pk == import_pk, cast(comment_additions.c.parts, Text) != "[]"
    )
    return union(_own(comments, import_pk), gained)


def _own(table: Table, import_pk: int) -> Select[int]:
    return select(table.c.pk).where(table.c.import_pk == import_pk).correlate(None)


def _count(tx: Transaction, table: Table, import_pk: int, *conditions: ColumnElement[bool]) -> int:
    query = select(func.count()).where(table.c.import_pk == import_pk, *conditions)
    return tx.execute(query).scalar_one()
