"""The home page: the open study's counts, and the download that it follows."""

from cctk.services.background import jobs
from cctk.services.study import dataset, studies
from cctk.services.transfer import cat, sample
from tests.factories import make_study

DOWNLOAD = "Download the CAT data"


def buttons(page):
    return {button.label: button for button in page.button}


def test_ratings_are_read_once_until_they_change(workspace, open_page, monkeypatch):
    make_study(workspace, [[0, 2], [0, 0]], [[2, 3], [0]])
    loads, load = [], dataset.load
    monkeypatch.setattr(dataset, "load", lambda study: loads.append(study) or load(study))
    page = open_page("home").run()
    assert [metric.value for metric in page.metric] == ["2", "7", "2", "0"]
    assert len(loads) == 1


def test_it_gives_the_answers_with_their_cautions_and_the_next_step(workspace, open_page):
    make_study(workspace, [[0, 2], [0, 0]], [[2, 3], [0, 0]], known=False)
    page = open_page("home")
    text = " ".join(part.proto.body for part in page.get("html"))
    assert "1 of 2 labels switched" in text
    assert "With context, 100% of pairs of ratings agree" in text
    assert "under half the time" in page.warning[0].value
    assert page.get("page_link")[0].proto.label == "Train a model"


def test_an_unrated_study_has_no_answers_and_needs_annotators(workspace, open_page):
    make_study(workspace, [[], []])
    [link] = open_page("home").get("page_link")
    assert link.proto.label == "Invite annotators"


def test_a_download_can_be_cancelled_and_asked_for_again(workspace, open_page):
    page = buttons(open_page("home"))[DOWNLOAD].click().run()
    assert list(buttons(page)) == ["Open the sample study", "Cancel", "Import a file"]
    buttons(page)["Cancel"].click().run()
    buttons(page)[DOWNLOAD].click().run()
    jobs.claim_next(workspace, "short").fail("The *server* did not answer.")
    assert page.run().error[0].value == r"The \*server\* did not answer\."
    assert DOWNLOAD in buttons(page)


def test_a_finished_download_opens_its_study(workspace, open_page):
    page = buttons(open_page("home"))[DOWNLOAD].click().run()
    for name in ("cat-small", "cat-large"):
        make_study(workspace, name=name)
    jobs.claim_next(workspace, "short").finish(["cat-small", "cat-large"])
    assert page.run().session_state["study"] == "cat-small"


def test_a_download_started_elsewhere_is_followed_and_not_repeated(workspace, open_page):
    page = open_page("home")
    job_pk = cat.queue_download(workspace)
    buttons(page)[DOWNLOAD].click().run()
    assert jobs.latest(workspace, "download_cat", None).pk == job_pk
    assert "Cancel" in buttons(page)
    assert "Cancel" in buttons(open_page("home"))


def test_an_old_download_does_not_change_the_open_study(workspace, open_page):
    cat.queue_download(workspace)
    for name in ("cat-small", "mine"):
        make_study(workspace, name=name)
    jobs.claim_next(workspace, "short").finish(["cat-small"])
    assert open_page("home").subheader[0].value == "mine"


def test_a_sample_made_elsewhere_is_opened_and_not_made_again(workspace, open_page):
    page = open_page("home")
    sample.open_sample(workspace)
    make_study(workspace, name="newer")
    buttons(page)["Open the sample study"].click().run()
    assert page.subheader[0].value == "sample"
    assert page.get("page_link")[0].proto.label == "Start your own study"
    assert [study.name for study in studies.all_studies(workspace)] == ["sample", "newer"]


def test_a_study_of_one_arm_is_not_described_as_two(workspace, open_page):
    make_study(workspace, context=[[2, 2], [0, 0], [0, 2]])
    page = open_page("home")
    assert [(metric.label, metric.value) for metric in page.metric][2] == ("Toxic comments", "1")
    words = " ".join(part.value for part in (*page.markdown, *page.caption))
    assert "3 labelled with context" in words
    assert not any(other in words for other in ("without context", "alone", "switch"))
