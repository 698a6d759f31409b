import pytest

from cctk.services.study import studies
from tests.crowd import Person, answer
from tests.factories import make_study


@pytest.fixture(autouse=True)
def study(workspace):
    return make_study(workspace, texts=["one", "two"])


def test_a_study_from_set_up_to_approval(cli, workspace, tmp_path):
    (guidelines := tmp_path / "guidelines.txt").write_text("Be fair – always.\r\n", "utf-16")
    options = ["--target", 1, "--guidelines", guidelines, "--completion-code", "finished=FIN"]
    chosen = cli("setup", "study", *options, "--arm", "Context", "--json").json()
    assert (chosen["target"], chosen["arms"]) == (1, ["context"])
    assert chosen["guidelines"][-1] == {"version": 1, "text": "Be fair – always."}

    link = cli("invite", "study", "--open", "--json").json()["invites"][0]
    person = Person(workspace, link["path"], prolific_pid="pid").join()
    first, second = person.hand
    person.send(answer(first, 2), answer(second, state="skipped", note="unclear"))
    report = cli("monitor", "study", "--json").json()
    assert (report["complete"], report["annotators"][0]["ratings"]) == (1, 1)
    assert "1 of 2 comments" in cli("monitor", "study").out
    assert cli("monitor", "study", "--skips", "--json").json()["skips"][0]["note"] == "unclear"
    assert cli("monitor", "study", "--surplus", "--json").json() == {"surplus": []}
    assert cli("prolific", "study").out == "pid\n"
    mapping = cli("prolific", "study", "--mapping").out
    assert f"{person.name},pid," in mapping
    assert "\r" not in mapping

    for command, complete in ((["exclude"], 0), (["include"], 1), (["erase", "--yes"], 0)):
        assert cli("annotator", *command, "study", person.name).status == 0
        assert cli("monitor", "study", "--json").json()["complete"] == complete


def test_links_are_made_listed_and_revoked(cli):
    made = cli("invite", "study", "--count", 2, "--arm", "no_context", "--json").json()["invites"]
    assert len({each["path"] for each in made}) == 2
    listed = cli("links", "study", "--revoke", made[0]["id"], "--json").json()["links"]
    assert [each["status"] for each in listed] == ["revoked", "unused"]


def test_an_arm_that_is_not_used_gets_no_final_label(cli):
    cli("setup", "study", "--arm", "context")
    assert "no comment is rated yet" in cli("adjudicate", "study").out
    assert "not use" in cli("adjudicate", "study", "c0", "--level", 2, "--arm", "no_context").err


def test_checks_are_added_and_removed(cli, tmp_path):
    (path := tmp_path / "checks.csv").write_text("text,answer_context\nknown,2\n")
    [check] = cli("checks", "study", "--add", path, "--json").json()["checks"]
    assert "known" in cli("checks", "study").out
    assert cli("checks", "study", "--remove", check["id"]).status == 0
    assert cli("checks", "study", "--json").json() == {"checks": []}


def test_the_cards_language_and_file_go_into_copies_and_archives(cli, workspace, tmp_path):
    assert cli("setup", "study", "--card-language", "it", "--cap", 1).status == 1
    assert "the card is in English" in cli("setup", "study", "--language", "es").err
    assert "model-translated" in cli("setup", "study", "--card-language", "es").err
    chosen = cli("setup", "study", "--json").json()
    assert (chosen["card_language"], chosen["cap"] != 1) == ("es", True)
    cli("card-strings", "study", "--out", path := tmp_path / "es.po")
    path.write_text(path.read_text("utf-8").replace('"no lo sé"', '"dudoso"'), "utf-8")
    assert "changes 1 string" in cli("card-strings", "study", "--use", path).out

    cli("copy", "study", "copied")
    cli("export", "study", "archive", "--out", tmp_path / "study.zip")
    assert cli("import", tmp_path / "study.zip", "--study", "unpacked").status == 0
    for name in ("copied", "unpacked"):
        link = cli("invite", name, "--open", "--json").json()["invites"][0]
        terms = Person(workspace, link["path"]).welcome()["terms"]
        assert (terms["codes"][1]["name"], terms["consent"][:5]) == ("dudoso", "Leerá")


def test_a_study_is_copied_and_deleted(cli, workspace):
    assert "Comments: 1." in cli("copy", "study", "main", "--where", "text=two").err
    assert cli("delete", "study", stdin="n\n").status == 1
    assert cli("delete", "study", "--yes").status == 0
    assert [each.name for each in studies.all_studies(workspace)] == ["main"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["invite", "study", "--count", 0], "1 to 1,000"),
        (["invite", "study", "--arm", "both"], "not an arm"),
        (["invite", "study", "--open", "--arm", "context"], "one open link"),
        (["setup", "study", "--target", 0], "1 to 100"),
        (["setup", "study", "--completion-code", "done=X"], "not a way to end"),
        (["setup", "study", "--consent", "missing.txt"], "missing.txt"),
        (["setup", "study", "--consent", "approved.PDF"], "not plain text"),
        (["links", "study", "--revoke", 7], "no link 7"),
        (["annotator", "exclude", "study", "nobody"], 'no annotator "nobody"'),
    ],
)
def test_a_mistake_names_its_cause(cli, arguments, message):
    outcome = cli(*arguments)
    assert (outcome.status, outcome.out) == (1, "")
    assert message in outcome.err


def test_questions_under_the_built_in_consent_get_a_caution(cli, tmp_path):
    assert "consent" not in cli("setup", "study").err
    assert "built-in consent" in cli("setup", "study", "--questions", "demographic").err
    (own := tmp_path / "consent.txt").write_text("We store your ratings and your answers.")
    assert "built-in consent" not in cli("setup", "study", "--consent", own).err
