"""How far a study has come, how fast it is going, and how many more people it needs."""

import math
from dataclasses import dataclass

import pandas as pd

from cctk.schemes.scheme import ARMS, CONTEXT, NO_CONTEXT, Arm
from cctk.services.annotation import admission
from cctk.services.annotation.desk import Desk, read_desk
from cctk.services.annotation.status import Status
from cctk.services.study.studies import Study
from cctk.store.annotation import block_rows, check_rows, halves, progress
from cctk.wording import by_order

PACE_MINUTES = 10
BLOCK_STATES = ("done", "under_way", "left")


@dataclass(frozen=True)
class ArmProgress:
    comments: int
    """Parents included, where they are rated."""
    complete: int
    ratings: int
    """Those that count towards the target."""
    missing: int
    annotators: int
    """How many people joined by a link and began in this arm, and are not excluded."""
    working: int
    """How many hold comments now, and are not idle."""
    ratings_per_minute: float
    seconds_left: float | None
    """At that pace. None where there is no pace, or nobody is working."""
    more_annotators: int
    """At least this many more must begin here, even if everyone at work goes on to the end."""
    enough_annotators: int
    """About this many more are enough in any order of work, if nobody leaves or skips."""
    waiting: int
    """How many people have nothing to rate until others leave."""
    set_aside: int
    """Comments that too many people skipped. Their ratings are missing, and nobody is asked."""


@dataclass(frozen=True)
class Progress:
    comments: int
    complete: int
    """In every arm that the study uses."""
    arms: dict[Arm, ArmProgress]
    set_aside: int
    """In any arm."""
    skip_limit: int
    orders: dict[Arm, dict[str, int]]
    """By first arm, the people in each of `BLOCK_STATES`. Empty unless it is counterbalanced."""

    @property
    def finding(self) -> str:
        where = " in both arms" if len(self.arms) > 1 else ""
        done = f"Complete{where}: {self.complete:,} of {self.comments:,} comments."
        parts = [done, self._unfinished(), self._people_needed(), self._set_aside()]
        return " ".join(filter(None, parts))

    def _unfinished(self) -> str:
        said = []
        if under_way := sum(order["under_way"] for order in self.orders.values()):
            who = f"{under_way:,} {'people' if under_way > 1 else 'person'}"
            said.append(f"That includes {who} part-way, whose ratings count after both blocks.")
        left = {arm: order["left"] for arm, order in self.orders.items()}
        if total := sum(left.values()):
            said.append(f"{total:,} left early ({by_order(left)}), and their places reopened.")
        return " ".join(said)

    def _people_needed(self) -> str:
        more = sum(arm.more_annotators for arm in self.arms.values())
        enough = sum(arm.enough_annotators for arm in self.arms.values())
        if more:
            least = f"It will take at least {more:,} more {'people' if more > 1 else 'person'}"
            if enough == more:
                return f"{least}."
            return f"{least}, and up to about {enough:,}, since nobody rates a comment twice."
        if any(arm.comments > arm.complete + arm.set_aside for arm in self.arms.values()):
            return "The people who are working now may be enough to finish it."
        return ""

    def _set_aside(self) -> str:
        if not self.set_aside:
            return ""
        some = f"{self.set_aside:,} comments are" if self.set_aside > 1 else "1 comment is"
        which = "each" if self.set_aside > 1 else "it"
        return f"{some} set aside, after {self.skip_limit} or more people skipped {which}."


def measure(study: Study) -> Progress:
    with read_desk(study) as desk:
        people = progress.people(desk.tx, study.pk, desk.in_use)
        people = people[(people["source"] == "browser") & ~people["excluded"]]
        if desk.setup.has_blocks:
            orders, needed = _orders(people), _needed_for_blocks(desk)
        else:
            orders, needed = {}, {arm: _needed(desk, arm, people) for arm in desk.setup.arms}
        arms = {arm: _of_arm(desk, arm, people, *needed[arm]) for arm in desk.setup.arms}
        skipped = progress.set_aside(desk.tx, study.pk, desk.skip_limit)
        return Progress(
            **progress.complete_everywhere(desk.tx, study.pk),
            arms=arms,
            set_aside=skipped["comment_id"].nunique(),
            skip_limit=desk.skip_limit,
            orders=orders,
        )


def surplus(study: Study) -> pd.DataFrame:
    """`annotator, arm, comment_id, text, code` of the ratings that are kept but do not count."""
    with read_desk(study) as desk:
        return progress.surplus(desk.tx, study.pk)


def set_aside(study: Study) -> pd.DataFrame:
    """`arm, comment_id, text, skips, missing` of the comments that are no longer handed out."""
    with read_desk(study) as desk:
        return progress.set_aside(desk.tx, study.pk, desk.skip_limit)


