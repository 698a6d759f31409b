"""A person's status in a study, as one state machine. docs/annotating.md has it as a table.

`step` decides every change of status, and with it who is paid. It reads nothing but its arguments.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal


class Status(StrEnum):
    WORKING = "working"
    WAITING = "waiting"
    """They answered all that they were handed, and other people hold the rest."""
    INTERRUPTED = "interrupted"
    """Their comments were taken from them unanswered, or their part was ended for them."""
    STOPPED = "stopped"
    NO_CONSENT = "no_consent"
    NO_WORK = "no_work"
    SCREENED_OUT = "screened_out"
    FINISHED = "finished"


Wish = Literal["go_on", "stop", "decline"]
"""What the person asks for. They decline when they do not agree to changed terms."""

Part = Literal["open", "paused", "ended"]
"""Their part of the study. It has ended when the study is closed or their arm is dropped."""

Work = Literal["in_hand", "next_block", "left", "none"]
"""`in_hand`: they hold comments. `left`: they hold none, but there are some for them to rate.
`next_block`: the same, and they must first read the screen between two blocks."""


@dataclass(frozen=True)
class Situation:
    wish: Wish
    has_answered: bool
    """This exchange brought answers. A reload brings none, nor does a waiting card."""
    part: Part
    is_excluded: bool
    has_agreed: bool
    """They have agreed to the terms that are in use now."""
    has_failed: bool
    """They have failed the qualification round."""
    has_rated: bool
    is_at_cap: bool
    """They have rated as many as one person may, or are through their two blocks."""

    @property
    def may_hold_comments(self) -> bool:
        is_barred = self.is_excluded or self.has_failed or self.is_at_cap
        is_willing = self.has_agreed and self.wish == "go_on"
        return self.part == "open" and is_willing and not is_barred


@dataclass(frozen=True)
class Step:
    status: Status
    screen: str
    """What the card shows: `comments`, `between`, `waiting`, `terms`, or one of the ways to end."""


def step(was: Status, now: Situation, work: Work) -> Step:
    """Their new status and screen, by the first rule that applies."""
    if now.is_excluded:
        return Step(was, "excluded")  # The status is kept, so that including them restores it.
    if now.has_failed:
        return _ending(Status.SCREENED_OUT)
    if was == Status.FINISHED or now.is_at_cap:
        return Step(Status.FINISHED, _screen_once_finished(now, work))
    if work == "in_hand":
        return Step(Status.WORKING, "comments")
    if work == "next_block":
        return Step(Status.WORKING, "between")
    is_caught_up = was == Status.WAITING or (was == Status.WORKING and now.has_answered)
    if is_caught_up and now.has_rated and work == "none":
        return _ending(Status.FINISHED)
    if now.wish == "stop":
        return _ending(Status.STOPPED)
    if now.wish == "decline":
        return _ending(Status.NO_CONSENT)
    return _without_comments(was, now, work, is_caught_up)


def _without_comments(was: Status, now: Situation, work: Work, is_caught_up: bool) -> Step:
    """They are willing and not finished, and there is nothing to hand them at this moment."""
    held_up = Status.INTERRUPTED if was == Status.WORKING else was
    if now.part == "paused":
        return Step(held_up, "paused")
    if now.part == "ended" or work == "none":
        if was in (Status.STOPPED, Status.NO_CONSENT):
            return _ending(was)
        return _ending(Status.INTERRUPTED if now.has_rated else Status.NO_WORK)
    if not now.has_agreed:
        return Step(held_up, "terms")
    return Step(Status.WAITING if is_caught_up or not now.has_rated else held_up, "waiting")


def _screen_once_finished(now: Situation, work: Work) -> str:
    """Someone who has finished is shown any new comments, but never the waiting screen."""
    if work == "in_hand":
        return "comments"
    wants_more = now.wish == "go_on" and now.part == "open" and not now.is_at_cap
    return "terms" if wants_more and work == "left" and not now.has_agreed else "finished"


def _ending(status: Status) -> Step:
    return Step(status, status.value)
