from playwright.sync_api import expect

from cctk.services.annotation import invites, people
from cctk.services.study import questionnaire
from tests.browser.card import press, rate
from tests.services.annotation.test_questionnaire import ALL, PID, answers


def test_answers_outlast_a_reload_and_a_lost_connection(new_study, new_page, server):
    study = new_study(1, completion_codes={"finished": "C0DE"})
    questionnaire.save(study, ALL)
    page = new_page(viewport={"width": 360, "height": 640})
    page.goto(f"{server.url}{invites.personal(study, 1, 'no_context')[0].path}?PROLIFIC_PID={PID}")
    press(page, "I agree")
    page.get_by_label("Zoroastrian").check()
    page.get_by_test_id("decline").nth(1).check()
    page.get_by_label("Chats").check()
    age = page.get_by_role("textbox", name="Your age?")
    age.fill("20,000")
    page.reload()
    press(page, "Continue")
    expect(age).to_be_focused()
    expect(page.get_by_text("Write a number")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    age.fill("٣٧,5")
    press(page, "Continue")
    press(page, "Start")
    rate(page, 0)

    page.get_by_label("5 – Hard").check()
    page.get_by_test_id("decline").last.check()
    assert (people.to_approve(study), page.get_by_text("C0DE").count()) == ([PID], 0)
    page.route("**/exchange", lambda route: route.abort())
    press(page, "Continue")
    expect(page.get_by_text("C0DE")).to_be_visible()
    expect(page.get_by_text("are not yet")).to_be_visible()
    context, address = page.context, page.url
    page.close()
    page = context.new_page()
    page.goto(address)
    expect(page.get_by_text("C0DE")).to_be_visible()
    said = {"faith": "Zoroastrian", "sites": "Chats", "age": "37.5", "hard": "5"}
    assert answers(study) == [said | {"remarks": questionnaire.DECLINED}]
    assert "questionnaire" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")
