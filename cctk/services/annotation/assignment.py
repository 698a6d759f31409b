"""Who gets which arm, and which comments.

Both arms work through the comments in one order, so that they finish the same ones first. Each
person draws at random from the front of it, so no two see the same sequence.

A comment has one place in an arm for each rating that it lacks. A lease holds a place for one
person until it expires, and the leases that a person holds are their hand.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from cctk.schemes.scheme import Arm, other_arm
from cctk.services.annotation.desk import Desk, chance
from cctk.services.annotation.picker import Picker, text_hash
from cctk.store.annotation import (
    annotator_rows,
    block_rows,
    check_rows,
    halves,
    leases,
    needs,
    texts,
)
from cctk.store.database import Row

HAND = 20
"""How many comments a card holds ahead, to show the next at once and to outlast an outage."""
DRAW = 5
"""A hand is topped up once it lacks this many."""
FRONT = 40
"""How many of the first free comments a draw is made from."""
LAST_STRETCH = 2000
"""Only with at most this many ratings missing does an arm leave its order: `_is_last_stretch`."""

Reach = Literal["free", "idle", "any"]
"""Which places a search finds: those that nobody holds, also those of idle people, or all."""


@dataclass(frozen=True)
class Share:
    """How many ratings someone is to give in their arm, and how many of those are `left`."""

    size: int
    left: int


def arm_with_work(desk: Desk, among: Iterable[Arm], reach: Reach = "any") -> Arm | None:
    """The first of these arms in which a newcomer has something to rate."""
    found = (arm for arm in among if has_places(desk, {"arm": arm, "half": 0}, reach))
    return next(found, None)


def has_places(desk: Desk, side: Row, reach: Reach = "any") -> bool:
    """Whether a newcomer has something to rate in this `arm` and `half`."""
    return needs.has_any(desk.tx, _search(desk, {**side, "pk": 0}, reach))


def draw_arm(desk: Desk) -> Arm:
    """Of the arms that have work, the one with fewer people. A tie is broken at random."""
    sizes = annotator_rows.arm_sizes(desk.tx, desk.study.pk)
    arms = sorted(desk.setup.arms, key=lambda arm: (sizes.get(arm, 0), chance.random()))
    return arm_with_work(desk, arms, "idle") or arm_with_work(desk, arms) or arms[0]


def change_arm(desk: Desk, annotator: Row) -> Arm | None:
    """Move someone to an arm that has work, if theirs was drawn and they have seen nothing yet."""
    if annotator["last_number"] or not annotator["arm_was_drawn"]:
        return None
    other = arm_with_work(desk, (arm for arm in desk.setup.arms if arm != annotator["arm"]))
    if other:
        annotator_rows.set_arm(desk.tx, annotator["pk"], other)
    return other


def has_work_left(desk: Desk, annotator: Row) -> bool:
    """Whether a comment that they could rate lacks ratings, whoever holds it."""
    return bool(_draw_comments(desk, annotator, Picker(desk, annotator), 1, "any"))


def most_for(desk: Desk, annotator: Row, wanted: int) -> int:
    """About how many the picker lets them have, up to `wanted`. A large study has enough."""
    found = needs.find(desk.tx, _search(desk, annotator, "any"), LAST_STRETCH)
    if len(found) == LAST_STRETCH:
        return wanted
    return len(Picker(desk, annotator).take(list(found), wanted))


def all_is_held(desk: Desk, annotator: Row) -> bool:
    """Whether every place that they could fill is held by someone who is not idle."""
    return not needs.has_any(desk.tx, _search(desk, annotator, "idle"))


def deal_qualification(desk: Desk, annotator: Row) -> list[Row]:
    """Lease what is left of the qualification round, and return the annotator's hand."""
    hand = _renew(desk, annotator)
    due = check_rows.due(desk.tx, annotator, "qualification", desk.now)
    if due and annotator["blocks"] and not _leave_work(desk, annotator, due):
        due = check_rows.due(desk.tx, {**annotator, "half": 0}, "qualification", desk.now)
    _lease(desk, annotator, [("qualification", c) for c in texts.by_pk(desk.tx, due).values()])
    return leases.held(desk.tx, annotator["pk"], desk.now) if due else hand


