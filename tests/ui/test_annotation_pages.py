import pytest

from cctk.services.annotation import checks, documents, invites, people
from cctk.services.study import questionnaire, setup, studies
from tests.crowd import Person
from tests.factories import make_study


@pytest.fixture
def study(workspace):
    return make_study(workspace, texts=["one", "two"])


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def press(page, label):
    return labelled(page.button, label).click().run()


def said(page):
    return " ".join(element.proto.body for element in page.get("html"))


@pytest.mark.parametrize("name", ["study_setup", "invite", "monitor"])
def test_without_a_study_a_page_says_what_to_do(open_page, name):
    assert "no study yet" in open_page(name).info[0].value


def test_set_up_saves_settings_terms_and_checks(open_page, study):
    page = open_page("study_setup")
    labelled(page.number_input, "Cap").set_value(40)
    press(page.tabs[0], "Save")
    labelled(page.text_area, "Guidelines").set_value("Ours.")
    press(page.tabs[1], "Save")
    labelled(page.text_input, "Or copy").set_value("c1")
    page.pills[1].set_value([2])
    press(page, "Add the check")
    press(page, "Pause")
    study = studies.get(study.workspace, "study")
    assert (study.state, setup.of(study).cap) == ("paused", 40)
    assert documents.current(study, "guidelines").text == "Ours."
    assert [(c.text, c.answers) for c in checks.all_checks(study)] == [("two", {"context": [2]})]


def test_set_up_copies_and_deletes(open_page, study):
    page = open_page("study_setup")
    labelled(page.text_input, "Name of the new").set_value("main")
    press(page, "Make the study")
    assert "nothing was deleted" in press(page, "Delete the study").error[0].value
    labelled(page.text_input, "Type the study").set_value("main")
    press(page, "Delete the study")
    assert [each.name for each in studies.all_studies(study.workspace)] == ["study"]


def test_the_monitor_excludes_and_hides_annotators(open_page, study):
    assert "Nobody has joined" in open_page("monitor").info[0].value
    person = Person(study.workspace, invites.open_link(study).path).join()
    person.finish()
    page = open_page("monitor")
    assert "2 of 10 ratings" in said(page)
    page.selectbox[0].select(person.name).run()
    assert "2 of 10 ratings" not in said(press(page, "Exclude"))
    assert people.table(study)["status"].tolist() == ["excluded"]
    assert not open_page("monitor", presenting=True).dataframe


def test_set_up_chooses_the_cards_language(open_page, study):
    page = open_page("study_setup")
    labelled(page.selectbox, "Annotators read").set_value("el")
    press(page.tabs[2], "Save")
    assert "The card speaks Greek" in page.tabs[2].markdown[0].value
    assert "speaker check them" in page.tabs[2].warning[0].value


def test_the_language_and_the_whole_thread_are_saved(workspace, open_page):
    make_study(workspace, name="threads", texts=["one"])
    page = open_page("study_setup")
    next(box for box in page.text_input if box.label.startswith("Language")).set_value("pt-BR")
    next(box for box in page.radio if box.label == "The context arm sees").set_value(True)
    next(button for button in page.button if button.label == "Save").click().run()
    saved = studies.get(workspace, "threads")
    assert (saved.language, setup.of(saved).whole_thread) == ("pt-br", True)


def test_set_up_edits_the_questionnaire(open_page, study):
    def asked():
        return questionnaire.asked(studies.get(study.workspace, "study"))

    page = open_page("study_setup")
    labelled(page.text_area, "Question").set_value("Tired?")
    labelled(page.text_input, "Name in tables").set_value("tired")
    assert "needs 2" in press(page, "Add the question").error[0].value
    labelled(page.radio, "Kind").set_value("scale")
    press(page, "Add the question")
    labelled(page.number_input, "Highest").set_value(7)
    press(labelled(page.tabs, "Questionnaire"), "Save")
    assert asked() == [questionnaire.Question("tired", "Tired?", "scale", (), 1, 7)]
    press(page, "Add the demographic set")
    labelled(page.selectbox, "Question").set_value("age_group").run()
    press(page, "Move up")
    assert [each.name for each in asked()[:2]] == ["age_group", "tired"]
    press(page, "Remove for good")
    assert asked()[0].name == "tired"
