"""Where a person stands: the facts that `status.step` needs, and storing what it decides."""

from dataclasses import dataclass, replace

from cctk.services.annotation import assignment, status
from cctk.services.annotation.desk import Desk, open_desk, read_desk
from cctk.services.annotation.status import Part, Situation, Status, Wish, Work
from cctk.services.study.studies import Study
from cctk.store.annotation import annotator_rows, check_rows, document_rows, leases
from cctk.store.database import Row


@dataclass(frozen=True)
class Standing:
    annotator: Row
    """With the arm that they have now, which `advance` may have changed."""
    screen: str
    hand: list[Row]
    rated: int
    can_go_on: bool
    """Whether asking again later could bring them comments."""


def advance(desk: Desk, annotator: Row, wish: Wish, *, has_answered: bool = False) -> Standing:
    """Hand the person comments or take them back, and move their status on."""
    rated = leases.rated(desk.tx, annotator["pk"])
    was, now = _status(annotator, rated), _situation(desk, annotator, rated, wish, has_answered)
    hand: list[Row] = []
    if now.may_hold_comments and annotator["qualified"] is None:
        hand = assignment.deal_qualification(desk, annotator)
        now = replace(now, has_failed=not (hand or _judge(desk, annotator)))
    if now.may_hold_comments and not hand and not _must_wait_on(desk, annotator, was, now):
        hand = assignment.deal(desk, annotator, rated)
    if not hand:
        leases.give_back(desk.tx, annotator["pk"])
    work: Work = "in_hand" if hand else _work_left(desk, annotator, now)
    has_no_work = work == "none" or annotator["arm"] not in desk.setup.arms
    if has_no_work and (arm := assignment.change_arm(desk, annotator)):
        return advance(desk, {**annotator, "arm": arm, "qualified": None}, wish)
    step = status.step(was, now, work)
    _store(desk, annotator, was, step.status, rated)
    is_over = now.is_excluded or now.has_failed or now.is_at_cap or now.part == "ended"
    return Standing(annotator, step.screen, hand, rated, can_go_on=not is_over)


def settle(study: Study) -> None:
    """Give their ending to those who ran out of work, and closed the page before they were told."""
    with read_desk(study) as desk:
        people = annotator_rows.waiting_or_at_cap(desk.tx, study.pk, desk.setup.cap)
        due = [person["pk"] for person in people if _may_have_ended(desk, person)]
    for annotator_pk in due:
        with open_desk(study.workspace, study.pk) as desk:
            if annotator := annotator_rows.enrolled(desk.tx, annotator_pk):
                rated = leases.rated(desk.tx, annotator_pk)
                was, now = _status(annotator, rated), _situation(desk, annotator, rated)
                if was == Status.WAITING or now.is_at_cap:
                    step = status.step(was, now, _work_left(desk, annotator, now))
                    _store(desk, annotator, was, step.status, rated)


def _may_have_ended(desk: Desk, annotator: Row) -> bool:
    if annotator["outcome"] != Status.WAITING or _part(desk, annotator) == "ended":
        return True
    return not assignment.has_work_left(desk, annotator)


def _status(annotator: Row, rated: int) -> Status:
    """Someone who takes back a rating that they finished with is at work again."""
    stored = Status(annotator["outcome"] or Status.WORKING)
    has_undone = stored == Status.FINISHED and rated < (annotator["rated_at_outcome"] or 0)
    return Status.WORKING if has_undone else stored


def _store(desk: Desk, annotator: Row, was: Status, new: Status, rated: int) -> None:
    outcome = None if new == Status.WORKING else new.value
    if new != was or outcome != annotator["outcome"]:
        annotator_rows.change_enrolment(
            desk.tx, annotator["pk"], outcome=outcome, rated_at_outcome=rated
        )


def _situation(
    desk: Desk, annotator: Row, rated: int, wish: Wish = "go_on", has_answered: bool = False
) -> Situation:
    return Situation(
        wish,
        has_answered,
        _part(desk, annotator),
        is_excluded=annotator["excluded"],
        has_agreed=document_rows.has_consented(desk.tx, desk.study.pk, annotator["pk"]),
        has_failed=annotator["qualified"] is False,
        has_rated=rated > 0,
        is_at_cap=0 < desk.setup.cap <= rated,
    )


def _part(desk: Desk, annotator: Row) -> Part:
    if desk.study.state == "closed" or annotator["arm"] not in desk.setup.arms:
        return "ended"
    return "paused" if desk.study.state == "paused" else "open"


def _work_left(desk: Desk, annotator: Row, now: Situation) -> Work:
    if now.is_at_cap:
        return "none"
    is_dropped = annotator["arm"] not in desk.setup.arms  # Dropping it finishes nobody.
    return "left" if is_dropped or assignment.has_work_left(desk, annotator) else "none"


def _must_wait_on(desk: Desk, annotator: Row, was: Status, now: Situation) -> bool:
    """A waiting card asks every few seconds. This one query usually saves trying to deal to it."""
    is_asking_again = was == Status.WAITING and not now.has_answered
    return is_asking_again and assignment.all_is_held(desk, annotator)


def _judge(desk: Desk, annotator: Row) -> bool:
    """End the qualification round. Where there was none, everybody passes."""
    given = check_rows.answers(desk.tx, desk.study.pk, "qualification", annotator["pk"])
    right = sum(answer["code"] in answer["right_codes"] for answer in given)
    qualified = 100 * right >= desk.setup.pass_percent * len(given)
    annotator_rows.change_enrolment(desk.tx, annotator["pk"], qualified=qualified)
    return qualified
