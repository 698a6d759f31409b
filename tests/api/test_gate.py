"""The gate, with a stand-in for Streamlit that answers anything it is let through to."""

import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from cctk import api
from cctk.api.http import Rate
from cctk.services.study import access
from cctk.services.workspace import accounts
from cctk.services.workspace.workspace import DATABASE_FILE
from tests.factories import make_study

PASSWORD = "tea kettle orbit"
HTML = {"accept": "text/html"}
REMOTE = {"address": "192.0.2.7", "host": "lab.example"}  # Labels only: nothing is sent there.


async def page(request):
    return PlainTextResponse(request.headers.get(access.LOCAL_HEADER, "remote"))


async def echo(socket):
    await socket.accept()
    async for text in socket.iter_text():
        await socket.send_text(text)


@pytest.fixture
def client(new_client):
    def make(address="127.0.0.1", host="localhost:8501", prefix=""):
        streamlit = [
            WebSocketRoute("/{_:path}", echo),
            Route("/{_:path}", page, methods=["GET", "PUT"]),
        ]
        app = Starlette(routes=api.routes(prefix) + streamlit, middleware=api.middleware(prefix))
        return TestClient(
            app,
            f"http://{host}",
            client=(address, 1),
            headers={"host": host},
            follow_redirects=False,
        )

    return make


@pytest.fixture
def account(workspace):
    accounts.add(workspace, "researcher", PASSWORD)


def sign_in(browser, password=PASSWORD, prefix="", **options):
    form = {"name": "researcher", "password": password}
    return browser.post(f"{prefix}/sign-in", data=form, **options)


def opens_socket(browser, **options):
    try:
        with browser.websocket_connect("/_stcore/stream", **options):
            return True
    except WebSocketDisconnect:
        return False


@pytest.mark.parametrize("host", ["localhost:8501", "127.0.0.1:8501", "[::1]:8501"])
def test_this_machine_needs_no_account(client, host):
    assert client().get("/agreement", headers={"host": host}).text == "1"
    assert opens_socket(client())


@pytest.mark.parametrize(
    ("connection", "headers"),
    [
        (REMOTE, {}),
        ({"address": "192.0.2.7"}, {access.LOCAL_HEADER: "1"}),
        ({"host": "rebound.example"}, {}),
        ({}, {"origin": "https://other.example"}),
        ({}, {"x-forwarded-for": "192.0.2.7"}),
        ({}, {"forwarded": "for=192.0.2.7"}),
    ],
)
def test_without_an_account_nothing_else_gets_in(client, connection, headers):
    browser = client(**connection)
    for path in ("/", "/sign-in", "/media/file.csv", "/annotate"):
        assert "cctk account add" in browser.get(path, headers=headers).json()["error"]
    assert not opens_socket(browser, headers=headers)


def test_another_port_of_this_machine_is_another_origin(client):
    headers = {"origin": "http://localhost:3000"}
    assert client().put("/_stcore/upload_file/a/b", headers=headers).status_code == 403
    assert not opens_socket(client(), headers=headers)
    assert opens_socket(client(), headers={"origin": "http://localhost:8501"})


def test_an_annotators_cookie_outranks_this_machine(client):
    browser = client()
    browser.cookies.set(access.ANNOTATOR_COOKIE, "anything")
    assert browser.get("/results", headers=HTML).headers["location"] == "/annotate"
    assert browser.get("/media/file.csv").status_code == 403
    assert browser.put("/_stcore/upload_file/a/b").status_code == 403
    assert not opens_socket(browser)


@pytest.mark.parametrize("connection", [{}, REMOTE])
@pytest.mark.parametrize("prefix", ["", "/cctk"])
def test_with_an_account_everyone_signs_in(client, account, connection, prefix):
    browser = client(**connection, prefix=prefix)
    assert browser.get(f"{prefix}/", headers=HTML).headers["location"] == f"{prefix}/sign-in"
    assert not opens_socket(browser)
    assert sign_in(browser, "wrong password", prefix).status_code == 403
    assert "HttpOnly" in sign_in(browser, prefix=prefix).headers["set-cookie"]
    assert browser.get(f"{prefix}/results").status_code == 200


def test_a_client_cannot_claim_to_be_local(client, account):
    browser = client(**REMOTE)
    sign_in(browser)
    assert browser.get("/", headers={access.LOCAL_HEADER: "1"}).text == "remote"


def test_revoking_a_session_closes_its_open_socket(client, workspace, account):
    browser = client(**REMOTE)
    sign_in(browser)
    with browser.websocket_connect("ws://lab.example/_stcore/stream") as socket:
        socket.send_text("before")
        assert socket.receive_text() == "before"
        accounts.revoke_all(workspace, "researcher")
        socket.send_text("after")
        with pytest.raises(WebSocketDisconnect):
            socket.receive_text()


def test_visitors_read_but_upload_nothing(client, workspace, account):
    access.set_open_to_visitors(make_study(workspace), True)
    browser = client(**REMOTE)
    assert browser.get("/agreement").status_code == 200
    assert opens_socket(browser)
    assert browser.put("/_stcore/upload_file/a/b").status_code == 403


def test_changes_refuse_other_origins_and_bound_size_and_rate(client, account):
    browser = client(**REMOTE)
    for headers in ({"origin": "https://other.example"}, {"sec-fetch-site": "cross-site"}):
        assert "another site" in sign_in(browser, headers=headers).json()["error"]
    too_large = [sign_in(browser, "x" * 20_000).status_code for _ in range(100)]
    assert (too_large[0], 429 in too_large) == (413, True)


def test_a_name_is_text_on_the_sign_in_page(client, account):
    answer = client().post("/sign-in", data={"name": '"><script>', "password": "x"})
    assert "<script>" not in answer.text
    assert "&lt;script&gt;" in answer.text


def test_health_needs_no_sign_in(client, account):
    assert client(**REMOTE).get("/health").json() == {"status": "ok"}


def test_health_fails_with_the_database_and_does_not_say_where_it_is(client, workspace, account):
    monitor = client(**REMOTE)
    assert monitor.get("/health").status_code == 200
    workspace.db.close()
    (workspace.home / DATABASE_FILE).write_bytes(b"not a database" * 100)
    for asking in (monitor, client(**REMOTE)):  # The second has not yet learned of the account.
        answer = asking.get("/health")
        assert answer.status_code == 503
        assert DATABASE_FILE not in answer.text


def test_a_rate_refills_and_keeps_callers_apart(monkeypatch):
    now = [0.0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    rate = Rate(per_second=2, burst=2)
    assert [rate.allows(caller) for caller in "aaab"] == [True, True, False, True]
    now[0] = 0.5
    assert [rate.allows("a"), rate.allows("a")] == [True, False]
