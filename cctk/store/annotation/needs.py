"""Which comments still lack ratings, in the order that they are handed out.

A need is one comment in one arm. Each rating that it lacks is a place, which a lease can take.
Its turn is its position in the order of work.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import (
    BigInteger,
    Integer,
    bindparam,
    cast,
    delete,
    exists,
    func,
    insert,
    literal,
    literal_column,
    or_,
    select,
    tuple_,
    update,
)

from cctk.schemes.scheme import NO_CONTEXT
from cctk.store.annotation import halves
from cctk.store.counted import comments_to_rate, fills_a_place
from cctk.store.database import Transaction
from cctk.store.tables.annotation import leases, needs, needs_bases
from cctk.store.tables.ratings import annotators, ratings
from cctk.store.tables.studies import comments, imports

# A turn is the Fibonacci hash of `pk`, so consecutive turns come from all over the imported file.
_MULTIPLIER, _MODULUS = 2_654_435_761, 2**32

# The zero is written out, or the partial index would not be used.
_IS_OPEN = needs.c.missing > literal_column("0")
_IN_ARM = (needs.c.study_pk == bindparam("study")) & (needs.c.arm == bindparam("arm"))
_IN_HALF = or_(bindparam("half", type_=Integer) == 0, needs.c.half == bindparam("half"))
_LIVE = leases.c.expires_at > bindparam("now")
_OF_COMMENT = leases.c.comment_pk == needs.c.comment_pk
_OF_NEED = _OF_COMMENT & (leases.c.arm == needs.c.arm)
_HOLDERS = select(func.count()).where(
    _OF_NEED, leases.c.expires_at.between(bindparam("held_from"), bindparam("held_until"))
)
_SKIPS = (
    select(func.count())
    .join_from(leases, annotators)
    .where(_OF_NEED, leases.c.state == "skipped", ~annotators.c.excluded)
    .correlate(needs)
    .scalar_subquery()
)
"""How many people, excluded ones aside, have skipped a need's comment in its arm."""
_THEIRS = exists().where(
    leases.c.annotator_pk == bindparam("annotator"),
    _OF_COMMENT,
    or_(leases.c.state != "unanswered", _LIVE),
)
_FREE = (
    select(needs.c.comment_pk, needs.c.turn)
    .where(_IN_ARM, _IS_OPEN, _IN_HALF, needs.c.turn > bindparam("after"))
    # Places are checked first: with many people at work, that rules out most comments.
    .where(needs.c.missing > _HOLDERS.scalar_subquery(), ~_THEIRS, bindparam("skip_limit") > _SKIPS)
    .order_by(needs.c.turn)
    .limit(bindparam("limit"))
)
# From the end of the order, since a crowd holds the start of it.
_LAST_FREE = _FREE.order_by(None).order_by(needs.c.turn.desc())
_PLACES = _FREE.with_only_columns(needs.c.comment_pk, needs.c.missing - _HOLDERS.scalar_subquery())
_FIRST_OPEN = (
    select(needs.c.missing).where(_IN_ARM, _IS_OPEN, _IN_HALF).limit(bindparam("limit")).subquery()
)
_LACKING = select(func.count(), func.coalesce(func.sum(_FIRST_OPEN.c.missing), 0))
_COUNT_OPEN = select(func.count()).where(_IN_ARM, _IS_OPEN)
_COUNT_ANSWERED = (
    select(func.count())
    .where(leases.c.annotator_pk == bindparam("annotator"), leases.c.state != "unanswered")
    .where(exists().where(_OF_NEED, _IS_OPEN))
)
_BASIS = select(
    select(needs_bases.c.basis).where(needs_bases.c.study_pk == bindparam("study")).label("basis"),
    func.count(),
    func.max(imports.c.pk),
).where(imports.c.study_pk == bindparam("study"), imports.c.committed)
_FILL = (
    update(needs)
    .where(needs.c.comment_pk == bindparam("comment"), needs.c.arm == bindparam("in_arm"))
    .values(missing=needs.c.missing - bindparam("by"))
)


@dataclass(frozen=True)
class Search:
    """Which comments to look for: those with a place left, that the annotator could be handed."""

    study: int
    arm: str
    half: int
    """0 for all comments."""
    annotator: int
    """Comments that they hold or have answered are left out. 0 for someone not yet enrolled."""
    now: float
    skip_limit: int
    """A comment that this many people have skipped is left out."""
    held_from: float
    held_until: float
    """A lease takes up a place if it expires between those two times."""


