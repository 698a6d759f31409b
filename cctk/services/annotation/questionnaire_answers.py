"""The questionnaire in an exchange with a card: storing answers, and saying what is still to ask.

Nothing here bears on a status. The reply that brings the last questions brings the completion code
too, so that the card can show it even if the server is gone by then.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from cctk.formats.limits import MAX_ATTRIBUTE_LENGTH
from cctk.services.annotation import languages
from cctk.services.annotation.desk import Desk
from cctk.services.annotation.shown import Json
from cctk.services.annotation.standing import Standing
from cctk.services.study import questionnaire
from cctk.services.study.questionnaire import DECLINED, MAX_NUMBER, SEPARATOR, Question
from cctk.services.study.studies import Study
from cctk.store.annotation import attribute_rows
from cctk.store.database import Row


def store(desk: Desk, annotator: Row, sent: Mapping[str, Any]) -> None:
    """`sent` has each answer under its question's seal. A person's first answer stands.

    One that does not fit its question, or whose question has changed, is dropped and asked again.
    One whose question was retired while they answered is kept, as the wording is.
    """
    if sent:
        known = _unanswered(desk, annotator, questionnaire.by_name(desk.study).values())
        given = [each for each in known if each.seal in sent]
        values = {each.name: _value(each, sent[each.seal]) for each in given}
        attribute_rows.add(desk.tx, annotator["pk"], {n: v for n, v in values.items() if v})


def due(desk: Desk, now: Standing) -> Json:
    """The reply's `questions`, if any. Someone who has rated is not asked what comes before."""
    if now.screen in ("comments", "waiting") and not now.rated:
        when = "before"
    elif now.screen == "finished" and desk.study.state != "closed":
        when = "after"
    else:
        return {}
    asked = [each for each in questionnaire.asked(desk.study) if each.when == when]
    return for_card(desk.study, _unanswered(desk, now.annotator, asked)) if asked else {}


def for_card(study: Study, questions: Iterable[Question]) -> Json:
    """Without their names, which are the researcher's own words and might give the design away."""
    words = languages.of(study)
    listed = [
        {key: getattr(each, key) for key in ("seal", "when", "kind", "low", "high")}
        | {"text": words.term(each.text), "choices": list(map(words.term, each.choices))}
        for each in questions
    ]
    return {"questions": listed} if listed else {}


def payment_warning(study: Study, mapping: pd.DataFrame) -> str | None:
    """About those in a `prolific_mapping` who finished, and left or are still at the questions."""
    ever = {name for name, each in questionnaire.by_name(study).items() if each.when == "after"}
    if not ever:
        return None
    now = ever & {each.name for each in questionnaire.asked(study)}
    with study.db.read() as tx:
        given = attribute_rows.by_annotator(tx, study.pk, ever)
    finished = mapping.loc[mapping["approve"], "annotator"]
    behind = [name for name in finished if name not in given or now - given[name]]
    if not behind:
        return None
    return (
        "These people finished rating and have not answered the last questions, so they may not "
        f"have seen their completion code: {', '.join(behind)}. They are listed for approval. Pay "
        "them even if Prolific shows no code, or that they timed out."
    )


def _unanswered(desk: Desk, annotator: Row, questions: Iterable[Question]) -> list[Question]:
    known = attribute_rows.names(desk.tx, annotator["pk"])
    return [each for each in questions if each.name not in known]


def _value(question: Question, sent: Any) -> str:
    """The attribute for what a card sent, or an empty one. A choice is sent as its position."""
    if sent is None:
        return DECLINED
    if question.kind == "text":
        text = sent.replace("\0", "").strip() if isinstance(sent, str) else ""
        return text.encode(errors="replace").decode() if len(text) <= MAX_ATTRIBUTE_LENGTH else ""
    if question.kind in ("scale", "number"):
        low = -MAX_NUMBER if question.low is None else question.low
        high = MAX_NUMBER if question.high is None else question.high
        types = (int,) if question.kind == "scale" else (int, float)
        fits = type(sent) in types and low <= sent <= high
        return f"{sent:z.2f}".rstrip("0").rstrip(".") if fits else ""
    places = sent if question.kind == "several" and isinstance(sent, list) else [sent]
    if not all(type(at) is int and 0 <= at < len(question.choices) for at in places):
        return ""
    return SEPARATOR.join(question.choices[at] for at in sorted(set(places)))
