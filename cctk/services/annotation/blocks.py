"""A person's way through the two blocks of a counterbalanced study.

Their `blocks` are `under_way` while they hold their places, `left` once those have reopened, and
`done` when their ratings count. Their `arm` and `half` are those of the block that they are in.
"""

from cctk.languages.catalogue import translatable
from cctk.schemes.scheme import CONTEXT, NO_CONTEXT, Arm
from cctk.services.annotation import assignment, languages
from cctk.services.annotation.assignment import Share, in_second_block
from cctk.services.annotation.desk import Desk
from cctk.services.annotation.status import Status, Step
from cctk.services.study.studies import Study
from cctk.store.annotation import annotator_rows, block_rows, leases
from cctk.store.database import Row

_STAYING = ("comments", "between", "waiting", "terms", "paused")
"""The screens of someone who means to go on."""

_WHAT_CHANGES = {
    CONTEXT: translatable(
        "From here on, each comment comes with the conversation that it belongs to, where that is "
        "known. Read it, and then rate the last comment only."
    ),
    NO_CONTEXT: translatable(
        "From here on, each comment comes by itself. Rate it on what you see."
    ),
}


def share(desk: Desk, annotator: Row) -> Share:
    """Their present block. Under a cap that was lowered, the first leaves room for the second."""
    first, second = annotator["first_size"], annotator["second_size"]
    if 0 < desk.setup.cap < first + second:
        first = max(desk.setup.cap * first // (first + second), 1)
    size = second if annotator["second_arm"] else first
    _, rated = block_rows.handed_and_rated(desk.tx, annotator)
    return Share(size, max(size - rated, 0))


def is_through(desk: Desk, annotator: Row) -> bool:
    """Whether they have rated all of their last block, and hold no gold check."""
    if not annotator["blocks"] or _has_another(annotator) or share(desk, annotator).left:
        return False
    return not leases.held(desk.tx, annotator["pk"], desk.now)


def has_work_left(desk: Desk, annotator: Row) -> bool:
    """In either block. Someone who is not yet admitted has it if a comment lacks ratings."""
    if not annotator["blocks"]:
        arms = desk.setup.arms if annotator["arm_was_drawn"] else [annotator["arm"]]
        return assignment.arm_with_work(desk, arms) is not None
    return _has_work_here(desk, annotator) or _has_work_next(desk, annotator)


def is_between(desk: Desk, annotator: Row) -> bool:
    """Whether their first block is closed, and they have had nothing of the second."""
    return bool(annotator["second_arm"]) and not block_rows.handed_and_rated(desk.tx, annotator)[0]


def move_on(desk: Desk, annotator: Row) -> Row:
    """Close the first block of someone who holds nothing, if it is over and the second has work."""
    if not _has_another(annotator) or _has_work_here(desk, annotator):
        return annotator
    second = in_second_block(annotator)
    if assignment.has_work_left(desk, second):
        crossed = {name: second[name] for name in ("second_arm", "half")}
        annotator_rows.change_enrolment(desk.tx, annotator["pk"], **crossed)
        return second
    if assignment.has_places(desk, second):  # The picker bars all of it, as it would for others.
        annotator_rows.change_enrolment(desk.tx, annotator["pk"], second_size=0)
        return {**annotator, "second_size": 0}
    return annotator


def interlude(study: Study, next_arm: Arm) -> dict[str, str]:
    """The screen between two blocks. No card is sent these words until its first is closed."""
    words = languages.of(study)
    same = words.say("The comments are new, and the question is the same.")
    return {
        "heading": words.say("The first part is done"),
        "message": f"{words.say(_WHAT_CHANGES[next_arm])} {same}",
        "button": words.say("Start the second part"),
    }


def record(desk: Desk, annotator: Row, step: Step, *, is_present: bool) -> None:
    """Hold their places, reopen them, or let their ratings count, as their new status has it."""
    if step.status == Status.FINISHED:
        state = "done" if _did_both(desk, annotator) else "left"
    elif step.screen in _STAYING:
        state = "under_way" if is_present else annotator["blocks"]
    else:
        state = "left"
    if state != annotator["blocks"]:
        block_rows.set_state(desk.tx, desk.study.pk, annotator["pk"], state)
    is_fresh = desk.lease_end <= annotator["holds_until"] <= desk.in_use[1]
    if state == "under_way" and is_present and not is_fresh:
        until = desk.lease_end + leases.SPARE_SECONDS
        annotator_rows.change_enrolment(desk.tx, annotator["pk"], holds_until=until)


def _did_both(desk: Desk, annotator: Row) -> bool:
    """The study's last places may lie in one arm. Whoever fills those needs no second block."""
    if annotator["second_arm"]:
        return block_rows.handed_and_rated(desk.tx, annotator)[1] > 0
    return not annotator["second_size"]


def _has_another(annotator: Row) -> bool:
    return bool(annotator["second_size"]) and not annotator["second_arm"]


def _has_work_here(desk: Desk, annotator: Row) -> bool:
    return share(desk, annotator).left > 0 and assignment.has_work_left(desk, annotator)


def _has_work_next(desk: Desk, annotator: Row) -> bool:
    return _has_another(annotator) and assignment.has_work_left(desk, in_second_block(annotator))
