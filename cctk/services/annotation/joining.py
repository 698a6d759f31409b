"""From a link to an annotator. Nothing is stored about a person until they consent."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from cctk.errors import ConflictError, ForbiddenError, InputError, NotFoundError
from cctk.languages.catalogue import translatable
from cctk.schemes.scheme import CONTEXT, Arm, parse_arm
from cctk.services.annotation import assignment, documents, endings, invites, shown, standing, work
from cctk.services.annotation.desk import Desk, open_desk
from cctk.services.annotation.shown import Json
from cctk.services.annotation.status import Status
from cctk.services.annotation.turns import take_turn
from cctk.services.workspace.tokens import hash_token
from cctk.services.workspace.workspace import Workspace
from cctk.store import study_rows
from cctk.store.annotation import annotator_rows, document_rows, invite_rows, leases, needs
from cctk.store.database import Row, Transaction

_PROLIFIC_COLUMNS = {
    "PROLIFIC_PID": "prolific_pid",
    "STUDY_ID": "prolific_study_id",
    "SESSION_ID": "prolific_session_id",
}


@dataclass(frozen=True)
class Arrival:
    """Someone at the card: by a link, or as an annotator that their browser is signed in as."""

    browser: str
    """Their cookie."""
    link: str = ""
    name: str = ""
    query: Mapping[str, str] = field(default_factory=dict)
    """The parameters of the address that they opened."""

    @property
    def prolific(self) -> dict[str, str]:
        """Prolific's ids, by their columns."""
        query = {key.upper(): value.strip() for key, value in self.query.items()}
        given = {key: query[key] for key in _PROLIFIC_COLUMNS if key in query}
        for value in given.values():
            if not re.fullmatch(r"[\w-]{1,64}", value, re.ASCII):
                raise InputError(
                    translatable(
                        "This link's PROLIFIC_PID, STUDY_ID or SESSION_ID is not an id. Open the "
                        "study from Prolific."
                    )
                )
        return {_PROLIFIC_COLUMNS[key]: value for key, value in given.items()}


@dataclass(frozen=True)
class _Recognised:
    study_pk: int
    invite: Row | None
    annotator: Row | None
    """Who they are, unless they are new."""
    signed_in: Row | None
    """Who their browser is signed in as, in this study."""
    earlier_arm: str | None = None
    """Their arm in another study of the workspace, such as this one's pilot."""


def check_link(workspace: Workspace, arrival: Arrival) -> Row:
    """The link's invite, if it works. It changes nothing, so mail scanners may follow it."""
    with workspace.db.read() as tx:
        invite = _recognise(tx, arrival).invite
    assert invite
    return invite


def study_of(workspace: Workspace, arrival: Arrival) -> Row | None:
    """The study of their link, even a withdrawn one, or the one that they are signed in to."""
    with workspace.db.read() as tx:
        if arrival.link:
            found = invite_rows.with_token(tx, hash_token(arrival.link))
        else:
            known = annotator_rows.in_browser(tx, hash_token(arrival.browser))
            found = next((each for each in known if arrival.name in ("", each["name"])), None)
        return found and study_rows.get(tx, found["study_pk"])


def welcome(workspace: Workspace, arrival: Arrival) -> Json:
    """The study's terms, and the `step` to take: `consent`, `resume`, `work` or `end`."""
    desk, found, way, step = take_turn(
        workspace, _study_pk(workspace, arrival), lambda desk: _receive(desk, arrival)
    )
    annotator = found.annotator
    with workspace.db.read() as tx:  # Counting a large study must not hold the lock.
        comments = _workload(tx, desk, annotator)
        terms = shown.terms(desk.study, documents.in_use(tx, desk.study), comments)
    return {
        "step": step,
        "annotator": annotator["name"] if annotator and annotator == found.signed_in else None,
        "terms": terms,
        "ending": endings.ending(desk.study, way, _is_from_prolific(arrival, annotator)),
    }