def _leave_work(desk: Desk, annotator: Row, checks: list[int]) -> bool:
    """Checks that were copied from a study's last comments would bar everyone from those."""
    picker = Picker(desk, annotator)
    picker.take(checks, len(checks), "qualification")
    return bool(_draw_comments(desk, annotator, picker, 1, "any"))


def deal(desk: Desk, annotator: Row, rated: int, block: Share | None = None) -> list[Row]:
    """Top up the annotator's hand, within their cap and their block, and return it."""
    hand, wanted = _renew(desk, annotator), HAND
    if block:
        hand, wanted = _within(desk, annotator, hand, block)
    size = min(HAND, max(desk.setup.cap - rated, 0)) if desk.setup.cap else HAND
    for beyond_cap in hand[size:] if size < HAND else ():
        leases.change(desk.tx, annotator["pk"], beyond_cap["number"], expires_at=0)
    room = size - len(hand)
    if room < (DRAW if size == HAND else 1) or not wanted:
        return hand[:size] if size < HAND else hand
    picker = Picker(desk, annotator)
    with_gold = wanted + math.ceil(wanted / (desk.setup.gold_every - 1))
    gold = _draw_gold(desk, annotator, picker, rated + min(size, len(hand) + with_gold), room - 1)
    count = min(room - len(gold), wanted)
    if _is_last_stretch(desk, annotator, block or Share(desk.setup.cap, desk.setup.cap - rated)):
        drawn = _draw_most_wanted(desk, annotator, picker, count, LAST_STRETCH)
    else:
        drawn = (
            _draw_most_wanted(desk, annotator, picker, count, _front(desk, block)) if block else []
        )
        drawn = drawn or _draw_comments(desk, annotator, picker, count, "free")
    if not drawn and not hand:
        picker = Picker(desk, annotator)  # Anew, to forget the checks that were drawn above.
        drawn = _take_over(desk, annotator, picker, min(room, DRAW, wanted))
        gold = _draw_gold(desk, annotator, picker, rated + len(drawn), room - len(drawn))
    gold = gold[: len(drawn)]  # When the work runs out, so do the checks.
    _lease(desk, annotator, [("gold", c) for c in gold] + [("study", c) for c in drawn])
    return leases.held(desk.tx, annotator["pk"], desk.now) if drawn else hand


def _within(desk: Desk, annotator: Row, hand: list[Row], block: Share) -> tuple[list[Row], int]:
    """The hand less the comments beyond the block, and how many more the block has room for."""
    comments = [lease for lease in hand if lease["purpose"] == "study"]
    beyond = comments[block.left :]
    for lease in beyond:
        leases.change(desk.tx, annotator["pk"], lease["number"], expires_at=0)
    return [lease for lease in hand if lease not in beyond], max(block.left - len(comments), 0)


def _renew(desk: Desk, annotator: Row) -> list[Row]:
    """Extend the annotator's leases to their full length, and return their hand."""
    hand = leases.held(desk.tx, annotator["pk"], desk.now)
    _, latest = desk.in_use
    if any(not desk.lease_end <= lease["expires_at"] <= latest for lease in hand):
        leases.extend(desk.tx, annotator["pk"], desk.now, _expiry(desk))
    return hand


def _expiry(desk: Desk) -> float:
    return desk.lease_end + leases.SPARE_SECONDS


def _take_over(desk: Desk, annotator: Row, picker: Picker, count: int) -> list[Row]:
    """Draw comments that idle people hold, and end those leases. A late answer is still kept."""
    drawn = _draw_comments(desk, annotator, picker, count, "idle")
    for comment in drawn:
        leases.end_idlest(desk.tx, comment["comment_pk"], annotator["arm"], desk.now, desk.in_use)
    return drawn


def _search(desk: Desk, annotator: Row, reach: Reach) -> needs.Search:
    held = {"free": (desk.now, math.inf), "idle": desk.in_use, "any": (math.inf, math.inf)}
    whose = annotator["arm"], annotator["half"] or 0, annotator["pk"]
    return needs.Search(desk.study.pk, *whose, desk.now, desk.skip_limit, *held[reach])


