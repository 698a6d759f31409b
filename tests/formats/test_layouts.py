"""The layouts that ratings come in, and the contradictions that they may hold."""

import json

import pytest

from cctk.errors import InputError
from tests import threads_corpus
from tests.formats.reading import Read, saved


def codes(read):
    return read.table("ratings", "annotator", "code")


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("rater_1,Rater 2", {}),
        ("alice,bob", {}),
        ("alice,bob", {"map": (("code", "alice"), ("code", "BOB"))}),
    ],
)
def test_one_column_an_annotator(tmp_path, header, options):
    path = saved(tmp_path, f"text,{header},topic\nx,0,2,cats\nx,,3,dogs\n")
    read, (first, second) = Read(path, arm="context", **options), header.split(",")
    assert codes(read) == [(first, 0), (second, 2), (second, 3)]
    assert read.table("comments", "extra") == ['{"topic": "cats"}', '{"topic": "dogs"}']


def test_an_index_or_a_summary_is_not_an_annotator(tmp_path):
    path = saved(tmp_path, ",id,text,Max,bob,Batch,majority vote\n0,1,a,0,2,1,2\n")
    read = Read(path, arm="context")
    assert read.ratings == [("1", "context", "Max", 0), ("1", "context", "bob", 2)]
    assert 'taken for ratings: "Max", "bob".' in read.warnings


def test_annotators_columns_beside_a_rating_are_not_passed_over_in_silence(tmp_path):
    path = saved(tmp_path, "text,rater_1,rater_2,rating\na,0,2,0\nb,2,2,1\n")
    assert "were not taken for ratings" in Read(path, arm="context", scale="codes").warnings


def test_numbered_annotators_name_numbered_codes(tmp_path):
    path = saved(tmp_path, "id,text,rater_1,code_1,rater_2,code_2\n1,a,3,0,1,2\n")
    assert Read(path, arm="context").ratings == [("1", "context", "1", 2), ("1", "context", "3", 0)]


def test_ratings_as_objects_in_a_record(tmp_path):
    said = [{"id": 7, "rater": "x", "label": 2, "comment": "rude"}, {"rater": "y", "label": 0}]
    records = [{"id": 1, "body": "a", "label": 1, "ratings": said}, {"body": "b", "ratings": []}]
    read = Read(saved(tmp_path, json.dumps(records), "a.json"), arm="context")
    assert read.table("comments", "text") == ["a", "b"]
    assert read.ratings == [("1", "context", "x", 2), ("1", "context", "y", 0)]
    said[1]["label"] = 9
    read = Read(saved(tmp_path, json.dumps(records), "a.json"), arm="context")
    assert read.refusal.startswith('a.json, record 1, column "label": "9" is not a code')
    assert read.refusal.endswith("(--recode 9=CODE).")


def test_yes_and_no_are_binary(tmp_path):
    read = Read(saved(tmp_path, "id,text,rater_1,rater_2\n1,a,Yes,FALSE\n"), arm="context")
    assert [code for *_, code in read.ratings] == [2, 0]


def test_a_missing_text_column_is_one_fault(tmp_path):
    refusal = Read(saved(tmp_path, "id,said\n1,a\n2,b\n")).refusal
    assert refusal.startswith('data.csv has no column named "text". Its columns are "id", "said".')
    assert "\n" not in refusal


def test_the_corpus_under_another_scheme_names_its_own(tmp_path):
    assert "--scheme detoxis" in Read(threads_corpus.write(tmp_path / "a.csv")).warnings


def test_one_annotators_toxicity_is_a_rating_under_a_graded_scheme(tmp_path):
    path = saved(tmp_path, "id,text,rater,toxicity\n1,a,x,0\n1,a,y,1\n")
    read = Read(path, scheme="detoxis")
    assert read.ratings == [("1", "context", "x", 0), ("1", "context", "y", 1)]


def test_a_slip_does_not_hide_an_annotators_column(tmp_path):
    path = saved(tmp_path, "text,alice,bob\nx,0,0\ny,1,7\nz,2,2\n")
    assert 'row 3, column "bob": "7" is not a code' in Read(path, arm="context").refusal
    assert Read(path).offered[0].startswith("--map code=alice --map code=bob")


