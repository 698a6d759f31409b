"""What the card says when it has no comment to show. No word here hints at another arm."""

from cctk.languages.catalogue import translatable
from cctk.services.annotation import languages
from cctk.services.annotation.shown import Json
from cctk.services.study import setup
from cctk.services.study.studies import Study

PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete?cc="

_ENDINGS = {
    "finished": (translatable("All done"), translatable("Thank you. Your ratings are saved.")),
    "no_work": (
        translatable("Nothing to rate"),
        translatable("Thank you for coming. No comment needs your rating now."),
    ),
    "screened_out": (
        translatable("Thank you for trying"),
        translatable(
            "Too few of your answers in the qualification round matched ours, so your part ends "
            "here."
        ),
    ),
    "no_consent": (
        translatable("You have not agreed"),
        translatable("Nothing more is stored. You can close this page."),
    ),
    "stopped": (translatable("You have stopped"), translatable("Any ratings you made are saved.")),
    "paused": (
        translatable("The study is paused"),
        translatable("Any ratings you made are saved. Please try again later."),
    ),
    "interrupted": (
        translatable("Your part has ended early"),
        translatable(
            "The study has no more comments for you. Your ratings are saved, and the researcher "
            "can see how many you made."
        ),
    ),
    "excluded": (
        translatable("Your part has been ended"),
        translatable(
            "The researcher has ended your part in this study. Ask them if you have a question."
        ),
    ),
}
_ASK = translatable("Message the researcher on Prolific about your submission.")
_RETURN = translatable("To leave the study, return your submission on Prolific.")
_WITHOUT_A_CODE = {
    "no_work": _RETURN,
    "screened_out": _RETURN,
    "no_consent": _RETURN,
    "stopped": _RETURN,
    "interrupted": _ASK,
}


def waiting(study: Study) -> Json:
    words = languages.of(study)
    message = words.say(
        "Other people have the remaining comments open. If they leave, their comments come to "
        "you, and if they rate them all, you are told here. Please keep this page open."
    )
    heading = words.say("Waiting for comments")
    return {"way": "waiting", "heading": heading, "message": message, "retry_seconds": 5}


def ending(study: Study, way: str, from_prolific: bool, can_go_on: bool = True) -> Json:
    """The last screen. Someone from Prolific gets the code of this way to end, and no other."""
    words = languages.of(study)
    heading, message = map(words.say, _ENDINGS[way])
    if way == "stopped" and can_go_on:
        message += " " + words.say("You can go on while there are comments left.")
    screen: Json = {"way": way, "heading": heading, "message": message, "can_go_on": can_go_on}
    if from_prolific and (code := setup.of(study).completion_codes.get(way)):
        screen |= {"code": code, "return_url": PROLIFIC_RETURN + code}
    elif from_prolific and way in _WITHOUT_A_CODE:
        screen["message"] += f" {words.say(_WITHOUT_A_CODE[way])}"
    return screen
