"""Questions before and after the rating: asking, storing, changing, and who sees the answers."""

import io
import re
import zipfile
from dataclasses import replace

import pandas as pd
import pytest

from cctk.errors import ConflictError, InputError
from cctk.exports import prepared, release, report, writing
from cctk.findings import balance
from cctk.services.annotation import erasure, languages, people, questionnaire_files
from cctk.services.study import access, dataset, export_tables, questionnaire, studies
from cctk.services.study.questionnaire import DECLINED, Question
from cctk.services.transfer import copying, imports
from cctk.services.workspace import accounts
from cctk.worker.runner import run_here
from tests.services.annotation.test_erasure import holders

FAITH = Question("faith", "Your faith?", "one", ("None", "Zoroastrian"))
SITES = Question("sites", "Where do you read?", "several", ("News", "Forums", "Chats"))
AGE = Question("age", "Your age?", "number", low=18, high=120)
HARD = Question("hard", "How hard was it?", "scale", ("Easy", "Hard"), 1, 5, "after")
REMARKS = Question("remarks", "Any remarks?", "text", when="after")
ALL = [FAITH, SITES, AGE, HARD, REMARKS]
PID, OTHER_PID, STRANGER = (f"{n}f3a9c1e7b2d4a6f8e0c1b3d" for n in (5, 6, 7))


def fresh(study):
    return studies.get_by_pk(study.workspace, study.pk)


def tell(person, *pairs):
    person.send(questionnaire={question.seal: value for question, value in pairs})


def due(person):
    return [each["text"] for each in person.reply.get("questions", ())]


def answers(study):
    table = questionnaire.attributes(fresh(study))
    return [row.dropna().to_dict() for _, row in table.iterrows()]


@pytest.fixture
def study(new_study):
    made = new_study(target=30, completion_codes={"finished": "C0DE"})
    questionnaire.save(made, ALL)
    return fresh(made)


def test_each_kind_is_asked_at_its_time_and_stored_once(study, join, cli):
    person = join(study, PROLIFIC_PID=PID)
    assert due(person) == [FAITH.text, SITES.text, AGE.text]
    tell(person, (FAITH, None), (SITES, [2, 0]), (AGE, 37.5))
    assert due(person) == []
    person.finish()
    assert due(person) == [HARD.text, REMARKS.text]
    assert (person.reply["ending"]["code"], people.to_approve(study)) == ("C0DE", [PID])
    tell(person, (HARD, 5), (FAITH, 1))
    assert f"completion code: {person.name}." in cli("prolific", "study").err
    tell(person, (HARD, 1), (REMARKS, " =1+1 <b>\0 "))
    assert "completion code" not in cli("prolific", "study").err
    assert (due(person), person.way, people.to_approve(study)) == ([], "finished", [PID])
    said = {"faith": DECLINED, "sites": "News; Chats", "age": "37.5", "hard": "5"}
    assert answers(study) == [said | {"remarks": "=1+1 <b>"}]


@pytest.mark.sqlite_only
def test_the_demographic_set_is_shown_translated_and_stored_in_english(study, join):
    questionnaire.save(study, questionnaire_files.DEMOGRAPHIC)
    person = join(languages.choose(study, "es"))
    gender = person.reply["questions"][1]
    person.send(questionnaire={gender["seal"]: gender["choices"].index("Mujer")})
    assert answers(study) == [{"gender": "Woman"}]


@pytest.mark.sqlite_only
def test_an_answer_that_does_not_fit_is_asked_again(study, join):
    person = join(study)
    for wrong in (-1, 500, True, "", "x" * 1001, [], [[0]], [3], {}, float("nan")):
        tell(person, *((question, wrong) for question in ALL))
    tell(person, (FAITH, [0]), (AGE, "30"), (HARD, 2.5))
    assert (answers(study), len(due(person))) == ([], 3)
    tell(person, (AGE, 100))
    assert answers(study) == [{"age": "100"}]


def test_who_is_not_asked(study, join):
    person = join(study)
    person.send(stop=True)
    assert due(person) == []
    person.finish()
    studies.set_state(study, "closed")
    person.send()
    assert (person.way, due(person)) == ("finished", [])


def test_an_answer_never_lands_on_another_wording(study, join):
    person, turned = join(study), replace(FAITH, choices=FAITH.choices[::-1])
    questionnaire.save(study, [turned])
    tell(person, (FAITH, 0))
    assert (answers(study), due(person)) == ([], [FAITH.text])
    tell(person, (turned, 0))
    with pytest.raises(InputError, match="has 1 answer"):
        questionnaire.save(study, [FAITH])
    with pytest.raises(ConflictError):
        questionnaire.save(study, [], seen=questionnaire.version(study))
    assert "kept with their answers: faith" in questionnaire.save(study, [AGE])
    with pytest.raises(InputError, match="faith_2"):
        questionnaire.save(study, [FAITH])
    assert questionnaire.retired(fresh(study)) == [turned]
    tell(late := join(study), (turned, 1))
    assert (due(late), answers(study)) == ([AGE.text], [{"faith": c} for c in turned.choices])
    questionnaire.save(study, [turned])
    assert questionnaire.retired(fresh(study)) == []


