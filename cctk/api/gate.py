"""The one middleware that holds the rules of access, for our routes and for Streamlit's."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.routing import compile_path
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketDisconnected

from cctk import settings
from cctk.api.http import Call, Endpoint, error_response, message_of, status_of
from cctk.errors import CctkError, ForbiddenError
from cctk.languages.catalogue import translatable
from cctk.services.study import access
from cctk.services.study.access import Role, is_loopback
from cctk.services.workspace import accounts
from cctk.services.workspace.workspace import open_workspace

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_STREAMLIT_HEALTH = "/_stcore/health"
_POLICY_VIOLATION = 1008
_FORWARDING = ("forwarded", "via", "x-real-ip", "x-forwarded-", "cf-connecting-ip")


class NotAllowedError(ForbiddenError):
    """The caller's role does not reach this path. A person is sent where they belong."""

    def __init__(self, role: Role) -> None:
        annotator = role == Role.ANNOTATOR
        self.go_to = "/annotate" if annotator else "/sign-in"
        super().__init__(
            "An annotator's link opens the annotation page only."
            if annotator
            else "Sign in as a researcher to do this."
        )


class Gate:
    def __init__(self, app: ASGIApp, endpoints: Sequence[Endpoint], prefix: str) -> None:
        self.app = app
        self.prefix = prefix
        self._endpoints = [(compile_path(prefix + e.path)[0], e) for e in endpoints]
        self._has_account = False  # Once true it stays so: the last account cannot be removed.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        connection = HTTPConnection(_marked(scope))
        try:
            role = await self._admit(connection)
        except CctkError as error:
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
            return await self._refusal(Request(scope), error)(scope, receive, send)
        if scope["type"] == "http":
            return await self.app(scope, receive, send)
        with suppress(WebSocketDisconnected):  # Raised when Streamlit closes a closed socket.
            await self.app(scope, _while_role_holds(connection, role, receive, send), send)
        return None

    async def _admit(self, connection: HTTPConnection) -> Role | None:
        """The caller's role, or None where it does not matter. Raises to refuse."""
        scope = connection.scope
        endpoint = self._endpoint(scope)
        if not scope["cctk.local"] and not await self._serves_other_machines():
            raise ForbiddenError(
                translatable(
                    "This workspace has no researcher account, so it opens only on its own "
                    "machine. Make one there with: cctk account add NAME"
                )
            )
        changes = scope.get("method") not in _SAFE_METHODS
        is_guarded = changes and not (endpoint and endpoint.any_origin)
        if is_guarded and not is_same_origin(connection):
            raise ForbiddenError(
                translatable(
                    "This request came from another site, so it was refused. Behind a proxy, "
                    "start the server with --public-url."
                )
            )
        is_health = scope["type"] == "http" and scope["path"] == self.prefix + _STREAMLIT_HEALTH
        if is_health or (endpoint and endpoint.public):
            return None
        role = scope["cctk.role"] = await _role(connection)
        # Visitors read Streamlit's pages, over its WebSocket. They upload nothing.
        is_page = scope["type"] == "websocket" or not changes
        only_reads = endpoint.for_visitors if endpoint else is_page
        if role == Role.RESEARCHER or (role == Role.VISITOR and only_reads):
            return role
        raise NotAllowedError(role)

    def _endpoint(self, scope: Scope) -> Endpoint | None:
        method = "GET" if scope.get("method") == "HEAD" else scope.get("method")
        for pattern, endpoint in self._endpoints:
            if endpoint.method == method and pattern.match(scope["path"]):
                return endpoint
        return None

    async def _serves_other_machines(self) -> bool:
        if not self._has_account:
            self._has_account = bool(await run_in_threadpool(accounts.names, open_workspace()))
        return self._has_account

    def _refusal(self, request: Request, error: CctkError) -> Response:
        call = Call(request, self.prefix)
        is_person = request.method == "GET" and "text/html" in request.headers.get("accept", "")
        if isinstance(error, NotAllowedError) and is_person:
            return call.redirect(error.go_to)
        endpoint = self._endpoint(request.scope)
        respond = endpoint.on_error if endpoint else error_response
        return respond(call, status_of(error), message_of(error))


def _marked(scope: Scope) -> Scope:
    """Record whether the request is local, for routes in the scope and for pages in a header."""
    name = access.LOCAL_HEADER.encode()
    scope["headers"] = [header for header in scope["headers"] if header[0] != name]
    scope["cctk.local"] = is_local(HTTPConnection(scope))
    if scope["cctk.local"]:
        scope["headers"].append((name, b"1"))
    return scope


async def _role(connection: HTTPConnection) -> Role:
    identify = partial(access.identify, is_local=connection.scope["cctk.local"])
    identity = await run_in_threadpool(identify, open_workspace(), connection.cookies)
    return identity.role


def _while_role_holds(
    connection: HTTPConnection, role: Role | None, receive: Receive, send: Send
) -> Receive:
    """A `receive` that closes the WebSocket once the caller's role has changed.

    It checks each message, since Streamlit's callbacks and fragments skip the page's own check.
    """

    async def checked() -> Message:
        message = await receive()
        if message["type"] == "websocket.receive" and await _role(connection) != role:
            await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
            return {"type": "websocket.disconnect", "code": _POLICY_VIOLATION}
        return message

    return checked


def is_local(connection: HTTPConnection) -> bool:
    """From this machine: not through a proxy, and not from a site that resolves to loopback."""
    headers = connection.headers
    return (
        connection.client is not None
        and is_loopback(connection.client.host)
        and is_loopback(_hostname(f"//{headers.get('host', '')}"))
        and ("origin" not in headers or is_loopback(_hostname(headers["origin"])))
        and not any(name.startswith(_FORWARDING) for name in headers)
    )


def is_same_origin(connection: HTTPConnection) -> bool:
    """Sent by one of our own pages, or by a program that is not a browser."""
    headers = connection.headers
    if "origin" not in headers:
        return headers.get("sec-fetch-site", "none") in ("none", "same-origin")
    ours = {headers.get("host"), urlsplit(settings.public_url() or "").netloc} - {"", None}
    return headers["origin"].partition("://")[2] in ours


def _hostname(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""
