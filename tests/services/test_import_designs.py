"""Imports of the same people in both arms, attributes, withheld texts and own scales."""

import json
import zipfile

import pytest

from cctk.errors import ConflictError, InputError
from cctk.exports import writing
from cctk.formats import import_options
from cctk.schemes.scheme import load_scheme, scale_scheme
from cctk.services.annotation import erasure, invites, joining, monitor, people
from cctk.services.runs import run_queue
from cctk.services.study import dataset, studies, withheld
from cctk.services.transfer import imports, staging
from cctk.store import dataset_rows
from tests.formats.reading import saved

HEADER = "id,text,arm,annotator,code\n"
ALONE = "a,first,no_context,ann,0\na,first,no_context,bo,0\nb,second,no_context,ann,2\n"
IN_CONTEXT = "a,first,context,ann,2\na,first,context,bo,2\nb,second,context,bo,3\n"
IDS = "id,arm,annotator,code\na,context,ann,2\na,context,bo,2\nb,context,ann,0\nb,context,bo,0\n"


@pytest.fixture
def add(workspace, tmp_path):
    def add(content, **options):
        path = saved(tmp_path, content)
        return imports.import_files(workspace, "s", [path], imports.ImportOptions(**options))

    return add


def attributes(study):
    names = dataset.load(study).annotators["name"]
    with study.db.read() as tx:
        return dataset_rows.attributes(tx, study.pk).rename(index=names).to_dict()


def test_a_name_in_both_arms_is_one_person_only_when_that_is_said(workspace, add, cli):
    add(HEADER + ALONE)
    with pytest.raises(InputError, match="--same-people"):
        add(HEADER + IN_CONTEXT)
    assert add(HEADER + IN_CONTEXT, same_people=True).added["annotators"] == 0
    assert not add(HEADER + ALONE + IN_CONTEXT).changes_anything
    assert cli("switches", "s", "--json").json()["mean_shift"]["value"] == 0.5

    study = studies.get(workspace, "s")
    assert people.table(study)["arm"].tolist() == ["both", "both"]
    monitor.measure(study)
    people.set_excluded(study, "ann", True)
    assert [arm.ratings for arm in monitor.measure(study).arms.values()] == [1, 2]


def test_someone_who_rates_in_the_browser_keeps_one_arm(workspace, add):
    add("id,text\na,first\n")
    (link,) = invites.personal(studies.get(workspace, "s"), 1, "no_context")
    arrival = joining.Arrival("cookie", link.path.rpartition("/")[2], query={})
    name = joining.join(
        workspace, arrival, joining.welcome(workspace, arrival)["terms"]["versions"]
    )
    with pytest.raises(InputError, match="keeps one arm"):
        add(f"{HEADER}a,first,context,{name},2\n", same_people=True)


def test_attributes_are_archived_and_erased_with_their_person(workspace, add, cli, tmp_path):
    add(HEADER + ALONE + IN_CONTEXT, same_people=True)
    report = add("annotator,person:age\nann,30-39\nbo,60-69\nstranger,20-29\n")
    assert "row 4" in " ".join(report.warnings)
    with pytest.raises(InputError, match="30-39 in the study"):
        add("annotator,person:age\nann,40-49\n")
    study = studies.get(workspace, "s")
    writing.export(study, "archive", tmp_path / "s.zip")
    with zipfile.ZipFile(tmp_path / "s.zip") as archive:
        assert json.loads(archive.read("cctk-study.json"))["version"] == 3
    assert cli("import", tmp_path / "s.zip", "--study", "t").status == 0
    assert attributes(studies.get(workspace, "t")) == {"age": {"ann": "30-39", "bo": "60-69"}}
    assert cli("switches", "t", "--json").json() == cli("switches", "s", "--json").json()

    erasure.erase(study, "ann")
    assert attributes(study) == {"age": {"bo": "60-69"}}


