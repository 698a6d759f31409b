"""Each tool's export, in the shape that its documentation or its source gives."""

import json

import pandas as pd
import pytest

from cctk.errors import InputError
from tests.formats.reading import saved
from tests.formats.tables import lines, ratings, rows, sheet_of, sheets_of, zipped


def batch(tmp_path, *assignments, **options):
    usual = {"HITId": "H", "WorkerId": "W", "AssignmentStatus": "Approved"}
    table = pd.DataFrame([usual | assignment for assignment in assignments])
    return sheet_of(saved(tmp_path, table.to_csv(index=False)), **options)


def form(**answers):
    return {"Answer.taskAnswers": json.dumps([answers])}


@pytest.mark.parametrize(
    "answer",
    [
        lambda toxic: {"Answer.tone.fine": not toxic, "Answer.tone.toxic": toxic},
        lambda toxic: form(tone={"fine": not toxic, "toxic": toxic}, feedback="Nice task"),
    ],
    ids=["columns", "taskAnswers"],
)
def test_a_radio_group_is_one_answer(tmp_path, answer):
    sheet = batch(tmp_path, {"Input.text": "a"} | answer(False), {"Input.text": "b"} | answer(True))
    assert ratings(sheet) == [("a", "W", "fine"), ("b", "W", "toxic")]


def test_check_boxes_and_other_questions_are_all_handed_on(tmp_path):
    sheet = batch(tmp_path, {"Input.text": "a"} | form(kind={"rude": True, "lie": True}, sure=3))
    assert sheet.questions == ["Answer.kind.rude", "Answer.kind.lie", "Answer.sure"]
    assert "code" not in sheet.roles.values()
    with pytest.raises(InputError, match=r'row 2, column "Answer\.taskAnswers"'):
        batch(tmp_path, {"Input.text": "a", "Answer.taskAnswers": "[{"})


def test_an_answer_that_is_named_as_the_rating(tmp_path):
    sheet = batch(tmp_path, {"Input.text": "a", "Answer.sure": 3, "Answer.rating": 2})
    assert (ratings(sheet), sheet.questions) == ([("a", "W", "2")], [])
    assert 'other questions: "Answer.sure"' in sheet.warnings[0]


def test_several_comments_in_a_hit(tmp_path):
    shown = {"Input.id": "hit", "Input.text_1": "a", "Input.text_2": "b", "Input.text_3": ""}
    said = form(q1={"0": True, "2": False}, q2={"0": False, "2": True}, q3={"0": True, "2": False})
    sheet = batch(tmp_path, shown | said, shown | said | {"AssignmentStatus": "Rejected"})
    assert ratings(sheet) == [("a", "W", "0"), ("b", "W", "2")]
    assert "comment_id" not in sheet.roles.values()
    assert sheet.aliases["Input.text_1"] == "Input.text"
    assert sheet.skipped == {"rejected assignments": 1}
    assert "up to 3 comments" in sheet.warnings[0]


def test_numbered_inputs_that_are_not_several_comments(tmp_path):
    shown = {"Input.text1": "a", "Input.text2": "b"}
    pair = (("parent", "Input.text1"), ("text", "Input.text2"))
    sheet = batch(tmp_path, shown | {"Answer.q1": 0, "Answer.q2": 2}, mapping=pair)
    assert (len(sheet.cells), sheet.questions) == (1, ["Answer.q1", "Answer.q2"])
    sheet = batch(tmp_path, shown | {"Input.comment": "c", "Answer.q1": 0, "Answer.q2": 2})
    assert (len(sheet.cells), sheet.questions) == (1, ["Answer.q1", "Answer.q2"])
    sheet = batch(tmp_path, shown | {"Answer.first": 0, "Answer.last": 2}, mapping=pair[1:])
    assert 'only one of "Input.text1", "Input.text2"' in sheet.warnings[0]