@pytest.mark.parametrize(
    "cell",
    [
        "[0, 2, 3]",
        "[0. 2. 3.]",
        "0 2 3",
        "0;2;3",
        "0,2,3",
        "['non-toxic', 'Toxic', 'very toxic']",
        "[0, null, 2, 3]",
    ],
)
def test_a_list_in_a_cell(tmp_path, cell):
    read = Read(saved(tmp_path, f'text,ratings\nx,"{cell}"\ny,\nz,[]\n'), arm="context")
    assert read.table("ratings", "position", "code") == [(0, 0), (1, 2), (2, 3)]
    assert len(read.comments) == 3


def test_the_cat_family_with_workers_and_parents_ratings(tmp_path):
    rows = [
        "text,parent_text,tox_codes_oc,tox_codes_ic,workers_ic,tox_codes_parent",
        'a,p,[0. 1.],"[0.5, 1]","[""w1"", 7]","[1, 0]"',
        'p,p,[0.],[1],"[""w1""]","[1, 0]"',
    ]
    read = Read(saved(tmp_path, "\n".join(rows)))
    (a, p), (parent, _) = read.table("comments", "comment_id"), read.table("comments", "parent_id")
    assert parent != p
    assert read.ratings == sorted(
        [
            *[(a, "no_context", "", 0), (a, "no_context", "", 2), (p, "no_context", "", 0)],
            *[(a, "context", "w1", 1), (a, "context", "7", 2), (p, "context", "w1", 2)],
            *[(parent, "no_context", "", 0), (parent, "no_context", "", 2)],
        ]
    )
    short = saved(tmp_path, "\n".join(rows).replace(", 7]", "]"))
    assert 'row 2, column "workers_ic": the row names 1 annotators' in Read(short).refusal


def test_the_report_says_what_each_given_level_will_mean(tmp_path):
    path = saved(tmp_path, "text,toxicity,toxicity_level\na,0,0\nb,1,1\nc,1,1\nd,1,")
    (report,) = Read(path, scheme="detoxis").files
    assert [(one["value"], one["meaning"], one["count"]) for one in report.values] == [
        ("0", "level: not toxic", 1),
        ("1", "level: mildly toxic (toxic)", 2),
        ("0", "not toxic", 1),
        ("1", "toxic", 3),
    ]


def test_zeros_and_ones_need_a_scale(tmp_path):
    path = saved(tmp_path, "text,code\nx,0\nx,1\n")
    assert "--scale binary or --scale codes" in Read(path, arm="context").refusal
    assert codes(Read(path, arm="context", scale="binary")) == [("", 0), ("", 2)]
    assert codes(Read(path, arm="context", scale="codes")) == [("", 0), ("", 1)]
    assert codes(Read(path, arm="context", recode=(("1", "very toxic"),))) == [("", 0), ("", 3)]


def test_a_label_beside_an_annotator_is_a_rating(tmp_path):
    path = saved(tmp_path, "text,worker,label\nx,a,toxic\nx,b,none\n")
    assert Read(path, arm="context").offered == ["--arm context --recode none=0"]
    assert codes(Read(path, arm="context", recode=(("none", "0"),))) == [("a", 2), ("b", 0)]


def test_halves_are_normalised(tmp_path):
    read = Read(saved(tmp_path, "text;code\nx;0\nx;0,5\nx;1\n"), arm="context")
    assert (read.files[0].scale, codes(read)) == ("normalized", [("", 0), ("", 1), ("", 2)])


def test_recoding_is_done_once_and_covers_arms_and_gaps(tmp_path):
    path = saved(tmp_path, "text,arm,code\nx,ic,1\nx,ic,0\nx,ic,−1.0\nx,ic,Skip\n")
    recode = (("1", "0"), ("0", "1"), ("-1", "2"), ("skip", ""), ("ic", "context"))
    assert codes(Read(path, recode=recode)) == [("", 0), ("", 1), ("", 2)]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"arm": "both"}, "not an arm"),
        ({"scale": "likert"}, "not a scale"),
        ({"map": (("txt", "text"),)}, "not a role"),
        ({"recode": (("4", "9"),)}, '"9" is not a code'),
        ({"recode": (("4", "2"), ("4.0", "3"))}, "two meanings"),
    ],
)
def test_a_wrong_option(options, cause):
    with pytest.raises(InputError, match=cause):
        Read(**options)


