"""Signing researchers in and out. Routes do it, since Streamlit's pages cannot set a cookie."""

from starlette.responses import JSONResponse, Response

from cctk.api.http import Call, Endpoint, Rate, status_of
from cctk.errors import ForbiddenError, ThrottledError
from cctk.services.study import access
from cctk.services.study.access import RESEARCHER_COOKIE, Role
from cctk.services.workspace import accounts

_WHY_CUT_OFF: dict[str, str] = {
    Role.RESEARCHER: "You are no longer signed in: your session has run out or been revoked. "
    "Nothing that you pressed after that was done.",
    Role.VISITOR: "The study that you were reading is no longer open to visitors.",
}


def sign_in_form(call: Call) -> Response:
    if not accounts.names(call.workspace):
        return call.redirect("/")
    why = _WHY_CUT_OFF.get(call.request.query_params.get("was", ""), "")
    return call.page("sign_in.html", name="", error=why)


def role(call: Call) -> Response:
    """The caller's role. A page that loses its connection asks, to see if they are signed out."""
    identity = access.identify(call.workspace, call.request.cookies, is_local=call.is_local)
    return JSONResponse({"role": identity.role})


def sign_in(call: Call) -> Response:
    form = call.form()
    name = form.get("name", "")
    try:
        token = accounts.sign_in(call.workspace, name, form.get("password", ""), call.address)
    except (ForbiddenError, ThrottledError) as error:
        return call.page("sign_in.html", status_of(error), name=name, error=str(error))
    response = call.redirect("/")
    call.set_cookie(response, RESEARCHER_COOKIE, token, accounts.SESSION_SECONDS)
    return response


ROUTES = [
    Endpoint("GET", "/sign-in", sign_in_form, public=True),
    Endpoint("GET", "/sign-in/role", role, public=True),
    Endpoint("POST", "/sign-in", sign_in, public=True, rate=Rate(per_second=1, burst=30)),
]
