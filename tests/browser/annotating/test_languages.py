"""Each screen of the card in another language: no English, and no serious fault by axe-core."""

import re

import pandas as pd
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from cctk.languages.catalogue import load
from cctk.schemes.scheme import ARMS
from cctk.services.annotation import checks, documents, invites, languages, people
from cctk.services.annotation.questionnaire_files import DEMOGRAPHIC
from cctk.services.study import questionnaire
from cctk.services.study.questionnaire import Question
from tests.browser.card import shown
from tests.crowd import Person, stored

ALL_TEXT = """() => {
  const texts = [document.title];
  for (const node of document.querySelectorAll("body *:not(noscript)")) {
    texts.push(node.ariaLabel, node.title, node.placeholder, node.alt);
    for (const each of node.childNodes) if (each instanceof Text) texts.push(each.data);
  }
  return texts.join(" ");
}"""


def words_in(text):
    """Those of two letters or more, less addresses, pseudonyms and placeholders."""
    return set(
        re.findall(r"[^\W\d]{2,}", re.sub(r"http\S+|a-[0-9a-f]{10}|{\w+}", "", text).lower())
    )


class Reader:
    """Someone who knows only the words of one catalogue, and those of the study's `own` texts."""

    def __init__(self, page, language, own):
        self.page, self.words = page, load(language)
        forms = [form for entry in self.words.entries.values() for form in entry.forms]
        self.known = words_in(" ".join([own, *forms]))

    def reads(self, english):
        """Wait for the screen that says this, and check all of it."""
        expect(self.page.get_by_text(self.words.say(english)).last).to_be_visible()
        root = self.page.locator("html")
        assert root.get_attribute("lang") == self.words.language
        assert root.get_attribute("dir") == self.words.direction
        assert words_in(self.page.evaluate(ALL_TEXT)) <= self.known
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        axe = Axe("") if self.page.evaluate("'axe' in window") else Axe()  # Load it once a page.
        found = axe.run(self.page)
        impacts = {each["impact"] for each in found.response["violations"]}
        assert not impacts & {"serious", "critical"}, found.generate_report()

    def presses(self, english):
        self.page.get_by_role("button", name=self.words.say(english), exact=True).last.click()


def test_a_counterbalanced_spanish_study_from_link_to_completion_code(
    import_study, new_page, server
):
    columns = {"text": "respuesta", "parent": "mensaje", "title": "tema"}
    comments = pd.DataFrame({key: [f"{es} {n}" for n in range(8)] for key, es in columns.items()})
    chosen = {"design": "counterbalanced", "cap": 4, "completion_codes": {"finished": "FIN"}}
    study = languages.choose(import_study(comments, "cctk", language="es", **chosen), "es")
    documents.save(study, {"guidelines": "# Primero\n\n- *uno*\n- **dos**"})
    right, why = {arm: [0] for arm in ARMS}, dict.fromkeys(ARMS, "Es amable.")
    checks.add(study, [checks.Check("qualification", "hola", "", "", right, why)])
    after = [
        Question("hard", "¿Fue difícil?", "scale", low=1, high=5, when="after"),
        Question("read", "¿Qué lee?", "several", ("foros", "noticias"), when="after"),
        Question("hours", "¿Cuántas horas?", "number", low=0, high=24, when="after"),
        Question("more", "¿Algo más?", "text", when="after"),
    ]
    questionnaire.save(study, [*DEMOGRAPHIC, *after])
    page = new_page(viewport={"width": 1366, "height": 657})
    own = "mensaje tema primero uno dos amable hola fin fue difícil lee foros noticias cuántas"
    reader = Reader(page, "es", own)

    def decline_all():
        for box in page.get_by_label("Prefiero no responder").all():
            box.check()

    page.goto(f"{server.url}{invites.open_link(study).path}?PROLIFIC_PID=ana")
    reader.reads("Content warning")
    reader.presses("I agree")
    reader.reads("Before you start")
    decline_all()
    page.get_by_label("Mujer").check()
    reader.presses("Continue")
    reader.reads("How to rate")
    reader.presses("Start")
    reader.reads("Qualification round")
    page.keyboard.press("0")
    reader.reads("That matches our answer")
    reader.presses("Next")
    reader.reads("All saved")
    had_parent = [page.get_by_test_id("parent").count()]
    page.keyboard.type("22")
    reader.reads("The first part is done")
    reader.presses("Start the second part")
    expect(page.get_by_test_id("comment")).to_be_visible()
    reader.reads("All saved")
    had_parent.append(page.get_by_test_id("parent").count())
    page.keyboard.type("00")
    reader.presses("Continue")
    reader.reads("Answer this question, or choose “Prefer not to say”.")
    decline_all()
    reader.presses("Continue")
    reader.reads("All done")
    expect(page.get_by_text("Su código de finalización es FIN.")).to_be_visible()
    assert sorted(had_parent) == [0, 1]
    assert [code for *_, code in stored(study)][-4:] == [2, 2, 0, 0]
    assert questionnaire.attributes(study)["gender"].tolist() == ["Woman"]
    assert people.to_approve(study) == ["ana"]


