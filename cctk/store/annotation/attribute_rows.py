"""Queries on annotators' attributes, among which are their answers to a questionnaire."""

from collections.abc import Collection, Mapping

from sqlalchemy import bindparam, func, insert, select

from cctk.store.database import Transaction
from cctk.store.tables.ratings import annotator_attributes, annotators

_NAME = annotator_attributes.c.name
_NAMES = select(_NAME).where(annotator_attributes.c.annotator_pk == bindparam("annotator"))
_ADD = insert(annotator_attributes)


def names(tx: Transaction, annotator_pk: int) -> set[str]:
    return set(tx.scalars(_NAMES, {"annotator": annotator_pk}))


def add(tx: Transaction, annotator_pk: int, values: Mapping[str, str]) -> None:
    if values:
        rows = [{"annotator_pk": annotator_pk, "name": n, "value": v} for n, v in values.items()]
        tx.execute(_ADD, rows)


def by_annotator(tx: Transaction, study_pk: int, among: Collection[str]) -> dict[str, set[str]]:
    """Which of these attributes each person has, if any, by pseudonym."""
    query = select(annotators.c.name, _NAME).join_from(annotators, annotator_attributes)
    found: dict[str, set[str]] = {}
    for who, name in tx.execute(query.where(annotators.c.study_pk == study_pk, _NAME.in_(among))):
        found.setdefault(who, set()).add(name)
    return found


def sizes(tx: Transaction, study_pk: int) -> dict[str, int]:
    """How many people have each attribute. Those of an import that is under way count too."""
    query = select(_NAME, func.count()).join(annotators).where(annotators.c.study_pk == study_pk)
    return dict(tx.execute(query.group_by(_NAME).order_by(_NAME)).all())
