"""Each page that writes, with the data changed from elsewhere between drawing and clicking."""

import html
import json
import zipfile

import pytest
from sqlalchemy import select

from cctk.exports import prepared
from cctk.services.annotation import checks, documents, invites
from cctk.services.annotation.checks import Check
from cctk.services.study import access, adjudication, dataset, setup, studies, tags
from cctk.services.study.selection import UNFILTERED
from cctk.services.workspace import accounts
from cctk.store.tables.jobs import jobs
from cctk.store.tables.ratings import ratings
from cctk.store.tables.studies import comments
from cctk.worker.runner import run_here
from tests.browser.researcher import NAME, PASSWORD
from tests.crowd import Person
from tests.factories import add_row, make_study

CONFLICT = "changed elsewhere"
SWITCHED = {"switches_tab study": "Switched comments"}


@pytest.fixture
def study(workspace):
    """Both comments are disputed with context, and `c0` switches up."""
    return make_study(workspace, [[0, 0], [0, 0]], [[2, 3], [0, 1]])


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def press(page, label):
    drawn = labelled(page.button, label).click().run()
    assert not drawn.exception
    return drawn


def said(page):
    parts = [element.proto.body for element in page.get("html")]
    for kind in (page.error, page.warning, page.info, page.caption, page.markdown, page.toast):
        parts += [element.value for element in kind]
    return html.unescape(" ".join(parts)).replace("\\", "").replace("\u2060", "")


def again(study):
    return studies.get(study.workspace, study.name)


def rate(study, comment_id, code, source="import"):
    with study.db.write() as tx:
        own = (comments.c.study_pk == study.pk) & (comments.c.comment_id == comment_id)
        where = {"study_pk": study.pk, "comment_pk": tx.scalar(select(comments.c.pk).where(own))}
        add_row(tx, ratings, **where, arm="context", position=code, code=code, source=source)


def signed_in(workspace):
    token = accounts.sign_in(workspace, NAME, PASSWORD, "127.0.0.1")
    return {access.RESEARCHER_COOKIE: token}


def test_revoking_a_session_leaves_a_closed_study_closed(study, open_page):
    accounts.add(study.workspace, NAME, PASSWORD)
    access.set_open_to_visitors(study, True)
    signed_in(study.workspace)
    page = open_page("access", cookies=signed_in(study.workspace))
    access.set_open_to_visitors(study, False)
    press(page, "Revoke")
    assert len(accounts.sessions(study.workspace)) == 1
    assert not access.is_open_to_visitors(again(study))
    assert page.toggle[0].value is False
    access.set_open_to_visitors(study, True)
    assert CONFLICT in said(page.toggle[0].set_value(True).run())


def test_a_researcher_who_became_a_visitor_writes_nothing(study, open_page):
    accounts.add(study.workspace, NAME, PASSWORD)
    access.set_open_to_visitors(study, True)
    page = open_page("switches", cookies=signed_in(study.workspace), **SWITCHED)
    accounts.revoke_all(study.workspace, NAME)
    assert "no longer signed in" in said(labelled(page.multiselect, "Cause").select("noise").run())
    assert tags.of(study).empty


def test_a_conflict_keeps_the_typed_text_and_shows_the_stored_one(study, open_page):
    page = open_page("study_setup")
    documents.save(study, {"guidelines": "Theirs.", "consent": "Their consent."})
    labelled(page.text_area, "Guidelines").set_value("Mine.")
    press(page.tabs[1], "Save")
    assert CONFLICT in said(page)
    assert "Stored now: Theirs." in said(page)
    assert labelled(page.text_area, "Guidelines").value == "Mine."
    assert documents.current(study, "guidelines").text == "Theirs."
    assert "Saved." in said(press(page.tabs[1], "Save"))
    assert documents.current(study, "guidelines").text == "Mine."
    assert documents.current(study, "consent").text == "Their consent."