def test_label_studio_with_two_questions_reviews_and_drafts(tmp_path):
    def annotation(by, *toxicity, **more):
        result = [
            {"type": "rating", "from_name": "rating", "value": {"rating": 4}},
            {"type": "choices", "from_name": "toxicity", "value": {"choices": toxicity}},
        ]
        return {"completed_by": by, "result": result} | more

    reviews = [{"accepted": True, "created_at": "2"}, {"accepted": False, "created_at": "1"}]
    annotations = [
        annotation(1, "Toxic", reviews=reviews),
        annotation(2, "Toxic", reviews=reviews[1:]),
        annotation(3, "Toxic", last_action="rejected"),
        annotation(4, "Unsure", "Toxic"),
    ]
    task = {"id": 1, "data": {"text": "a"}, "annotations": annotations, "drafts": [annotation(5)]}
    sheet = sheet_of(saved(tmp_path, json.dumps([task]), "a.json"))
    assert sheet.questions == ["answer.rating", "answer.toxicity"]
    assert ratings(sheet, "answer.toxicity") == [("a", "1", "Toxic"), ("a", "4", "Toxic + Unsure")]
    assert sheet.skipped == {"rejected annotations": 2, "drafts": 1}


def prodigy(tmp_path, *tasks):
    usual = {"text": "a", "_input_hash": 1, "_task_hash": 2, "_session_id": "set-ann"}
    return sheet_of(saved(tmp_path, lines(*(usual | task for task in tasks)), "a.jsonl"))


def test_prodigys_label_is_the_question(tmp_path):
    tasks = [{"label": "SAFE", "answer": answer} for answer in ("accept", "reject", "ignore")]
    sheet = prodigy(tmp_path, *tasks)
    assert ratings(sheet) == [("a", "set-ann", "SAFE"), ("a", "set-ann", "not SAFE")]
    assert sheet.skipped == {"ignored tasks": 1}
    more = [{"label": label, "answer": "accept"} for label in ("Safe", "RUDE")]
    sheet = prodigy(tmp_path, *tasks, *more)
    assert sheet.questions == ["answer.SAFE", "answer.RUDE"]


def test_prodigys_choices_are_read_by_their_words(tmp_path):
    options = [{"id": 1, "text": "Toxic"}, {"id": 2, "text": "Non-toxic"}]
    tasks = [{"options": options, "accept": [1], "answer": said} for said in ("accept", "reject")]
    sheet = prodigy(tmp_path, *tasks)
    assert ratings(sheet) == [("a", "set-ann", "Toxic")]
    assert sheet.skipped == {"rejected tasks": 1}


USERS, STATUSES = ["u1", "u2", "u3"], ["submitted", "discarded", "draft"]
RESPONSES = [
    {"value": "toxic", "user_id": user, "status": status}
    for user, status in zip(USERS, STATUSES, strict=True)
]
FLAT = {
    "id": "r",
    "text": "a",
    "tox.responses": ["toxic"] * 3,
    "tox.responses.users": USERS,
    "tox.responses.status": STATUSES,
    "tox.suggestion": "non-toxic",
}


@pytest.mark.parametrize(
    ("name", "record"),
    [
        ("a.jsonl", FLAT),
        ("a.parquet", FLAT),
        ("a.csv", FLAT),
        ("a.jsonl", {"id": "r", "fields": {"text": "a"}, "responses": {"tox": RESPONSES}}),
        ("a.parquet", {"external_id": "r", "text": "a", "tox": RESPONSES, "tox-suggestion": "x"}),
    ],
)
def test_argilla_counts_only_submitted_responses(tmp_path, name, record):
    saved(tmp_path, lines(record), "a.jsonl")
    pd.DataFrame([record]).to_parquet(tmp_path / "a.parquet")
    pd.DataFrame([record]).to_csv(tmp_path / "a.csv", index=False)
    sheet = sheet_of(tmp_path / name)
    assert ratings(sheet) == [("a", "u1", "toxic")]
    assert sheet.skipped == {"discarded responses": 1, "draft responses": 1}
    assert "comment_id" in sheet.roles.values()


