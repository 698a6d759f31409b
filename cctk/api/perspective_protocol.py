"""The Perspective API's requests, responses and errors, from the side of the server."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

import pydantic
from pydantic.alias_generators import to_camel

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
_KINDS = {"list_type": "a list", "string_type": "a string", "bool_type": "true or false"}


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
        """As in Perspective, a probability under the request's threshold is left out."""
        body: Json = {}
        if probability is not None and probability >= self.threshold:
            score = {"value": probability, "type": "PROBABILITY"}
            span = {"begin": 0, "end": len(self.text.encode("utf-16-le")) // 2, "score": score}
            body["attributeScores"] = {ATTRIBUTE: {"spanScores": [span], "summaryScore": score}}
        body["languages"] = self.languages or list(served[:1])
        return body | ({"clientToken": self.client_token} if self.client_token else {})


def _without_surrogates(text: str) -> str:
    """A client that cuts a string can leave half of an emoji, which UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


def _listed(sent: Any) -> Any:
    return [sent] if isinstance(sent, str) else sent


_Text = Annotated[str, pydantic.AfterValidator(_without_surrogates)]


class _Message(pydantic.BaseModel):
    """As in protobuf's JSON, a name is in camelCase or snake_case, and null means absent."""

    model_config = pydantic.ConfigDict(
        strict=True, alias_generator=to_camel, validate_by_name=True, loc_by_alias=False
    )

    @pydantic.model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, sent: Any) -> Any:
        return {k: v for k, v in sent.items() if v is not None} if isinstance(sent, dict) else sent

    @classmethod
    def read(cls, sent: Any, name: str) -> Self:
        """`name` is the field that holds this message, for errors."""
        try:
            return cls.model_validate({} if sent is None else sent)
        except pydantic.ValidationError as error:
            fault = error.errors()[0]
        name = [name, *(step for step in fault["loc"] if isinstance(step, str))][-1]
        expected = _KINDS.get(fault["type"], "an object")
        if name == "score_threshold":
            expected = "a number from 0 to 1"
        raise RequestError(f"Invalid value at '{name}': it must be {expected}.")


class _Entry(_Message):
    text: _Text = ""
    type: str = ""


class _ArticleAndParent(_Message):
    article: Any = None
    parent_comment: _Entry = _Entry()


class _Context(_Message):
    entries: list[Any] = []
    """Only the last is read."""
    article_and_parent_comment: _ArticleAndParent = _ArticleAndParent()


class _Parameters(_Message):
    score_type: _Text = ""
    score_threshold: float = pydantic.Field(default=0.0, ge=0, le=1, strict=False)  # May be "0.5".


class _Body(_Message):
    comment: _Entry = _Entry()
    context: _Context = _Context()
    requested_attributes: dict[_Text, Any] = {}
    """Only the parameters of `ATTRIBUTE` are read."""
    drop_unsupported_attributes: bool = False
    languages: Annotated[list[_Text | None], pydantic.BeforeValidator(_listed)] = []
    client_token: _Text = ""


def parse(sent: Json) -> Request:
    """Fields that ask for nothing that we do, such as `doNotStore`, are accepted and ignored."""
    body = _Body.read(sent, "body")
    text = _text(body.comment, "Comment")
    if not text.strip():
        raise RequestError("Comment must be non-empty.", "COMMENT_EMPTY")
    attributes = body.requested_attributes
    if not attributes:
        raise RequestError("Missing requested_attributes", "NO_REQUESTED_ATTRIBUTES")
    unknown = [name for name in attributes if name != ATTRIBUTE]
    if unknown and not body.drop_unsupported_attributes:
        raise RequestError(f"Unknown requested attribute: {unknown[0][:100]}")
    parameters = _Parameters.read(attributes.get(ATTRIBUTE), ATTRIBUTE)
    if (kind := parameters.score_type) not in ("", "PROBABILITY", "SCORE_TYPE_UNSPECIFIED"):
        raise RequestError(
            f"Requested score type {kind[:100]} is not supported by attribute {ATTRIBUTE}"
        )
    return Request(
        text,
        _text(_parent(body.context), "Context"),
        ATTRIBUTE in attributes,
        parameters.score_threshold,
        [tag for tag in body.languages if tag],
        body.client_token,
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


def _parent(context: _Context) -> _Entry:
    """The parent comment, or the last of the entries. An article is not read."""
    if not context.entries:
        return context.article_and_parent_comment.parent_comment
    if context.article_and_parent_comment.model_fields_set:
        raise RequestError(
            "Context can have either entries or article_and_parent_comment, but both fields were "
            "populated."
        )
    return _Entry.read(context.entries[-1], "entries")


def _text(entry: _Entry, what: str) -> str:
    if entry.type not in ("", "PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"):
        raise RequestError("Currently, only 'PLAIN_TEXT' comments are supported")
    if (size := len(entry.text.encode())) > MAX_TEXT_BYTES:
        raise RequestError(
            f"{what} text was too many bytes. Value ({size}) exceeded limit ({MAX_TEXT_BYTES}).",
            "COMMENT_TOO_LONG" if what == "Comment" else "INVALID_REQUEST",
        )
    return entry.text
