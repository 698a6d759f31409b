"""`cctk plan`, and what Set-up and the monitor say of a study's power."""

import random

import pytest

from cctk.errors import ConflictError
from cctk.services.annotation import desk, invites
from cctk.services.planning import applying, planner
from cctk.services.study import setup, studies
from cctk.stats.power import Precision
from cctk.wording import chance as worded
from tests.crowd import Person, answer
from tests.factories import make_study, shared_file

SMALL = ("--people", 12, "--comments", 36, "--target", 2)


@pytest.fixture
def plan(cli):
    return lambda *options, shift=0.03: cli("plan", "--shift", shift, *options)


def by_design(outcome):
    return {each["design"]: each for each in outcome.json()["plans"]}


def study_of(workspace, comments, name="study"):
    return make_study(workspace, texts=[f"comment {n}" for n in range(comments)], name=name)


def crowd(study, people, code=lambda: 0, seconds=None):
    """They all join, and then take turns until none has anything to do."""
    desk.chance.seed(0)
    everyone = [
        Person(study.workspace, invites.open_link(study).path).join() for _ in range(people)
    ]
    while busy := [each for each in everyone if each.hand or "interlude" in each.reply]:
        for person in busy:
            answers = (answer(item, code(), seconds=seconds) for item in person.hand)
            person.send(*answers, proceed="interlude" in person.reply)
    return everyone


def test_a_given_size_has_its_known_power_and_cost(plan):
    found = by_design(plan("--people", 40, "--comments", 600, "--target", 5, "--json"))
    assert found["groups"]["power"] == pytest.approx(0.088, abs=5e-4)
    assert found["counterbalanced"] == {
        "design": "counterbalanced",
        "people": 40,
        "recruits": 45,
        "comments": 600,
        "target": 5,
        "cap": 150,
        "minutes": 30,
        "hours": 42.5 / 2,
        "cost": round(42.5 / 2 * 9 * 1.333, 2),
        "standard_error": pytest.approx(0.009928, abs=5e-7),
        "power": pytest.approx(0.838, abs=5e-4),
        "expected_power": pytest.approx(0.838, abs=5e-4),
        "meets_wish": True,
    }


def test_drop_out_and_pay_change_only_the_cost(plan):
    bare = ("--drop-out-percent", 0, "--extra-minutes", 0, "--fee-percent", 50, "--pay-per-hour", 8)
    size = ("--people", 100, "--comments", 3000, "--design", "groups", "--json")
    outcome = plan(*size, *bare)
    [found] = outcome.json()["plans"]
    assert (found["cost"], round(found["power"], 3)) == (1000, 0.150)
    assert "weak" in outcome.err
    assert "50 minutes" in outcome.err


def test_a_plan_is_made_larger_where_the_interval_errs_on_the_wide_side(plan):
    for options in (("--target", 1), ("--target", 2), ("--severity", 0.3, "--noise", 0.1)):
        found = by_design(plan(*options, "--json"))["counterbalanced"]
        assert 0.8 <= found["expected_power"] < 0.81 < 0.85 < found["power"]
        said = plan(*options).out
        assert "have a power of 80%" in said
        assert (
            f"expect a power of 80%, where the formula alone gives {worded(found['power'])}" in said
        )
    assert plan("--json").json()["cautions"] == []


def test_every_plan_is_whole_and_keeps_to_its_wish():
    chance = random.Random(1)
    for _ in range(10):
        wish = {"shift": chance.choice([0.02, 0.05, 0.2]), "most_minutes": chance.choice([9, 60])}
        maybe = {"budget": 40 * 4 ** chance.randrange(4), "power": 0.9, "target": 3}
        maybe |= chance.choice([{"comments": chance.randrange(20, 900)}, {"people": 30}])
        wish |= {name: value for name, value in maybe.items() if chance.random() < 0.5}
        for found in planner.propose(wish).plans.values():
            assert found.people == planner.people_needed(found.comments, found.target, found.cap)
            assert found.people >= 2 * found.target
            assert found.minutes <= wish["most_minutes"]
            for name in ("people", "comments", "target"):
                assert getattr(found, name) == wish.get(name, getattr(found, name))
            least = wish.get("power", 0 if "budget" in wish else 0.8)
            assert found.meets_wish == (
                found.expected_power >= least and found.cost <= wish.get("budget", 1e9)
            )


