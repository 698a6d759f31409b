"""What speaks against a reading, what is offered instead, and the layouts that options choose."""

import pandas as pd
import pytest

import cctk
from cctk.formats.readings import search
from tests.formats.reading import Read, saved


def read(folder, content, **options):
    return Read(saved(folder, content), **{"arm": "context"} | options)


def codes(read):
    return read.table("ratings", "annotator", "code")


@pytest.mark.parametrize(
    ("content", "doubt", "first"),
    [
        ("comment,message\nok,Mind the gate now.\n", "could each hold", "--map text=message"),
        ("text,context\nx,Mind the gate now.\n", "could hold the parents", "--map parent=context"),
        (
            "text,uid,rudeness\nx,a,0\nx,b,0\ny,a,2\ny,b,3\n",
            "its comments repeat",
            "--map annotator=uid --map code=rudeness",
        ),
        (
            "text,user,label\nx,a,0\nx,b,1\ny,a,1\ny,b,1\n",
            "its comments repeat",
            "--map annotator=user --map code=label --arm context --scale binary",
        ),
        (
            "text,v0,v2\nx,3,0\ny,1,2\nz,0,3\n",
            "as counts of votes do",
            "--map count:0=v0 --map count:2=v2",
        ),
        (
            "text,p,annotators\nx,0.25,4\ny,0.4,5\n",
            "no header names the ratings",
            "--map share=p --map raters=annotators",
        ),
        (
            "text,n_toxic,n_raters\nx,0,4\ny,3,5\n",
            "no header names the ratings",
            "--map count:toxic=n_toxic --map raters=n_raters",
        ),
        (
            "Rude? [Mind the gate.],Rude? [You old fool.],Comment\n0,2,Good fun\n0,3,\n",
            "or be the headers",
            "--people-in-rows --arm",
        ),
        (
            "text,hate_G1,annotator_G1,hate_G2,annotator_G2\nx,0,A,0,B\ny,2,C,2,A\n",
            "no header names the ratings",
            "--map code=hate_G1 --map code=hate_G2 --map annotator=annotator_G1",
        ),
        ("text,toxic,threat\nx,0,0\ny,1,0\n", "name different things", "--map label=toxic"),
        (
            "text,toxic,obscene,threat\n" + "a,0,0,0\nb,1,1,0\nc,0,0,0\nd,1,0,1\n"
            "e,0,0,0\nf,1,1,0\ng,0,0,0\nh,0,0,0\n",
            "name different things",
            "--map label=toxic",
        ),
        ("text,user,rating\nx,1,0\nx,2,2\ny,1,2\ny,2,3\n", "who gave", "--map annotator=user"),
        ("text,juez,rating\nx,a,0\nx,b,2\ny,a,2\ny,b,3\n", "who gave", "--map annotator=juez"),
        (
            "text,rating_1,user_1,rating_2,user_2\nx,0,A,0,B\ny,2,C,2,A\n",
            "who gave",
            "--map annotator=user_1 --map annotator=user_2",
        ),
        (
            "text,label,a1,a2\nx,0,0,0\ny,1,2,3\n",
            "no header names the ratings",
            "--map code=a1 --map code=a2 --arm",
        ),
        (
            "text,label,a1,a2\nx,NOT,NOT,NOT\ny,OFF,OFF,NOT\n",
            "no header names the ratings",
            "--map code=a1 --map code=a2 --map extra=label",
        ),
        (
            "text,ann,bo,gpt4\nx,0,0,0\ny,2,3,2\n",
            "may be a model's output",
            "--map code=ann --map code=bo --arm",
        ),
        (
            "text,Hate (1),Hate (2),Hate rating (2)\nx,YES,NO,5\ny,NO,NO,1\n",
            "no header names the ratings",
            "--map code=Hate (1) --map code=Hate (2) --arm",
        ),
        (
            "text,a,b,c,agg\nx,0,0,2,0\ny,0,2,2,2\nz,2,0,2,2\n",
            '"agg" is always what most of the others say',
            "--map code=a --map code=b --map code=c --arm",
        ),
        ("text,a,b\nx,0,2\ny,2,3\nz,3,0\nw,1,2\n", "no better than chance", "--map code=a"),
        ("text,rating\nx,1\nx,2\nx,3\n", "never 0", "--arm context --scale 1-3 --toxic-from 3"),
        (
            "text,rating\nx,1\nx,5\nx,4\nx,99\n",
            "a scale of their own",
            "--arm context --scale 1-5 --toxic-from 4 --recode 99=",
        ),
        (
            "text,rating\nx,1\nx,0\nx,-1\nx,-3\n",
            "a scale of their own",
            "--arm context --scale 0-4 --toxic-from 2 --recode 1=0 --recode 0=1 --recode -1=2",
        ),
        (
            'text,rating\nx,"Yes, very rude"\nx,Not rude\nx,A bit rude\n',
            "is not a code",
            "--arm context --scale 0-2 --toxic-from 1 --recode Not rude=0 --recode A bit rude=1",
        ),
        (
            "text,rating\nx,3 - Lots\nx,1 - Zilch\n",
            "is not a code",
            "--arm context --scale 1-3 --toxic-from 3 --recode 1 - Zilch=1",
        ),
        (
            "text,label\nx,OFF\ny,NOT\n",
            "a label is 0 or 1",
            "--map label=label --arm context --recode NOT=0",
        ),
        (
            "text,cond,rater,code\nx,with context,a,0\nx,without context,b,2\n",
            "could be the arms",
            "--map arm=cond --recode with context=context",
        ),
        (
            "Mind the gate now.,0\nYou are a fool.,1\nThanks for the seeds.,0\n",
            "no header",
            "--no-header --map text=1 --map label=2",
        ),
    ],
)
def test_a_doubt_and_its_best_reading(tmp_path, monkeypatch, content, doubt, first):
    monkeypatch.setattr(search, "_MOST_READINGS", 1)  # Only the first is followed.
    refused = read(tmp_path, content)
    assert doubt in refused.refusal
    assert refused.offered[0].startswith(first)
    assert refused.follow().changes


