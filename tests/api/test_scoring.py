"""The scoring API, as the Perspective API's clients use it."""

import json
import re

import httplib2
import pandas as pd
import pytest
from googleapiclient import discovery
from googleapiclient.errors import HttpError

from cctk.models import registry
from cctk.models.base import Runtime
from cctk.models.config import RunConfig
from cctk.services.scoring import publishing, saved_models
from cctk.services.workspace import accounts
from tests.harness import Server
from tests.toy_comments import toy_study, trained

PATH = "/v1alpha1/comments:analyze"
TEXT, PARENT = "thanks, zebrafish friend", "you stupid idiot"
BODY = {"comment": {"text": TEXT}, "requestedAttributes": {"TOXICITY": {}}}


@pytest.fixture
def model(workspace):
    [run] = trained(toy_study(workspace, 60), RunConfig("ca-tfidf", folds=1))
    publishing.publish(saved_models.of(run))
    return saved_models.of(run)


@pytest.fixture
def key(workspace):
    return publishing.add_key(workspace, "tests")


@pytest.fixture
def post(new_client, key):
    client = new_client()
    return lambda body, key=key: client.post(PATH, params={"key": key}, json=body)


def summary(answer):
    return answer["attributeScores"]["TOXICITY"]["summaryScore"]["value"]


def test_googles_client_and_our_own_score_against_a_real_server(model, key, workspace):
    alone, with_parent = model.predict_here([TEXT, TEXT], ["", PARENT])
    with Server() as server:
        client = discovery.build(
            "commentanalyzer",
            "v1alpha1",
            developerKey=key,
            discoveryServiceUrl=f"{server.url}/$discovery/rest?version=v1alpha1",
            static_discovery=False,
            http=httplib2.Http(proxy_info=None),
        )
        comments = client.comments()
        body = BODY | {"context": {"entries": [{"text": PARENT}]}}
        assert summary(comments.analyze(body=body).execute()) == pytest.approx(with_parent)
        with pytest.raises(HttpError, match="Comment must be non-empty"):
            comments.analyze(body=BODY | {"comment": {}}).execute()
        short = comments.analyze(body=BODY, fields="languages", prettyPrint=True).execute()
        assert short == {"languages": ["en"]}

        answers, long_id = {}, "A text as its id, as in HELM: é + <ü>\n" * 20
        batch = client.new_batch_http_request(lambda name, *both: answers.update({name: both}))
        batch.add(comments.analyze(body=body | {"clientToken": "é"}), request_id=long_id)
        batch.add(comments.analyze(body=BODY | {"comment": {}}), request_id="empty")
        for number in range(20):
            batch.add(comments.analyze(body=BODY), request_id=str(number))
        batch.execute()
        assert summary(answers[long_id][0]) == pytest.approx(with_parent)
        assert answers[long_id][0]["clientToken"] == "é"
        assert answers["empty"][1].reason == "Comment must be non-empty."
        assert [summary(answers[str(n)][0]) for n in range(20)] == pytest.approx([alone] * 20)
        ours = registry.build(RunConfig("perspective", server=server.url), Runtime(api_key=key))
        assert ours.predict(pd.DataFrame({"text": [TEXT], "parent": ""})) == pytest.approx([alone])
    stored = b"".join(path.read_bytes() for path in workspace.home.rglob("*") if path.is_file())
    for secret in (key, "zebrafish"):
        assert secret not in server.log
        assert secret.encode() not in stored


def test_the_parent_arrives_in_any_of_its_forms(model, post):
    alone, with_parent = model.predict_here([TEXT, TEXT], ["", PARENT])
    parent, other = {"text": PARENT}, {"text": "lovely"}
    assert with_parent > alone == pytest.approx(summary(post(BODY).json()))
    for context in (
        {"entries": [other, parent]},
        {"articleAndParentComment": {"article": other, "parentComment": parent}},
        {"article_and_parent_comment": {"parent_comment": parent}},
    ):
        assert summary(post(BODY | {"context": context}).json()) == pytest.approx(with_parent)


def test_the_response_has_perspectives_shape(model, post):
    extra = {"languages": ["en-US"], "clientToken": "abc", "doNotStore": True}
    answer = post(BODY | extra).json()
    score = {"value": summary(answer), "type": "PROBABILITY"}
    spans = [{"begin": 0, "end": len(TEXT), "score": score}]
    assert answer == {
        "attributeScores": {"TOXICITY": {"spanScores": spans, "summaryScore": score}},
        "languages": ["en-US"],
        "clientToken": "abc",
    }
    high = {"TOXICITY": {"score_threshold": 0.99}}
    snake = {"comment": {"text": TEXT}, "requested_attributes": high, "client_token": "t"}
    assert post(snake).json() == {"languages": ["en"], "clientToken": "t"}
    both = {"requestedAttributes": {"INSULT": {}, "TOXICITY": {"scoreThreshold": 0.0001}}}
    assert summary(post(BODY | both | {"dropUnsupportedAttributes": True}).json()) == score["value"]
    assert post(BODY | {"comment": {"text": "é" * 10_240}}).status_code == 200


