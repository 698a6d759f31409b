"""HTTP routes and the rules of access."""

from starlette.middleware import Middleware
from starlette.routing import Route

from cctk.api import card, demo, health, scoring, sign_in
from cctk.api.gate import Gate
from cctk.api.http import Endpoint


def endpoints() -> list[Endpoint]:
    return [*card.ROUTES, *demo.ROUTES, *health.ROUTES, *scoring.ROUTES, *sign_in.ROUTES]


def routes(prefix: str) -> list[Route]:
    return [endpoint.route(prefix) for endpoint in endpoints()]


def middleware(prefix: str) -> list[Middleware]:
    return [Middleware(Gate, endpoints=endpoints(), prefix=prefix)]
