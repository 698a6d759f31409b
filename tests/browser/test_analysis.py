"""The analysis pages and the report in a real browser."""

import re

from playwright.sync_api import expect
from sqlalchemy import insert, select, update

from cctk.exports import report
from cctk.services.study import tags
from cctk.store.tables.ratings import annotators, ratings
from cctk.store.tables.studies import comments
from tests.factories import make_study
from tests.harness import seconds_to_open, settle, wait_until

MARKUP = "</script><img src=x onerror=alert(1)> **bold** :red[x] $a$ %{y}"


def marked_up_study(workspace):
    plain, context = [[0, 0], [2, 2], [0, 0]], [[2, 3], [2, 2], [0, 0]]
    study = make_study(workspace, plain, context, name="<b>study", texts=[MARKUP, "b", "c"])
    with study.db.write() as tx:
        tx.execute(
            update(annotators).where(annotators.c.name == "context-0").values(name="<i>%{y}")
        )
    return study


def test_the_report_needs_no_network_and_saves_tables_and_figures(workspace, new_page, tmp_path):
    file = tmp_path / "report.html"
    file.write_text(report.html(marked_up_study(workspace), named=True), encoding="utf-8")
    page, requests, errors = new_page(offline=True), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    page.goto(file.as_uri())

    expect(page.locator(".js-plotly-plot")).to_have_count(page.locator("figure.drawn").count())
    expect(page.locator("h1")).to_have_text("<b>study")
    expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()
    expect(page.locator(".ytick", has_text="<i>%{y}").first).to_be_visible()

    def saved(caption, button):
        with page.expect_download() as download:
            page.locator("figcaption", has_text=caption).get_by_text(button).click()
        return download.value.path().read_text(encoding="utf-8")

    assert "Non-toxic,1,1" in saved("Labels in the two arms", "CSV")
    assert "| Toxic | 0 | 1 |" in saved("Labels in the two arms", "Markdown")
    assert r"$\alpha$ interval" in saved("Agreement table", "LaTeX")
    assert "If context did nothing" in saved("Switches against the noise floor", "SVG")
    assert not errors
    assert [url for url in requests if not url.startswith(("blob:", "data:"))] == [file.as_uri()]


def test_tagging_refreshing_and_downloading(workspace, server, new_page):
    study, page = marked_up_study(workspace), new_page()
    page.goto(f"{server.url}/switches")
    settle(page)
    page.get_by_role("tab", name="Switched comments").click()
    expect(page.locator(".cctk-comment")).to_have_text(MARKUP)
    cause = page.get_by_role("combobox", name="Cause")
    cause.hover()  # It is below the fold, and scrolling would close its list.
    cause.click()
    cause.fill("Running Joke")
    page.get_by_role("option", name="Running Joke").wait_for()
    page.keyboard.press("Enter")
    assert wait_until(lambda: list(tags.of(study)["tag"])) == ["running joke"]
    expect(page.get_by_text("Causes of switches")).to_be_visible()

    page.goto(f"{server.url}/agreement")
    expect(page.get_by_text("With context, 100% of pairs")).to_be_visible()
    with study.db.write() as tx:
        comment_pk = tx.scalar(select(comments.c.pk).where(comments.c.comment_id == "c2"))
        late = {"study_pk": study.pk, "arm": "context", "position": 0, "source": "import"}
        tx.execute(insert(ratings).values(comment_pk=comment_pk, code=2, **late))
    expect(page.get_by_text("With context, 78% of pairs")).to_be_visible()

    page.goto(f"{server.url}/report")
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    assert "With context, 78% of pairs" in download.value.path().read_text(encoding="utf-8")


def test_home_preloads_charts_and_one_saves_legibly_in_the_dark(workspace, server, new_page):
    marked_up_study(workspace)
    page, requests = new_page(color_scheme="dark"), []
    page.on("request", lambda request: requests.append(request.url))
    with page.expect_response("**/PlotlyChart.*.js") as preloaded:
        page.goto(server.url)
    assert preloaded.value.ok
    seconds_to_open(page, "Agreement")
    assert sum("/PlotlyChart." in url for url in requests) == 1

    page.get_by_role("tab", name="Code by code").click()
    matrix = page.locator(".js-plotly-plot:has(.heatmap-label)")
    matrix.hover()
    with page.expect_download() as download:
        matrix.get_by_role("button", name="Download plot").click()
    assert download.value.suggested_filename == "coincidence-matrix.svg"
    saved = download.value.path().read_text(encoding="utf-8")
    colours = re.findall(r'"heatmap-label"><text[^>]* fill: (rgb\(.*?\))', saved)
    assert set(colours) == {matrix.evaluate("(figure) => getComputedStyle(figure).color")}


def test_a_chart_follows_the_window_the_theme_and_fullscreen(workspace, server, new_page):
    marked_up_study(workspace)
    page = new_page(color_scheme="dark")
    page.goto(f"{server.url}/agreement")
    frame = page.get_by_role("figure", name="Agreement in each arm")
    drawn = frame.locator(".main-svg").first

    def expect_it_fills_its_frame():
        expect(drawn).to_have_attribute("width", str(frame.evaluate("(of) => of.clientWidth")))

    expect(drawn).to_have_css("background-color", "rgb(20, 22, 28)")
    page.emulate_media(color_scheme="light")
    expect(drawn).to_have_css("background-color", "rgb(255, 255, 255)")
    page.set_viewport_size({"width": 1000, "height": 700})
    expect_it_fills_its_frame()
    frame.hover()
    frame.get_by_role("button", name="Fullscreen").click()
    expect(drawn).to_have_attribute("width", "1000")
    frame.get_by_role("button", name="Fullscreen").click()
    page.wait_for_function("!document.fullscreenElement")
    expect_it_fills_its_frame()


def test_a_grid_of_numbers_stays_legible_on_a_phone(workspace, server, new_page):
    make_study(workspace, *[[[0] * 5] * 300 + [[0, 1, 2, 2, 3]] * 9] * 2)
    page = new_page(viewport={"width": 390, "height": 844})
    page.goto(f"{server.url}/agreement")
    page.get_by_role("tab", name="Code by code").click()
    cell = page.locator(".heatmap-label text", has_text="1,500.0").first
    assert cell.evaluate("(text) => parseFloat(text.style.fontSize)") >= 11
    assert page.evaluate("document.querySelector('[data-testid=stMain]').scrollWidth") == 390
