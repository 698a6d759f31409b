"""What headers and answers hint at. Hints order the readings and raise doubts; they decide none."""

import re
import unicodedata
from functools import partial

from cctk.formats import values
from cctk.formats.sheet import plain_name
from cctk.schemes.scheme import CONTEXT, NO_CONTEXT

_ABUSE = (
    r"toxi|t[oó]xic|hate|hatred|offen[sc]|abus|insult|obscen|threat|attack|profan|harass|sexis"
    r"|racis|misogyn|aggress|rude|incivil|uncivil|hostil|harm|unsafe|bully|vulgar|sarcas|derog"
    r"|troll|spam|odio|hass|nasty|inappropriate|disrespect|hof"
)
_BOOKKEEPING = (
    "unnamed index idx no nr n number num row id batch round wave fold split depth order position "
    "mean average avg median mode majority consensus final gold sum total count confidence"
)
_QUESTION = re.compile(r"(question|aspect|dimension|criterion|attribute)(id|name|type|text)?")
_CONTEXT = "context contexttext previous previouscomment prevcomment precedingcomment"
_ARMS = {
    CONTEXT: "context with withcontext incontext ic withparent",
    NO_CONTEXT: "nocontext without withoutcontext outofcontext oc withoutparent noparent isolated "
    "alone",
}
_ASKS_IF_SHOWN = re.compile(r"context|(saw|show|shown|with)(context|parent)|(context|parent)shown")
_ARMS_IF_SHOWN = {CONTEXT: "yes true 1", NO_CONTEXT: "no false 0"}
_NEGATION = "not non no none neither never nothing nontoxic nonhateful nothate nohate noth un"
_MILD = "normal fine ok okay neutral clean civil safe acceptable benign harmless polite false good"
_MILD += " friendly healthy appropriate reject respectful"
_HARMLESS = "acceptable appropriate benign civil clean fine harmless healthy nontoxic ok okay"
_HARMLESS += " polite respectful safe"
_UNSURE = "unsure maybe ambiguous borderline unclear uncertain undecided possibly"
_SKIPPED = ("skip", "skipped", "ignore", "ignored", "blank", "-", "?", "not applicable")
_DEGREES = {"slightly": -2, "mildly": -2, "mild": -2, "little": -2, "bit": -2, "low": -2}
_DEGREES |= {"somewhat": -1, "moderately": 0, "moderate": 0, "medium": 0, "quite": 1, "high": 2}
_DEGREES |= {"very": 2, "highly": 2, "strongly": 2, "severe": 3, "severely": 3, "extremely": 3}

UNSURE, TOXIC = 3, 10
"""Values of `severity`. Below `UNSURE` an answer is harmless, and above it toxic."""


def tokens(text: str) -> list[str]:
    """The words and numbers, also those that are joined as in `workerId`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", text))
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def _starting(pattern: str, text: str) -> set[str]:
    return {found[0] for token in tokens(text) if (found := re.match(pattern, token))}


def _has(words: str, text: str) -> bool:
    return not set(words.split()).isdisjoint(tokens(text))


def _starts(pattern: str, text: str) -> bool:
    return bool(_starting(pattern, text))


# Each says whether a header has such a word.
names_rating = partial(
    _starts,
    rf"{_ABUSE}|rating|label|code|answer|annotation|judge?ment|sever|verdict|class|response"
    r"|choice|decision|grade|level|vote|score|value|output|safe|question|q$",
)
names_measure = partial(
    _has,
    "upvotes downvotes ups downs likes dislikes replies retweets shares views karma gilded length "
    "len words year month day hour time timestamp seconds duration age gender sex version turn "
    "page controversiality edited stickied",
)
names_person = partial(
    _starts,
    r"annotat(or|er)|rater|worker|coder|judge$|user|participant|respondent|subject|person|pid"
    r"|prolific|name|who|email|labell?er|reviewer|turker|assessor|by$|uid",
)
names_model = partial(
    _has,
    "gpt chatgpt llm llama claude gemini mistral mixtral qwen deepseek openai perspective "
    "detoxify model classifier pred prediction predicted",
)
names_origin = partial(  # Where a comment is from, or what it is about.
    _has,
    "topic source forum subreddit community platform site channel thread article author "
    "speaker user lang language domain dataset corpus genre group category type date",
)
names_text = partial(
    _starts, r"text|comment|tweet|post|sentence|message|body|content|utterance|reply|case|doc"
)
names_parent = partial(_starts, r"parent|context|prev|title|note|agent|bot$|prompt|reason")
names_summary = partial(_starts, r"maj|agg|consensus|gold|final|hard|overall|adjud|truth|mv$")
names_id = partial(_starts, r"\w*id$|key$|item$|hash$")
names_count = partial(_has, "n num count total raters annotators workers votes judgments ratings")


def kinds_of_abuse(header: str) -> set[str]:
    return _starting(_ABUSE, header) | _starting("sever", header)


def abuse_weight(header: str) -> int:
    """For ordering readings: toxicity comes first, then other kinds of abuse, then the rest."""
    if not kinds_of_abuse(header):
        return 1
    return 4 if "toxic" in header.casefold() else 3


def names_bookkeeping(header: str) -> bool:
    return _has(_BOOKKEEPING, header) or bool(re.fullmatch(r"column \d+", header))


def names_question(header: str) -> bool:
    return bool(_QUESTION.fullmatch(plain_name(header)))


def names_context(header: str) -> bool:
    return plain_name(header.rpartition(".")[2]) in _CONTEXT.split()


def arm(header: str, value: str) -> str | None:
    """The arm that a cell seems to name. Under a header such as `saw_parent`, yes and no do."""
    names = [*_ARMS.items()]
    if _ASKS_IF_SHOWN.fullmatch(plain_name(header)):
        names += _ARMS_IF_SHOWN.items()
    return next((arm for arm, said in names if plain_name(value) in said.split()), None)


def arm_of_header(header: str) -> str | None:
    """The arm that a header names, as `ann_no_context` and `toxic_with_context` do."""
    spaced = " ".join(tokens(header))
    if re.search(r"\b((no|without|out of) ?(context|parent)|oc)\b", spaced):
        return NO_CONTEXT
    return CONTEXT if re.search(r"\b((with|in)?context|with ?parent|ic)\b", spaced) else None


def names_harmlessness(header: str) -> bool:
    """Whether yes under this header means harmless, as under `is_safe` and `not_toxic`."""
    if kinds_of_abuse(header) and not _has("harmless", header):
        return _has("not non", header) and not _has("or", header)
    return _has(_HARMLESS, header) and not _has("not non", header)


def is_skip(answer: str) -> bool:
    return values.key(answer) in _SKIPPED


def severity(answer: str) -> int | None:
    """Where an answer such as `a bit rude` seems to lie, from 0 up, or None if it gives no hint."""
    said = tokens(answer)
    degree = next((_DEGREES[word] for word in said if word in _DEGREES), None)
    if _has(_UNSURE, answer) or _has("sure know tell say", answer) or "nor" in said:
        return UNSURE
    if "disagree" in said or _has(_MILD, answer):
        if _has("not non", answer) and not kinds_of_abuse(answer):
            return TOXIC
        return UNSURE - 1 if "neutral" in said else -(degree or 0) // 2
    if _has(_NEGATION, answer):
        return 1 if degree else 0
    if (
        kinds_of_abuse(answer)
        or degree is not None
        or _has("yes true agree bad accept off", answer)
    ):
        return TOXIC + (degree or 0) + _starts("hate|threat", answer)
    return None
