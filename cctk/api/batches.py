"""Google's batch format: HTTP requests as the parts of one multipart/mixed body."""

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from email.parser import BytesParser
from http import HTTPStatus
from urllib.parse import parse_qsl

from starlette.responses import Response

from cctk.errors import InputError

MAX_PARTS = 1_000
"""As many as Google's client puts in one batch."""

_BLANK_LINE = re.compile(rb"\r?\n\r?\n")


@dataclass(frozen=True)
class Part:
    content_id: str
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    """By their names in lower case."""
    body: bytes


def read(content_type: str, body: bytes) -> list[Part]:
    boundary = BytesParser().parsebytes(f"Content-Type: {content_type}".encode()).get_boundary()
    if not boundary or not content_type.lower().startswith("multipart/mixed"):
        raise InputError("A batch must be multipart/mixed, with a boundary.")
    _, *parts = (b"\n" + body).split(b"\n--" + boundary.encode(errors="replace"), MAX_PARTS + 1)
    if len(parts) < 2 or not parts.pop().startswith(b"--"):
        raise InputError(f"A batch must hold 1 to {MAX_PARTS:,} requests, and a closing boundary.")
    return [_part(part) for part in parts]


def write(parts: Sequence[Part], answers: Sequence[Response]) -> Response:
    boundary, written = f"batch_{secrets.token_hex(16)}", []
    for part, answer in zip(parts, answers, strict=True):
        status = HTTPStatus(answer.status_code)
        lines = [f"--{boundary}", "Content-Type: application/http"]
        if part.content_id:
            lines.append(f"Content-ID: <response-{part.content_id}>")
        lines += ["", f"HTTP/1.1 {status.value} {status.phrase}"]
        lines += [f"{name}: {value}" for name, value in answer.headers.items()]
        written.append("\r\n".join([*lines, "", bytes(answer.body).decode(), ""]))
    content = "".join([*written, f"--{boundary}--\r\n"])
    return Response(content, media_type=f"multipart/mixed; boundary={boundary}")


def _part(content: bytes) -> Part:
    """The part's own headers, the request's line and headers, and the request's body."""
    outer, head, body = [*_BLANK_LINE.split(content, 2), b"", b""][:3]
    line, _, inner = head.partition(b"\n")
    method, target = [*line.decode(errors="replace").split(), "", ""][:2]
    path, _, query = target.partition("?")
    content_id = _headers(outer).get("content-id", "").removeprefix("<").removesuffix(">")
    return Part(content_id, method, path, dict(parse_qsl(query)), _headers(inner), body)


def _headers(block: bytes) -> dict[str, str]:
    """Each on one line: a long one arrives folded."""
    parsed = BytesParser().parsebytes(block.lstrip(), headersonly=True)
    return {name.lower(): " ".join(str(value).split()) for name, value in parsed.items()}