@pytest.mark.parametrize("design", ["groups", "counterbalanced"])
def test_no_much_cheaper_study_has_the_power(design):
    found = planner.propose({"shift": 0.08, "drop_out_percent": 0}).plans[design]
    hours = [
        people * (5 + cap / 6) / 60
        for people in range(10, 240, 2)
        for cap in range(10, 151, 5)
        if Precision.of(design, people * cap // 10, 5, people).expected_power(0.08) >= 0.8
    ]
    assert found.power >= 0.8
    assert found.hours <= 1.01 * min(hours)


def test_a_budget_buys_the_most_power_and_is_not_wasted(plan):
    found = by_design(plan("--budget", 1000, "--pay-per-hour", 9, "--json"))
    assert 980 < found["groups"]["cost"] <= 1000
    assert 0.99 <= found["counterbalanced"]["expected_power"] < 0.992
    assert found["counterbalanced"]["cost"] < 600


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (
            ("--budget", 300, "--power", 0.8),
            "groups design cannot reach a power of 80% for 300. That",
        ),
        (("--budget", 5), "counterbalanced design cannot keep to 5: its smallest study costs"),
        (("--comments", 40), "cannot reach a power of 80% with 40 comments"),
        ((*SMALL, "--power", 0.9), "90% with 12 people, 36 comments and 2 ratings a comment"),
    ],
)
def test_a_wish_that_cannot_be_met_is_said_and_not_applied(workspace, plan, options, said):
    study = study_of(workspace, 4)
    assert said in plan(*options).out
    assert not by_design(plan(*options, "--json"))["groups"]["meets_wish"]
    refused = plan(*options, "--design", "groups", "--apply", "study")
    assert (refused.status, "Nothing was applied" in refused.err) == (1, True)
    assert setup.of(studies.get(workspace, "study")) == setup.of(study)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--power", 80), '"power" must be from 0.1 to 0.999'),
        (("--budget", "nan"), '"budget" must be from'),
        (("--design", "both"), "groups or counterbalanced"),
        (("--people", 8), "at least 10 people"),
        (("--people", 400, "--comments", 20), "under two ratings each"),
        (("--most-minutes", 5), "leave no time"),
        (("--comments", 2, "--target", 1), "So few ratings"),
        (("--like", "nowhere"), "no study named"),
    ],
)
def test_a_wrong_input_is_named(plan, options, said):
    outcome = plan(*options)
    assert (outcome.status, outcome.out) == (1, "")
    assert said in outcome.err


@pytest.mark.parametrize("design", ["groups", "counterbalanced"])
def test_an_applied_plan_runs_as_planned(workspace, cli, plan, tmp_path, design):
    study_of(workspace, 36)
    (tmp_path / "gold.csv").write_text(
        "purpose,text,answer_no_context,answer_context\ngold,kind words,0,0\n"
    )
    assert cli("checks", "study", "--add", tmp_path / "gold.csv").status == 0
    done = plan(*SMALL, "--design", design, "--apply", "study", "--json").json()
    assert (done["plans"][0]["cap"], done["applied"]["cap"]) == (12, 13)
    assert done["applied"]["misfits"] == [
        f"The {design} plan has a power of only {done['plans'][0]['expected_power']:.0%}.",
        "The cap counts gold checks, so it is 13: 12 ratings and 1 check.",
    ]
    before = cli("monitor", "study", "--json").json()
    assert sum(arm["more_annotators"] for arm in before["arms"].values()) == 12
    assert before["precision"]["standard_error"] == done["plans"][0]["standard_error"]
    everyone = crowd(studies.get(workspace, "study"), 12)
    assert {each.way for each in everyone} == {"finished"}
    if design == "groups":  # The last places may be on comments that those with room have rated.
        everyone += crowd(studies.get(workspace, "study"), 1)
    assert [each.reply["rated"] for each in everyone].count(13) >= (
        11 if design == "groups" else 12
    )
    after = cli("monitor", "study", "--json").json()
    assert (after["complete"], after["precision"]["people"]) == (36, pytest.approx(12, abs=1))


def test_applying_says_what_does_not_fit(workspace, cli, plan):
    setup.change(make_study(workspace, [[0]] * 20), arms=("context",), seconds_per_comment=25)
    said = plan("--target", 3, "--apply", "study").err
    for part in (
        "has 20 comments",
        "--comments 20",
        "one arm",
        "25 seconds",
        "already has ratings",
    ):
        assert part in said
    stored = cli("setup", "study", "--json").json()
    assert (stored["design"], stored["target"]) == ("counterbalanced", 3)
    assert (len(stored["arms"]), stored["seconds_per_comment"]) == (2, 25)


