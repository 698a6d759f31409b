"""The card's page and routes. Those for annotators are public, and check the cookie themselves."""

import gzip
import html
from contextlib import suppress
from functools import cache
from string import Template
from typing import Any
from urllib.parse import parse_qsl, urlencode

from starlette.responses import HTMLResponse, JSONResponse, Response

from cctk.api.http import Call, Endpoint, Rate, error_response, message_of, status_of
from cctk.errors import CctkError, ForbiddenError, NotFoundError, UnavailableError
from cctk.languages.catalogue import Catalogue, preferred, translatable
from cctk.schemes.scheme import Arm, parse_arm
from cctk.services.annotation import joining, languages, preview, work
from cctk.services.study import access, studies
from cctk.services.study.access import ANNOTATOR_COOKIE
from cctk.services.study.studies import Study
from cctk.services.workspace.tokens import new_token
from cctk.settings import PACKAGE

COOKIE_SECONDS = 365 * 24 * 3600
_MEDIA_TYPES = {"js": "text/javascript", "css": "text/css"}
_MAX_BATCH_BYTES = 1024 * 1024


def follow_link(call: Call) -> Response:
    link = call.request.path_params["link"]
    browser = call.request.cookies.get(ANNOTATOR_COOKIE) or new_token()
    arrival = joining.Arrival(browser, link, query=call.request.query_params)
    try:
        invite = joining.check_link(call.workspace, arrival)
    except CctkError as error:
        return error_response(call, status_of(error), message_of(error), _words(call, arrival)[0])
    words = languages.choice_in(invite["settings"]).words
    response = _page(call, "/annotate", words, invite["study_pk"], link)
    call.set_cookie(response, ANNOTATOR_COOKIE, browser, COOKIE_SECONDS)
    return response


def page(call: Call) -> Response:
    browser = call.request.cookies.get(ANNOTATOR_COOKIE, "")
    arrival = joining.Arrival(browser, name=call.request.query_params.get("as", ""))
    return _page(call, "/annotate", *_words(call, arrival))


async def asset(call: Call) -> Response:
    name = call.request.path_params["name"]
    media_type = _MEDIA_TYPES.get(name.rpartition(".")[2])
    if not media_type or name not in _files():
        raise NotFoundError("The card has no such file.")
    if "gzip" not in call.request.headers.get("accept-encoding", ""):
        return Response(_files()[name], media_type=media_type)
    return Response(_packed(name), headers={"Content-Encoding": "gzip"}, media_type=media_type)


def welcome(call: Call) -> Response:
    return JSONResponse(joining.welcome(call.workspace, _arrival(call)))


def join(call: Call) -> Response:
    name = joining.join(call.workspace, _arrival(call), call.json().get("versions"))
    return JSONResponse({"annotator": name, "address": f"{call.prefix}/annotate?as={name}"})


def decline(call: Call) -> Response:
    return JSONResponse(joining.decline(call.workspace, _arrival(call)))


def exchange(call: Call) -> Response:
    batch = work.Batch.from_json(call.json())
    return JSONResponse(work.exchange(call.workspace, _browser(call), batch))


def sign_out(call: Call) -> Response:
    study = call.json().get("study") if call.body else None
    links = joining.sign_out(call.workspace, call.request.cookies.get(ANNOTATOR_COOKIE, ""))
    cookies = {**call.request.cookies, ANNOTATOR_COOKIE: ""}
    role = access.identify(call.workspace, cookies, is_local=call.is_local).role
    path = "/" if role == access.Role.RESEARCHER else "/annotate/signed-out"
    if path != "/" and study:
        path += "?" + urlencode({"study": study})  # For that page's language.
    reply: dict[str, Any] = {"address": call.prefix + path}
    if links:
        reply["links"] = [call.prefix + link for link in links]
    response = JSONResponse(reply)
    call.set_cookie(response, ANNOTATOR_COOKIE, "", 0)
    return response


def signed_out(call: Call) -> Response:
    study = _numbered(call, call.request.query_params.get("study", ""))
    return call.page("signed_out.html", words=languages.of(study) if study else Catalogue())


def preview_page(call: Call) -> Response:
    study, arm = _previewed(call)
    return _page(call, preview.path(study, arm), languages.of(study))