def _of_arm(desk: Desk, arm: Arm, people: pd.DataFrame, more: int, enough: int) -> ArmProgress:
    counts = progress.of_arm(desk.tx, desk.study.pk, arm)
    comments, wanted, _ = progress.wanted(desk.tx, desk.study.pk, arm, desk.skip_limit)
    here = people[people["arm_now"] == arm]
    working = here[here["working"]]
    pace = _pace(desk, arm, people.index.tolist())
    return ArmProgress(
        **counts,
        ratings=counts["comments"] * desk.study.target - counts["missing"],
        annotators=int((people["first_arm"] == arm).sum()),
        working=len(working),
        ratings_per_minute=pace,
        seconds_left=60 * wanted / pace if pace and len(working) else None if wanted else 0.0,
        more_annotators=more,
        enough_annotators=enough,
        waiting=int((here["outcome"] == Status.WAITING).sum()),
        set_aside=counts["comments"] - counts["complete"] - comments,
    )


def _pace(desk: Desk, arm: Arm, annotator_pks: list[int]) -> float:
    """Ratings a minute, since the first in the last `PACE_MINUTES` and over a minute at least."""
    since = desk.now - 60 * PACE_MINUTES
    count, first = progress.rated_since(desk.tx, annotator_pks, arm, since, desk.now)
    return count / max((desk.now - first) / 60, 1)


def _orders(people: pd.DataFrame) -> dict[Arm, dict[str, int]]:
    """Of those who passed the qualification round."""
    began = people[people["qualified"].eq(True)]
    return {
        arm: {
            s: int((began["first_arm"].eq(arm) & began["blocks"].eq(s)).sum()) for s in BLOCK_STATES
        }
        for arm in ARMS
    }


def _needed(desk: Desk, arm: Arm, people: pd.DataFrame) -> tuple[int, int]:
    """How many more people the arm needs at least, and how many are enough."""
    comments, wanted, most = progress.wanted(desk.tx, desk.study.pk, arm, desk.skip_limit)
    working = people[people["working"] & (people["arm_now"] == arm)]
    within_cap = _needed_within_cap(desk, arm, wanted, working)
    more = max(_needed_for_one_comment(desk, arm, working), within_cap)
    return more, _enough(desk, more, within_cap, comments, most)


def _needed_for_blocks(desk: Desk) -> dict[Arm, tuple[int, int]]:
    """As `_needed`, for the whole study, and shared out so that the orders end up even."""
    staying = block_rows.staying(desk.tx, desk.study.pk)
    rooms, each = admission.rooms(desk, staying), admission.ratings_each(desk)
    totals = [0, 0]
    for half in halves.HALVES:
        pair = rooms[NO_CONTEXT, half], rooms[admission.opposite((NO_CONTEXT, half))]
        within_cap = math.ceil(sum(room.places for room in pair) / each) if each else 0
        most = max(max(room.people, min(room.places, 1)) for room in pair)
        more, comments = max(most, within_cap), sum(room.comments for room in pair)
        totals = [totals[0] + more, totals[1] + _enough(desk, more, within_cap, comments, most)]
    behind = sum(-1 if person["first_arm"] == NO_CONTEXT else 1 for person in staying)
    least, enough = (min(max((total + behind) // 2, 0), total) for total in totals)
    return {NO_CONTEXT: (least, enough), CONTEXT: (totals[0] - least, totals[1] - enough)}


def _enough(desk: Desk, more: int, within_cap: int, comments: int, most: int) -> int:
    # Some people run out of comments before their cap. Each of them has rated every comment that
    # still lacks ratings, so they are fewer than `most`, the most ratings that one comment lacks.
    is_cap_binding = 0 < desk.setup.cap < comments
    return max(more, within_cap + most - 1) if more and is_cap_binding else more


def _needed_for_one_comment(desk: Desk, arm: Arm, working: pd.DataFrame) -> int:
    """The most new people that one comment needs, as nobody rates it twice.

    Where nobody may rate both a comment and its parent, the two count as one.
    """
    where = (desk.tx, desk.study.pk, arm, desk.skip_limit)
    needed = progress.most_wanted(*where, working.index.tolist())
    if arm == NO_CONTEXT and not desk.setup.allow_comment_and_parent:
        return max(needed, progress.most_wanted_with_parent(*where) - len(working))
    return needed


def _needed_within_cap(desk: Desk, arm: Arm, missing: int, working: pd.DataFrame) -> int:
    """The new people that `missing` ratings take, if they and those at work all reach the cap."""
    cap = desk.setup.cap
    if not cap:
        return 0
    stored = check_rows.of_study(desk.tx, desk.study.pk)
    gold = sum((row["arm"], row["purpose"]) == (arm, "gold") for row in stored)
    each = cap - min(gold, cap // desk.setup.gold_every)
    still_to_come = (cap - working["ratings"]).clip(lower=0).sum() / cap
    return max(math.ceil(round(missing / each - still_to_come, 6)), 0)