def test_a_study_that_people_have_joined_keeps_its_design(workspace, cli, plan):
    study = study_of(workspace, 36)
    Person(workspace, invites.open_link(study).path).join()
    refused = plan("--design", "counterbalanced", "--apply", "study")
    assert "design cannot change" in refused.err
    assert cli("setup", "study", "--json").json()["cap"] == 0
    assert plan("--apply", "study", "--json").json()["applied"]["design"] == "groups"
    cli("setup", "study", "--state", "closed")
    said = plan("--people", 40, "--comments", 600, "--apply", "study").err
    for part in ("groups plan has a power of only 9%", "is closed", "joined with a cap of 10."):
        assert part in said
    assert "36 comments to rate" in plan("--apply", "study", shift=0.9).err
    assert "power of over 99%. " in plan("--apply", "study", shift=0.9).err


def test_a_plan_is_not_applied_over_a_change_that_it_has_not_seen(workspace):
    study, proposal = study_of(workspace, 4), planner.propose({})
    fit = applying.fit(study, proposal, proposal.best)
    setup.change(study, cap=7)
    with pytest.raises(ConflictError):
        fit.apply()


def test_set_up_warns_of_a_weak_study_by_the_plan_that_was_applied(workspace, cli, plan):
    study_of(workspace, 100)
    assert "no cap, as few as 10 people" in cli("setup", "study").err
    assert (
        "20 people, its chance of finding a shift of 0.03 is 7%"
        in cli("setup", "study", "--cap", 50).err
    )
    assert plan("--comments", 100, "--noise", 0.2, "--apply", "study", shift=0.05).status == 0
    assert cli("setup", "study").err == ""
    assert "shift of 0.05" in cli("setup", "study", "--target", 1).err
    assert cli("setup", "study", "--state", "closed").err == ""
    cli("copy", "study", "again")
    assert "shift of 0.05" in cli("setup", "again").err


def test_nothing_is_forecast_of_ratings_that_nobody_means_to_collect(workspace, cli):
    def is_forecast(name):
        is_warned = "weak" in cli("setup", name).err
        assert is_warned == bool(cli("monitor", name, "--json").json()["precision"])
        return is_warned

    imported = make_study(workspace, [[0, 2]] * 30, name="imported")
    assert not is_forecast("imported")
    invites.open_link(imported)
    assert is_forecast("imported")
    studies.set_state(imported, "closed")
    assert not is_forecast("imported")
    setup.change(study_of(workspace, 30, "one arm"), arms=("context",))
    assert not is_forecast("one arm")


def test_a_pilot_gives_what_it_can_and_the_rest_is_assumed(workspace, cli, plan):
    chance = random.Random(2)
    crowd(setup.change(study_of(workspace, 20), target=4), 8, lambda: chance.choice([0, 2]), 24)
    study_of(workspace, 4, "main")
    found = plan("--like", "study", "--apply", "main", "--severity", 0.2, "--json").json()
    sources = {name: each["source"] for name, each in found["assumptions"].items()}
    assert [sources[name] for name in ("severity", "noise", "response")] == [
        "given",
        "pilot",
        "assumed",
    ]
    assert found["assumptions"]["noise"]["value"] == pytest.approx(0.5, abs=0.05)
    assert cli("setup", "main", "--json").json()["seconds_per_comment"] == 24
    assert "had to assume the spread of people's responses." in plan("--like", "study").out
    assert "gave no input" in plan("--like", "main").out
    assert "ratings so far" in cli("monitor", "study").out


def test_the_monitors_precision_is_blind_to_the_effect(workspace, cli):
    chance = random.Random(3)
    low, other = ([[chance.randrange(2) for _ in range(5)] for _ in range(30)] for _ in "ab")
    make_study(workspace, low, other, name="none")
    make_study(workspace, low, [[code + 1 for code in codes] for codes in other], name="large")
    none, large = (cli("monitor", name, "--json").json()["precision"] for name in ("none", "large"))
    assert none["measured"] == large.pop("measured") == ["severity", "noise", "comment_shift"]
    assert none["standard_error"] == pytest.approx(large["standard_error"])
    assert set(large) == {"people", "standard_error", "margin", "shift", "power"}


def test_the_cat_data_names_nobody(cli, plan):
    cli("import", shared_file("cat/cat_small.csv"), "--study", "cat")
    found = plan("--like", "cat", "--json").json()["assumptions"]
    assert found["severity"]["pilot"] == {"value": None, "reason": "nobody is named"}
    assert (found["noise"]["source"], found["comment_shift"]["source"]) == ("pilot", "pilot")


def test_the_text_for_a_preregistration(plan, tmp_path):
    for design, own in (("groups", "one arm only"), ("counterbalanced", "first blocks")):
        size = ("--people", 40, "--comments", 600, "--design", design)
        assert plan(*size, "--preregistration", tmp_path / "plan.txt").status == 0
        text = (tmp_path / "plan.txt").read_text(encoding="utf-8")
        for part in (own, "600 comments", "40 to finish", "150 ratings", "0.160 (assumed)"):
            assert part in text
    assert "power of 84%" in text