def preview_step(call: Call) -> Response:
    study, arm = _previewed(call)
    match call.request.path_params["step"]:
        case "welcome" | "decline":
            return JSONResponse(preview.welcome(study, arm))
        case "join":
            return JSONResponse({"annotator": preview.NAME})
        case "exchange":
            return JSONResponse(preview.exchange(study, arm, work.Batch.from_json(call.json())))
        case _:
            return JSONResponse({"address": f"{call.prefix}/invite"})


def _previewed(call: Call) -> tuple[Study, Arm]:
    named = call.request.path_params
    if study := _numbered(call, named["study"]):
        return study, parse_arm(named["arm"])
    raise NotFoundError("There is no such study. Open the preview from the Invite page.")


def _numbered(call: Call, pk: str) -> Study | None:
    return next((each for each in studies.all_studies(call.workspace) if str(each.pk) == pk), None)


def _words(call: Call, arrival: joining.Arrival) -> tuple[Catalogue, int | None]:
    """The strings and the key of their study, or else the strings of their browser's language."""
    with suppress(UnavailableError):
        if study := joining.study_of(call.workspace, arrival):
            return languages.choice_in(study["settings"]).words, study["pk"]
    return _preferred(call), None


def _preferred(call: Call) -> Catalogue:
    return preferred(call.request.headers.get("accept-language", ""))


def _error_page(call: Call, status: int, message: str) -> Response:
    """For an error that comes before the study is known."""
    return error_response(call, status, message, _preferred(call))


def _browser(call: Call) -> str:
    if browser := call.request.cookies.get(ANNOTATOR_COOKIE):
        return browser
    raise ForbiddenError(
        translatable(
            "This browser refused the study's cookie. Allow cookies, and open the link again."
        )
        if call.json().get("link")
        else translatable("This browser is not signed in. Open the link that you were sent.")
    )


def _arrival(call: Call) -> joining.Arrival:
    sent = call.json()
    query = dict(parse_qsl(str(sent.get("query", "")).removeprefix("?")))
    return joining.Arrival(_browser(call), str(sent.get("link", "")), query.get("as", ""), query)


def _page(
    call: Call, api: str, words: Catalogue, study: int | None = None, link: str = ""
) -> Response:
    values = {"files": f"{call.prefix}/annotate/files", "api": call.prefix + api, "link": link}
    values |= {
        "study": str(study) if study and words.entries else "",
        "language": words.language,
        "direction": words.direction,
        "title": words.say("Rate comments"),
        "noscript": words.say("This page needs JavaScript."),
    }
    escaped = {name: html.escape(value) for name, value in values.items()}
    return HTMLResponse(Template(_files()["card.html"]).substitute(escaped, words=words.for_script))


@cache
def _packed(name: str) -> bytes:
    """Compressed once, and not for each person of a crowd."""
    return gzip.compress(_files()[name].encode())


@cache
def _files() -> dict[str, str]:
    files = (PACKAGE / "ui" / "card").glob("[!.]*")  # A Mac's Finder leaves a .DS_Store.
    return {file.name: file.read_text("utf-8") for file in files}


ROUTES = [
    Endpoint("GET", "/join/{link}", follow_link, public=True, on_error=_error_page),
    Endpoint("GET", "/annotate", page, public=True, on_error=_error_page),
    Endpoint("GET", "/annotate/signed-out", signed_out, public=True, on_error=_error_page),
    Endpoint("GET", "/annotate/files/{name}", asset, public=True),
    # These four are limited by address. The burst allows for a lecture hall that shares one.
    Endpoint("POST", "/annotate/welcome", welcome, public=True, rate=Rate(10, burst=600)),
    Endpoint("POST", "/annotate/join", join, public=True, rate=Rate(2, burst=600)),
    Endpoint("POST", "/annotate/decline", decline, public=True, rate=Rate(2, burst=600)),
    Endpoint("POST", "/annotate/sign-out", sign_out, public=True, rate=Rate(2, burst=600)),
    Endpoint(
        "POST",
        "/annotate/exchange",
        exchange,
        public=True,
        max_body=_MAX_BATCH_BYTES,
        rate=Rate(30, burst=200),
        rate_by_cookie=ANNOTATOR_COOKIE,
    ),
    Endpoint("GET", "/preview/{study}/{arm}", preview_page),
    Endpoint("POST", "/preview/{study}/{arm}/{step}", preview_step, rate=Rate(30, burst=200)),
]
