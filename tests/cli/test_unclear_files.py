"""Files that are easily misread: each is right at once, or by the first reading that is offered."""

import json

import krippendorff
import pandas as pd
import pytest

from cctk.formats.readings import search
from cctk.services.study import studies
from tests.factories import shared_file
from tests.formats.reading import saved

ARM = ["--arm", "context"]
BINARY = [*ARM, "--scale", "binary"]
ARGILLA = ["--map", "code=tox.responses", "--map", "annotator=tox.responses.users"]

# α is nominal and on raw codes, so 2 and 3 differ.
CASES = [
    ("mturk_radio.csv", ARM, {"labels": [0, 1]}),
    ("ls_two_questions.json", ARM, {"labels": [0, 1]}),
    ("prodigy.jsonl", ARM, {"labels": [0, 1, 0], "alpha": 1}),
    ("likert_1_to_5.csv", ARM, {"labels": [0, 1, 0], "alpha": 0.1429}),
    ("likert_1_to_3.csv", ARM, {"labels": [0, 1, 0], "alpha": 0.3333}),
    ("vote_counts.csv", ARM, {"labels": [0, 1, 0], "alpha": 0.6522}),
    ("one_hot.csv", ARM, {"comments": 2, "ratings": 4, "annotators": 2, "alpha": 1}),
    ("aspects.csv", BINARY, {"ratings": 0, "labels": [0, 1, 0]}),
    ("upvotes.csv", ARM, {"comments": 3, "ratings": 0}),
    ("majority_short.csv", ARM, {"ratings": 9, "alpha": 0.1111}),
    ("lewidi_2023.json", BINARY, {"ratings": 9, "annotators": 4, "alpha": 0.6}),
    ("long_unknown_headers.csv", ARM, {"comments": 3, "ratings": 9, "alpha": 0.36}),
    ("join_comments.csv join_ratings.csv", ARM, {"comments": 3, "ratings": 6}),
    ("mturk_many_per_hit.csv", [*ARM, "--map", "text=Input.text1"], {"comments": 2, "ratings": 4}),
    ("argilla_status.jsonl", [*ARM, *ARGILLA], {"ratings": 4, "alpha": 1}),
    ("context_column.jsonl", [], {"comments": 2, "parents": 2}),
    ("two_texts.csv", [], {"first text": "Thanks for the seed list."}),
    ("sheet_ann.csv sheet_bo.csv", ARM, {"ratings": 6, "alpha": 0.4444}),
    ("ls_own_install_ann.csv ls_own_install_bo.csv", ARM, {"ratings": 6, "alpha": 0.4444}),
    ("forms.csv", ARM, {"ratings": 9, "alpha": 0.36}),
    ("within_subject.csv", [], {"annotators": 2, "shift": 1}),
    ("fraction_and_count.csv", ARM, {"ratings": 19, "scores": [0, 0.8, 0.2]}),
    ("hatexplain_shape.json", ARM, {"ratings": 9, "alpha": 0.4286}),
    ("ratings_by_name_listed.json", ARM, {"ratings": 6, "alpha": 0.4444}),
    ("ids_only.csv", ARM, {"comments": 2, "ratings": 4, "alpha": 0}),
]


@pytest.mark.parametrize(("names", "options", "right"), CASES, ids=[case[0] for case in CASES])
def test_it_is_right_in_two_tries(cli, workspace, tmp_path, monkeypatch, names, options, right):
    monkeypatch.setattr(search, "_MOST_READINGS", 1)  # Only the first is followed.
    start = ["import", *(shared_file(f"../files/{name}") for name in names.split())]
    start += ["--study", "s", "--json"]
    outcome = cli(*start, *options)
    if outcome.status:
        assert studies.all_studies(workspace) == []
        outcome = cli(*start, *json.loads(outcome.out)["readings"][0]["options"])
    added = outcome.json()["added"]

    def exported(what):
        assert cli("export", "s", what, "--out", tmp_path / "out.csv").status == 0
        return pd.read_csv(tmp_path / "out.csv")

    def alpha():
        ratings = exported("ratings")
        counts = pd.crosstab(ratings["comment_id"], ratings["code"]).to_numpy()
        return krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")

    figures = {
        "labels": lambda: exported("labels")["label_context"].tolist(),
        "scores": lambda: exported("labels")["score_context"].tolist(),
        "first text": lambda: exported("labels")["text"][0],
        "shift": lambda: cli("switches", "s", "--json").json()["mean_shift"]["value"],
        "alpha": alpha,
    }
    for name, value in right.items():
        found = figures[name]() if name in figures else added[name]
        assert found == (value if name == "first text" else pytest.approx(value, abs=1e-4)), name


