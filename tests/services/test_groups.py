"""The shift by groups, the conditions, and what exports and notebooks get of a study."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import cctk
from benchmarks.group_claims import Design, simulated
from cctk.services.study import access, dataset, studies
from cctk.services.study.selection import Selection, select
from cctk.services.workspace import accounts

pytestmark = pytest.mark.sqlite_only

HOSTILE = "<b>*$x$*</b>"


@pytest.fixture(scope="module")
def table():
    """Context makes replies to non-toxic parents more toxic, and no others."""
    random, rows = np.random.default_rng(0), []
    for row in range(120):
        is_calm = row % 3 > 0
        for arm in ("no_context", "context"):
            for person in random.choice(8, 4, replace=False):
                is_toxic = random.random() < (0.7 if is_calm and arm == "context" else 0.2)
                rows.append(
                    {
                        "comment_id": f"c{row}",
                        "text": "word " * (row % 7 + 1),
                        "parent": f"parent {row}",
                        "arm": arm,
                        "annotator": f"{arm}-{person}",
                        "code": 2 * is_toxic,
                        "topic": ["news", "sport", HOSTILE, ""][row % 4],
                        "votes": row // 2,
                        "person:age": "young" if person < 4 else "old",
                    }
                )
    return pd.DataFrame(rows)


@pytest.fixture
def study(table, cli, tmp_path, workspace):
    parents = table.drop_duplicates("comment_id")[["comment_id", "text", "parent"]]
    parents["codes_parent"] = [*(["[2, 3]", "[0, 0]", "[0, 1]"] * 40)[:119], ""]
    parents["annotators_parent"] = '["no_context-0", "only of parents"]'
    table.to_csv(tmp_path / "r.csv", index=False)
    parents.to_csv(tmp_path / "p.csv", index=False)
    done = cli("import", tmp_path / "r.csv", tmp_path / "p.csv", "--study", "s")
    assert done.status == 0, done.err
    return studies.get(workspace, "s")


def shift_of(rows):
    scores = (rows["code"] / 2).groupby([rows["comment_id"], rows["arm"]]).mean().unstack()
    return (scores["context"] - scores["no_context"]).mean()


def shifts(found):
    return {each["name"]: each["mean_shift"]["value"] for each in found["groups"]}


def test_each_group_has_its_own_shift_and_the_planted_one_is_claimed(study, table, cli):
    by = ["parent", "length", "parent_length", "column:topic", "column:votes", "person:age"]
    options = [f"--by={key}" for key in by]
    found = cli("switches", "s", *options, "--json").json()
    number = table["comment_id"].str[1:].astype(int)
    for name, rows in {
        "Toxic parent": number % 3 == 0,
        "Unrated parent": number == 119,
        HOSTILE: table["topic"] == HOSTILE,
        "(empty)": table["topic"] == "",
        "0 to 19": table["votes"] < 20,
        "5 to 15 characters": table["text"].str.len() <= 15,
        "young": table["person:age"] == "young",
    }.items():
        assert shifts(found)[name] == pytest.approx(shift_of(table[rows])), name
    tests = {each["by"]: each for each in found["group_tests"]}
    assert [key for key in by if tests[key]["p_holm"] < 0.05] == ["parent"]
    assert tests["parent"]["p_holm"] == pytest.approx(6 * tests["parent"]["p"])
    filtered = cli("switches", "s", "--where", "label_parent=1", "--json").json()
    assert filtered["mean_shift"] == found["groups"][1]["mean_shift"]
    assert "groups" not in filtered
    assert not filtered["warnings"]
    said = cli("switches", "s", *options).out
    assert "The shift differs by “Parent's label” (6" in said
    assert "exploratory" in said

    for key, cause in {
        "column:score_context": "regression to the mean",
        "column:switch": "regression to the mean",
        "column:nope": 'Choose from "label_parent"',
        "person:nope": 'Choose from "age"',
        "topic": "not a grouping",
    }.items():
        refused = cli("switches", "s", "--by", key)
        assert (refused.status, refused.out) == (1, "")
        assert cause in refused.err


def test_the_page_finds_a_planted_difference_and_seldom_claims_another():
    planted = simulated(Design(whole_page=True, planted=1), 5, seed=0)
    assert [claimed[:1] for claimed, _ in planted] == [["column:topic"]] * 5
    without = simulated(Design(comments=300, whole_page=True), 60, seed=0)
    assert np.mean([bool(claimed) for claimed, _ in without]) <= 0.07


def test_a_column_that_repeats_one_arm_is_never_claimed(table):
    scores = table[table["arm"] == "context"].groupby("comment_id")["code"].mean()
    copied = table.assign(percent=table["comment_id"].map(50 * scores))
    found = cctk.switches(copied, by="column:percent")
    assert "Regression to the mean" in found.to_json()["warnings"][0]
    assert "The shift differs" not in repr(found)
    assert cctk.switches(copied, where="percent>50").to_json()["warnings"]
    unanimous = table.assign(code=2 * ((table["arm"] == "context") & (table["votes"] < 30)))
    found = cctk.switches(unanimous.assign(early=table["votes"] < 30), by="column:early")
    assert "The shift differs by “early”" in repr(found)


def test_every_command_reads_conditions_alike(study, cli, tmp_path):
    conditions = ["topic=news", "topic=sport", "votes>=10", "parent~PARENT 2"]
    where = [f"--where={each}" for each in conditions]
    kept = ["c20", "c21", "c24", "c25", "c28", "c29"]
    assert cli("switches", "s", *where, "--json").json()["compared"] == len(kept)
    assert cli("agreement", "s", *where, "--json").json()["arms"]["context"]["comments"] == 6
    assert cli("copy", "s", "t", "--comments-from", "s", *where).status == 0
    assert sorted(cctk.labels("t")["comment_id"]) == kept
    assert cli("report", "s", "--out", tmp_path / "r.html", *where).status == 0
    report = (tmp_path / "r.html").read_text()
    assert "The study has 6 comments" in report
    assert "Annotators&#39; age" not in report
    assert "“topic=news”, “topic=sport”" in report
    assert "No comment meets" in cli("report", "s", "--out", "r.html", "--where=votes<0").err

    selection = Selection(minimum=2, without=("context-0",), where=tuple(conditions))
    again = Selection.from_json(json.loads(json.dumps(selection.to_json())))
    assert again == selection
    assert len(select(dataset.load(study), again).data.comments) == 6


def test_a_filter_on_one_arm_warns_wherever_the_shift_is(study, cli, open_page, tmp_path):
    where, warning = "--where=label_no_context=0", "Regression to the mean"
    printed = cli("switches", "s", where, "--by=length").out
    assert printed.count("(biased by regression to the mean)") == 2
    assert warning in printed
    as_json = cli("switches", "s", where, "--json")
    assert warning in as_json.json()["warnings"][0]
    assert warning in as_json.err
    assert warning not in cli("switches", "s", "--where=score_pooled>0.3").out
    cli("report", "s", where, "--out", tmp_path / "r.html", "--by=person:age")
    sections = (tmp_path / "r.html").read_text().split("<section")[1:4]
    assert all(warning in section for section in sections)
    assert "Annotators&#39; age" in sections[2]
    for name in ("switches", "report"):
        page = open_page(name)
        page.text_area[0].input("score_context>0.2").run()
        assert any(warning in each.value for each in page.warning)


def test_only_researchers_see_attributes(study, open_page, workspace):
    def tested(**how):
        page = open_page("switches", **{"switches_tab s": "What shifts, and for whom"}, **how)
        return set(page.dataframe[-1].value["Grouping"])

    of_comments = {"Parent's label", "Parent's length", "Length", "topic", "votes"}
    assert tested() == of_comments | {"Annotators' age"}
    assert tested(presenting=True) == of_comments
    accounts.add(workspace, "ada", "a long enough password")
    access.set_open_to_visitors(study, True)
    assert tested(local=False) == of_comments


def test_parents_survive_a_release_and_exports_import_as_nothing_new(study, cli, tmp_path):
    labels = cctk.labels("s").set_index("comment_id").filter(like="_parent")
    assert labels.loc["c0"].tolist() == [1, 1, 2, "2 3"]
    assert labels.loc["c119"].isna().tolist() == [True, True, False, False]
    cli("export", "s", "release", "--out", tmp_path / "r.zip")
    with zipfile.ZipFile(tmp_path / "r.zip") as bundle:
        parents = pd.read_parquet(bundle.open("data/parents.parquet"))
    assert len(parents) == 119
    assert parents["annotators_parent"].str.fullmatch(r'[][" ,a\d]+').all()
    assert cli("import", tmp_path / "r.zip", "--study", "again").status == 0
    one, other = (cli("switches", name, "--by=parent", "--json").json() for name in ("s", "again"))
    assert shifts(one) == pytest.approx(shifts(other))

    before = cctk.ratings("s"), cctk.labels("s")
    for kind in ("parents", "ratings"):
        cli("export", "s", kind, "--out", tmp_path / "t.csv")
        assert cli("import", tmp_path / "t.csv", "--study", "s").status == 0
    assert before[0].equals(cctk.ratings("s"))
    assert before[1].equals(cctk.labels("s"))


def test_a_studys_dataframe_gives_the_commands_numbers(study, cli, home, tmp_path):
    ratings, by = cctk.ratings("s", workspace=home), ["parent", "column:topic", "person:age"]
    found = cctk.switches(ratings, by=by)
    printed = cli("switches", "s", *(f"--by={key}" for key in by), "--json").json()
    del printed["robustness"]  # The study's flags rest on the parents' ratings too.
    assert printed.items() <= found.to_json().items()
    cli("import", tmp_path / "r.csv", "--study", "t")
    options = ["--where=votes>5", "--max-ratings=3", "--by-annotator", "--json"]
    people = cctk.agreement(cctk.ratings("t"), where="votes>5", max_ratings=3, by_annotator=True)
    assert people.to_json() == cli("agreement", "t", *options).json()
    assert HOSTILE in found.tables["The shift in each group"]["Group"].tolist()
    assert "&lt;b&gt;*&#36;x" in " ".join(found.figures["Shift by group"].layout.yaxis.ticktext)
    assert "<table" in found._repr_html_()
    assert HOSTILE not in found._repr_html_()
    fitted = cctk.switches(ratings, mixed=True, max_ratings=3)
    assert fitted.to_json()["log_odds_ratio"]["low"] > 0
    assert fitted.tables["The mixed model"]["n"][0] == 120 * 2 * 3
    assert found.up == found.to_json()["up"]
    with pytest.raises(cctk.CctkError, match="not a workspace"):
        cctk.ratings("s", workspace=home / "nowhere")


def test_ids_that_stand_in_for_texts_have_no_length(table):
    found = cctk.switches(table.drop(columns=["text", "parent"]), by="length").to_json()
    assert list(shifts(found)) == ["No text"]
    assert found["group_tests"][0]["p"] is None
