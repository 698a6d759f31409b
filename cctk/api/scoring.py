"""The published run, behind the Perspective API's own routes. Nothing that is sent is stored."""

import asyncio
import json
import math
from concurrent.futures import Future
from functools import cache, partial
from importlib.resources import files

from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse, Response

from cctk import settings
from cctk.api import perspective_protocol
from cctk.api.http import Call, Endpoint, Rate
from cctk.api.perspective_protocol import Json, Request, RequestError, error_info
from cctk.errors import UnavailableError
from cctk.services.scoring import inference_client, publishing
from cctk.services.scoring.publishing import Grant

ANALYZE = "/v1alpha1/comments:analyze"
VERSION = "v1alpha1"
KEY_HEADER = "x-goog-api-key"
MAX_BODY = 1024 * 1024

_ANY_SITE = {"Access-Control-Allow-Origin": "*"}


async def analyze(call: Call) -> Response:
    """Async, so that requests which wait for the model hold none of the threads that cards need."""
    key = call.request.query_params.get("key") or call.request.headers.get(KEY_HEADER)
    if not key:
        return _error(403, f"This method needs an API key. Send it as ?key= or in {KEY_HEADER}.")
    try:
        admitted = await run_in_threadpool(_admit, call, key)
    except RequestError as error:
        return _error(400, str(error), error.detail)
    if isinstance(admitted, Response):
        return admitted
    request, grant, predictions = admitted
    probability = (await asyncio.wrap_future(predictions))[0] if predictions else None
    return JSONResponse(request.response(probability, grant.languages), headers=_ANY_SITE)


def discovery(call: Call) -> Response:
    if call.request.query_params.get("version", VERSION) != VERSION:
        return _error(400, f"This server has only the version {VERSION}.")
    here = f"{call.request.url.scheme}://{call.request.url.netloc}{call.prefix}"
    root = f"{here if call.is_local else settings.public_url() or here}/"
    document = json.loads(files("cctk.api").joinpath("discovery.json").read_bytes())
    return JSONResponse(document | {"rootUrl": root, "baseUrl": root}, headers=_ANY_SITE)


def preflight(_call: Call) -> Response:
    allowed = {
        "Access-Control-Allow-Methods": "POST",
        "Access-Control-Allow-Headers": f"content-type, {KEY_HEADER}",
    }
    return Response(status_code=204, headers=_ANY_SITE | allowed)


def _admit(call: Call, key: str) -> Response | tuple[Request, Grant, Future[list[float]] | None]:
    grant = publishing.grant(call.workspace, key)
    if grant is None:
        message = "API key not valid. Please pass a valid API key."
        return _error(400, message, error_info("API_KEY_INVALID"))
    if not _quota(grant.per_minute).allows(grant.key_hash):
        message = f"Quota exceeded: this key allows {grant.per_minute:,} requests per minute."
        refusal = _error(429, message, error_info("RATE_LIMIT_EXCEEDED"))
        refusal.headers["Retry-After"] = str(math.ceil(60 / grant.per_minute))
        return refusal
    request = perspective_protocol.parse(call.json())
    if grant.folder is None:
        raise UnavailableError("No run is published. Publish one with: cctk api publish RUN")
    if others := [t for t in request.languages if publishing.language_of(t) not in grant.languages]:
        raise perspective_protocol.unsupported_languages(others)
    comments = [(request.text, request.parent)]
    predictions = (
        inference_client.submit(grant.folder, comments) if request.wants_toxicity else None
    )
    return request, grant, predictions


@cache
def _quota(per_minute: int) -> Rate:
    return Rate(per_minute / 60, per_minute)


def _error(status: int, message: str, detail: Json | None = None) -> Response:
    return JSONResponse(perspective_protocol.error_body(status, message, detail), status, _ANY_SITE)


def _on_error(_call: Call, status: int, message: str) -> Response:
    if status in (400, 413):
        refusal = RequestError(message, "COMMENT_TOO_LONG" if status == 413 else "INVALID_REQUEST")
        return _error(400, message, refusal.detail)
    return _error(503 if status in (404, 409) else status, message)


_PER_ADDRESS = Rate(per_second=publishing.MAX_PER_MINUTE / 60, burst=2_000)

_open = partial(
    Endpoint, public=True, any_origin=True, max_body=MAX_BODY, rate=_PER_ADDRESS, on_error=_on_error
)
ROUTES = [
    _open("POST", ANALYZE, analyze),
    _open("OPTIONS", ANALYZE, preflight),
    _open("GET", "/$discovery/rest", discovery),
]
