"""The import and export pages, with the worker that does their work."""

from pathlib import Path

from playwright.sync_api import expect

from cctk.services.study import dataset, studies
from tests.formats.reading import Read, saved
from tests.harness import settle

RATINGS = "said;*parent*;alice;bob\n=1+1 is two;<b>p</b>;0;1\nsecond one;q;1;1\n"


def test_a_file_is_corrected_imported_and_downloaded(server, new_page, workspace, tmp_path):
    page = new_page()
    page.goto(f"{server.url}/import_data")
    page.locator("input[type=file]").set_input_files(saved(tmp_path, RATINGS, "pilot.csv"))
    page.get_by_role("button", name="Yes, with its context").click()
    expect(page.get_by_role("button", name="Yes, with its context")).to_have_count(0)
    expect(page.get_by_text("has no column named")).to_be_visible()
    expect(page.get_by_role("button", name="Import", exact=True)).to_have_count(0)

    page.reload()
    settle(page)
    page.get_by_role("button", name="Read it so").first.click()
    expect(page.get_by_text("Would add 2 comments, 2 parents, 4 ratings")).to_be_visible()
    assert studies.all_studies(workspace) == []

    settle(page)
    page.get_by_role("button", name="Import", exact=True).dblclick()
    expect(page.get_by_text("Added 2 comments")).to_be_visible()
    expect(page.get_by_text("Imported into pilot")).to_be_visible()
    data = dataset.load(studies.get(workspace, "pilot"))
    assert data.counts["context"].tolist() == [[1, 0, 1, 0], [0, 0, 2, 0]]
    assert not list(workspace.folder("transfers").iterdir())

    page.get_by_role("link", name="Export").click()
    page.get_by_role("button", name="Prepare the file").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    path = Path(tmp_path, download.value.suggested_filename)
    download.value.save_as(path)
    assert path.name == "pilot-labels.csv"
    comments = Read(path).table("comments", "text", "parent")
    assert comments == [("=1+1 is two", "<b>p</b>"), ("second one", "q")]