def refresh(
    tx: Transaction,
    study_pk: int,
    target: int,
    arms: Iterable[str],
    rate_parents: bool,
    in_halves: bool,
) -> None:
    """Derive the needs again if these settings or the study's imports have changed."""
    stored, *imported = tx.execute(_BASIS, {"study": study_pk}).one()
    basis = repr((target, sorted(arms), rate_parents, in_halves, imported))
    if basis == stored:
        return
    tx.execute(delete(needs_bases).where(needs_bases.c.study_pk == study_pk))
    tx.execute(delete(needs).where(needs.c.study_pk == study_pk))
    for arm in arms:
        _derive(tx, study_pk, target, arm, rate_parents and arm == NO_CONTEXT)
    if in_halves:
        halves.assign(tx, study_pk)
    tx.execute(insert(needs_bases).values(study_pk=study_pk, basis=basis))


def fill(tx: Transaction, comment_pk: int, arm: str, by: int) -> None:
    """Count one more rating of a comment, or with -1 one fewer."""
    tx.execute(_FILL, {"comment": comment_pk, "in_arm": arm, "by": by})


def fill_from(tx: Transaction, study_pk: int, annotator_pk: int, by: int) -> None:
    """As `fill`, for each of this annotator's ratings that fills a place now."""
    theirs = select(ratings.c.comment_pk, ratings.c.arm).where(
        ratings.c.annotator_pk == annotator_pk, fills_a_place(ratings, study_pk)
    )
    filled = update(needs).where(tuple_(needs.c.comment_pk, needs.c.arm).in_(theirs))
    tx.execute(filled.values(missing=needs.c.missing - by))


def find(tx: Transaction, search: Search, limit: int, after: int = -1) -> dict[int, int]:
    """The `pk` and turn of the first comments that fit the search and come `after` a turn."""
    return dict(tx.execute(_FREE, vars(search) | {"limit": limit, "after": after}).all())


def has_any(tx: Transaction, search: Search) -> bool:
    return tx.execute(_LAST_FREE, vars(search) | {"limit": 1, "after": -1}).first() is not None


def places(tx: Transaction, search: Search, limit: int) -> dict[int, int]:
    """The `pk` and the number of free places of the first comments that fit the search."""
    return dict(tx.execute(_PLACES, vars(search) | {"limit": limit, "after": -1}).all())


def lacking(tx: Transaction, study_pk: int, arm: str, half: int, limit: int) -> tuple[int, int]:
    """How many comments lack ratings, up to `limit`, and how many ratings those lack."""
    asked = {"study": study_pk, "arm": arm, "half": half, "limit": limit}
    count, missing = tx.execute(_LACKING, asked).one()
    return count, missing


def count_open(tx: Transaction, study_pk: int, arm: str) -> int:
    """How many comments lack ratings."""
    return tx.execute(_COUNT_OPEN, {"study": study_pk, "arm": arm}).scalar_one()


def count_answered(tx: Transaction, annotator_pk: int) -> int:
    """How many of the comments that lack ratings this annotator has answered."""
    return tx.execute(_COUNT_ANSWERED, {"annotator": annotator_pk}).scalar_one()


def _derive(tx: Transaction, study_pk: int, target: int, arm: str, with_parents: bool) -> None:
    wanted = comments_to_rate(study_pk)
    if with_parents:
        parents = select(comments.c.parent_pk).where(wanted).correlate(None)
        wanted = (comments.c.study_pk == study_pk) & or_(wanted, comments.c.pk.in_(parents))
    wanted &= comments.c.text != ""  # A text that was withheld cannot be rated.
    filled = select(func.count()).where(
        ratings.c.comment_pk == comments.c.pk,
        ratings.c.arm == arm,
        fills_a_place(ratings, study_pk),
    )
    rows = select(
        comments.c.pk,
        literal(arm),
        comments.c.study_pk,
        cast(comments.c.pk, BigInteger) * _MULTIPLIER % _MODULUS,
        target - filled.scalar_subquery(),
    )
    columns = ["comment_pk", "arm", "study_pk", "turn", "missing"]
    tx.execute(insert(needs).from_select(columns, rows.where(wanted).order_by(comments.c.pk)))