def test_a_redraw_does_not_hide_a_conflict(study, open_page):
    page = open_page("study_setup")
    setup.change(study, cap=7)
    assert "Stored now: 7" in said(page.run())
    labelled(page.number_input, "Cap").set_value(9)
    assert CONFLICT in said(press(page.tabs[0], "Save"))
    assert setup.of(again(study)).cap == 7


def test_saving_one_setting_keeps_what_others_saved(study, open_page):
    page = open_page("study_setup")
    setup.change(study, cap=7, completion_codes={"stopped": "THEIRS"})
    labelled(page.number_input, "Expected seconds").set_value(30)
    press(page.tabs[0], "Save")
    labelled(page.text_input, "Finished").set_value("MINE")
    press(labelled(page.tabs, "Prolific"), "Save")
    saved = setup.of(again(study))
    assert (saved.cap, saved.seconds_per_comment) == (7, 30)
    assert saved.completion_codes == {"stopped": "THEIRS", "finished": "MINE"}


def test_pause_does_not_undo_a_closing(study, open_page):
    page = open_page("study_setup")
    studies.set_state(study, "closed")
    assert CONFLICT in said(press(page, "Pause"))
    assert again(study).state == "closed"


def test_a_new_check_never_overwrites_an_earlier_one(study, open_page):
    page = open_page("study_setup")

    def add(code, text=None, comment_id=None):
        if text is not None:
            labelled(page.text_area, "Comment").set_value(text)
        if comment_id is not None:
            labelled(page.text_input, "Or copy").set_value(comment_id)
        page.pills[0].set_value([code])
        return said(press(page, "Add the check"))

    assert "Added 1 check." in add(0, text="first")
    assert "Added 1 check." in add(2, comment_id="c1")
    assert "already has a check" in add(3, text="first")
    assert "not both" in add(3, comment_id="c0")
    stored = [(check.text, check.answers) for check in checks.all_checks(study)]
    assert stored == [("first", {"no_context": [0]}), ("comment 1", {"no_context": [2]})]


def test_a_changed_check_is_not_removed_unseen(study, open_page):
    check = Check("gold", "text", "", "", {"context": [0]})
    checks.add(study, [check])
    page = labelled(open_page("study_setup").multiselect, "Checks to").select(check.id).run()
    assert f"This deletes {check.id}" in said(page)
    assert "Replaced" in checks.add(study, [Check("gold", "text", "", "", {"context": [2]})])
    assert CONFLICT in said(press(page, "Remove"))
    press(page, "Remove")
    assert not checks.all_checks(study)


def test_a_study_that_has_grown_is_not_deleted_unseen(study, open_page):
    page = open_page("study_setup")
    assert "2 comments, 8 ratings and 0 runs" in said(page)
    rate(study, "c0", 3)
    labelled(page.text_input, "Type the study").set_value("study")
    assert CONFLICT in said(press(page, "Delete the study"))
    press(page, "Delete the study")
    assert not studies.all_studies(study.workspace)


def test_a_click_never_reaches_the_study_that_took_a_deleted_ones_place(study, open_page):
    other = make_study(study.workspace, [[0]], name="other")
    page = open_page("study_setup", study="study")
    studies.delete(study)
    labelled(page.number_input, "Cap").set_value(9)
    assert "has been deleted" in said(press(page.tabs[0], "Save"))
    assert setup.of(again(other)).cap == 0


def test_an_open_link_that_another_made_is_not_replaced_unseen(study, open_page):
    page = open_page("invite")
    theirs = invites.open_link(study)
    assert CONFLICT in said(press(page, "Make the open link"))
    assert f"Link {theirs.id} stops working" in said(page)
    assert invites.table(study)["status"].tolist() == ["in use"]


