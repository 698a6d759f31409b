"""The card as an arm sees it, for a researcher to try. Nothing is stored."""

from cctk.schemes.scheme import ARM_NAMES, Arm, other_arm
from cctk.services.annotation import blocks, documents, endings, questionnaire_answers, shown
from cctk.services.annotation.shown import Json
from cctk.services.annotation.work import Batch
from cctk.services.study import questionnaire, setup
from cctk.services.study.studies import Study
from cctk.store.annotation import texts

COMMENTS = 30
NAME = "preview"


def path(study: Study, arm: Arm) -> str:
    return f"/preview/{study.pk}/{arm}"


def welcome(study: Study, arm: Arm) -> Json:
    with study.db.read() as tx:
        count = len(texts.first_to_rate(tx, study.pk, COMMENTS))
        terms = shown.terms(study, documents.in_use(tx, study), count)
    what = "two blocks, starting in the arm" if setup.of(study).has_blocks else "the arm"
    notice = f'A preview of {what} "{ARM_NAMES[arm]}". Nothing is stored. {terms["notice"]}'
    return {
        "step": "consent",
        "terms": terms | {"notice": notice.strip()},
        "ending": endings.ending(study, "no_consent", from_prolific=False),
    }


def exchange(study: Study, arm: Arm, batch: Batch) -> Json:
    """Always the same comments. The card itself remembers which it has answered."""
    has_blocks = setup.of(study).has_blocks
    reply: Json = {"results": ["saved"] * len(batch.answers), "forgets": True}
    if has_blocks and batch.answers and not (batch.has or batch.proceed or batch.stop):
        return reply | {"items": [], "interlude": blocks.interlude(study, other_arm(arm))}
    with study.db.read() as tx:
        comments = [] if batch.stop else texts.first_to_rate(tx, study.pk, COMMENTS)
        first = 0
        if has_blocks:
            size = (len(comments) + 1) // 2
            first, arm = (size, other_arm(arm)) if batch.proceed else (0, arm)
            comments = comments[first : first + size]
        found = shown.blocks(tx, study, arm, {row["comment_pk"]: row for row in comments})
    return {
        **reply,
        **questionnaire_answers.for_card(study, questionnaire.asked(study)),
        "items": [
            {"id": n, "revision": 0, "state": "unanswered", "blocks": each}
            for n, each in enumerate(found.values(), first)
        ],
        "ending": {"heading": "End of the preview", "message": "Nothing was stored."},
    }