def test_answers_travel_in_an_archive_and_go_with_their_person(workspace, study, join, tmp_path):
    person, before = join(study), dataset.version(study)
    tell(person, (REMARKS, "I live on Quince Lane"), (AGE, 87.31))
    assert dataset.version(study) != before
    writing.export(study, "archive", tmp_path / "s.zip")
    imports.import_files(workspace, "again", [tmp_path / "s.zip"])
    again = studies.get(workspace, "again")
    assert (questionnaire.asked(again), answers(again)) == (ALL, answers(study))
    copy, _ = copying.copy(study, "copy", copying.Sample(study))
    assert (questionnaire.asked(copy), answers(copy)) == (ALL, [])
    workspace.keep_backup("before-restore")
    assert holders(workspace.home, "Quince")
    for each in (study, again):
        erasure.erase(each, person.name)
    assert holders(workspace.home, "Quince", "87.31") == []


@pytest.mark.parametrize("fault", [{"kind": "poem"}, {"choices": []}, {"kind": "scale"}, {"x": 1}])
def test_an_archives_questions_are_checked(fault):
    stored = vars(FAITH) | {"choices": list(FAITH.choices)}
    questionnaire.check_stored({questionnaire.SECTION: {"asked": [stored]}})
    with pytest.raises((InputError, ValueError)):
        questionnaire.check_stored({questionnaire.SECTION: {"asked": [stored | fault]}})


@pytest.mark.sqlite_only
def test_a_file_of_questions(cli, study, tmp_path):
    path = tmp_path / "questions.csv"
    questionnaire_files.table(ALL).to_csv(path, sep=";", index=False)
    assert questionnaire_files.read(path) == ALL
    path.write_text("Name,Type,Question,Options\nAge group,One choice,Age?,a|b|Prefer not to say\n")
    (asked,) = cli("setup", "study", "--questions", path, "--json").json()["questions"]
    assert (asked["name"], asked["choices"], asked["when"]) == ("age_group", ["a", "b"], "before")
    for rows, cause in {
        "a,one,A?,x,,": 'row 2: The question "a" needs 2',
        "": "1 to 50 questions",
        "a,poem,A?,,,": "not a kind",
        "a,scale,A?,x;y;z,1,5": "Label its two ends",
        "a,scale,A?,,0,100": "over 11 points",
        "a,number,A?,,1.000,": "not a whole number",
        "a,text,A?,,,\nA,text,B?,,,": "Two questions",
    }.items():
        path.write_text(f"name,kind,text,choices,low,high\n{rows}\n")
        assert cause in cli("setup", "study", "--questions", path, "--cap", 7).err
    kept = cli("setup", "study", "--json").json()
    assert (kept["cap"], kept["questions"]) == (0, [asked])
    for word, size in (("demographic", 4), ("none", 0)):
        assert len(cli("setup", "study", "--questions", word, "--json").json()["questions"]) == size


EXPORT = f"""\
Submission id,Participant id,Status,Started at,Time taken,Completion code,Total approvals,Age,\
Ethnicity simplified,Student status,Token
{"a" * 24},{PID},APPROVED,2024-10-25T12:27:09Z,1150,C0DE,389,34,Mixed,DATA_EXPIRED,{"d" * 24}
{"b" * 24},{OTHER_PID},RETURNED,2024-10-25T12:27:09Z,,,12,CONSENT_REVOKED,CONSENT_REVOKED,No,
{"c" * 24},{STRANGER},TIMED-OUT,2024-10-25T12:27:09Z,,,7,61,Other,Yes,
"""


def test_prolifics_export_joins_by_id(workspace, cli, study, join, tmp_path):
    for pid in (PID, OTHER_PID):
        join(study, PROLIFIC_PID=pid).finish()
    path = tmp_path / "prolific_export.csv"
    path.write_text(EXPORT)
    found = imports.import_files(workspace, "study", [path])
    assert answers(study) == [{"prolific_age": "34", "prolific_ethnicity_simplified": "Mixed"}]
    assert "row 3" in found.warnings[0]
    assert "left out: 1" in found.warnings[1]
    assert not any(secret in repr(found) for secret in (PID, STRANGER, "Mixed"))
    assert not imports.import_files(workspace, "study", [path]).changes_anything
    with pytest.raises(InputError, match="imported attribute"):
        questionnaire.save(study, [replace(AGE, name="prolific_age")])
    path.write_text(f"annotator,person:age\n{PID},34\n")
    with pytest.raises(InputError, match="is a question"):
        imports.import_files(workspace, "study", [path])
    path.write_text(f"PROLIFIC_PID,SESSION_ID,party\n{PID},s1,left\n{OTHER_PID},s2,right\n")
    assert "--map annotator=PROLIFIC_PID" in cli("import", path, "--study", "study").err
    cli("import", path, "--study=study", "--map=annotator=PROLIFIC_PID", "--map=person:party=party")
    assert answers(study)[1] == {"party": "right"}


