"""The published run, behind the Perspective API's own routes. Nothing that is sent is stored."""

import asyncio
import json
import math
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import replace
from functools import cache, partial
from importlib.resources import files
from urllib.parse import unquote

from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse, Response

from cctk import settings
from cctk.api import batches, partial_response, perspective_protocol
from cctk.api.http import Call, Endpoint, Rate, message_of, status_of
from cctk.api.perspective_protocol import Json, Request, RequestError, error_info
from cctk.errors import CctkError, UnavailableError
from cctk.services.scoring import inference_client, publishing
from cctk.services.scoring.publishing import Grant

ANALYZE = "/v1alpha1/comments:analyze"
VERSION = "v1alpha1"
KEY_HEADER = "x-goog-api-key"
MAX_BODY = 1024 * 1024
MAX_BATCH_BODY = 10 * MAX_BODY

_PARTS_AT_ONCE = 8
"""One batch must leave threads for the cards, and turns for other callers."""
_ANY_SITE = {"Access-Control-Allow-Origin": "*"}


async def analyze(call: Call) -> Response:
    """Async, so that requests which wait for the model hold none of the threads that cards need."""
    return await _analyze(call, call.request.query_params, call.request.headers)


async def batch(call: Call) -> Response:
    """Each part is answered, and counted against its key's quota, as if it had come alone."""
    request = call.request
    parts = await run_in_threadpool(
        batches.read, request.headers.get("content-type", ""), call.body
    )
    turns = asyncio.Semaphore(_PARTS_AT_ONCE)

    async def answer(part: batches.Part) -> Response:
        if part.method != "POST" or not unquote(part.path).endswith(ANALYZE):
            return _error(400, f"A batch holds only requests of the kind POST {ANALYZE}.")
        query, headers = {**request.query_params, **part.query}, {**request.headers, **part.headers}
        try:
            async with turns:
                return await _analyze(replace(call, body=part.body), query, headers)
        except CctkError as error:
            return _on_error(call, status_of(error), message_of(error))

    response = batches.write(parts, await asyncio.gather(*map(answer, parts)))
    response.headers.update(_ANY_SITE)
    return response


async def _analyze(call: Call, query: Mapping[str, str], headers: Mapping[str, str]) -> Response:
    key = query.get("key") or headers.get(KEY_HEADER)
    if not key:
        return _error(403, f"This method needs an API key. Send it as ?key= or in {KEY_HEADER}.")
    fields = partial_response.parse(query.get("fields", ""))
    try:
        admitted = await run_in_threadpool(_admit, call, key)
    except RequestError as error:
        return _error(400, str(error), error.detail)
    if isinstance(admitted, Response):
        return admitted
    request, grant, predictions = admitted
    probability = (await asyncio.wrap_future(predictions))[0] if predictions else None
    body = partial_response.select(request.response(probability, grant.languages), fields) or {}
    if query.get("prettyPrint", "").lower() == "true":
        return Response(json.dumps(body, indent=2), 200, _ANY_SITE, "application/json")
    return JSONResponse(body, headers=_ANY_SITE)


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
_BATCHES_PER_ADDRESS = Rate(per_second=10, burst=100)

_open = partial(
    Endpoint, public=True, any_origin=True, max_body=MAX_BODY, rate=_PER_ADDRESS, on_error=_on_error
)
ROUTES = [
    _open("POST", ANALYZE, analyze),
    _open("OPTIONS", ANALYZE, preflight),
    _open("POST", "/batch", batch, max_body=MAX_BATCH_BODY, rate=_BATCHES_PER_ADDRESS),
    _open("OPTIONS", "/batch", preflight),
    _open("GET", "/$discovery/rest", discovery),
]