def test_argilla_with_two_questions_and_no_status(tmp_path):
    responses = {
        "tox": [{"value": 2, "user_id": "u1"}, {"value": 0, "user_id": "u2"}],
        "sure": [{"value": 5, "user_id": "u2"}],
    }
    record = {"id": "r", "fields": {"text": "a"}, "responses": responses}
    sheet = sheet_of(saved(tmp_path, json.dumps([record]), "a.json"))
    assert rows(sheet, "user", *sheet.questions) == [("u1", "2", ""), ("u2", "0", "5")]
    assert "does not say which responses were discarded" in sheet.warnings[0]


def test_toloka(tmp_path):
    table = [
        "INPUT:text OUTPUT:tone GOLDEN:tone ASSIGNMENT:worker_id ASSIGNMENT:status ACCEPT:verdict",
        "a bad  w1 APPROVED ",
        "a ok  w2 SUBMITTED ",
        "     ",
        "a ok  w3 REJECTED ",
        "a ok  w4 SUBMITTED -",
        "a   w5 EXPIRED ",
        "b ok ok w1 APPROVED ",
    ]
    sheet = sheet_of(saved(tmp_path, "\n".join(table).replace(" ", "\t"), "a.tsv"))
    assert ratings(sheet) == [("a", "w1", "bad"), ("a", "w2", "ok")]
    left_out = {"rejected tasks": 2, "tasks that were not submitted": 1, "control tasks": 1}
    assert sheet.skipped == left_out


def potato_records(key, *answers, **more):
    return lines(
        *(
            {"instance_id": "i", "user_id": f"u{n}", **more, key: {"tone": answer}}
            for n, answer in enumerate(answers, start=1)
        )
    )


@pytest.mark.parametrize(
    ("name", "content", "answers"),
    [
        (
            "a.jsonl",
            potato_records("label_annotations", {"rude": "1"}, {"fine": "2"}, displayed_text="a"),
            ["rude", "fine"],
        ),
        (
            "a.csv",
            "user,instance_id,displayed_text,tone:::scale_10,tone:::scale_2\n"
            "u1,i,a,0,\nu2,i,a,,2\nu2,consent.html,Agree?,,2\n",
            ["10", "2"],
        ),
        ("a.jsonl", potato_records("labels", {"rude": "rude"}, {"ok": "ok"}), ["rude", "ok"]),
        ("a.csv", "instance_id,user_id,tone.1,tone.4\ni,u1,,4\ni,u2,1,\n", ["4", "1"]),
        ("a.csv", "instance_id,user_id,tone.slider\ni,u1,3\ni,u2,3\n", ["3", "3"]),
    ],
)
def test_potato(tmp_path, name, content, answers):
    sheet = sheet_of(saved(tmp_path, content, name))
    column = {role: column for column, role in sheet.roles.items()}
    found = rows(sheet, column["comment_id"], column["annotator"], column["code"])
    assert found == [("i", "u1", answers[0]), ("i", "u2", answers[1])]


def test_each_row_of_potatos_grid_is_a_question(tmp_path):
    content = potato_records("labels", {"rude": "Very", "funny": "No"})
    sheet = sheet_of(saved(tmp_path, content, "a.jsonl"))
    assert sheet.questions == ["labels.tone.rude", "labels.tone.funny"]


