"""What every route shares: its declaration, its limits, and errors turned into responses."""

import inspect
import json
import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import parse_qsl

import jinja2
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from cctk import errors, settings
from cctk.languages.catalogue import Catalogue, translatable
from cctk.services.study.access import Role
from cctk.services.workspace.workspace import Workspace, open_workspace

MAX_CALLERS = 50_000
log = logging.getLogger(__name__)


class Rate:
    """A token bucket for each caller: `burst` requests at once, then `per_second`."""

    def __init__(self, per_second: float, burst: int) -> None:
        self.per_second = per_second
        self.burst = burst
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def allows(self, caller: str) -> bool:
        with self._lock:
            now = time.monotonic()
            tokens, then = self._buckets.pop(caller, (self.burst, now))
            tokens = min(self.burst, tokens + (now - then) * self.per_second)
            self._buckets[caller] = (tokens - 1 if tokens >= 1 else tokens, now)
            if len(self._buckets) > MAX_CALLERS:
                self._buckets.popitem(last=False)
            return tokens >= 1


class TooLargeError(errors.InputError):
    """A request's body is past its route's limit."""


_STATUSES: dict[type[Exception], int] = {
    TooLargeError: 413,
    errors.InputError: 400,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.ThrottledError: 429,
    errors.UnavailableError: 503,
}

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src data:; base-uri 'none'; frame-ancestors 'self'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Call:
    """One request, with its body already read."""

    request: Request
    prefix: str
    """The path that the app is served under: empty, or like `/cctk`."""
    body: bytes = b""

    @property
    def workspace(self) -> Workspace:
        return open_workspace()

    @property
    def address(self) -> str:
        return self.request.client.host if self.request.client else ""

    def json(self) -> dict[str, Any]:
        try:
            document = json.loads(self.body)
        except (ValueError, RecursionError) as error:
            raise errors.InputError("The request's body is not valid JSON.") from error
        if not isinstance(document, dict):
            raise errors.InputError("The request's body must be a JSON object.")
        return document

    def form(self) -> dict[str, str]:
        return dict(parse_qsl(self.body.decode(errors="replace")))

    def redirect(self, path: str) -> Response:
        return RedirectResponse(self.prefix + path, status_code=303)

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        """One of `api/templates`, with every value escaped."""
        values = {"prefix": self.prefix, "words": Catalogue()} | values
        html = _templates().get_template(template).render(values)
        return HTMLResponse(html, status)

    def set_cookie(self, response: Response, name: str, value: str, seconds: int) -> None:
        """Zero seconds deletes it."""
        secure = (settings.public_url() or "").startswith("https:")
        response.set_cookie(
            name,
            value,
            max_age=seconds,
            path=self.prefix or "/",
            secure=self.request.url.scheme == "https" or (secure and not self.is_local),
            httponly=True,
            samesite="lax",
        )

    @property
    def role(self) -> Role:
        """As the gate found it. A public route has none."""
        return Role(self.request.scope["cctk.role"])

    @property
    def is_local(self) -> bool:
        return bool(self.request.scope.get("cctk.local"))


def error_response(
    call: Call, status: int, message: str, words: Catalogue | None = None
) -> Response:
    """A page for a person, and JSON for a program. JSON is English: the card translates it."""
    if "text/html" in call.request.headers.get("accept", ""):
        return call.page("message.html", status, message=message, words=words or Catalogue())
    return JSONResponse({"error": message}, status)


@dataclass(frozen=True)
class Endpoint:
    """A route. A handler that is not `async` runs in a thread, and may use the database."""

    method: str
    path: str
    handler: Callable[[Call], Response | Awaitable[Response]]
    public: bool = False
    """Reached without being a researcher. The handler then checks its own cookie, link or key."""
    for_visitors: bool = False
    """Visitors reach it too. The handler then checks that `Call.role` may see the study."""
    any_origin: bool = False
    """Other sites may call it. Only for a route that never trusts a cookie."""
    max_body: int = 16 * 1024
    rate: Rate | None = None
    rate_by_cookie: str | None = None
    """Count requests by this cookie instead of by address, which a whole campus may share."""
    on_error: Callable[[Call, int, str], Response] = error_response

    def __post_init__(self) -> None:
        if self.method != "GET" and self.rate is None:
            raise ValueError(f"{self.method} {self.path} needs a rate limit")

    def route(self, prefix: str) -> Route:
        async def respond(request: Request) -> Response:
            response = await self._respond(Call(request, prefix))
            for name, value in _HEADERS.items():
                response.headers.setdefault(name, value)
            return response

        return Route(prefix + self.path, respond, methods=[self.method])

    async def _respond(self, call: Call) -> Response:
        try:
            self._check_rate(call)
            call = Call(call.request, call.prefix, await self._read_body(call.request))
            handler: Callable[[Call], Any] = self.handler
            if inspect.iscoroutinefunction(handler):
                return await handler(call)
            return await run_in_threadpool(handler, call)
        except ClientDisconnect:
            return Response(status_code=400)
        except Exception as error:
            if not isinstance(error, errors.CctkError):
                # The route's pattern is logged, since the request's path may hold a link's token.
                log.exception("%s %s failed", self.method, self.path)
            return self.on_error(call, status_of(error), message_of(error))

    def _check_rate(self, call: Call) -> None:
        caller = call.request.cookies.get(self.rate_by_cookie or "", "")[:64] or call.address
        if self.rate and not self.rate.allows(caller):
            raise errors.ThrottledError("Too many requests. Wait a moment and try again.")

    async def _read_body(self, request: Request) -> bytes:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > self.max_body:
                raise TooLargeError(f"The request's body is over {self.max_body:,} bytes.")
        return bytes(body)


def status_of(error: Exception) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)


def message_of(error: Exception) -> str:
    if not isinstance(error, errors.StorageError):
        return errors.describe(error)
    log.error("%s", error)
    return translatable(
        "The server's database failed, and nothing was changed. Try again later. Whoever runs the "
        "server should read its log, and check that its disk has room."
    )


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("cctk.api")
    return jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)
