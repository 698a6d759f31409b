"""The runs that predict a level."""

from cctk.charts.level_charts import confusion
from cctk.findings.results import caveats, level_results, tables
from cctk.services.runs.runs import Run
from cctk.ui.results import controls
from cctk.ui.results.wrapped import show_wrapped
from cctk.ui.text import show_finding
from cctk.ui.widgets import offer_table, show_chart, show_method


def draw(candidates: list[Run]) -> None:
    runs = level_results.among(candidates)
    if lead := level_results.lead(runs):
        show_finding(lead)
    run = controls.pick_run(runs, "Test comments of all folds, for", "levels")
    counts = level_results.confusion(run)
    show_chart(confusion(counts), "confusion of levels")
    offer_table(counts.reset_index(names="Gold level"), "confusion of levels")
    subset = controls.pick_subset(runs, "levels")
    show_wrapped(level_results.table(runs, subset), "levels", lambda: tables.details(runs, ["f1"]))
    controls.explain_subset(runs[0], subset)
    show_method(f"{caveats.LEVELS_METHOD} {caveats.METHOD}")
