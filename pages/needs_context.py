from functools import partial

import streamlit as st

from cctk.charts import training_charts
from cctk.models import registry
from cctk.models.config import RunConfig
from cctk.services.runs import shift_ranking
from cctk.ui import actions, choices
from cctk.ui.results import controls
from cctk.ui.session import require_study, start_page, stop_empty
from cctk.ui.text import show_finding
from cctk.ui.training import launch, queue, shift_view
from cctk.ui.widgets import show_chart, show_method, show_table

start_page("needs_context")
study = require_study()
if launch.examples_of(study)["shift"].isna().all():
    stop_empty(
        "No comment has ratings in both arms, so there is no shift to learn from. "
        "Collect or import ratings with and without context.",
        "invite",
        "import_data",
    )

st.write(
    "The shift is a comment's score with context less its score without. A model that predicts "
    "it from the comment and its parent can pick the comments worth rating in both arms next."
)
models = {
    each.name: f"{each.twin}: {registry.entry(each.twin or each.name).description}"
    for each in shift_ranking.models()
}
with st.container(horizontal=True, vertical_alignment="bottom"):
    model = choices.kept(st.selectbox, "Model", models, key="shift_model", width=480)
    actions.button(
        "Train",
        partial(shift_ranking.start, study, RunConfig(model)),
        about=(study.pk, model),
        done=lambda run: f"Run #{run.pk} is {run.status}, on the ratings as they are now.",
        icon=":material/play_arrow:",
    )

everything = shift_ranking.shift_runs(study)
queue.follow([run for run in everything if run.status != "done"])
done = [run for run in reversed(everything) if run.status == "done"]
if not done:
    st.stop()

with st.container(horizontal=True, vertical_alignment="bottom"):
    run = controls.pick_run(done, "Run", "shift_run", version=done[0].pk)
    queue.offer_deletion(run)
evaluation = shift_ranking.evaluate(run)
show_finding(evaluation.finding)
show_chart(training_charts.shifts(evaluation.tests), "predicted and observed shift")
show_table(evaluation.table, "shift model")
show_method(
    f"Run #{run.pk} has the same folds as the toxicity models. The constant is the "
    "mean shift of each fold's training comments. The model counts as better only when the "
    "95% interval of its gain (Nadeau and Bengio's, since folds overlap) lies above 0.\n\n"
    "With few ratings a comment, most of a shift is noise that no model can predict. The "
    "ranking averages the folds' models, and puts the largest shifts first, up or down."
)

st.subheader("Seed the next study", anchor=False)
if not evaluation.beats_constant:
    st.warning("This model has not beaten a constant, so treat its ranking as a guess.")
shift_view.draw(run)