def test_the_other_screens_in_arabic_on_a_dark_phone(import_study, new_page, server):
    ids = list("abcdef")
    thread = {"comment_id": ids, "parent_id": ["", *ids[:-1]], "text": "¿Y qué? " * 150}
    study = import_study(pd.DataFrame(thread), language="es", target=1, blur=True, break_minutes=1)
    study = languages.choose(study, "ar")
    page = new_page(viewport={"width": 360, "height": 640}, color_scheme="dark")
    page.clock.install()
    reader, path = Reader(page, "ar", "qué"), invites.open_link(study).path
    holder = Person(study.workspace, path).join()

    page.goto(server.url + path)
    reader.reads("Content warning")
    assert "6 تعليقات على الأكثر" in page.inner_text("main")
    reader.presses("I do not agree")
    reader.reads("You have not agreed")
    for button in ("Back", "I agree", "Start"):
        reader.presses(button)
    reader.reads("Waiting for comments")
    holder.send(stop=True)
    page.clock.run_for(6500)
    reader.reads("Press Space or tap the text to reveal it.")
    comment = page.get_by_test_id("comment")
    assert comment.evaluate("(node) => [node.lang, node.matches(':dir(ltr)')]") == ["es", True]
    while not page.locator("summary").count():
        page.keyboard.type("s\n")
        page.clock.run_for(100)
    page.keyboard.type(" mq")
    reader.reads("Rate to save")
    for key, heading in {"n": "Add a note", "s": "Skip this comment", "g": "How to rate"}.items():
        page.keyboard.press(key)
        reader.reads(heading)
        page.keyboard.press("Escape")

    page.clock.fast_forward("01:30")
    page.route("**/annotate/*", lambda route: route.abort())
    page.keyboard.press("1")
    reader.reads("Time for a break?")
    reader.presses("Go on")
    reader.reads("The server cannot be reached. This browser keeps your answers until it is back.")
    page.keyboard.press("r")
    reader.reads("Recent ratings")
    page.keyboard.press("Escape")
    reader.presses("Stop")
    reader.reads("Go on rating")
    page.unroute("**/annotate/*")
    reader.reads("You have stopped")
    page.route("**/sign-out", lambda route: route.abort(), times=1)
    reader.presses("Sign out")
    reader.reads("You are still signed in")
    reader.presses("Back")
    reader.presses("Sign out")
    reader.reads("The link that you came by would now count you as a new person.")
    way_back = page.get_by_test_id("way-back").inner_text()
    page.goto(f"{server.url}/annotate/signed-out?study={study.pk}")  # Where Done leads from afar.
    reader.reads("You can close this page, or leave this browser to the next person.")
    page.goto(way_back)
    reader.reads("Welcome back")
    page.goto(server.url + path)
    reader.reads("Someone has already taken part in this browser")
    invites.revoke(study, invites.table(study)["id"].tolist())
    reader.presses("I am someone else")
    reader.presses("I agree")
    reader.reads("This link has been withdrawn. Ask its sender for a new one.")
    reader.presses("Try again")
    reader.reads("This page cannot be opened")


def test_keys_work_on_azerty_greek_and_arabic_keyboards(import_study, open_card):
    study = import_study(pd.DataFrame({"text": [f"comment {n}" for n in range(9)]}))
    page = open_card(study, arm="context")
    keyboard = page.context.new_cdp_session(page)

    def press(key, place):
        keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": place})

    # Q and A mark these two. AZERTY has its A where the others have Q.
    first, other = (page.locator(f"[aria-keyshortcuts={key}]") for key in "qa")
    for key, place, marked in [("a", "KeyQ", other), (";", "KeyQ", first), ("ض", "KeyQ", first)]:
        for state in ("true", "false"):
            press(key, place)
            expect(marked).to_have_attribute("aria-pressed", state)
    for key, place in [("à", "Digit0"), ("é", "Digit2"), ("٣", "Numpad3"), ("١", "Digit1")]:
        last = shown(page)
        press(key, place)
    press("θ", "KeyU")
    assert shown(page) == last
    press("س", "KeyS")
    expect(page.get_by_role("dialog")).to_contain_text("Skip this comment")
    expect(page.get_by_text("All saved")).to_be_visible()
    assert [code for *_, code in stored(study)] == [0, 2, 3]
