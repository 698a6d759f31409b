"""Where a person stands: the facts that `status.step` needs, and storing what it decides."""

from dataclasses import dataclass, replace

from cctk.services.annotation import admission, assignment, blocks, status
from cctk.services.annotation.desk import Desk, open_desk, read_desk
from cctk.services.annotation.status import Part, Situation, Status, Step, Wish, Work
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


def advance(
    desk: Desk, annotator: Row, wish: Wish, *, has_answered: bool = False, proceeds: bool = False
) -> Standing:
    """Hand the person comments or take them back, and move their status on.

    `proceeds` says that they have read the screen between two blocks.
    """
    rated = leases.rated(desk.tx, annotator["pk"])
    was, now = _status(annotator, rated), _situation(desk, annotator, rated, wish, has_answered)
    is_between = blocks.is_between(desk, annotator)
    if is_between and proceeds and annotator["blocks"] == "under_way":
        now = replace(now, has_answered=True)  # They have done all that was asked of them so far.
    if now.may_hold_comments and desk.setup.has_blocks and not annotator["blocks"]:
        annotator = admission.admit(desk, annotator)
    hand: list[Row] = []
    is_admitted = annotator["blocks"] or not desk.setup.has_blocks
    if now.may_hold_comments and is_admitted and (proceeds or not is_between):
        hand, now = _deal(desk, annotator, was, now, rated)
    if not hand:
        leases.give_back(desk.tx, annotator["pk"])
    if not hand and now.may_hold_comments and annotator["blocks"] and not annotator["second_arm"]:
        annotator, proceeds = blocks.move_on(desk, annotator), False
        is_between = bool(annotator["second_arm"])
    work: Work = "in_hand" if hand else _work_left(desk, annotator, now)
    if work == "left" and now.may_hold_comments and is_between and not proceeds:
        work = "next_block"
    has_no_work = work == "none" or annotator["arm"] not in desk.setup.arms
    if (
        has_no_work
        and not desk.setup.has_blocks
        and (arm := assignment.change_arm(desk, annotator))
    ):
        return advance(desk, {**annotator, "arm": arm, "qualified": None}, wish)
    step = status.step(was, now, work)
    _store(desk, annotator, was, step, rated, is_present=True)
    is_over = now.is_excluded or now.has_failed or now.is_at_cap or now.part == "ended"
    is_over |= desk.setup.has_blocks and step.status == Status.FINISHED
    return Standing(annotator, step.screen, hand, rated, can_go_on=not is_over)


def _deal(
    desk: Desk, annotator: Row, was: Status, now: Situation, rated: int
) -> tuple[list[Row], Situation]:
    """Their hand, of the qualification round until that is judged, and their situation then."""
    if annotator["qualified"] is None:
        if hand := assignment.deal_qualification(desk, annotator):
            return hand, now
        if not _judge(desk, annotator):
            return [], replace(now, has_failed=True)
    if _must_wait_on(desk, annotator, was, now):
        return [], now
    block = blocks.share(desk, annotator) if annotator["blocks"] else None
    return assignment.deal(desk, annotator, rated, block), now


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
                    _store(desk, annotator, was, step, rated, is_present=False)


def _may_have_ended(desk: Desk, annotator: Row) -> bool:
    if annotator["outcome"] != Status.WAITING or _part(desk, annotator) == "ended":
        return True
    return not _has_work_left(desk, annotator)


def _has_work_left(desk: Desk, annotator: Row) -> bool:
    return (blocks if desk.setup.has_blocks else assignment).has_work_left(desk, annotator)


def _status(annotator: Row, rated: int) -> Status:
    """Someone who takes back a rating that they finished with is at work again."""
    stored = Status(annotator["outcome"] or Status.WORKING)
    has_undone = stored == Status.FINISHED and rated < (annotator["rated_at_outcome"] or 0)
    return Status.WORKING if has_undone else stored


def _store(
    desk: Desk, annotator: Row, was: Status, step: Step, rated: int, *, is_present: bool
) -> None:
    if annotator["blocks"]:
        blocks.record(desk, annotator, step, is_present=is_present)
    new = step.status
    outcome = None if new == Status.WORKING else new.value
    if new != was or outcome != annotator["outcome"]:
        annotator_rows.change_enrolment(
            desk.tx, annotator["pk"], outcome=outcome, rated_at_outcome=rated
        )


def _situation(
    desk: Desk, annotator: Row, rated: int, wish: Wish = "go_on", has_answered: bool = False
) -> Situation:
    is_at_cap = 0 < desk.setup.cap <= rated
    if annotator["blocks"] and not is_at_cap:  # More work would unbalance two finished blocks.
        has_finished = _status(annotator, rated) == Status.FINISHED
        is_at_cap = has_finished or blocks.is_through(desk, annotator)
    return Situation(
        wish,
        has_answered,
        _part(desk, annotator),
        is_excluded=annotator["excluded"],
        has_agreed=document_rows.has_consented(desk.tx, desk.study.pk, annotator["pk"]),
        has_failed=annotator["qualified"] is False,
        has_rated=rated > 0,
        is_at_cap=is_at_cap,
    )


def _part(desk: Desk, annotator: Row) -> Part:
    if desk.study.state == "closed" or annotator["arm"] not in desk.setup.arms:
        return "ended"
    return "paused" if desk.study.state == "paused" else "open"


def _work_left(desk: Desk, annotator: Row, now: Situation) -> Work:
    if now.is_at_cap:
        return "none"
    is_dropped = annotator["arm"] not in desk.setup.arms  # Dropping it finishes nobody.
    return "left" if is_dropped or _has_work_left(desk, annotator) else "none"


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
