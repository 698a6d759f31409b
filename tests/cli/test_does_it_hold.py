"""Flags, robustness checks and the mixed model, through the commands and the pages."""

import re

import numpy as np
import pytest

from cctk.findings.asked import of_switches
from cctk.findings.document import in_order
from cctk.services.annotation import checks, invites, people
from cctk.services.background import jobs
from cctk.services.study import dataset, studies
from cctk.services.study.selection import Selection, select
from cctk.stats.estimate import Estimate
from cctk.stats.mixed import MixedModel
from cctk.ui.analysis import live
from cctk.worker.runner import execute
from tests.crowd import Person, answer, stored
from tests.factories import figures_on, make_study, shared_file
from tests.stats.simulated import code_lists, crowd

SILENT = {f"no_context-{n}" for n in range(12)}


@pytest.fixture
def spoilt(workspace):
    """Context does nothing, but twelve of one arm's forty people never say toxic."""
    arms = crowd(np.random.default_rng(0), 640, 40, planted=dict.fromkeys(range(12), 0.0))
    return make_study(workspace, *map(code_lists, arms.values()))


def checked(found, key):
    return {check["name"]: (check[key], check["outcome"]) for check in found["robustness"]}


def text_of(page):
    return " ".join(each.proto.body for each in [*page.get("html"), *page.warning, *page.caption])


def test_cat_gives_the_known_real_share_and_odds_ratio(cli):
    cli("import", shared_file("cat/cat_small.csv"), "--study", "cat")
    found = cli("switches", "cat", "--mixed", "--json").json()
    assert found["real_share"]["n"] == 974
    assert found["real_share"]["value"] == pytest.approx(0.306177, abs=1e-6)
    ratio = found["log_odds_ratio"]
    assert ratio["value"] == pytest.approx(1.110, abs=0.03)
    assert (ratio["high"] - ratio["low"]) / 3.92 == pytest.approx(0.105, abs=0.005)
    variances = {name: each["value"] for name, each in found["variances"].items()}
    assert variances == pytest.approx({"comment": 6.70, "comment_in_arm": 0.467}, rel=0.1)
    said = cli("switches", "cat", "--mixed").out
    for words in ("About 31% of", "above 0.55 [", "The shift survives", "ratio's interval ignores"):
        assert words in said


def test_silent_annotators_are_flagged_and_shown_to_make_the_shift(cli, spoilt, tmp_path):
    everyone = cli("agreement", "study", "--by-annotator", "--json").json()["annotators"]
    silent = [each for each in everyone["no_context"] if each["name"] in SILENT]
    assert {(*each["flags"], each["competence"]["value"]) for each in silent} == {
        ("never_toxic", 0)
    }
    assert silent[0]["codes"] == {"0": 80, "1": 0, "2": 0, "3": 0}

    found = cli("switches", "study", "--json").json()
    without, outcome = checked(found, "mean_shift")["without_flagged"]
    assert outcome == "moved"
    assert without["low"] < 0 < found["mean_shift"]["low"]
    assert cli("switches", "study", "--without-flagged", "--json").json()["mean_shift"] == without
    said = cli("switches", "study").out
    assert "not survive every robustness check: without flagged annotators it moves" in said
    assert re.search(r"Without context, 1\d flagged annotators carry 3\d% of the weight", said)
    assert not people.table(spoilt)["status"].eq("excluded").any()

    narrowed = cli("agreement", "study", "--by-annotator", "--where", "text~99", "--json").json()
    flags = {each["name"]: each["flags"] for each in narrowed["annotators"]["no_context"]}
    assert ["never_toxic"] in flags.values()
    assert all(flags.get(each["name"]) in (None, each["flags"]) for each in everyone["no_context"])

    out = tmp_path / "report.html"
    assert cli("report", "study", "--out", out).status == 0
    assert "None of their 80 ratings is toxic" in out.read_text()
    assert "Does the shift hold?" in out.read_text()
    assert "no_context-0" not in out.read_text()
    cli("report", "study", "--without-flagged", "--max-ratings", 3, "--out", out)
    assert "at most 3 ratings each; no ratings by flagged annotators" in out.read_text()


def test_a_few_heavy_comments_are_shown_to_make_the_difference_in_alpha(cli, workspace):
    plain, context = map(code_lists, crowd(np.random.default_rng(0), 1500, 5).values())
    make_study(workspace, plain + [[0, 2] * 300] * 8, context + [[0, 2]] * 8, known=False)
    said = cli("agreement", "study").out
    assert "with at most 5 ratings a comment it moves to" in said
    assert "Without context, 8 of 1,508 comments have 39% of the ratings: up to 600" in said
    key = "alpha_interval_difference"
    capped = cli("agreement", "study", "--max-ratings", 5, "--json").json()
    assert capped["arms"]["no_context"]["ratings"] == 5 * 1508
    found = checked(cli("agreement", "study", "--json").json(), key)
    assert found["max_ratings"] == (capped["between"][key], "moved")
    refused = cli("agreement", "study", "--max-ratings", 2, "--min-ratings", 3)
    assert refused.status
    assert "at least 3 ratings and at most 2" in refused.err


