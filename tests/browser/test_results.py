"""The curves and the threshold slider, in Chromium."""

import re

from playwright.sync_api import expect

from cctk.findings.results import thresholds
from cctk.models.config import RunConfig
from cctk.services.runs import run_queue
from tests.harness import settle
from tests.toy_comments import toy_study, work
from tests.toy_runs import simulated_runs


def test_curves_and_the_threshold_slider(workspace, server, new_page):
    skills = [(RunConfig("tfidf"), 3), (RunConfig("ca-tfidf"), 1)]
    best, _ = simulated_runs(toy_study(workspace, 200), skills)
    page = new_page()
    page.goto(f"{server.url}/results")
    roc = page.locator(".js-plotly-plot").first
    expect(roc.locator(".legendtext")).to_have_text(
        [re.compile(r"tfidf \(trained"), re.compile("reads the parent")]
    )
    expect(roc.locator(".scatterlayer .trace")).to_have_count(2 * 2)  # A band and a mean each.
    page.get_by_text("Single folds").click()
    expect(roc.locator(".scatterlayer .trace")).to_have_count(2 * (2 + 5))
    settle(page)
    area = roc.locator(".nsewdrag").bounding_box()
    page.mouse.move(area["x"] + area["width"] * 0.9, area["y"] + area["height"] * 0.03, steps=3)
    expect(roc.locator(".hovertext")).to_contain_text(re.compile(r"Threshold 0\.\d{3}"))

    page.get_by_text("The thesis's table").click()
    expect(page.get_by_role("columnheader", name="Not switched")).to_be_visible()

    page.get_by_role("tab", name="Threshold").click()
    expect(page.get_by_text("At its tuned threshold, #1")).to_be_visible()
    page.get_by_text("Choose the threshold").click()
    cells = page.locator(".js-plotly-plot .heatmap-label")
    for threshold, key in ((0.5, None), (0.51, "ArrowRight"), (0.0, "Home")):
        if key:
            page.get_by_role("slider").press(key)
        counts = thresholds.confusion(best, "all", threshold)
        expect(
            page.get_by_text(f"At {threshold:g}, {best.plain_name} catches {counts.tp} of")
        ).to_be_visible()
        expect(cells.nth(2)).to_have_text(f"{counts.fp}false alarms")
        settle(page)


def test_choices_outlast_a_reload_a_tab_and_the_end_of_another_run(workspace, server, new_page):
    study = toy_study(workspace)
    simulated_runs(study, [(RunConfig("tfidf"), 3), (RunConfig("ca-tfidf"), 1)])
    [waiting] = run_queue.queue(study, [RunConfig("tfidf", "no_context")], held=True)
    page = new_page()
    page.goto(f"{server.url}/results")
    page.get_by_role("tab", name="Threshold").click()
    page.get_by_text("Choose the threshold").click()
    settle(page)
    page.get_by_role("slider").press("ArrowRight")
    kept = page.get_by_text("At 0.51, #")
    expect(kept).to_be_visible()
    work([waiting])
    expect(page.get_by_text("of 3 comparable runs")).to_be_visible()
    expect(kept).to_be_visible()
    page.get_by_role("tab", name="Compare").click()
    expect(page.get_by_text("Does context help?")).to_be_visible()
    page.get_by_role("tab", name="Threshold").click()
    expect(kept).to_be_visible()
    settle(page)
    page.reload()
    expect(kept).to_be_visible()
    settle(page)
