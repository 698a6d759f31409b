"""Queries on consent texts and guidelines, and on who has agreed to which."""

from sqlalchemy import ScalarSelect, bindparam, exists, func, insert, select

from cctk.store.database import Row, Transaction
from cctk.store.tables.annotation import consents, documents


def _latest_version(kind: str) -> ScalarSelect[int]:
    of_kind = (documents.c.study_pk == bindparam("study")) & (documents.c.kind == kind)
    return select(func.max(documents.c.version)).where(of_kind).scalar_subquery()


_VERSIONS = (
    select(documents)
    .where(documents.c.study_pk == bindparam("study"), documents.c.kind == bindparam("kind"))
    .order_by(documents.c.version)
)
_ADD_CONSENT = insert(consents)
_HAS_CONSENTED = select(
    exists().where(
        consents.c.annotator_pk == bindparam("annotator"),
        consents.c.consent_version == _latest_version("consent"),
        consents.c.guidelines_version == _latest_version("guidelines"),
    )
)


def versions(tx: Transaction, study_pk: int, kind: str) -> list[Row]:
    """The oldest first."""
    return list(tx.execute(_VERSIONS, {"study": study_pk, "kind": kind}).mappings())


def add(tx: Transaction, study_pk: int, kind: str, version: int, text: str) -> None:
    tx.execute(insert(documents).values(study_pk=study_pk, kind=kind, version=version, text=text))


def has_consented(tx: Transaction, study_pk: int, annotator_pk: int) -> bool:
    """Whether the annotator has agreed to the latest consent text and guidelines."""
    return bool(tx.scalar(_HAS_CONSENTED, {"study": study_pk, "annotator": annotator_pk}))


def add_consent(tx: Transaction, annotator_pk: int, consent: int, guidelines: int) -> None:
    agreed = {"consent_version": consent, "guidelines_version": guidelines}
    tx.execute(_ADD_CONSENT, {"annotator_pk": annotator_pk, **agreed})