def test_every_reading_runs_and_none_makes_two_values_one(tmp_path):
    refused = Read(saved(tmp_path, "text,rating\nx,1\nx,2\nx,3\nx,4\nx,5\n"))
    assert len(refused.readings) > 3
    for position in range(len(refused.readings)):
        assert len(set(refused.follow(position).table("ratings", "code"))) == 5


def test_another_scale_is_not_recoded_into_ours(tmp_path):
    refusal = read(tmp_path, "text,rating\nx,1\nx,4\nx,5\n", scale="codes").refusal
    assert "--toxic-from" in refusal
    assert "--recode" not in refusal


@pytest.mark.parametrize("answers", [("neither", "offensive", "hate"), ("fine", "mild", "toxic")])
def test_degrees_in_words_are_not_recoded_into_ours(tmp_path, answers):
    offered = read(tmp_path, "text,rating\n" + "".join(f"x,{word}\n" for word in answers)).offered
    assert offered
    assert all("--toxic-from" in options for options in offered)


@pytest.mark.parametrize(
    "content",
    [
        "text,rating\nx,0\nx,2\n",
        "text,rater_1,rater_2\nx,0,2\ny,2,3\nz,3,0\n",
        "text,rater_1,rater_1_note,rater_2,rater_2_note\nx,0,hm,2,odd\n",
        "text,user,rating\nx,a,0\nx,a,2\ny,b,2\ny,b,3\n",
        "text,question,rating\nx,Why?,0\nx,Why?,2\ny,How?,2\ny,How?,3\n",
        "text,label,insult,threat\nx,0,0,0\ny,1,1,1\n",
        "text,forum\nx,cats\ny,cats\nz,dogs\n",
    ],
)
def test_a_clear_file_raises_no_doubt(tmp_path, content):
    assert read(tmp_path, content).changes