def join(workspace: Workspace, arrival: Arrival, versions: Any) -> str:
    """Record consent to these versions, sign the browser in, and return the pseudonym."""
    return take_turn(
        workspace, _study_pk(workspace, arrival), lambda desk: _join(desk, arrival, versions)
    )


def decline(workspace: Workspace, arrival: Arrival) -> Json:
    """The `ending` of someone who does not agree to the terms. Of a newcomer nothing is stored."""
    with open_desk(workspace, _study_pk(workspace, arrival)) as desk:
        annotator = _recognise(desk.tx, arrival).annotator
        way = standing.advance(desk, annotator, "decline").screen if annotator else "no_consent"
    return {"ending": endings.ending(desk.study, way, _is_from_prolific(arrival, annotator))}


def sign_out(workspace: Workspace, browser: str) -> list[str]:
    """Sign this browser out of every study, as if its annotators had pressed Stop.

    Returns the path of a new personal link for each of them that has no other way back.
    """
    with workspace.db.read() as tx:
        signed_in = annotator_rows.in_browser(tx, hash_token(browser))
    paths = []
    for known in signed_in:
        with open_desk(workspace, known["study_pk"]) as desk:
            annotator = annotator_rows.enrolled(desk.tx, known["pk"])
            if annotator is None:
                continue
            annotator_rows.sign_out(desk.tx, annotator["pk"], hash_token(browser))
            if annotator["outcome"] in (None, Status.WAITING):
                standing.advance(desk, annotator, "stop")
            leases.give_back(desk.tx, annotator["pk"])
            if not (
                annotator["prolific_pid"] or invite_rows.has_personal(desk.tx, annotator["pk"])
            ):
                paths.append(invites.way_back(desk.tx, annotator))
    return paths


def _receive(desk: Desk, arrival: Arrival) -> tuple[Desk, _Recognised, str, str]:
    """Who has arrived, their way to end if they do not go on, and their step."""
    found = _recognise(desk.tx, arrival)
    if found.annotator:
        has_finished = found.annotator["outcome"] == Status.FINISHED
        way = "finished" if has_finished and not found.annotator["excluded"] else "no_consent"
    elif refusal := _why_they_cannot_join(desk, found):
        return desk, found, refusal, "end"
    else:
        way = "no_consent"
    return desk, found, way, _step(desk, found)


def _join(desk: Desk, arrival: Arrival, versions: Any) -> str:
    found = _recognise(desk.tx, arrival)
    annotator = found.annotator or _enrol(desk, found)
    documents.record_consent(desk.tx, desk.study, annotator["pk"], versions)
    if arrival.prolific:
        annotator_rows.change_enrolment(desk.tx, annotator["pk"], **arrival.prolific)
    if annotator != found.signed_in:
        if found.signed_in:
            annotator_rows.sign_out(desk.tx, found.signed_in["pk"], hash_token(arrival.browser))
        annotator_rows.sign_in(desk.tx, hash_token(arrival.browser), annotator["pk"])
    return str(annotator["name"])


def _is_from_prolific(arrival: Arrival, annotator: Row | None) -> bool:
    return bool(arrival.prolific or (annotator and annotator["prolific_pid"]))


def _study_pk(workspace: Workspace, arrival: Arrival) -> int:
    """Which study to lock. The caller recognises the person again once it holds that lock."""
    with workspace.db.read() as tx:
        return _recognise(tx, arrival).study_pk


