"""The Perspective API's requests, responses and errors, from the side of the server."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cctk.errors import InputError

ATTRIBUTE = "TOXICITY"
MAX_TEXT_BYTES = 20_480

Json = dict[str, Any]

_STATUSES = {
    400: "INVALID_ARGUMENT",
    403: "PERMISSION_DENIED",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}
_KINDS = {dict: "an object", list: "a list", str: "a string", bool: "true or false"}


class RequestError(InputError):
    """Existing clients match on its message and detail, so both keep Perspective's wording."""

    def __init__(self, message: str, error_type: str = "INVALID_REQUEST", **more: Any) -> None:
        super().__init__(message)
        kind = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"
        self.detail = {"@type": kind, "errorType": error_type, **more}


@dataclass(frozen=True)
class Request:
    text: str
    parent: str
    wants_toxicity: bool
    threshold: float
    languages: list[str]
    client_token: str

    def response(self, probability: float | None, served: Sequence[str]) -> Json:
        """As in Perspective, a score under the request's threshold is left out."""
        body: Json = {}
        if probability is not None and probability >= self.threshold:
            score = {"value": probability, "type": "PROBABILITY"}
            span = {"begin": 0, "end": len(self.text.encode("utf-16-le")) // 2, "score": score}
            body["attributeScores"] = {ATTRIBUTE: {"spanScores": [span], "summaryScore": score}}
        body["languages"] = self.languages or list(served[:1])
        return body | ({"clientToken": self.client_token} if self.client_token else {})


def parse(body: Mapping[str, Any]) -> Request:
    """Fields that ask for nothing that we do, such as `doNotStore`, are accepted and ignored."""
    text = _text(_field(body, "comment", dict), "Comment")
    if not text.strip():
        raise RequestError("Comment must be non-empty.", "COMMENT_EMPTY")
    attributes = _field(body, "requested_attributes", dict)
    if not attributes:
        raise RequestError("Missing requested_attributes", "NO_REQUESTED_ATTRIBUTES")
    unknown = [name for name in attributes if name != ATTRIBUTE]
    if unknown and not _field(body, "drop_unsupported_attributes", bool):
        raise RequestError(f"Unknown requested attribute: {_whole(unknown[0])[:100]}")
    return Request(
        text,
        _parent(_field(body, "context", dict)),
        ATTRIBUTE in attributes,
        _threshold(_field(attributes, ATTRIBUTE, dict)),
        _languages(body),
        _field(body, "client_token", str),
    )


def unsupported_languages(languages: Sequence[str]) -> RequestError:
    return RequestError(
        f"Attribute {ATTRIBUTE} does not support request languages: {', '.join(languages)}",
        "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
        languageNotSupportedByAttributeError={
            "requestedLanguages": list(languages),
            "attribute": ATTRIBUTE,
        },
    )


def error_body(status: int, message: str, detail: Json | None = None) -> Json:
    error = {"code": status, "message": message, "status": _STATUSES.get(status, "INTERNAL")}
    return {"error": error | ({"details": [detail]} if detail else {})}


def error_info(reason: str) -> Json:
    """The detail of an error about a key or its quota."""
    kind = "type.googleapis.com/google.rpc.ErrorInfo"
    return {"@type": kind, "reason": reason, "domain": "googleapis.com"}


def _parent(context: Json) -> str:
    """The parent comment, or the last of the entries. An article is not read."""
    entries = _field(context, "entries", list)
    both = _field(context, "article_and_parent_comment", dict)
    if entries and both:
        raise RequestError(
            "Context can have either entries or article_and_parent_comment, but both fields were "
            "populated."
        )
    nearest = {"entries": entries[-1]} if entries else both
    return _text(_field(nearest, "entries" if entries else "parent_comment", dict), "Context")


def _text(entry: Json, what: str) -> str:
    if _field(entry, "type", str) not in ("", "PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"):
        raise RequestError("Currently, only 'PLAIN_TEXT' comments are supported")
    text = _field(entry, "text", str)
    if (size := len(text.encode())) > MAX_TEXT_BYTES:
        raise RequestError(
            f"{what} text was too many bytes. Value ({size}) exceeded limit ({MAX_TEXT_BYTES}).",
            "COMMENT_TOO_LONG" if what == "Comment" else "INVALID_REQUEST",
        )
    return text


def _threshold(parameters: Json) -> float:
    kind = _field(parameters, "score_type", str)
    if kind not in ("", "PROBABILITY", "SCORE_TYPE_UNSPECIFIED"):
        raise RequestError(
            f"Requested score type {kind[:100]} is not supported by attribute {ATTRIBUTE}"
        )
    value = _raw(parameters, "score_threshold")
    try:
        threshold = float(0 if value is None else value)  # Protobuf's JSON allows "0.5".
    except (TypeError, ValueError, OverflowError):
        threshold = -1
    if not 0 <= threshold <= 1:
        raise RequestError("Invalid value at 'score_threshold': it must be a number from 0 to 1.")
    return threshold


def _languages(body: Mapping[str, Any]) -> list[str]:
    given = _raw(body, "languages")
    listed = [given] if isinstance(given, str) else _field(body, "languages", list)
    return [tag for each in listed if (tag := _field({"languages": each}, "languages", str))]


def _field(parent: Mapping[str, Any], name: str, kind: type) -> Any:
    """A field of this type. One that is missing or null is the type's empty value."""
    value = _raw(parent, name)
    if value is None:
        return kind()
    if not isinstance(value, kind):
        raise RequestError(f"Invalid value at '{name}': it must be {_KINDS[kind]}.")
    return _whole(value) if isinstance(value, str) else value


def _raw(parent: Mapping[str, Any], name: str) -> Any:
    """By its name in camelCase or in snake_case."""
    return parent.get(re.sub("_(.)", lambda match: match[1].upper(), name), parent.get(name))


def _whole(text: str) -> str:
    """A client that cuts a string can leave half of an emoji, which UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()