def test_two_files_one_an_arm_join_on_the_id(tmp_path):
    alone = saved(tmp_path, "id,text,rater,code\n1,x,a,0\n", "alone.csv")
    shown = saved(tmp_path, "id,parent,rater,code\n1,p,b,2\n", "shown.csv")
    read = Read(alone, shown, arm_of_file=(("alone.csv", "no_context"), ("shown.csv", "context")))
    assert read.comments == [("1", "x", "p", "")]
    assert read.ratings == [("1", "context", "b", 2), ("1", "no_context", "a", 0)]


def test_equal_texts_stay_apart(tmp_path):
    assert len(Read(saved(tmp_path, "text,parent\nx,p\nx,q\nx,p\n")).comments) == 3
    assert len(Read(saved(tmp_path, "id,text\n1,x\n2,x\n")).comments) == 2
    by_rating = saved(tmp_path, "text,parent,code\nx,p,0\nx,q,2\nx,p,3\n")
    assert len(Read(by_rating, arm="context").comments) == 2


def test_an_id_that_numbers_the_ratings_is_doubted(tmp_path):
    path = saved(tmp_path, "id,text,rater,code\n1,x,a,0\n2,x,b,2\n")
    assert Read(path, arm="context").offered[0] == "--map ignore=id --arm context"
    assert len(Read(path, arm="context", map=(("ignore", "id"),)).comments) == 1


def test_a_column_that_varies_by_rating_is_not_kept_with_the_comment(tmp_path):
    read = Read(saved(tmp_path, "id,text,code,topic,time\n1,x,0,t,9\n1,,2,,8\n"), arm="context")
    assert read.table("comments", "text", "extra") == [("x", '{"topic": "t"}')]
    assert '"time"' in read.warnings


HEAD = "id,text,arm,annotator,code\n"


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (
            f"{HEAD}1,x,context,a,0\n\n1,y,context,b,2\n",
            'row 4, column "text": the id "1" has the text "y" here, and "x" in row 2',
        ),
        (
            f"{HEAD}1,x,context,a,0\n2,y,no_context,a,2\n",
            'row 3, column "annotator": the annotator "a" is in the no_context arm here, and in '
            "the context arm in row 2",
        ),
        (
            f"{HEAD}1,x,context,a,0\n1,x,context,a,2\n",
            'row 3, column "code": the code that "a" gave the comment "1" is 2 here, '
            "and 0 in row 2",
        ),
        (f"{HEAD}1,x,context,a,2\n1,x,,b,2\n", 'row 3, column "arm": it is empty'),
        (f"{HEAD}1,x,both,a,2\n", 'row 2, column "arm": "both" is not an arm'),
        (f"{HEAD}1,x,context,a,2.5\n", '"2.5" is not a code of this study (0, 1, 2, 3)'),
        (f"{HEAD}1, ,context,a,2\n", 'row 2, column "text": the comment "1" has no text'),
        ("text,code\nx,2\n", "nothing says which arm"),
        ("text,label\nx,1\n", "nothing says which arm"),
        ("text,label_context\nx,2\n", '"2" is not a label'),
        (
            "id,text,label_context\n1,x,0\n1,x,1\n",
            'label of the comment "1" is 1 here, and 0 in row 2',
        ),
        ("text,score:m\nx,87\n", '"87" is not a score from 0 to 1'),
    ],
)
def test_a_fault_is_reported_with_its_rows(tmp_path, content, said):
    assert said in Read(saved(tmp_path, content)).refusal


def test_the_first_several_faults_are_listed(tmp_path):
    lines = Read(saved(tmp_path, "text,code\n" + "x,4\n" * 25), arm="context").refusal.splitlines()
    assert lines[0].startswith('data.csv, row 2, column "code": "4" is not a code')
    assert (len(lines), lines[-1]) == (11, "And 15 more.")


def test_a_mapped_column_must_exist(tmp_path):
    read = Read(saved(tmp_path, "text\nx\n"), map=(("parent", "agent"),))
    assert 'there is no column "agent". data.csv has "text"' in read.refusal


def annotation(by, choice, **more):
    value = {"choices": [choice]}
    result = [{"from_name": "toxicity", "to_name": "text", "type": "choices", "value": value}]
    return {"completed_by": by, "result": result, "was_cancelled": False, "lead_time": 4.2} | more


