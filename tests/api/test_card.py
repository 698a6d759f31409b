import re

import pytest

from cctk.services.annotation import checks, invites, languages, people, preview
from cctk.services.study import setup
from cctk.services.workspace import accounts
from cctk.settings import PACKAGE
from tests.crowd import answer, stored
from tests.factories import make_study

HINTS = re.compile(r"parent|context|\barms?\b|thread|gold", re.IGNORECASE)


@pytest.fixture
def study(workspace):
    return make_study(workspace, name="a context study", texts=["one", "two", "three"])


def enter(client, path, prefix=""):
    """Returns every response on the way, the last with the first comments."""
    link = {"link": path.rpartition("/")[2]}
    page = client.get(prefix + path)
    welcome = client.post(f"{prefix}/annotate/welcome", json=link)
    versions = welcome.json()["terms"]["versions"]
    joined = client.post(f"{prefix}/annotate/join", json=link | {"versions": versions})
    return page, welcome, joined, client.post(f"{prefix}/annotate/exchange", json=joined.json())


@pytest.mark.parametrize("design", ["groups", "counterbalanced"])
def test_nothing_sent_without_context_hints_at_more(study, new_client, design):
    checks.add(study, [checks.Check("gold", "four", "parent", "title 4", {"no_context": [1]})])
    setup.change(study, whole_thread=True, design=design, gold_every=2)
    client = new_client()
    responses = [*enter(client, invites.personal(study, 1, "no_context")[0].path)]
    # One that is no check stays unanswered, so that the first block is not over.
    hand = responses[-1].json()["items"]
    *items, _ = sorted(hand, key=lambda item: item["blocks"][-1]["text"] != "four")
    assert len(items) == 3 or design == "counterbalanced"
    person = responses[-2].json()
    for more in (
        {"answers": [answer(item, 1) for item in items]},
        {"stop": True},
        {"recent": True},
    ):
        responses.append(client.post("/annotate/exchange", json=person | more | {"proceed": True}))
    responses.append(client.post("/annotate/welcome", json=person))
    files = [file.name for file in (PACKAGE / "ui" / "card").iterdir() if file.suffix != ".html"]
    responses += [client.get(f"/annotate/files/{name}") for name in files]
    for response in responses:
        assert response.status_code == 200
        assert not HINTS.findall(response.text), response.url
        assert not re.search(r"(first|second|next) (part|block)|counterbal", response.text, re.I)
        assert not re.search(r"title \d|\"title\"", response.text)


def test_with_context_the_parent_and_title_come_first(study, new_client):
    reply = enter(new_client(), invites.personal(study, 1, "context")[0].path)[-1].json()
    shown = {tuple(block["text"] for block in item["blocks"]) for item in reply["items"]}
    assert ("title 1", "parent 1", "two") in shown


def test_a_mail_scanner_uses_nothing_up(study, new_client):
    path = invites.personal(study)[0].path
    assert new_client().get(path).status_code == new_client().head(path).status_code == 200
    assert len(people.table(study)) == 0
    assert enter(new_client(), path)[-1].json()["items"]


def test_a_wrong_link_sets_no_cookie(study, new_client):
    response = new_client().get("/join/nonsense", headers={"accept": "text/html"})
    assert (response.status_code, "set-cookie" in response.headers) == (404, False)
    assert "copied all of it" in response.text


def test_a_translated_page_holds_no_string_that_hints_at_more(study, new_client):
    languages.choose(study, "es")
    page = new_client().get(invites.open_link(study).path).text
    assert '<html lang="es" dir="ltr">' in page
    assert '"I agree": "Acepto"' in page
    assert not HINTS.findall(page)
    assert not re.findall("reply|earlier|conversation|second part|it answers", page, re.IGNORECASE)


def test_an_error_page_speaks_the_studys_language_or_else_the_browsers(study, new_client):
    languages.choose(study, "es")
    headers = {"accept": "text/html", "accept-language": "de-AT,en;q=0.5"}
    path = invites.open_link(study).path
    assert "no es válido" in new_client().get(f"{path}?PROLIFIC_PID=a b", headers=headers).text
    assert "funktioniert nicht" in new_client().get(path[:-1], headers=headers).text
    assert "Forschungskonto" in new_client("192.0.2.7").get(path, headers=headers).text


def test_signing_out_keeps_the_studys_language(workspace, study, new_client):
    accounts.add(workspace, "ada", "a long enough password")
    languages.choose(study, "fr")
    client = new_client("192.0.2.7")
    address = client.post("/annotate/sign-out", json={"study": study.pk}).json()["address"]
    assert "<title>Session fermée" in client.get(address).text


def test_another_machine_rates_under_a_prefix(workspace, study, new_client):
    accounts.add(workspace, "ada", "a long enough password")
    client = new_client("192.0.2.7", "https://example.org", "/cctk")
    page, _, joined, reply = enter(client, invites.open_link(study).path, "/cctk")
    assert {"HttpOnly", "Secure", "Path=/cctk"} <= set(page.headers["set-cookie"].split("; "))
    assert 'data-api="/cctk/annotate"' in page.text
    batch = joined.json() | {"answers": [answer(reply.json()["items"][0], 2)]}
    foreign = client.post(
        "/cctk/annotate/exchange", json=batch, headers={"origin": "https://x.test"}
    )
    assert (foreign.status_code, stored(study)) == (403, [])
    assert client.post("/cctk/annotate/exchange", json=batch).json()["results"] == ["saved"]


@pytest.mark.parametrize("step", ["welcome", "join", "exchange"])
@pytest.mark.parametrize(
    "body",
    [
        b"[]",
        b'{"link": {"a": 1}, "annotator": 5}',
        b'{"link": "\\ud800", "annotator": "\\u0000", "query": 7, "has": [[]]}',
        b'{"query": "?as=nobody", "annotator": "a", "answers": 3}',
    ],
)
def test_a_wrong_request_gets_a_message(study, new_client, step, body):
    enter(client := new_client(), invites.personal(study)[0].path)
    response = client.post(f"/annotate/{step}", content=body)
    assert response.is_client_error
    assert response.json()["error"]


def test_only_the_cards_own_files_are_served(new_client):
    for name in ("card.html", "..%2Fmain.py", "missing.js"):
        assert new_client().get(f"/annotate/files/{name}").status_code in (403, 404)


def test_a_preview_is_for_researchers_and_stores_nothing(study, new_client):
    path, client = preview.path(study, "context"), new_client()
    batch = {"annotator": "preview", "answers": [{"item": 0, "revision": 0, "state": "rated"}]}
    assert "parent 0" in client.post(f"{path}/exchange", json=batch).text
    assert len(people.table(study)) == 0
    client.get(invites.personal(study)[0].path)
    assert client.post(f"{path}/exchange", json=batch).status_code == 403
    assert client.post("/annotate/sign-out").json() == {"address": "/"}
    assert client.get(path).status_code == 200