def test_a_wrong_request_gets_perspectives_error(model, post):
    context = {"entries": [{"text": "a"}], "articleAndParentComment": {"article": {"text": "b"}}}
    wrong = [
        ({"comment": {"text": " "}}, "COMMENT_EMPTY", "Comment must be non-empty."),
        ({"comment": {"text": "é" * 10_241}}, "COMMENT_TOO_LONG", "too many bytes. Value (20482)"),
        ({"comment": {"text": "a" * 2**21}}, "COMMENT_TOO_LONG", "bytes"),
        ({"requestedAttributes": {}}, "NO_REQUESTED_ATTRIBUTES", "Missing requested_attributes"),
        ({"requestedAttributes": {"X": {}}}, "INVALID_REQUEST", "Unknown requested attribute: X"),
        ({"languages": ["fi"]}, "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE", "request languages: fi"),
        ({"context": context}, "INVALID_REQUEST", "either entries or"),
        ({"comment": "hello"}, "INVALID_REQUEST", "'comment'"),
        ({"comment": {"text": 5}}, "INVALID_REQUEST", "'text'"),
        ({"comment": {"text": "a", "type": "HTML"}}, "INVALID_REQUEST", "PLAIN_TEXT"),
        ({"context": {"entries": ["a"]}}, "INVALID_REQUEST", "'entries'"),
        ({"requestedAttributes": {"TOXICITY": {"scoreThreshold": "x"}}}, "INVALID_REQUEST", "0 to"),
    ]
    for change, kind, message in wrong:
        response = post(BODY | change)
        error = response.json()["error"]
        assert (response.status_code, error["code"]) == (400, 400)
        assert (error["status"], error["details"][0]["errorType"]) == ("INVALID_ARGUMENT", kind)
        assert message in error["message"]
    assert post([1]).json()["error"]["status"] == "INVALID_ARGUMENT"


def test_keys_are_checked_limited_and_revoked(model, post, workspace):
    assert post(BODY, key="").json()["error"]["status"] == "PERMISSION_DENIED"
    scarce = publishing.add_key(workspace, "scarce", per_minute=1)
    assert post({}, scarce).status_code == 400
    spent = post(BODY, scarce)
    assert (spent.status_code, spent.json()["error"]["status"]) == (429, "RESOURCE_EXHAUSTED")
    assert spent.headers["Retry-After"] == "60"
    assert post(BODY).status_code == 200
    publishing.revoke_key(workspace, "tests")
    error = post(BODY).json()["error"]
    assert (error["code"], error["details"][0]["reason"]) == (400, "API_KEY_INVALID")


def test_with_no_published_run_the_api_is_unavailable(post):
    assert post(BODY).json()["error"]["status"] == "UNAVAILABLE"


def test_a_workspace_closed_to_other_machines_refuses_in_perspectives_form(new_client, key):
    client = new_client("203.0.113.9", "http://lab.test")
    error = client.post(PATH, params={"key": key}, json=BODY).json()["error"]
    assert (error["code"], error["status"]) == (403, "PERMISSION_DENIED")
    assert "cctk account add" in error["message"]


def test_another_site_calls_it_under_a_prefix(model, key, new_client, workspace, monkeypatch):
    accounts.add(workspace, "ada", "a long enough password")
    client = new_client("203.0.113.9", "http://lab.test", prefix="/cctk")
    site = {"origin": "https://forum.test"}
    allowed = client.options(f"/cctk{PATH}", headers=site).headers
    assert "x-goog-api-key" in allowed["access-control-allow-headers"]
    answer = client.post(f"/cctk{PATH}", json=BODY, headers=site | {"x-goog-api-key": key})
    assert (answer.status_code, answer.headers["access-control-allow-origin"]) == (200, "*")
    document = "/cctk/$discovery/rest?version=v1alpha1"
    assert client.get(document).json()["rootUrl"] == "http://lab.test/cctk/"
    monkeypatch.setenv("CCTK_PUBLIC_URL", "https://public.test/cctk")
    assert client.get(document).json()["rootUrl"] == "https://public.test/cctk/"


def test_each_part_of_a_batch_stands_alone_and_spends_quota(model, workspace, new_client):
    key, client = publishing.add_key(workspace, "three", per_minute=3), new_client()
    good = f"POST {PATH} HTTP/1.1\r\n\r\n{json.dumps(BODY)}"

    def send(*requests, end="--b--", kind="multipart/mixed; boundary=b"):
        parts = [f"--b\r\nContent-Type: application/http\r\n\r\n{each}\r\n" for each in requests]
        headers = {"content-type": kind, "x-goog-api-key": key}
        return client.post("/batch", content="".join(parts) + end, headers=headers)

    def statuses(*requests):
        return [int(code) for code in re.findall(r"HTTP/1.1 (\d+)", send(*requests).text)]

    wrong_key = good.replace(PATH, f"{PATH}?key=wrong")
    assert statuses(good, "GET /studies", "", wrong_key, good[:-1]) == [200, 400, 400, 400, 400]
    assert sorted(statuses(good, good)) == [200, 429]
    for refused in (send(), send(good, end=""), send(good, kind="text/plain"), send(*[""] * 1001)):
        assert refused.json()["error"]["message"].startswith("A batch must")


def test_fields_choose_the_parts_of_the_answer(model, key, new_client):
    def ask(fields):
        return new_client().post(PATH, params={"key": key, "fields": fields}, json=BODY).json()

    assert ask("attributeScores/*(spanScores/end,summaryScore(type)),clientToken") == {
        "attributeScores": {
            "TOXICITY": {"spanScores": [{"end": 24}], "summaryScore": {"type": "PROBABILITY"}}
        }
    }
    assert ask("*") == ask("")
    for wrong in ("a(b", "a)", "a,,b", "a()", "a(b)c", "a//b"):
        assert ask(wrong)["error"]["message"] == f"Invalid field selection {wrong}"
