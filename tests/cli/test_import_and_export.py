import pytest

from cctk.services.study import studies
from tests.formats.reading import saved

RATINGS = "item,said,who,grade\n1,x,a,-1\n1,x,b,ok\n"
OPTIONS = [
    *["--study", "s", "--arm", "context", "--recode", "-1=2", "--recode", "ok=0"],
    *["--map", "comment_id=item", "--map", "text=said"],
    *["--map", "annotator=who", "--map", "code=grade"],
]


def test_a_dry_run_an_import_and_an_export(cli, workspace, tmp_path):
    path = saved(tmp_path, RATINGS)
    dry = cli("import", path, *OPTIONS, "--dry-run")
    assert "data.csv: CSV, UTF-8, 2 rows, scale codes" in dry.out
    assert "-1 | ok" in dry.out
    assert 'Would add 1 comment, 2 ratings and 2 annotators to the new study "s".' in dry.out
    assert studies.all_studies(workspace) == []

    assert cli("import", path, *OPTIONS, "--json").json()["added"]["ratings"] == 2
    assert "Skipped ratings that are there already: 2." in cli("import", path, *OPTIONS).out
    assert "Wrote 2 rows" in cli("export", "s", "ratings", "--out", tmp_path / "out.csv").err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv", "--study", "s"], "missing.csv does not exist"),
        (["data.csv", "--study", "s"], "--map text=COLUMN"),
        (["data.csv", "--study", "s", "--map", "text"], "--map takes ROLE=COLUMN"),
        (["data.csv", *OPTIONS, "--scheme", "none"], "not a scheme"),
        (["data.csv", *OPTIONS, "--study", " "], "A study's name"),
        (["data.csv", "missing.csv", *OPTIONS], "Nothing was imported"),
    ],
)
def test_a_wrong_import_names_the_cause(cli, workspace, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(saved(tmp_path, RATINGS).parent)
    outcome = cli("import", *arguments)
    assert (outcome.status, outcome.out) == (1, "")
    assert cause in outcome.err
    assert studies.all_studies(workspace) == []


def test_a_wrong_export_names_the_cause(cli, tmp_path):
    cli("import", saved(tmp_path, RATINGS), *OPTIONS)
    for kind, name, cause in [
        ("scores", "a.csv", "Use one of comments"),
        ("labels", "a.pdf", "End it in one of .csv"),
        ("labels", "nowhere/a.csv", "a folder that exists"),
        ("archive", "a.csv", "is a ZIP file"),
    ]:
        assert cause in cli("export", "s", kind, "--out", tmp_path / name).err
