"""What the card says when it has no comment to show. No word here hints at another arm."""

from cctk.services.annotation.shown import Json
from cctk.services.study import setup
from cctk.services.study.studies import Study

PROLIFIC_RETURN = "https://app.prolific.com/submissions/complete?cc="

WAITING = {
    "way": "waiting",
    "heading": "Waiting for comments",
    "message": "Other people have the remaining comments open. If they leave, their comments come "
    "to you, and if they rate them all, you are told here. Please keep this page open.",
    "retry_seconds": 5,
}

_ENDINGS = {
    "finished": ("All done", "Thank you. Your ratings are saved."),
    "no_work": ("Nothing to rate", "Thank you for coming. No comment needs your rating now."),
    "screened_out": (
        "Thank you for trying",
        "Too few of your answers in the qualification round matched ours, so your part ends here.",
    ),
    "no_consent": ("You have not agreed", "Nothing more is stored. You can close this page."),
    "stopped": ("You have stopped", "Any ratings you made are saved."),
    "paused": ("The study is paused", "Any ratings you made are saved. Please try again later."),
    "interrupted": (
        "Your part has ended early",
        "The study has no more comments for you. Your ratings are saved, and the researcher can "
        "see how many you made.",
    ),
    "excluded": (
        "Your part has been ended",
        "The researcher has ended your part in this study. Ask them if you have a question.",
    ),
}
_ASK = "Message the researcher on Prolific about your submission."
_RETURN = "To leave the study, return your submission on Prolific."
_WITHOUT_A_CODE = {
    "no_work": _RETURN,
    "screened_out": _RETURN,
    "no_consent": _RETURN,
    "stopped": _RETURN,
    "interrupted": _ASK,
}


def ending(study: Study, way: str, from_prolific: bool, can_go_on: bool = True) -> Json:
    """The last screen. Someone from Prolific gets the code of this way to end, and no other."""
    heading, message = _ENDINGS[way]
    if way == "stopped" and can_go_on:
        message += " You can go on while there are comments left."
    screen: Json = {"way": way, "heading": heading, "message": message, "can_go_on": can_go_on}
    if from_prolific and (code := setup.of(study).completion_codes.get(way)):
        screen |= {"code": code, "return_url": PROLIFIC_RETURN + code}
    elif from_prolific and way in _WITHOUT_A_CODE:
        screen["message"] += f" {_WITHOUT_A_CODE[way]}"
    return screen