def test_a_few_people_or_comments_that_carry_the_shift_are_named(cli, workspace):
    def rated(row, code):  # One person rates everything, and thirty share the rest.
        return [code, *[None] * (row % 30), code]

    context = [rated(row, 2 * (row % 101 == 0)) for row in range(1500)]
    make_study(workspace, [[0, 0]] * 1500, context)
    said = cli("switches", "study").out
    assert "Most of the shift comes from 15 of 1,500 comments" in said
    assert (
        "With context, 1 of 31 annotators, with 3 times the mean share or more, carries 50%" in said
    )


def test_the_page_leaves_the_mixed_model_to_a_job(open_page, cli, workspace, tmp_path):
    arms = crowd(np.random.default_rng(0), 100, 5, effect=2.0)
    study = make_study(workspace, *map(code_lists, arms.values()))

    def tab():
        return open_page("switches", **{"switches_tab study": "Mixed model"})

    [button] = [each for each in tab().button if each.label == "Fit the mixed model"]
    assert "odds ratio is" not in text_of(button.click().run())
    execute(jobs.claim_next(workspace, "short"))
    assert "the odds of a toxic rating are higher with context" in text_of(tab())
    out = tmp_path / "report.html"
    cli("report", "study", "--out", out)
    assert "Variance between annotators" in out.read_text()

    people.set_excluded(study, "context-0", True)
    assert "ratings have changed since this fit" in text_of(tab())
    cli("report", "study", "--out", out)
    assert "Variance between annotators" not in out.read_text()


def test_the_monitor_flags_someone_who_is_still_rating(open_page, cli, workspace, monkeypatch):
    monkeypatch.setattr(live, "_FLAGS_REST", 0)
    study = make_study(workspace, context=[[2, 2], [0, 0]] * 60)
    assert cli("setup", "study", "--arm", "context", "--gold-every", 2).status == 0
    for number in range(4):
        checks.add(study, [checks.Check("gold", f"gold {number}", "", "", {"context": [2]})])
    study = studies.get(workspace, "study")
    person = Person(workspace, invites.open_link(study).path).join()
    assert not open_page("monitor").warning
    while len(stored(study)) < 240 + 40:
        person.send(*(answer(item, 0, seconds=0.4) for item in person.hand))

    found = cli("monitor", "study", "--json").json()
    [own] = [each for each in found["annotators"] if each["annotator"] == person.name]
    assert (own["status"], own["flags"]) == ("working", ["never_toxic", "too_fast", "failed_gold"])
    analysed = cli("agreement", "study", "--by-annotator", "--json").json()["annotators"]["context"]
    [theirs] = [each for each in analysed if each["name"] == person.name]
    assert theirs["seen"] == {each["flag"]: each["seen"] for each in found["flags"]}
    assert theirs["pace"][0]["seconds"] == 0.4
    assert "They got 0 of 4 gold checks right." in text_of(open_page("monitor"))
    assert len(figures_on(open_page("annotators"))) == 5
    people.set_excluded(study, person.name, True)
    assert not open_page("monitor").warning


def test_a_failed_check_goes_with_every_figure_that_rests_on_it(cli, spoilt):
    selected = select(dataset.load(spoilt), Selection())
    model = MixedModel(Estimate(1.0, 0.5, 1.5, 100))
    blocks = in_order(
        of_switches(selected, ["column:score_pooled"]).with_model(model).blocks(), "paper"
    )
    doubt = "The overall shift fails the robustness check without flagged annotators."
    noted = {each.title for each in blocks if doubt in getattr(each, "note", "")}
    assert noted == {
        "Shift in score",
        "The effect of context",
        "Shift by group",
        "The shift in each group",
        "The mixed model",
    }


def test_leaving_out_flagged_people_is_said(cli, spoilt, tmp_path):
    cli("report", "study", "--without-flagged", "--out", out := tmp_path / "report.html")
    gone = len(select(dataset.load(spoilt), Selection()).flagged)
    assert f"leave out all ratings of {gone} annotators" in out.read_text()
    assert f"leave out {gone} flagged annotators, and no check puts them back" in out.read_text()
    assert "No annotator was excluded" not in out.read_text()


def test_filters_that_leave_a_biased_or_a_tiny_study_are_no_finding(cli, spoilt):
    said = cli("agreement", "study", "--where", "label_context=1").out
    assert said.startswith("Caution: The filter on “label_context” chooses comments")
    assert "Caution: The filter" not in cli("agreement", "study", "--where", "score_pooled>0").out
    said = cli("switches", "study", "--without-flagged", "--where", "text~11").out
    assert "comments can show little" in said
    assert "survives" not in said
    assert "No comment meets" in cli("switches", "study", "--where", "text~nowhere").out