@pytest.mark.parametrize(
    ("name", "cause"),
    [("headerless_ragged.tsv", "seems to have no header"), ("mac_roman.csv", "--encoding")],
)
def test_the_refusal_names_the_cause(cli, name, cause):
    outcome = cli("import", shared_file(f"../files/{name}"), "--study", "s", *ARM)
    assert outcome.status == 1
    assert cause in outcome.err


def test_a_refusal_lists_whole_readings_and_an_import_says_what_it_means(cli, tmp_path):
    path = saved(tmp_path, "text,rater,rating\nx,a,1\nx,b,2\ny,a,5\ny,b,4\n")
    start = ["import", path, "--study", "s"]
    refusal = cli(*start, *ARM, "--language", "es")
    assert (refusal.status, refusal.out) == (1, "")
    assert "1. The scale is 1 to 5, and toxic from 4 up.\n" in refusal.err
    assert "--arm context --scale 1-5 --toxic-from 4 --language es\n" in refusal.err

    document = json.loads(cli(*start, "--json").out)
    assert set(document) == {"error", "readings"}
    assert set(document["readings"][0]) == {"says", "options"}
    done = cli(*start, *document["readings"][0]["options"])
    assert done.status == 0
    assert [line.split() for line in done.out.splitlines() if "×" in line][-1] == [
        *["1", "×", "5", "most", "toxic", "(toxic)"]
    ]

    again = cli(
        "import", saved(tmp_path, "text,rater,rating\nz,a,6\nz,b,7\n"), "--study", "s", *ARM
    )
    assert "import it into a new study" in again.err
    assert "--recode" not in again.err


def test_a_sheet_that_gains_people_counts_nobody_twice(cli, tmp_path):
    start = ["--study", "s", *ARM, "--json"]
    first = saved(tmp_path, "id,text,alice\n1,x,0\n2,y,2\n")
    assert cli("import", first, *start, "--map", "code=alice").json()["added"]["annotators"] == 1
    later = saved(tmp_path, "id,text,alice,bob\n1,x,0,0\n2,y,2,3\n")
    added = cli("import", later, *start).json()["added"]
    assert (added["ratings"], added["annotators"]) == (2, 1)


def test_a_second_persons_sheet_may_come_later(cli, tmp_path):
    start = ["--study", "s", *ARM, "--json"]
    assert cli("import", saved(tmp_path, "id,text,rating\n1,x,0\n", "ann.csv"), *start).status == 0
    second = saved(tmp_path, "id,text,rating\n1,x,2\n", "bo.csv")
    (reading,) = json.loads(cli("import", second, *start).out)["readings"]
    assert cli("import", second, *start, *reading["options"]).json()["added"]["ratings"] == 1


def test_a_later_file_meets_the_recoding_of_an_earlier_one(cli, workspace, tmp_path):
    def run(name, codes, *options):
        rows = "".join(f"{name}{at},text {name}{at},ana,{code}\n" for at, code in enumerate(codes))
        (tmp_path / name).write_text(f"comment_id,text,annotator,code\n{rows}")
        return cli("import", tmp_path / name, "--study", "s", "--arm", "context", *options)

    turned = [word for old in range(1, 5) for word in ("--recode", f"{old}={4 - old}")]
    assert run("a.csv", [1, 2, 3, 4], "--scale", "0-3", "--toxic-from", "2", *turned).status == 0
    for doubtful in ([4, 1, 2], [3, 1, 2]):
        first_reading = run("b.csv", doubtful).err.split("\n1. ")[1].splitlines()
        assert "recoded as before" in first_reading[0]
        assert first_reading[1].endswith(" ".join(turned))
    assert "as before" not in run("typo.csv", [0, 1, 2, 3, 0, 0, 4]).err
    for taken in (run("skips.csv", [3, 3, "skip"], "--recode", "skip="), run("c.csv", [3, 3])):
        assert (taken.status, 'It read "3" as 1.' in taken.err) == (0, True)
    assert "earlier import" not in run("d.csv", [3, 3], "--scale", "codes").err
    assert "earlier import" not in run("e.csv", [2, 2]).err
    assert run("b.csv", [4, 1, 2], *turned).status == 0
    cli("export", "s", "ratings", "--out", tmp_path / "all.csv")
    again = cli("import", tmp_path / "all.csv", "--study", "s")
    assert (again.status, "earlier import" in again.err) == (0, False)