@pytest.mark.parametrize(
    ("ending", "write"),
    [
        ("jsonl", lambda said: lines({"id": 1, "text": "a", "label": said, "Comments": []})),
        ("csv", lambda said: f"id,text,label,Comments\n1,a,{'#'.join(said)},\n"),
    ],
)
def test_doccano_names_each_table_after_its_annotator(tmp_path, ending, write):
    members = {f"{who}.{ending}": write(said) for who, said in [("ann", ["toxic"]), ("bo.b", [])]}
    sheets = sheets_of(zipped(tmp_path / "export.zip", members))
    assert [rows(sheet, "member", "label") for sheet in sheets] == [
        [("ann", "toxic")],
        [("bo.b", "")],
    ]
    assert ratings(sheets[0]) == [("a", "ann", "toxic")]
    shared = sheet_of(zipped(tmp_path / "export.zip", {f"all.{ending}": write(["toxic"])}))
    assert (shared.format, shared.roles["label"]) == ("doccano", "label")


def test_qualtrics(tmp_path):
    ids = [json.dumps({"ImportId": name}) for name in ("status", "finished", "QID1", "QID2")]
    table = [
        ["Response Type", "Finished", "How toxic? - Go away.", "How toxic? - Thanks."],
        ids,
        ["IP Address", "True", "2", "0"],
        ["Survey Preview", "True", "3", "3"],
        ["IP Address", "False", "1", ""],
    ]
    content = pd.DataFrame(table, columns=["Status", "Finished", "Q1", "Q2"]).to_csv(index=False)
    sheet = sheet_of(saved(tmp_path, content))
    assert rows(sheet, "How toxic? - Go away.", "How toxic? - Thanks.") == [("2", "0")]
    assert sheet.skipped == {"previews, tests and spam": 1, "unfinished responses": 1}


def test_lewidi(tmp_path):
    record = {"annotators": "A1,A2", "annotations": "1,0", "hard_label": "0"}
    dialogue = json.dumps({"agent": "Hello", "user": "Go away"})
    sheet = sheet_of(saved(tmp_path, json.dumps({"7": record | {"text": dialogue}}), "a.json"))
    assert sheet.roles == {"annotations": "code", "annotators": "annotator"}
    assert rows(sheet, "id", "text.user", *sheet.roles) == [
        ("7", "Go away", '["1", "0"]', '["A1", "A2"]')
    ]


def test_a_reddit_dump_with_no_ending(tmp_path):
    comments = [
        {
            "id": f"c{n}",
            "parent_id": "t3_p",
            "body": "&gt; you &amp; I\n&amp;gt;",
            "media_metadata": {f"image{n}": {"e": "Image", "s": {"x": 1}}},
        }
        for n in range(3000)
    ]
    sheet = sheet_of(saved(tmp_path, lines(*comments), "RC_2024-01"))
    assert list(sheet.cells) == ["id", "parent_id", "body", "media_metadata"]
    assert set(sheet.cells["body"]) == {"> you & I\n&gt;"}
    not_reddits = saved(tmp_path, lines({"body": "&gt;"}), "a.json")
    assert rows(sheet_of(not_reddits)) == [("&gt;",)]


@pytest.mark.parametrize("given", ["folder", "zip", "files"])
def test_convokit_takes_its_titles_from_the_conversations(tmp_path, given):
    members = {
        "utterances.jsonl": lines(
            {"id": "a", "conversation_id": "a", "reply-to": None, "text": "x"},
            {"id": "b", "conversation_id": "gone", "reply-to": "gone", "text": "y"},
            {"id": "c", "conversation_id": "old", "reply-to": "old", "text": "z"},
        ),
        "conversations.json": json.dumps(
            {"a": {"meta": {"title": "Seeds"}, "vectors": []}, "old": {"page_title": "Talk"}}
        ),
        "speakers.json": "{}",
    }
    paths = {
        "files": [saved(tmp_path, content, name) for name, content in members.items()],
        "folder": [tmp_path],
        "zip": [zipped(tmp_path / "a.zip", {f"corpus/{k}": v for k, v in members.items()})],
    }
    (sheet,) = [sheet for path in paths[given] for sheet in sheets_of(path)]
    assert rows(sheet, "text", "title") == [("x", "Seeds"), ("y", ""), ("z", "Talk")]