def test_label_studio(tmp_path):
    annotations = [
        annotation(10, "Toxic"),
        annotation({"id": 11, "email": "b@example.org"}, "non-toxic"),
        annotation(12, "Toxic", was_cancelled=True),
        annotation(13, "Toxic", result=[]),
    ]
    tasks = [
        {"id": 1, "data": {"text": "x", "parent": "p"}, "annotations": annotations},
        {
            "id": 2,
            "data": {"text": "y"},
            "annotations": [],
            "predictions": [annotation(0, "Toxic")],
        },
    ]
    read = Read(saved(tmp_path, json.dumps(tasks), "project.json"), arm="context")
    assert read.comments == [("1", "x", "p", ""), ("2", "y", "", "")]
    assert codes(read) == [("10", 2), ("11", 0)]
    assert (read.files[0].format, read.skipped) == ("Label Studio", {"cancelled annotations": 1})

    tasks[0]["data"]["id"], annotations[0]["result"][0]["value"]["choices"] = "c9", ["Rude"]
    path = saved(tmp_path, json.dumps(tasks[:1]), "project.json")
    assert 'task 1, column "answer.toxicity": "Rude"' in Read(path, arm="context").refusal
    assert Read(path, arm="context", recode=(("rude", "2"),)).comments[0][0] == "c9"


def test_mechanical_turk(tmp_path):
    rows = [
        "HITId,Title,WorkerId,AssignmentStatus,WorkTimeInSeconds,Input.text,Input.topic,"
        "Answer.feedback,Answer.toxicity.label,Approve,Reject",
        "H1,Rate a comment,A1,Approved,9,x,cats,,Toxic",
        "H1,Rate a comment,A2,Rejected,1,x,cats,,Toxic",
        "H1,Rate a comment,A3,Submitted,8,x,cats,,Unsure",
        "H1,Rate a comment,A4,Submitted,1,x,cats,,Toxic,,Too fast",
    ]
    read = Read(saved(tmp_path, "\n".join(rows)), arm="no_context")
    assert read.table("comments", "comment_id", "title", "extra") == [
        ("H1", "", '{"Input.topic": "cats"}')
    ]
    assert codes(read) == [("A1", 2), ("A3", 1)]
    assert (read.skipped, read.warnings) == ({"rejected assignments": 2}, "")


def lines(*records):
    return "\n".join(map(json.dumps, records))


def test_a_reddit_dump(tmp_path):
    comments = lines(
        {"id": "c", "parent_id": "t1_a", "body": "reply"},
        {"id": "a", "parent_id": "t3_a", "body": "top"},
        {"id": "d", "parent_id": "t1_a", "body": "[deleted]"},
        {"id": "e", "parent_id": "t1_d", "body": "to the deleted"},
        {"id": "f", "parent_id": "t1_gone", "body": "orphan"},
        {"id": "g", "parent_id": "t3_c", "body": "under a post that is missing"},
    )
    posts = lines({"id": "a", "title": "Title", "selftext": "post"})
    read = Read(saved(tmp_path, comments, "RC.ndjson"), saved(tmp_path, posts, "RS.ndjson"))
    assert read.comments == [
        ("c", "reply", "top", "Title"),
        ("a", "top", "post", "Title"),
        ("e", "to the deleted", "[deleted]", "Title"),
        ("f", "orphan", "", ""),
        ("g", "under a post that is missing", "", ""),
    ]
    assert 'get no parent: 2, such as "f", "g"' in read.warnings


def test_convokit_with_a_cycle_and_an_empty_root(tmp_path):
    links = {"root": None, "self": "self", "a": "b", "b": "a", "c": "a", "link": None}
    records = [
        {"id": name, "reply-to": parent, "text": name * (name != "link"), "meta": {"score": 3}}
        for name, parent in links.items()
    ]
    read = Read(saved(tmp_path, lines(*records), "utterances.jsonl"))
    assert read.table("comments", "parent_id") == ["", "", "", "", "a"]
    assert read.table("comments", "extra")[0] == '{"meta.score": "3"}'
    assert 'leads back to itself get no parent: 2, such as "a", "b"' in read.warnings
    assert read.skipped == {"thread entries with no text": 1}
