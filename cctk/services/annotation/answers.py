"""Storing what an annotator did with a comment: rate it, skip it, or take either back.

An answer names the revision of the lease that it was given to. One for a revision that has been
answered already is a retry, or comes from a second tab, and changes nothing: the first stands.
If an answer is not stored, neither are the later corrections to it in the same batch.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from cctk.services.annotation.desk import Desk
from cctk.store.annotation import leases, needs, rating_rows
from cctk.store.database import Row

Result = Literal["saved", "superseded", "refused"]

MAX_NOTE_LENGTH = 1000
_MAX_NUMBER = 2**30
_MAX_SECONDS = 86_400


def _plausible(seconds: Any) -> float | None:
    """A time that cannot be right is dropped, and its rating is kept."""
    return seconds if type(seconds) in (int, float) and 0 <= seconds <= _MAX_SECONDS else None


def _storable(note: Any) -> str | None:
    """A database holds neither a null character nor half of a surrogate pair."""
    if not isinstance(note, str):
        return None
    text = note[:MAX_NOTE_LENGTH].replace("\0", "")
    return text.encode(errors="replace").decode().strip() or None


class Answer(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True)

    item: int = Field(ge=0, lt=_MAX_NUMBER)
    """The lease's number."""
    revision: int = Field(ge=0, lt=_MAX_NUMBER)
    state: Literal["rated", "skipped", "unanswered"]
    """What the lease is to become. `unanswered` is an undo."""
    code: int | None = None
    seconds: Annotated[float | None, BeforeValidator(_plausible)] = None
    note: Annotated[str | None, BeforeValidator(_storable)] = None
    features: Annotated[frozenset[str], Field(strict=False)] | None = None
    """Those marked with a rating, where the scheme has any."""
    seal: Any = None
    """The hash of the text that the card showed. Cards of version 0.1.0 send none."""

    @classmethod
    def from_json(cls, sent: Any) -> "Answer | None":
        """None for one that is malformed, which must not hold up the rest of its batch."""
        if isinstance(sent, dict) and sent.get("state") != "rated":
            sent = sent | {"code": None, "features": None}
        try:
            answer = cls.model_validate(sent)
        except ValidationError:
            return None
        return None if answer.state == "rated" and answer.code is None else answer


def store(desk: Desk, annotator: Row, batch: Sequence[Answer | None]) -> list[Result]:
    last = {answer.item: answer for answer in batch if answer}
    failed: dict[int, tuple[int, Result]] = {}
    results: list[Result] = []
    for answer in batch:
        if answer is None:
            results.append("refused")
        elif answer.item in failed and answer.revision > failed[answer.item][0]:
            results.append(failed[answer.item][1])
        else:
            result = _store(desk, annotator, answer, is_final=answer is last[answer.item])
            results.append(result)
            if result != "saved":
                failed[answer.item] = (answer.revision, result)
    return results


def _store(desk: Desk, annotator: Row, answer: Answer, is_final: bool) -> Result:
    """`is_final` says that the batch has no later answer to the same item."""
    lease = leases.get(desk.tx, annotator["pk"], answer.item)
    if not lease or answer.seal not in (None, lease["text_hash"]):
        return "refused"
    if answer.revision < lease["revision"]:
        return _judge_repeat(desk, lease, answer, is_final)
    is_closed = lease["arm"] != annotator["arm"]  # A first block, once the second is announced.
    if is_closed or not _is_allowed(desk, lease, answer):
        return "refused"
    _store_rating(desk, annotator, lease, answer)
    leases.change(
        desk.tx,
        annotator["pk"],
        answer.item,
        state=answer.state,
        revision=answer.revision + 1,
        expires_at=desk.lease_end if answer.state == "unanswered" else 0,
        skip_note=answer.note if answer.state == "skipped" else None,
        answered_at=desk.now,
    )
    return "saved"


def _judge_repeat(desk: Desk, lease: Row, answer: Answer, is_final: bool) -> Result:
    """For an answer to a revision that is past: is it a retry, or did another tab answer first?"""
    note = lease["note"] or lease["skip_note"]
    stored = (lease["state"], lease["code"], set(lease["features"] or ()), note)
    is_same = (answer.state, answer.code, answer.features or set(), answer.note) == stored
    if is_final:
        return "saved" if is_same else "superseded"
    if answer.revision + 1 < lease["revision"]:
        return "saved"  # It was corrected since. The batch's later answers are compared instead.
    # The batch goes on to correct this answer, so this card must have given the stored one.
    # Two devices often give the same code, but not after the same time, so compare that as well.
    if is_same and answer.state == "rated" and answer.seconds is not None:
        which = (lease["annotator_pk"], lease["comment_pk"])
        is_same = answer.seconds == rating_rows.seconds(desk.tx, *which)
    return "saved" if is_same else "superseded"


def _is_allowed(desk: Desk, lease: Row, answer: Answer) -> bool:
    if answer.state == "rated" and answer.code not in desk.study.scheme.raw_codes:
        return False
    if answer.features and not answer.features.issubset(desk.study.scheme.feature_names):
        return False
    is_first = lease["state"] == "unanswered"
    if lease["purpose"] == "qualification":  # No correction: its feedback shows the answer.
        return is_first and answer.state == "rated"
    if answer.state == "rated" and lease["state"] != "rated" and _is_at_cap(desk, lease):
        return False
    # A card's revision is ahead of the lease's after a backup is restored or an answer is refused.
    # It may then give a first answer, but not change a stored one.
    is_in_step = answer.revision == lease["revision"]
    return is_first or (is_in_step and desk.study.state != "closed")


def _is_at_cap(desk: Desk, lease: Row) -> bool:
    cap = desk.setup.cap
    return cap > 0 and leases.rated(desk.tx, lease["annotator_pk"]) >= cap


def _store_rating(desk: Desk, annotator: Row, lease: Row, answer: Answer) -> None:
    had_rating, has_rating = lease["code"] is not None, answer.code is not None
    which = {"annotator_pk": annotator["pk"], "comment_pk": lease["comment_pk"]}
    given: dict[str, Any] = {"code": answer.code, "note": answer.note, "created_at": desk.now}
    given["features"] = _in_order(desk, answer.features)
    if answer.seconds is not None:  # A change of features or note alone keeps the rating's time.
        given["seconds"] = answer.seconds
    if had_rating and has_rating:
        rating_rows.correct(desk.tx, **which, **given)
    elif had_rating:
        rating_rows.take_back(desk.tx, **which)
    elif has_rating:
        kind = {"study_pk": desk.study.pk, "arm": lease["arm"], "purpose": lease["purpose"]}
        rating_rows.add(desk.tx, **which, **given, **kind)
    if had_rating != has_rating and not annotator["excluded"] and annotator["blocks"] != "left":
        needs.fill(desk.tx, lease["comment_pk"], lease["arm"], by=1 if has_rating else -1)


def _in_order(desk: Desk, marked: frozenset[str] | None) -> list[str] | None:
    names = desk.study.scheme.feature_names
    return [name for name in names if name in marked] if names and marked is not None else None
