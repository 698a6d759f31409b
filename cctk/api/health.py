"""For load balancers and monitors."""

from starlette.responses import JSONResponse, Response

from cctk.api.http import Call, Endpoint
from cctk.services.study import studies


def health(call: Call) -> Response:
    """200 when the database answers, and 503 when it does not."""
    studies.all_studies(call.workspace)
    return JSONResponse({"status": "ok"})


def _unhealthy(_call: Call, status: int, _message: str) -> Response:
    return JSONResponse({"status": "unavailable"}, status)


ROUTES = [Endpoint("GET", "/health", health, public=True, on_error=_unhealthy)]