def _draw_gold(desk: Desk, annotator: Row, picker: Picker, comments: int, most: int) -> list[Row]:
    """Up to `most` gold checks, to bring theirs up to one in `gold_every` of `comments`."""
    unseen = check_rows.due(desk.tx, annotator, "gold", desk.now) if most else []
    if not unseen:
        return []
    # A random remainder, so that counting comments does not reveal where the checks fall.
    share = int(comments / desk.setup.gold_every + chance.random())
    if annotator["blocks"]:
        share = min(share, _gold_so_far(desk, annotator))
    owed = share - leases.gold_met(desk.tx, annotator["pk"], desk.now)
    return picker.take(unseen, min(owed, most), "gold")


def _gold_so_far(desk: Desk, annotator: Row) -> int:
    """The most gold checks by the end of their present block. The second is left half of them."""
    total = check_rows.count(desk.tx, desk.study.pk, "gold")
    if desk.setup.cap:
        total = min(total, desk.setup.cap - annotator["first_size"] - annotator["second_size"])
    if annotator["second_arm"] or not annotator["second_size"]:
        return total
    later = in_second_block(annotator)
    return total - min(total // 2, len(check_rows.due(desk.tx, later, "gold", desk.now)))


def in_second_block(annotator: Row) -> Row:
    """Someone who is in their first block, as they will be in the second."""
    arm = other_arm(annotator["arm"])
    return {**annotator, "arm": arm, "second_arm": arm, "half": halves.other(annotator["half"])}


def _front(desk: Desk, block: Share) -> int:
    """Blocks are spread evenly over as many comments as the people under way will fill.

    Otherwise a crowd that starts together would fill some comments in its first blocks and others
    in its second, and the two orders' shifts would have no comment to compare.
    """
    places = block_rows.under_way(desk.tx, desk.study.pk) * block.size // 2
    return min(max(places // desk.study.target, FRONT), LAST_STRETCH)


def _draw_comments(
    desk: Desk, annotator: Row, picker: Picker, count: int, reach: Reach
) -> list[Row]:
    search = _search(desk, annotator, reach)
    drawn: list[Row] = []
    after, page = -1, DRAW if reach == "any" else FRONT
    while len(drawn) < count:
        turns = needs.find(desk.tx, search, page, after)
        drawn += picker.take(list(turns), count - len(drawn))
        if len(turns) < page:
            break
        after = max(turns.values())
    return drawn


def _is_last_stretch(desk: Desk, annotator: Row, share: Share) -> bool:
    """Whether the work left is so little that the comments which lack most should go first.

    With a cap, about `target` more people can finish the arm. Nobody rates a comment twice, so a
    comment that is left to the end with no ratings would need `target` further people of its own.
    """
    if not share.size:
        return False
    few = min(desk.study.target * share.size, LAST_STRETCH)
    side = annotator["arm"], annotator["half"] or 0
    comments, missing = needs.lacking(desk.tx, desk.study.pk, *side, few + 1)
    return missing <= few and comments > share.left


def _draw_most_wanted(
    desk: Desk, annotator: Row, picker: Picker, count: int, front: int
) -> list[Row]:
    search = _search(desk, annotator, "free")
    places = needs.places(desk.tx, search, front)
    drawn: list[Row] = []
    for most in sorted(set(places.values()), reverse=True):
        drawn += picker.take([pk for pk in places if places[pk] == most], count - len(drawn))
    return drawn


def _lease(desk: Desk, annotator: Row, drawn: list[tuple[str, Row]]) -> None:
    """Lease each (purpose, comment). One that they held before keeps its lease's number."""
    if not drawn:
        return
    chance.shuffle(drawn)
    earlier = leases.numbers(desk.tx, annotator["pk"], [c["comment_pk"] for _, c in drawn])
    for number in earlier.values():
        leases.change(desk.tx, annotator["pk"], number, expires_at=_expiry(desk))
    new = [(purpose, c) for purpose, c in drawn if c["comment_pk"] not in earlier]
    rows = [
        {
            "annotator_pk": annotator["pk"],
            "number": number,
            "comment_pk": comment["comment_pk"],
            "arm": annotator["arm"],
            "purpose": purpose,
            "expires_at": _expiry(desk),
            "text_hash": text_hash(comment["text"]),
            "parent_hash": text_hash(comment["parent"]),
        }
        for number, (purpose, comment) in enumerate(new, annotator["last_number"] + 1)
    ]
    leases.add(desk.tx, rows)
    last_number = annotator["last_number"] + len(rows)
    annotator_rows.change_enrolment(desk.tx, annotator["pk"], last_number=last_number)
