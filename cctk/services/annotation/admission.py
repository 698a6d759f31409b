"""Admitting someone to a counterbalanced study: their order, their halves and their blocks' sizes.

A side is one half of the comments in one arm. A person works on two opposite sides, and places on
both are kept for them from the start. Otherwise a crowd's first blocks would use up the second.
"""

from collections import Counter
from dataclasses import dataclass

from cctk.schemes.scheme import ARMS, NO_CONTEXT, Arm, other_arm
from cctk.services.annotation import assignment
from cctk.services.annotation.desk import Desk, chance
from cctk.store.annotation import annotator_rows, block_rows, check_rows, halves, progress
from cctk.store.database import Row

Side = tuple[Arm, int]


@dataclass(frozen=True)
class Room:
    """What is left on a side."""

    comments: int
    """How many lack ratings."""
    places: int
    """The ratings that they lack, less those that are kept for people under way."""
    people: int
    """The most ratings that one of them lacks, less the people under way who could give one."""


def opposite(side: Side) -> Side:
    return other_arm(side[0]), halves.other(side[1])


def rooms(desk: Desk, staying: list[Row]) -> dict[Side, Room]:
    kept: Counter[Side] = Counter()
    coming: Counter[Side] = Counter()
    for person in (each for each in staying if each["blocks"] == "under_way"):
        side = person["arm"], person["half"]
        size = person["second_size"] if person["second_arm"] else person["first_size"]
        kept[side] += max(size - person["rated"], 0)
        coming[side] += 1
        if not person["second_arm"]:
            kept[opposite(side)] += person["second_size"]
            coming[opposite(side)] += 1
    found = {}
    for side in ((arm, half) for arm in ARMS for half in halves.HALVES):
        comments, missing, most = progress.wanted(
            desk.tx, desk.study.pk, side[0], desk.skip_limit, side[1]
        )
        found[side] = Room(comments, max(missing - kept[side], 0), max(most - coming[side], 0))
    return found


def ratings_each(desk: Desk) -> int:
    """The study ratings that the cap leaves to a person beside their gold checks. 0 is no limit."""
    cap = desk.setup.cap
    gold = check_rows.count(desk.tx, desk.study.pk, "gold")
    return cap and max(cap - min(gold, cap // desk.setup.gold_every), 2)


def admit(desk: Desk, annotator: Row) -> Row:
    """The annotator with their blocks, or as they were while all places are kept for others.

    They get the order that fewer people have, and then the halves that fewer have. Those who left
    do not count, so the people who finish are balanced. A tie is broken at random.
    """
    staying = block_rows.staying(desk.tx, desk.study.pk)
    room = rooms(desk, staying)
    arms = ARMS if annotator["arm_was_drawn"] else [annotator["arm"]]
    sides = [side for side in room if side[0] in arms and room[side].places]
    if not sides:
        return annotator
    now_on = [((person["arm"], person["half"]), person["second_arm"]) for person in staying]
    began = Counter(opposite(side) if has_crossed else side for side, has_crossed in now_on)
    orders = Counter(person["first_arm"] for person in staying)
    arm, half = side = min(
        sides,
        key=lambda s: (orders[s[0]], began[s] + began[opposite(s)], began[s], chance.random()),
    )
    first, second = _sizes(desk, annotator, {each: room[each] for each in (side, opposite(side))})
    plan = {"half": half, "first_size": first, "second_size": second} | {
        "blocks": "under_way",
        "holds_until": desk.now,
    }
    annotator_rows.set_arm(desk.tx, annotator["pk"], arm)
    annotator_rows.change_enrolment(desk.tx, annotator["pk"], **plan)
    return {**annotator, **plan, "arm": arm}


def _sizes(desk: Desk, annotator: Row, room: dict[Side, Room]) -> tuple[int, int]:
    """The same share of both sides' places, so that the two run out together."""
    first, second = (each.places for each in room.values())
    most = ratings_each(desk) or first + second
    share = min(most / (first + second), 1)
    for (arm, half), each in room.items():
        comments = each.comments
        if arm == NO_CONTEXT:  # Nobody there gets both a comment and its parent.
            there = {**annotator, "arm": arm, "half": half}
            comments = assignment.most_for(desk, there, min(comments, most))
        share = min(share, comments / each.places) if each.places and comments else share
    if not second:
        return max(round(share * first), 1), 0
    total = max(round(share * (first + second)), 2)
    size = min(max(round(share * first), 1), total - 1)
    return size, total - size