def test_slots_may_be_read_as_people_where_their_names_clash(tmp_path):
    refused = read(
        tmp_path, "text,hate_G1,annotator_G1,hate_G2,annotator_G2\nx,0,A,2,A\ny,2,C,3,A\n"
    )
    assert "must be corrected first" in refused.readings[0].says
    assert "Each column counts as one person" in refused.readings[1].says
    assert len(refused.follow(1).ratings) == 4


def test_rows_that_answer_another_question_are_left_out(tmp_path):
    refused = read(tmp_path, "text,rater,question,rating\nx,a,irony,3\nx,b,toxic=?,2\n")
    assert "names several questions" in refused.refusal
    assert codes(chosen := refused.follow()) == [("b", 2)]
    assert list(chosen.skipped.values()) == [1]


def test_two_people_are_offered_without_a_column_of_noise(tmp_path):
    rows = zip("002032011220", "002032010200", "031301203312", strict=True)
    content = "".join(f"c{at},{','.join(row)}\n" for at, row in enumerate(rows))
    refused = read(tmp_path, f"text,ann,bo,difficulty\n{content}")
    assert refused.offered[0] == "--map code=ann --map code=bo --arm context"
    assert 'Not taken for one: "difficulty"' in refused.readings[0].says


def test_a_lone_column_of_unknown_words_is_not_passed_over(tmp_path):
    path = saved(tmp_path, "text,Urteil\nx,ruhig\ny,ruhig\nz,gemein\n")
    assert 'not taken for ratings: "Urteil"' in Read(path).warnings
    offered = Read(path, arm="context").offered
    assert "--map label=Urteil --arm context --recode ruhig=0 --recode gemein=1" in offered[:3]


def test_a_wrong_cell_does_not_hide_the_best_reading(tmp_path):
    refused = read(tmp_path, "text,rater,rating\nx,a,1\nx,b,5\ny,a,4\ny,a,2\n")
    assert refused.offered == ["--arm context --scale 1-5 --toxic-from 4"]
    assert "must be corrected first: data.csv, row 5" in refused.readings[0].says


def test_counts_and_shares(tmp_path):
    counted = read(tmp_path, "text,count:0,count:very toxic\nx,2,1\ny,,\n")
    assert counted.table("ratings", "position", "code") == [(0, 0), (1, 0), (2, 3)]
    assert len(counted.comments) == 2
    shared = read(tmp_path, "text,share,raters\nx,0.33,3\ny,50%,2\n")
    assert [code for _, code in codes(shared)] == [0, 0, 2, 0, 2]


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("text,count:0,count:2\nx,1.5,1\n", '"1.5" is not a number of people'),
        ("text,rater,count:0,count:2\nx,a,1,1\n", "one annotator has several votes"),
        ("text,count:0,count:2\nx,15000000,15000000\n", "which is the limit"),
        ("text,share,raters\nx,0.5,3\n", "no whole number of the raters"),
        ("text,share,raters\nx,0.5,\n", "a share and no raters"),
        ("text,share,raters\nx,5,5\n", "not a share from 0 to 1"),
        ("text,code,person:age\nx,0,31\n", "each row must name one"),
    ],
)
def test_a_wrong_count_share_or_attribute(tmp_path, content, fault):
    assert fault in read(tmp_path, content).refusal


@pytest.mark.parametrize(
    ("role", "votes", "fault"),
    [
        ("count:toxic", "4", "must be from 0 to the number of raters"),
        ("count:toxic", "", "must be from 0 to the number of raters"),
        ("count:0", "1", "the count who said toxic"),
    ],
)
def test_wrong_votes_beside_a_total(tmp_path, role, votes, fault):
    refused = read(tmp_path, f"text,k,n\nx,{votes},3\n", map=((role, "k"), ("raters", "n")))
    assert fault in refused.refusal


