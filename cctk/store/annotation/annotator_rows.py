"""Queries on annotators, and on the browsers that they use."""

from typing import Any

from sqlalchemy import bindparam, delete, func, insert, select, update

from cctk.store.annotation.leases import IS_RATED
from cctk.store.counted import committed
from cctk.store.database import Row, Transaction
from cctk.store.tables.annotation import browsers, enrolments, leases
from cctk.store.tables.ratings import annotators

ARM_NOW = func.coalesce(enrolments.c.second_arm, annotators.c.arm)
"""The arm that someone rates in now. It is the `arm` of every enrolled annotator found here."""

_ENROLLED = select(
    *(column for column in annotators.c if column.name != "arm"), ARM_NOW.label("arm"), enrolments
).join_from(annotators, enrolments)
_BY_PK = _ENROLLED.where(annotators.c.pk == bindparam("annotator"))
_IN_BROWSER = (
    _ENROLLED.join(browsers, browsers.c.annotator_pk == annotators.c.pk)
    .where(browsers.c.token_hash == bindparam("browser"))
    .order_by(browsers.c.created_at.desc())
)
_WITH_PID = _ENROLLED.where(enrolments.c.prolific_pid == bindparam("pid")).order_by(
    annotators.c.pk.desc()
)
_ARM_SIZES = (
    select(annotators.c.arm, func.count())
    .join_from(annotators, enrolments)
    .where(
        annotators.c.study_pk == bindparam("study"),
        ~annotators.c.excluded,
        func.coalesce(enrolments.c.qualified, True),
    )
    .group_by(annotators.c.arm)
)
_ADD = insert(annotators).returning(annotators.c.pk)
_ENROL = insert(enrolments)
_CHANGE = update(enrolments).where(enrolments.c.annotator_pk == bindparam("annotator"))
_SIGN_IN = insert(browsers)


def enrol(tx: Transaction, study_pk: int, name: str, arm: str, **enrolment: Any) -> int:
    values = {"study_pk": study_pk, "name": name, "arm": arm, "source": "browser"}
    annotator_pk = tx.execute(_ADD, values).scalar_one()
    tx.execute(_ENROL, {"annotator_pk": annotator_pk, **enrolment})
    return annotator_pk


def enrolled(tx: Transaction, annotator_pk: int) -> Row | None:
    return tx.execute(_BY_PK, {"annotator": annotator_pk}).mappings().first()


def in_browser(tx: Transaction, token_hash: str) -> list[Row]:
    """The annotators that a cookie stands for, the latest first."""
    return list(tx.execute(_IN_BROWSER, {"browser": token_hash}).mappings())


def with_prolific_pid(tx: Transaction, pid: str) -> list[Row]:
    """This person in every study of the workspace, the latest first."""
    return list(tx.execute(_WITH_PID, {"pid": pid}).mappings())


def finished_pids(tx: Transaction, study_pk: int) -> list[str]:
    """The Prolific ids of those who finished and are not excluded, in order of joining."""
    pid = enrolments.c.prolific_pid
    query = select(pid).join_from(enrolments, annotators).order_by(annotators.c.pk)
    query = query.where(annotators.c.study_pk == study_pk, pid.is_not(None))
    return list(tx.scalars(query.where(enrolments.c.outcome == "finished", ~annotators.c.excluded)))


def waiting_or_at_cap(tx: Transaction, study_pk: int, cap: int) -> list[Row]:
    """Those who are waiting, and those still at work with `cap` ratings. Zero is no cap."""
    chosen = enrolments.c.outcome == "waiting"
    if cap:
        rated = select(func.count()).where(leases.c.annotator_pk == annotators.c.pk, IS_RATED)
        chosen |= enrolments.c.outcome.is_(None) & (rated.scalar_subquery() >= cap)
    query = _ENROLLED.where(annotators.c.study_pk == study_pk, ~annotators.c.excluded, chosen)
    return list(tx.execute(query).mappings())


def has_enrolled(tx: Transaction, study_pk: int) -> bool:
    query = _ENROLLED.where(annotators.c.study_pk == study_pk).limit(1)
    return tx.execute(query).first() is not None


def named(tx: Transaction, study_pk: int, name: str) -> Row | None:
    query = select(annotators).where(annotators.c.study_pk == study_pk, annotators.c.name == name)
    return tx.execute(query.where(committed(annotators))).mappings().first()


def arm_sizes(tx: Transaction, study_pk: int) -> dict[str, int]:
    """How many people have joined each arm, less those who were excluded or screened out."""
    return dict(tx.execute(_ARM_SIZES, {"study": study_pk}).all())


def change_enrolment(tx: Transaction, annotator_pk: int, **columns: Any) -> None:
    tx.execute(_CHANGE, {"annotator": annotator_pk, **columns})


def set_arm(tx: Transaction, annotator_pk: int, arm: str) -> None:
    """Move the annotator, who must then pass the new arm's qualification round."""
    tx.execute(update(annotators).where(annotators.c.pk == annotator_pk).values(arm=arm))
    change_enrolment(tx, annotator_pk, qualified=None)


def skip_lease_numbers(tx: Transaction, count: int) -> None:
    """Raise the next lease number of every annotator in the workspace."""
    tx.execute(update(enrolments).values(last_number=enrolments.c.last_number + count))


def set_excluded(tx: Transaction, annotator_pk: int, excluded: bool) -> None:
    tx.execute(update(annotators).where(annotators.c.pk == annotator_pk).values(excluded=excluded))


def sign_in(tx: Transaction, token_hash: str, annotator_pk: int) -> None:
    tx.execute(_SIGN_IN, {"token_hash": token_hash, "annotator_pk": annotator_pk})


def sign_out(tx: Transaction, annotator_pk: int, token_hash: str | None = None) -> None:
    """Sign the annotator out of one browser, or out of all."""
    theirs = delete(browsers).where(browsers.c.annotator_pk == annotator_pk)
    tx.execute(theirs.where(browsers.c.token_hash == token_hash) if token_hash else theirs)
