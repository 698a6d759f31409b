"""The Planner page, and what Set-up and the Monitor say of a study's power."""

from cctk.services.study import setup, studies
from tests.factories import make_study


def words(page):
    return " ".join(each.proto.body for each in page.get("html"))


def fill(page, label, value):
    return next(each for each in page.number_input if each.label == label).set_value(value).run()


def test_a_plan_is_made_without_a_study_and_applied_to_one(workspace, open_page):
    page = fill(open_page("planner"), "Smallest shift that matters", 0.1)
    assert "to find a shift of 0.1," in words(page)
    assert "The smallest shift that matters is 0.1," in page.code[0].value
    assert "cannot keep to 2" in fill(page, "Budget", 2.0).warning[0].value
    fill(page, "Budget", None)

    make_study(workspace, texts=[f"comment {n}" for n in range(60)], name="*mine*")
    assert "leave the study weak" in open_page("study_setup").warning[0].value
    assert "to find a shift of 0.1," in words(page.run())
    assert "The study has 60 comments" in page.info[0].value
    assert not page.checkbox[0].check().run().info
    assert "over the budget" in fill(page, "Budget", 2.0).info[-1].value
    fill(page, "Budget", None)
    next(each for each in page.button if "Apply" in each.label).click().run()
    chosen = setup.of(studies.get(workspace, "*mine*"))
    assert (chosen.design, chosen.planned["shift"]) == ("counterbalanced", 0.1)
    assert f"each give {chosen.cap} ratings" in words(page)
    assert not open_page("study_setup").warning
    assert "should measure the shift to within ±0.0" in words(open_page("monitor"))


def test_a_wrong_size_leaves_the_fields_in_view(open_page):
    page = fill(open_page("planner"), "People", 6)
    assert "at least 10 people" in page.error[0].value
    assert not fill(page, "People", 60).error