def test_people_in_rows_with_ids_for_headers(tmp_path):
    comments = saved(tmp_path, "id,text\nc1,x\nc2,y\n", "comments.csv")
    answers = saved(tmp_path, "name,age,c1,c2\nann,31,0,2\nbo,45,,3\n", "answers.csv")
    assert Read(comments, answers, arm="context").follow().ratings == [
        ("c1", "context", "ann", 0),
        ("c2", "context", "ann", 2),
        ("c2", "context", "bo", 3),
    ]
    aged = Read(comments, answers, arm="context", people_in_rows=True, map=(("person:age", "age"),))
    assert aged.table("attributes", "annotator", "value") == [
        ("answers row 2", "31"),
        ("answers row 3", "45"),
    ]


def test_annotators_attributes_in_a_file_of_their_own(tmp_path):
    ratings = saved(tmp_path, "text,rater,code\nx,a,0\nx,b,2\n")
    people = saved(tmp_path, "user_id,age,region\na,31,north\nb,NA,south\n", "people.csv")
    found = Read(ratings, people, arm="context").follow()
    assert sorted(found.table("attributes", "annotator", "name", "value")) == [
        ("a", "age", "31"),
        ("a", "region", "north"),
        ("b", "region", "south"),
    ]


def test_two_files_that_use_one_header_for_two_things(tmp_path):
    comments = saved(tmp_path, "id,comment\n1,Mind the gate.\n2,You fool.\n", "comments.csv")
    ratings = saved(tmp_path, "comment,rater,code\n1,a,0\n2,a,2\n", "ratings.csv")
    refused = Read(comments, ratings, arm="context")
    assert refused.offered[0] == "--map comment_id=ratings.csv:comment --arm context"
    assert refused.follow().ratings == [("1", "context", "a", 0), ("2", "context", "a", 2)]


def test_two_people_who_always_agree_are_not_taken_for_one(tmp_path):
    sheets = [saved(tmp_path, "id,text,rating\n1,x,2\n", f"{name}.csv") for name in ("ann", "bo")]
    assert codes(Read(*sheets, arm="context").follow()) == [("ann", 2), ("bo", 2)]


def test_files_with_an_unknown_column_of_zeros_and_ones_are_asked_about(tmp_path):
    sheets = [saved(tmp_path, f"text,Urteil\nx,0\ny,1\nz,{n}\n", f"p{n}.csv") for n in (0, 1)]
    offered = Read(*sheets, arm="context").offered
    assert offered[0] == "--annotator-from-file --map code=Urteil --arm context --scale binary"


@pytest.mark.parametrize(
    "content",
    [
        "text,toxic,unsure,fine\nx,0,0,3\ny,3,0,0\nz,0,1,2\n",
        "text,toxicity,rater_count\nx,0.8,10\ny,0.25,4\n",
        "text,toxic,threat\nx,0,0\ny,1,0\nz,0,0\n",
    ],
)
def test_ratings_are_not_dropped_for_want_of_an_arm(tmp_path, content):
    assert "--arm" in Read(saved(tmp_path, content)).offered[0]


def test_comments_with_a_column_or_two_need_no_option(tmp_path):
    assert Read(saved(tmp_path, "text,toxicity,pinned\nx,0.3,0\ny,0.9,1\nz,0.1,0\n")).changes


def test_peoples_ids_are_not_kept_with_a_comment(tmp_path):
    found = read(tmp_path, "text,code,PROLIFIC_PID,topic\nx,0,5f3a,cats\n")
    assert found.table("comments", "extra") == ['{"topic": "cats"}']
    assert '"PROLIFIC_PID"' in found.warnings


def test_a_dataframes_readings_are_arguments():
    frame = pd.DataFrame({"id": [1, 1, 2, 2], "rating": [1, 2, 5, 4]})
    with pytest.raises(cctk.CctkError, match="arm='context', scale='1-5', toxic_from=4"):
        cctk.agreement(frame, arm="context")
    report = cctk.agreement(frame, arm="context", scale="1-5", toxic_from=4).to_json()
    alpha = report["arms"]["context"]["subsets"]["all"]["alpha_interval"]["value"]
    assert alpha == pytest.approx(0.85)