def test_withheld_texts_give_statistics_and_can_be_supplied_later(workspace, add, cli, tmp_path):
    (tmp_path / "ids.csv").write_text(IDS)
    assert cli("import", tmp_path / "ids.csv", "--study", "s").status == 0
    found = cli("agreement", "s", "--json").json()["arms"]["context"]["subsets"]["all"]
    assert found["alpha_nominal"]["value"] == 1
    assert cli("report", "s", "--out", tmp_path / "report.html").status == 0
    for command in (["invite", "s"], ["train", "s", "--model", "tfidf"]):
        refused = cli(*command)
        assert (refused.status, "has only their ids" in refused.err) == (1, True)

    assert "more about 1 comment" in add("id,text\na,first\n").sentence()
    study = studies.get(workspace, "s")
    assert "no text: 1 of 2" in withheld.note(study, "Rating")
    assert run_queue.examples(study)["text"].tolist() == ["first"]
    assert monitor.measure(study).arms["context"].comments == 1
    with pytest.raises(InputError, match='"first" in the study'):
        add("id,text\na,another\n")


def test_a_scale_becomes_the_scheme_and_later_files_must_fit_it(workspace, add, cli, tmp_path):
    rows = "a,x,context,ann,{}\na,x,context,bo,{}\nb,y,context,ann,{}\nb,y,context,bo,{}\n"
    words = (("fine", "-1"), ("rude", "1"))
    add(HEADER + rows.format("fine", 0, "rude", 2), scale="-1-2", toxic_from=1, recode=words)
    study = studies.get(workspace, "s")
    assert [code.name for code in study.scheme.codes] == ["fine", "level 0", "rude", "most toxic"]
    labels = dataset.load(study).labels
    assert labels["label_context"].tolist() == [0, 1]
    assert labels["score_context"].tolist() == pytest.approx([1 / 6, 5 / 6])
    assert cli("report", "s", "--out", tmp_path / "report.html").status == 0
    assert add(f"{HEADER}a,x,context,cy,Rude\n").added["ratings"] == 1
    for other in ({"scale": "1-5", "toxic_from": 3}, {"scale": "-1-2", "toxic_from": 2}):
        with pytest.raises(ConflictError, match="one scheme for good"):
            add(f"{HEADER}a,x,context,di,1\n", **other)


@pytest.mark.parametrize("scale", [(1, 1, 1), (0, 10, 5), (5, 1, 3), (1, 5, 1), (1, 5, 6)])
def test_a_scale_needs_a_few_rising_codes_on_both_sides_of_toxic(scale):
    with pytest.raises(InputError, match="scale"):
        scale_scheme(*scale)


def test_numbers_keep_their_value_on_a_scale_unless_they_are_reordered():
    assert import_options.likely_order(["4", "1.0", "n/a", "2"]) == ["1.0", "2", "3", "4"]
    kept = import_options.scale_options(["-1", "0", "1"], "1", ["0", "1"])
    assert (kept["scale"], kept["toxic_from"], kept["recode"]) == ("-1-1", 1, ())
    turned = import_options.scale_options(["3", "2", "1"], "2", ["1", "2", "3"])
    assert (turned["scale"], turned["recode"]) == ("1-3", (("3", "1"), ("1", "3")))


def test_the_summary_foretells_what_counts_in_the_whole_study(workspace, add, cli, tmp_path):
    add(f"{HEADER}a,first,context,ann,2\na,first,context,bo,0\nb,second,context,bo,2\n")
    people.set_excluded(studies.get(workspace, "s"), "bo", True)
    more = f"{HEADER}a,first,context,cy,3\nb,second,context,cy,0\nc,third,context,bo,2\n"
    said = cli("import", saved(tmp_path, more), "--study", "s", "--dry-run").out
    assert "the study has 3 comments" in said
    assert "3 ratings by 2 people, 1.5 a comment (1 to 2). Toxic: 1 of 2 comments (50.0%)" in said
    assert [line.split()[:3] for line in said.splitlines() if "×" in line] == [
        ["1", "×", value] for value in "023"
    ]
    add(more)
    labels = dataset.load(studies.get(workspace, "s")).labels
    assert labels["ratings_context"].tolist() == [2, 1, 0]
    assert labels["label_context"].dropna().tolist() == [1, 0]


def test_a_killed_import_does_not_keep_its_name_from_a_copy(workspace, add, cli):
    add("id,text\na,first\n")
    staging.begin(workspace, "t", load_scheme(), "killed.csv", is_new=True)
    assert "no study named" in cli("delete", "t", "--yes").err
    assert cli("copy", "s", "t").status == 0
