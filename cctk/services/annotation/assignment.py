"""Who gets which arm, and which comments.

Both arms work through the comments in one order, so that they finish the same ones first. Each
person draws at random from the front of it, so no two see the same sequence.

A comment has one place in an arm for each rating that it lacks. A lease holds a place for one
person until it expires, and the leases that a person holds are their hand.
"""

import math
from collections.abc import Iterable
from typing import Literal

from cctk.schemes.scheme import Arm
from cctk.services.annotation.desk import Desk, chance
from cctk.services.annotation.picker import Picker, text_hash
from cctk.store.annotation import annotator_rows, check_rows, leases, needs, texts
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


def arm_with_work(desk: Desk, among: Iterable[Arm], reach: Reach = "any") -> Arm | None:
    """The first of these arms in which a newcomer has something to rate."""
    found = (arm for arm in among if needs.has_any(desk.tx, _search(desk, arm, 0, reach)))
    return next(found, None)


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


def all_is_held(desk: Desk, annotator: Row) -> bool:
    """Whether every place that they could fill is held by someone who is not idle."""
    return not needs.has_any(desk.tx, _search(desk, annotator["arm"], annotator["pk"], "idle"))


def deal_qualification(desk: Desk, annotator: Row) -> list[Row]:
    """Lease what is left of the qualification round, and return the annotator's hand."""
    hand = _renew(desk, annotator)
    due = check_rows.due(desk.tx, annotator, "qualification", desk.now)
    _lease(desk, annotator, [("qualification", c) for c in texts.by_pk(desk.tx, due).values()])
    return leases.held(desk.tx, annotator["pk"], desk.now) if due else hand


def deal(desk: Desk, annotator: Row, rated: int) -> list[Row]:
    """Top up the annotator's hand, within their cap, and return it."""
    hand = _renew(desk, annotator)
    size = min(HAND, max(desk.setup.cap - rated, 0)) if desk.setup.cap else HAND
    for beyond_cap in hand[size:] if size < HAND else ():
        leases.change(desk.tx, annotator["pk"], beyond_cap["number"], expires_at=0)
    room = size - len(hand)
    if room < (DRAW if size == HAND else 1):
        return hand[:size] if size < HAND else hand
    picker = Picker(desk, annotator)
    gold = _draw_gold(desk, annotator, picker, rated + size, room - 1)
    if _is_last_stretch(desk, annotator, rated):
        drawn = _draw_most_wanted(desk, annotator, picker, room - len(gold))
    else:
        drawn = _draw_comments(desk, annotator, picker, room - len(gold), "free")
    if not drawn and not hand:
        picker = Picker(desk, annotator)  # Anew, to forget the checks that were drawn above.
        drawn = _take_over(desk, annotator, picker, min(room, DRAW))
        gold = _draw_gold(desk, annotator, picker, rated + len(drawn), room - len(drawn))
    gold = gold[: len(drawn)]  # When the work runs out, so do the checks.
    _lease(desk, annotator, [("gold", c) for c in gold] + [("study", c) for c in drawn])
    return leases.held(desk.tx, annotator["pk"], desk.now) if drawn else hand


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


def _search(desk: Desk, arm: str, annotator_pk: int, reach: Reach) -> needs.Search:
    held = {"free": (desk.now, math.inf), "idle": desk.in_use, "any": (math.inf, math.inf)}
    return needs.Search(desk.study.pk, arm, annotator_pk, desk.now, desk.skip_limit, *held[reach])


def _draw_gold(desk: Desk, annotator: Row, picker: Picker, comments: int, most: int) -> list[Row]:
    """Up to `most` gold checks, to bring theirs up to one in `gold_every` of `comments`."""
    unseen = check_rows.due(desk.tx, annotator, "gold", desk.now) if most else []
    if not unseen:
        return []
    # A random remainder, so that counting comments does not reveal where the checks fall.
    share = int(comments / desk.setup.gold_every + chance.random())
    return picker.take(
        unseen, min(share - leases.gold_met(desk.tx, annotator["pk"], desk.now), most)
    )


def _draw_comments(
    desk: Desk, annotator: Row, picker: Picker, count: int, reach: Reach
) -> list[Row]:
    search = _search(desk, annotator["arm"], annotator["pk"], reach)
    drawn: list[Row] = []
    after, page = -1, DRAW if reach == "any" else FRONT
    while len(drawn) < count:
        turns = needs.find(desk.tx, search, page, after)
        drawn += picker.take(list(turns), count - len(drawn))
        if len(turns) < page:
            break
        after = max(turns.values())
    return drawn


def _is_last_stretch(desk: Desk, annotator: Row, rated: int) -> bool:
    """Whether the work left is so little that the comments which lack most should go first.

    With a cap, about `target` more people can finish the arm. Nobody rates a comment twice, so a
    comment that is left to the end with no ratings would need `target` further people of its own.
    """
    if not desk.setup.cap:
        return False
    few = min(desk.study.target * desk.setup.cap, LAST_STRETCH)
    comments, missing = needs.lacking(desk.tx, desk.study.pk, annotator["arm"], few + 1)
    return missing <= few and comments > desk.setup.cap - rated


def _draw_most_wanted(desk: Desk, annotator: Row, picker: Picker, count: int) -> list[Row]:
    search = _search(desk, annotator["arm"], annotator["pk"], "free")
    places = needs.places(desk.tx, search, LAST_STRETCH)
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