def _recognise(tx: Transaction, arrival: Arrival) -> _Recognised:
    annotator: Row | None
    if not arrival.link:
        annotator = work.signed_in(tx, arrival.browser, arrival.name)
        return _Recognised(annotator["study_pk"], None, annotator, annotator)
    invite = invite_rows.with_token(tx, hash_token(arrival.link))
    if invite is None:
        raise NotFoundError(
            translatable("This link does not work. Check that you copied all of it.")
        )
    pid = arrival.prolific.get("prolific_pid")
    in_browser = annotator_rows.in_browser(tx, hash_token(arrival.browser))
    with_pid = annotator_rows.with_prolific_pid(tx, pid) if pid else []
    signed_in = _in_study(in_browser, invite)
    if invite["annotator_pk"]:
        annotator = annotator_rows.enrolled(tx, invite["annotator_pk"])
    elif pid or not invite["is_open"]:
        annotator = _in_study(with_pid, invite) if invite["is_open"] else None
    else:
        annotator = signed_in
    if invite["revoked"] and not (annotator and annotator == signed_in):
        raise ForbiddenError(
            translatable("This link has been withdrawn. Ask its sender for a new one.")
        )
    # Whoever has come to a second block knows of the context arm.
    earlier = (CONTEXT if row["second_arm"] else row["arm"] for row in [*with_pid, *in_browser])
    earlier_arm = next(earlier, None)
    return _Recognised(invite["study_pk"], invite, annotator, signed_in, earlier_arm)


def _in_study(candidates: list[Row], invite: Row) -> Row | None:
    return next((row for row in candidates if row["study_pk"] == invite["study_pk"]), None)


def _step(desk: Desk, found: _Recognised) -> str:
    if not found.annotator:
        _require_free_browser(found)
        return "consent"
    if not document_rows.has_consented(desk.tx, desk.study.pk, found.annotator["pk"]):
        return "consent"
    return "work" if found.annotator == found.signed_in else "resume"


def _workload(tx: Transaction, desk: Desk, annotator: Row | None) -> int:
    if not annotator:
        return max(needs.count_open(tx, desk.study.pk, arm) for arm in desk.setup.arms)
    if annotator["blocks"]:
        return desk.setup.cap or int(annotator["first_size"] + annotator["second_size"])
    left = needs.count_open(tx, desk.study.pk, annotator["arm"])
    return left - needs.count_answered(tx, annotator["pk"]) + leases.rated(tx, annotator["pk"])


def _why_they_cannot_join(desk: Desk, found: _Recognised) -> str | None:
    """A newcomer's way to end, or None if they can join. Work that others hold may come back."""
    if desk.study.state == "paused":
        return "paused"
    arm = _fixed_arm(desk, found)
    has_work = assignment.arm_with_work(desk, [arm] if arm else desk.setup.arms)
    return None if desk.study.state == "open" and has_work else "no_work"


def _fixed_arm(desk: Desk, found: _Recognised) -> Arm | None:
    """The arm that a newcomer's link names, or else the one they had in another study."""
    if found.invite and found.invite["arm"]:
        return parse_arm(found.invite["arm"])
    return next((arm for arm in desk.setup.arms if arm == found.earlier_arm), None)


def _require_free_browser(found: _Recognised) -> None:
    """Refuse a second link in one browser, which would let one person rate as two."""
    if found.signed_in:
        raise ConflictError(
            translatable(
                "This browser already takes part in this study. If that is you, go on with the "
                "link that you used first. If you are someone else, sign out and open this link "
                "again."
            )
        )


def _enrol(desk: Desk, found: _Recognised) -> Row:
    _require_free_browser(found)
    if desk.study.state != "open":
        raise ConflictError(
            translatable("The study has just been paused or closed. Reload the page.")
        )
    invite = found.invite
    assert invite  # Whoever has no link is an annotator already.
    fixed, name = _fixed_arm(desk, found), f"a-{secrets.token_hex(5)}"
    arm = fixed or assignment.draw_arm(desk)
    annotator_pk = annotator_rows.enrol(desk.tx, desk.study.pk, name, arm, arm_was_drawn=not fixed)
    if not invite["is_open"]:
        invite_rows.change(desk.tx, invite["pk"], annotator_pk=annotator_pk)
    annotator = annotator_rows.enrolled(desk.tx, annotator_pk)
    assert annotator
    return annotator