@pytest.fixture
def answered(study, join):
    """Six people an arm. Faith goes with the arm, and age does not."""
    for n in range(12):
        person = join(study, arm=("no_context", "context")[n % 2])
        tell(person, (FAITH, n % 2), (SITES, [n % 3]), (AGE, 20 + n if n else None))
        person.finish()
        tell(person, (REMARKS, "Quince"))
    return study


@pytest.mark.sqlite_only
def test_balance(answered, cli):
    found = cli("monitor", "study", "--balance", "--json").json()
    lines = {(line["attribute"], line["answer"]): line for line in found["balance"]}
    assert lines["faith", "None"]["count"] == {"no_context": 6, "context": 0}
    assert lines["faith", "None"]["p"] == pytest.approx(2 / 924)
    assert lines["age", "mean"]["n"] == {"no_context": 5, "context": 6}
    assert (lines["age", "mean"]["difference"]["value"], lines["sites", "News"]["p"]) == (0, 1)
    text = cli("monitor", "study", "--balance").out
    assert "They differ in faith by" in text
    assert "free text is not compared" in text
    assert "Quince" not in text
    assert "free text" in cli("switches", "study", "--by", "person:remarks").err
    assert "Forums" in cli("switches", "study", "--by", "person:sites").out
    data = dataset.load(answered)
    alone = data.without(data.annotators.index[data.annotators["arm"] == "context"])
    assert "no two groups" in balance.measure(alone).reason


@pytest.mark.sqlite_only
def test_two_blocks_come_before_the_last_questions_and_orders_are_compared(new_study, join):
    study = new_study(12, target=9, cap=4, design="counterbalanced")
    questionnaire.save(study, [FAITH, HARD])
    for n, arm in enumerate(["no_context", "context", "context", "context"]):
        person = join(study, arm)
        tell(person, (FAITH, int(arm == "context")))
        assert ("interlude" in person.rate_block().reply, due(person)) == (True, [])
        if n < 3:
            person.finish()
            assert due(person) == [HARD.text]
    found = balance.measure(dataset.load(fresh(study)))
    assert (found.groups, found.people) == (["No context first", "Context first"], [1, 2])
    assert [line.values for line in found.lines] == [[1, 0], [0, 2]]


@pytest.mark.sqlite_only
def test_no_page_shows_a_visitor_an_answer(answered, workspace, open_page):
    def shown(name, **options):
        page = open_page(name, **options, **{"balance study": True})
        tables = [table.value.to_csv() for table in page.dataframe]
        return " ".join([*tables, *(str(getattr(node, "proto", "")) for node in page.main)])

    assert "Zoroastrian" in shown("monitor")
    accounts.add(workspace, "ada", "a long enough password")
    access.set_open_to_visitors(answered, True)
    for name in ("monitor", "dataset", "agreement", "switches"):
        assert not re.search("Zoroastrian|faith|Quince", shown(name, local=False))


@pytest.mark.sqlite_only
def test_answers_are_published_only_by_choice(answered, cli, tmp_path):
    def released(*names):
        release.write(answered, file := io.BytesIO(), names)
        with zipfile.ZipFile(file) as bundle:
            read = {name: bundle.read(name) for name in bundle.namelist()}
        tables = {n: pd.read_parquet(io.BytesIO(b)) for n, b in read.items() if "parquet" in n}
        return tables, read["README.md"].decode() + "".join(t.to_csv() for t in tables.values())

    assert "Zoroastrian" not in released()[1] + report.html(answered, named=True)
    own = export_tables.annotators(dataset.load(answered))
    assert own["person:remarks"].tolist() == ["Quince"] * 12
    tables, text = released("faith", "age")
    chosen = tables["data/annotators.parquet"].set_index("annotator")
    arms = tables["data/ratings.parquet"].groupby("annotator")["arm"].first()
    assert ((chosen["person:faith"] == "Zoroastrian") == (arms == "context")).all()
    assert chosen.value_counts().tolist() == [6, 6]
    assert "faith was asked as: Your faith?" in text
    assert "Forums" not in text
    out = tmp_path / "release.zip"
    assert "free text" in cli("export", "study", "release", "--out", out, "--attribute=remarks").err
    assert not out.exists()
    assert cli("export", "study", "release", "--out", out, "--attribute=age").status == 0
    assert cli("import", out, "--study", "published").status == 0


@pytest.mark.sqlite_only
def test_a_release_with_answers_is_offered_only_while_they_are_chosen(answered, open_page):
    page = open_page("export_data").radio[0].set_value("release").run()
    assert page.multiselect[0].options == ["faith", "sites", "age"]
    page.multiselect[0].select("faith").run().button[0].click().run()
    job, _ = prepared.latest(answered, "release", "study-release.zip", attributes=["faith"])
    run_here(answered.workspace, [job.pk], lambda job: None)
    job, _ = prepared.latest(answered, "release", "study-release.zip", attributes=["faith"])
    with zipfile.ZipFile(prepared.path_of(job)) as bundle:
        assert "data/annotators.parquet" in bundle.namelist()
    assert page.run().get("download_button")
    assert not page.multiselect[0].unselect("faith").run().get("download_button")
