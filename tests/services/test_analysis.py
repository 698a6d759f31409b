"""Selections, lists of comments, tags, and what the findings say."""

import pytest

from cctk.errors import InputError, NotFoundError
from cctk.findings import agreement, annotators, switch_summary
from cctk.findings.document import Caution
from cctk.services.study import comment_lists, dataset, studies, switched, tags
from cctk.services.study.selection import Selection, select
from tests.factories import make_study

PLAIN = [[0, 0, 2], [0, 0, 0], [2, 2, 3], [0, 0], [0, 0, 0]]
CONTEXT = [[0, 2, 2], [2, 3, 3], [0, 0, 2], [0, 1], [2]]


@pytest.fixture
def study(workspace):
    return make_study(workspace, PLAIN, CONTEXT, texts=["a", "50% (sure", "c", "d", "ÉCOLE"])


def selected(study, **options):
    return select(dataset.load(study), Selection(**options))


def ratings(chosen):
    return [arm.ratings for arm in chosen.agreement.arms.values()]


def test_the_minimum_applies_in_each_arm_and_a_switch_needs_it_in_both(study):
    chosen = selected(study, minimum=3)
    assert ratings(chosen) == [12, 9]
    assert chosen.switches.compared == 3
    assert "c4" not in list(switched.switched(chosen)["comment_id"])


def test_choosing_annotators_relabels_and_leaves_the_other_arm_whole(study):
    assert ratings(selected(study, without=("context-0",))) == [14, 7]
    only = selected(study, only=("context-0",))
    assert ratings(only) == [14, 5]
    assert only.arms["context"].labels.tolist() == [0, 1, 0, 0, 1]


def test_switches_come_strongest_first_and_can_be_narrowed(study):
    found = switched.switched(selected(study))

    def ids(**filters):
        return list(switched.narrowed(found, **filters)["comment_id"])

    assert ids() == ["c1", "c4", "c2", "c0"]
    assert found.iloc[0][["ratings_no_context", "ratings_context"]].tolist() == ["0 0 0", "2 3 3"]
    assert ids(direction="down") == ["c2"]
    assert ids(least_shift=0.5) == ["c1", "c4", "c2"]
    assert ids(search="% (") == ["c1"]
    assert ids(search=" école ") == ["c4"]
    assert ids(search="parent 2") == ["c2"]
    assert ids(direction="down", search="école") == []


def test_the_most_disputed_comments_leave_out_those_that_agree(study):
    disputed = comment_lists.most_disputed(selected(study), "context")
    assert list(disputed["ratings"]) == ["0 2 2", "0 0 2", "0 1"]


def test_tags_are_replaced_and_only_switches_are_counted(study):
    versions = [tags.version(study)]
    for comment_id, given in (
        ("c1", ["old"]),
        ("c1", [" Own  Words", "own words", ""]),
        ("c2", ["own words"]),
        ("c3", ["not a switch"]),
    ):
        tags.replace(study, comment_id, given)
        versions.append(tags.version(study))
    found = switched.switched(selected(study))
    assert switched.tag_counts(found, tags.of(study)).to_numpy().tolist() == [["own words", 1, 1]]
    assert list(switched.with_tags(found, tags.of(study))["tags"]) == ["own words", ""] * 2
    assert len(set(versions)) == len(versions)


def test_a_refused_tag_keeps_the_earlier_ones(study):
    tags.replace(study, "c1", ["sarcasm"])
    for wrong in (["x" * 41], ["a\x00b"], map(str, range(11))):
        with pytest.raises(InputError):
            tags.replace(study, "c1", wrong)
    with pytest.raises(NotFoundError):
        tags.replace(study, "p1", ["a parent is no switch"])
    assert list(tags.of(study)["tag"]) == ["sarcasm"]


def test_tags_belong_to_their_study(study, workspace):
    other = make_study(workspace, PLAIN, CONTEXT, name="other")
    tags.replace(study, "c1", ["sarcasm"])
    assert tags.of(other).empty
    studies.delete(study)
    assert tags.of(study).empty


@pytest.mark.parametrize(("toxic", "warned"), [(24, True), (25, False)])
def test_too_few_toxic_comments_get_a_caution(workspace, toxic, warned):
    code_lists = [[2, 2]] * toxic + [[0, 0]] * 10
    chosen = selected(make_study(workspace, code_lists, code_lists))
    for blocks in (agreement.summary(chosen), switch_summary.summary(chosen.switches)):
        cautions = [block.text for block in blocks if isinstance(block, Caution)]
        assert any(f"{toxic} toxic comments" in text for text in cautions) == warned


def test_direction_is_no_finding_when_one_annotator_explains_it(workspace):
    plain, context = [[0, 2, 0]] * 30 + [[0, 0, 0]] * 9, [[2, 2, 0]] * 30 + [[0, 0, 0]] * 9
    report = selected(make_study(workspace, plain, context)).switches
    shift, count, *_ = switch_summary.summary(report)
    assert report.mcnemar_p < 0.001
    assert "no clear difference" in shift.text
    assert "They went 30 up and 0 down" in count.text


def test_annotators_can_be_numbered_instead_of_named(study):
    named, numbered = (annotators.groups(selected(study), named=n)[1] for n in (True, False))
    assert named.names == ["context-0", "context-1", "context-2"]
    assert numbered.names == ["Annotator 1", "Annotator 2", "Annotator 3"]
