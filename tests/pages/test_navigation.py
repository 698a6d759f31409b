"""What the sidebar lists, for whom and for which study."""

import pytest

from cctk.schemes.scheme import load_scheme
from cctk.services.study import setup
from cctk.services.study.access import Role
from cctk.ui import navigation
from cctk.ui.session import Viewer
from tests.factories import empty_study, make_study


def entries(study, role=Role.RESEARCHER):
    sections = navigation.listed(Viewer(role, None, presenting=False), study)
    return [[page.name for page in entry] for section in sections.values() for entry in section]


def names(study, role=Role.RESEARCHER):
    return {name for entry in entries(study, role) for name in entry}


def test_a_two_arm_study_reaches_its_pages_from_a_short_sidebar(workspace):
    study = make_study(workspace)
    assert len(entries(study)) <= 15
    assert names(study) == set(navigation.BY_NAME) - {"features"}


def test_without_a_study_only_what_needs_none_is_listed():
    listed = ["home", "planner", "import_data", "access", "paradox", "leaderboard"]
    assert entries(None) == [[name] for name in listed]


def test_a_one_arm_study_with_features(workspace):
    study = empty_study(workspace, "graded", load_scheme("detoxis"))
    assert names(study) == set(navigation.BY_NAME) - {"switches", "needs_context"}


@pytest.mark.parametrize(("no_context", "is_listed"), [([[0]], True), ([[None]], False)])
def test_switches_stay_listed_while_a_closed_arm_has_ratings(workspace, no_context, is_listed):
    study = setup.change(make_study(workspace, no_context, [[2]]), arms=("context",))
    assert ("switches" in names(study)) == is_listed


def test_visitors_keep_their_pages(workspace):
    theirs = {"home", "dataset", "agreement", "switches", "paradox", "results", "demo"}
    assert {page.name for page in navigation.PAGES if page.for_visitors} == theirs | {"features"}
    assert names(make_study(workspace), Role.VISITOR) == theirs
