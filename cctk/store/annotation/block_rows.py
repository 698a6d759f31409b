"""Queries on the two blocks of a counterbalanced study's annotators."""

from collections.abc import Collection

from sqlalchemy import BindParameter, bindparam, case, func, or_, select, union

from cctk.schemes.scheme import CONTEXT
from cctk.store.annotation import annotator_rows, needs
from cctk.store.annotation.annotator_rows import ARM_NOW
from cctk.store.database import Row, Transaction
from cctk.store.tables.annotation import browsers, enrolments, leases
from cctk.store.tables.ratings import annotators
from cctk.store.tables.studies import comments

_IS_RATING = (leases.c.state == "rated") & (leases.c.purpose == "study")
_OF_BLOCK = select(func.count(), func.count(case((_IS_RATING, 1)))).where(
    leases.c.annotator_pk == bindparam("annotator"), leases.c.arm == bindparam("arm")
)
_IN_STUDY = (
    select(annotators.c.pk)
    .join_from(annotators, enrolments)
    .where(annotators.c.study_pk == bindparam("study"))
)
_LAPSED = _IN_STUDY.where(
    enrolments.c.blocks == "under_way",
    ~enrolments.c.holds_until.between(bindparam("now"), bindparam("latest")),
)
_RATED_NOW = select(func.count()).where(
    leases.c.annotator_pk == annotators.c.pk, leases.c.arm == ARM_NOW, _IS_RATING
)
_STAYING = _IN_STUDY.add_columns(
    annotators.c.arm.label("first_arm"),
    ARM_NOW.label("arm"),
    *enrolments.c["blocks", "first_size", "second_size", "half", "second_arm"],
    case((enrolments.c.blocks == "under_way", _RATED_NOW.scalar_subquery())).label("rated"),
).where(enrolments.c.blocks != "left", ~annotators.c.excluded)
_UNDER_WAY = _IN_STUDY.with_only_columns(func.count()).where(enrolments.c.blocks == "under_way")
_HASHES: BindParameter[list[int]] = bindparam("hashes", expanding=True)
_TITLES: BindParameter[list[str]] = bindparam("titles", expanding=True)
_IS_ALIKE = leases.c.text_hash.in_(_HASHES) | leases.c.parent_hash.in_(_HASHES)
_RELATED = (
    select(*leases.c["arm", "purpose", "text_hash", "parent_hash"], comments.c.title)
    .join_from(leases, comments)
    .where(leases.c.annotator_pk == bindparam("annotator"))
    .where(
        or_(
            leases.c.purpose != "study",
            _IS_ALIKE,
            (leases.c.arm != bindparam("arm")) & comments.c.title.in_(_TITLES),
        )
    )
)
_THEIR_BROWSERS = select(browsers.c.token_hash).where(
    browsers.c.annotator_pk == bindparam("annotator")
)
_SAME_PERSON = union(
    select(enrolments.c.annotator_pk).where(enrolments.c.prolific_pid == bindparam("pid")),
    select(browsers.c.annotator_pk).where(
        browsers.c.token_hash.in_(_THEIR_BROWSERS.correlate(None))
    ),
)
_SHOWN_ELSEWHERE = select(*leases.c["text_hash", "parent_hash"]).where(
    leases.c.annotator_pk.in_(_SAME_PERSON),
    leases.c.annotator_pk != bindparam("annotator"),
    leases.c.arm == CONTEXT,
)


def related(
    tx: Transaction, annotator: Row, hashes: Collection[int], titles: Collection[str]
) -> list[Row]:
    """Their leases of checks, of these texts or parents, and in their other arm of these titles."""
    who = {"annotator": annotator["pk"], "arm": annotator["arm"]}
    asked = who | {"hashes": list(hashes), "titles": list(titles)}
    return list(tx.execute(_RELATED, asked).mappings())


def shown_elsewhere(tx: Transaction, annotator: Row) -> set[int]:
    """The hashes of what other studies, such as a pilot, showed this person with context."""
    who = {"annotator": annotator["pk"], "pid": annotator["prolific_pid"]}
    return {each for row in tx.execute(_SHOWN_ELSEWHERE, who) for each in row if each is not None}


def under_way(tx: Transaction, study_pk: int) -> int:
    return tx.execute(_UNDER_WAY, {"study": study_pk}).scalar_one()


def handed_and_rated(tx: Transaction, annotator: Row) -> tuple[int, int]:
    """In the block that they are in: how many leases they have had, and their study ratings."""
    which = {"annotator": annotator["pk"], "arm": annotator["arm"]}
    handed, rated = tx.execute(_OF_BLOCK, which).one()
    return handed, rated


def staying(tx: Transaction, study_pk: int) -> list[Row]:
    """Those who are done or under way, the latter with how many they `rated` in this block."""
    return list(tx.execute(_STAYING, {"study": study_pk}).mappings())


def set_state(tx: Transaction, study_pk: int, annotator_pk: int, state: str) -> None:
    """Their ratings leave the needs before the change, and those that then fill come back."""
    needs.fill_from(tx, study_pk, annotator_pk, by=-1)
    annotator_rows.change_enrolment(tx, annotator_pk, blocks=state)
    needs.fill_from(tx, study_pk, annotator_pk, by=1)


def reopen_lapsed(tx: Transaction, study_pk: int, now: float, latest: float) -> None:
    """Whoever's hold has run out has left. One past `latest` was made by a clock that was ahead."""
    lapsed = tx.scalars(_LAPSED, {"study": study_pk, "now": now, "latest": latest}).all()
    for annotator_pk in lapsed:
        set_state(tx, study_pk, annotator_pk, "left")
