"""The routes that the demo's boxes ask."""

import shutil

import pytest

from cctk.models.config import RunConfig
from cctk.services.scoring import demo, saved_models
from cctk.services.study import access
from cctk.services.workspace import accounts
from tests.toy_comments import toy_study, trained


@pytest.fixture
def twins(workspace):
    configs = [RunConfig(model, folds=2) for model in ("tfidf", "ca-tfidf")]
    return trained(toy_study(workspace, 60), *configs)


@pytest.fixture
def ask(new_client, twins):
    def post(route, status=200, **question):
        body = {"runs": [run.pk for run in twins], "fold": 1} | question
        answer = new_client().post(f"/demo/{route}", json=body)
        assert answer.status_code == status, answer.text
        return answer.json()

    return post


def test_typed_text_is_scored_and_stays_text(ask, twins):
    text, model = "<img src=x> *idiot*", saved_models.of(twins[0])
    cards = ask("scores", text=text)["html"]
    assert f"<b>{model.predict_here([text], [''])[0]:.2f}</b>" in cards
    assert f"flags at {model.threshold:.2f}" in cards
    words = ask("words", text=text)["html"]
    assert "&lt;img" in words
    assert "<img" not in cards + words
    assert ask("words", text=" ")["html"] == ""


def test_ratings_stand_only_beside_the_comment_as_it_was_drawn(ask):
    drawn = ask("draw")
    drawn["drawn"] = drawn.pop("comment_id")
    answer = ask("scores", **drawn)
    assert answer["origin"].startswith("From a test part")
    assert "toxic with context" in answer["origin"]
    assert answer["html"].count("With the parent") == 1
    assert "Without context: 3 × non-toxic. With context: 3 × toxic." in answer["html"]
    edited = ask("scores", **drawn | {"parent": "another"})
    assert (edited["origin"], "Without context" in edited["html"]) == ("", False)


def test_a_comment_that_another_fold_learned_from_says_so(ask, twins):
    first, second = (set(demo._unseen_switches([saved_models.of(twins[0], k)])) for k in (1, 2))
    while (drawn := ask("draw"))["comment_id"] in second:
        assert first - second
    answer = ask("scores", fold=2, drawn=drawn.pop("comment_id"), **drawn)
    assert "may have been trained on it" in answer["origin"]


def test_a_slow_model_waits_for_score(ask, monkeypatch):
    monkeypatch.setattr(demo, "is_quick", lambda model: not model.reads_parent)
    typed = ask("scores", text="idiot")["html"]
    assert (typed.count("Comment alone"), typed.count("Press Score")) == (1, 1)
    assert ask("scores", text="idiot", is_asked=True)["html"].count("Comment alone") == 2


def test_a_model_that_fails_leaves_the_others_their_cards(ask, twins):
    for file in saved_models.of(twins[1]).folder.iterdir():
        file.unlink()
    cards = ask("scores", text="idiot")["html"]
    assert (cards.count("Comment alone"), cards.count("cctk-fault")) == (1, 1)
    shutil.rmtree(twins[1].folder)
    assert "Train it again" in ask("scores", 404, text="idiot")["error"]


def test_bad_questions_get_their_cause(ask):
    assert "20,000 characters" in ask("scores", 400, text="a" * 20_001)["error"]
    assert "runs" in ask("scores", 400, runs=[])["error"]
    assert "whole number" in ask("words", 400, fold="first")["error"]
    assert "deleted" in ask("draw", 404, runs=[10**30])["error"]
    assert "fold 3" in ask("scores", 404, fold=3)["error"]
    assert ask("scores", text="\x01" * 20_000, parent="\x01" * 20_000)["html"]


def test_a_visitor_reaches_only_an_open_studys_models(ask, twins, workspace):
    accounts.add(workspace, "ada", "a long enough password")
    ask("draw", 403)
    other = access.set_open_to_visitors(toy_study(workspace, 60, name="other"), True)
    [theirs] = trained(other, RunConfig("tfidf", folds=1))
    assert ask("scores", runs=[theirs.pk], text="idiot")["html"]
    for route in ("scores", "words", "draw"):
        for runs in ([twins[0].pk], [theirs.pk, twins[0].pk]):
            assert ask(route, 404, runs=runs) == ask(route, 404, runs=[999])