def test_new_links_have_ids_and_outlast_a_reload_until_revoked(study, open_page):
    press(open_page("invite"), "Make personal links")
    assert not open_page("invite", presenting=True).code
    page = open_page("invite")
    [link_id] = invites.table(study)["id"]
    assert f"Link {link_id}, personal" in said(page)
    page.multiselect[0].select(link_id).run()
    Person(study.workspace, page.code[0].value).join()
    assert CONFLICT in said(press(page, "Revoke"))
    assert "signs out 1 annotator" in said(page)
    assert not press(page, "Revoke").code


def test_record_refuses_once_another_rating_has_come(study, open_page):
    page = open_page("adjudicate")
    assert page.radio[0].value == 2
    rate(study, "c0", 3)
    assert CONFLICT in said(press(page, "Record"))
    assert dataset.load(study).given.empty
    assert page.radio[0].value == 3
    page.radio[0].set_value(1)
    adjudication.settle(study, "c0", "context", 2)
    assert CONFLICT in said(press(page, "Record"))
    assert dataset.load(study).given["level"].tolist() == [2]


def test_an_untouched_form_never_flips_the_label(workspace, open_page):
    study = make_study(workspace, context=[[1, 1, 2]])
    page = open_page("adjudicate")
    assert "for now toxic" in said(page)
    assert "Choose the final level" in said(press(page, "Record"))
    assert dataset.load(study).labels["label_context"].tolist() == [1]
    page.radio[0].set_value(1)
    assert "so its label is non-toxic" in said(press(page, "Record"))


def test_two_researchers_tags_both_stay(study, open_page):
    tags.replace(study, "c0", ["banter"])
    page = open_page("switches", **SWITCHED)
    tags.replace(study, "c0", ["banter", "sarcasm"])
    labelled(page.multiselect, "Cause").set_value(["noise"]).run()
    assert tags.of(study)["tag"].tolist() == ["noise", "sarcasm"]
    assert "comment 0" in said(labelled(page.selectbox, "Tag").select("noise").run())
    assert "No switch matches" in said(labelled(page.selectbox, "Tag").select("Untagged").run())


def prepare(study, open_page, kind):
    page = open_page("export_data").radio[0].set_value(kind).run()
    press(page, "Prepare the file")
    with study.db.read() as tx:
        queued = tx.scalars(select(jobs.c.pk).where(jobs.c.status == "queued")).all()
    run_here(study.workspace, queued, lambda job: None)
    reloaded = open_page("export_data").radio[0].set_value(kind).run()
    assert f"The {kind} of “study”. Ended" in said(reloaded)
    assert reloaded.get("download_button")
    return reloaded


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("archive", lambda study: tags.replace(study, "c0", ["noise"])),
        ("archive", lambda study: setup.change(study, cap=3)),
        ("release", lambda study: documents.save(study, {"guidelines": "New."})),
        ("labels", lambda study: rate(study, "c0", 3)),
    ],
)
def test_a_prepared_file_goes_when_its_study_changes(study, open_page, kind, change):
    page = prepare(study, open_page, kind)
    change(study)
    assert "The study has changed" in said(page.run())
    assert not page.get("download_button")


def test_the_paper_is_prepared_beside_the_report_until_the_study_changes(study, open_page):
    press(open_page("report"), "Prepare the paper")
    job, _ = prepared.latest(study, "paper", "study-paper.zip", filters=UNFILTERED.to_json())
    [job] = run_here(study.workspace, [job.pk], lambda job: None)
    with zipfile.ZipFile(prepared.path_of(job)) as paper:
        assert json.loads(paper.read("manifest.json"))["files"].keys() < set(paper.namelist())
    page = open_page("report")
    assert "study-paper.zip is ready" in said(page)
    rate(study, "c0", 3)
    assert "The study has changed" in said(page.run())


def test_a_study_that_is_being_rated_can_still_be_downloaded(study, open_page):
    rate(study, "c0", 0, source="browser")
    page = prepare(study, open_page, "ratings")
    rate(study, "c1", 0, source="browser")
    assert "People are rating" in said(page.run())
    assert page.get("download_button")
