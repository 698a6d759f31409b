"""Columns that no role names, and that change what the ratings beside them mean."""

import pytest

from tests.formats.reading import Read, saved


def rated(folder, header, first, second):
    rows = [f"1,Hello there,ann,{first},0", f"1,Hello there,bo,{second},2"]
    rows += [f"2,You fool,ann,{first},3", f"2,You fool,bo,{second},3"]
    return saved(folder, "\n".join([f"id,text,annotator,{header},rating", *rows]))


@pytest.mark.parametrize("arm", [None, "context"])
@pytest.mark.parametrize(
    "column", [("condition", "with", "without"), ("saw_parent", "True", "False"), ("context", 1, 0)]
)
def test_a_column_of_both_arms_is_asked_about(tmp_path, column, arm):
    read = Read(rated(tmp_path, *column), arm=arm)
    assert read.changes is None
    assert read.follow().ratings == [
        ("1", "context", "ann", 0),
        ("1", "no_context", "bo", 2),
        ("2", "context", "ann", 3),
        ("2", "no_context", "bo", 3),
    ]


def test_an_answer_about_context_is_no_arm(tmp_path):
    assert len(Read(rated(tmp_path, "needs_context", "yes", "no"), arm="context").ratings) == 4


def test_rejected_assignments_do_not_count_in_results_that_were_cut_down(tmp_path):
    read = Read(rated(tmp_path, "AssignmentStatus", "Approved", "Rejected"), arm="context")
    assert [rating[2] for rating in read.ratings] == ["ann", "ann"]
    assert read.skipped == {"rejected assignments": 2}


def test_another_status_of_rejected_is_pointed_out(tmp_path):
    read = Read(rated(tmp_path, "status", "approved", "rejected"), arm="context")
    assert len(read.ratings) == 4
    assert '"status" calls rejected, discarded or draft are read like any other: 2' in read.warnings


@pytest.mark.parametrize("arm", [None, "context"])
@pytest.mark.parametrize(
    "headers",
    ["with_context,without_context", "ann_context,bo_context,cy_no_context,di_no_context"],
)
def test_headers_that_name_both_arms_are_not_annotators_of_one(tmp_path, headers, arm):
    each = len(headers.split(",")) // 2
    codes = [(0, 0), (2, 2), (3, 3), (0, 0), (2, 0), (0, 0)]
    rows = [
        f"{at},Comment number {at}" + f",{shown}" * each + f",{alone}" * each
        for at, (shown, alone) in enumerate(codes)
    ]
    read = Read(saved(tmp_path, "\n".join([f"id,text,{headers}", *rows])), arm=arm)
    assert read.changes is None
    fifth = [(arm, code) for id, arm, _, code in read.follow().ratings if id == "4"]
    assert fifth == [("context", 2)] * each + [("no_context", 0)] * each


@pytest.mark.parametrize("answers", [("acceptable", "yes", "no"), ("not_toxic", 1, 0)])
def test_yes_to_a_harmless_question_is_not_taken_for_toxic(tmp_path, answers):
    header, yes, no = answers
    path = saved(tmp_path, f"id,text,annotator,{header}\n1,Hello,ann,{yes}\n2,You fool,ann,{no}")
    read = Read(path, arm="context", map=(("code", header),))
    assert read.changes is None
    assert [code for *_, code in read.follow(0).ratings] == [0, 2]
    assert [code for *_, code in read.follow(1).ratings] == [2, 0]
