"""One exchange with a card: store its answers, then say what it is to show."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, PlainValidator

from cctk.errors import ForbiddenError, NotFoundError
from cctk.languages.catalogue import translatable
from cctk.services.annotation import (
    answers,
    blocks,
    endings,
    questionnaire_answers,
    shown,
    standing,
)
from cctk.services.annotation.answers import Answer
from cctk.services.annotation.desk import Desk
from cctk.services.annotation.shown import Json
from cctk.services.annotation.status import Wish
from cctk.services.annotation.turns import take_turn
from cctk.services.workspace.tokens import hash_token
from cctk.services.workspace.workspace import Workspace
from cctk.store.annotation import annotator_rows, check_rows, leases
from cctk.store.database import Row, Transaction
from cctk.validation import checked

MAX_ANSWERS = 100
RECENT = 10

_SIGNED_OUT = translatable(
    "This browser is not taking part in a study. Open the link that you were sent."
)
_SHUT_OUT = translatable(
    "This browser no longer takes part in the study. If you did not sign out, the researcher may "
    "have withdrawn your link or erased your work: ask the person who invited you."
)

_SentAnswer = Annotated[Answer | None, PlainValidator(Answer.from_json)]
_Flag = Annotated[bool, BeforeValidator(bool)]


@dataclass(frozen=True)
class Batch:
    """What a card sends."""

    annotator: Annotated[str, Field(min_length=1)]
    """Who the card believes it is. Another tab may have signed the browser in as someone else."""
    answers: Annotated[tuple[_SentAnswer, ...], Field(max_length=MAX_ANSWERS)] = ()
    has: tuple[Any, ...] = ()
    """The numbers of the items whose texts it has, which need not be sent again."""
    recent: _Flag = False
    """It asks for the comments that were answered last, to go back to them."""
    stop: _Flag = False
    proceed: _Flag = False
    """The person has read the interlude."""
    questionnaire: dict[str, Any] = field(default_factory=dict)
    """Answers to the study's questions, by their seals."""

    @classmethod
    def from_json(cls, sent: Json) -> "Batch":
        return checked(cls, sent, "The request")


def signed_in(tx: Transaction, browser: str, name: str) -> Row:
    """The browser's annotator of this name, or with no name its latest."""
    for annotator in annotator_rows.in_browser(tx, hash_token(browser)):
        if name in ("", annotator["name"]):
            return annotator
    raise ForbiddenError(_SHUT_OUT if name else _SIGNED_OUT)


def exchange(workspace: Workspace, browser: str, batch: Batch) -> Json:
    """Every answer is on disk when this returns, and sending it again changes nothing."""
    study_pk = _study_pk(workspace, browser, batch.annotator)
    try:
        return take_turn(workspace, study_pk, lambda desk: _reply(desk, browser, batch))
    except NotFoundError:  # The study has been deleted, and its annotators with it.
        raise ForbiddenError(_SHUT_OUT) from None


@lru_cache(maxsize=4096)
def _study_pk(workspace: Workspace, browser: str, name: str) -> int:
    """Whose lock to take. That never changes, and who they are is checked again under the lock."""
    with workspace.db.read() as tx:
        return int(signed_in(tx, browser, name)["study_pk"])


def _reply(desk: Desk, browser: str, batch: Batch) -> Json:
    annotator = signed_in(desk.tx, browser, batch.annotator)
    reply: Json = {"results": answers.store(desk, annotator, batch.answers)}
    questionnaire_answers.store(desk, annotator, batch.questionnaire)
    if annotator["qualified"] is not True:
        reply["feedback"] = _feedback(desk, annotator, batch)
    if batch.recent:
        recent = leases.last_answered(desk.tx, annotator["pk"], annotator["arm"], RECENT)
        reply["recent"] = shown.items(desk, annotator, recent, has=())
    return reply | _next(desk, annotator, batch)


def _next(desk: Desk, annotator: Row, batch: Batch) -> Json:
    wish: Wish = "stop" if batch.stop else "go_on"
    now = standing.advance(
        desk, annotator, wish, has_answered=bool(batch.answers), proceeds=batch.proceed
    )
    reply: Json = {"rated": now.rated, "cap": desk.setup.cap, "items": []}
    reply |= questionnaire_answers.due(desk, now)
    match now.screen:
        case "comments":
            return reply | {"items": shown.items(desk, now.annotator, now.hand, batch.has)}
        case "waiting":
            # A card of release 0.1.0 that is still open knows only of endings.
            return reply | dict.fromkeys(("waiting", "ending"), endings.waiting(desk.study))
        case "between":
            return reply | {"interlude": blocks.interlude(desk.study, now.annotator["arm"])}
        case "terms":
            return reply | {"terms_changed": True}
        case way:
            from_prolific = bool(annotator["prolific_pid"])
            return reply | {"ending": endings.ending(desk.study, way, from_prolific, now.can_go_on)}


def _feedback(desk: Desk, annotator: Row, batch: Batch) -> list[Json]:
    """The right answers to the batch's qualification checks, once theirs are stored."""
    given = check_rows.answers(desk.tx, desk.study.pk, "qualification", annotator["pk"])
    numbers = leases.numbers(desk.tx, annotator["pk"], [row["comment_pk"] for row in given])
    sent = {answer.item for answer in batch.answers if answer}
    return [
        {"item": number, **{key: row[key] for key in ("code", "right_codes", "explanation")}}
        for row in given
        if (number := numbers.get(row["comment_pk"])) in sent
    ]
