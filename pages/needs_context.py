"""Learn to predict the shift, and rank unrated comments by it."""

from functools import partial

import streamlit as st

from cctk.charts import result_charts
from cctk.models import registry
from cctk.models.config import RunConfig
from cctk.services.runs import shift_ranking
from cctk.services.runs.runs import Run
from cctk.training.options import describe_model
from cctk.ui import actions, choices
from cctk.ui.charts import show_chart
from cctk.ui.following import follow
from cctk.ui.results import controls
from cctk.ui.session import link_to, require_study, start_page, stop_empty, visible_studies
from cctk.ui.text import show_finding
from cctk.ui.training import launch, queue
from cctk.ui.widgets import show_method, show_table


def rank(run: Run) -> None:
    candidates = {study.name: study for study in visible_studies()}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label, own = "Rank the unrated comments of", run.study.name
        name = choices.kept(
            st.selectbox, label, list(candidates), key="rank_among", default=own, width=320
        )
        top = choices.kept(
            st.number_input,
            "Keep the top",
            key="rank_top",
            default=500,
            min_value=1,
            max_value=shift_ranking.MAX_RANKED,
            width=160,
        )
        among = candidates[name]
        job = shift_ranking.latest_ranking(run, among, top)
        actions.button(
            "Rank",
            partial(shift_ranking.queue_ranking, run, among, top),
            about=("rank", run.key, among.pk),
            with_inputs=True,
            type="primary",
            disabled=job is not None and not job.is_over,
        )
    if job and job.status == "done" and not shift_ranking.is_current(job, among):
        st.info("Comments have been rated or added since the last ranking. Rank them again.")
    elif done := follow(job, f'The top {top:,} of "{among.name}", by run #{run.pk}'):
        table = shift_ranking.ranking(among, done.result)
        number = st.column_config.NumberColumn(format="%+.3f")
        show_table(table, "comments that need context", column_config={"predicted_shift": number})
        link_to("import_data", "Once the CSV is saved, import it as the next study")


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
    each.name: f"{describe_model(each.name)}: {registry.entry(each.twin or each.name).description}"
    for each in shift_ranking.models()
}
with st.container(horizontal=True, vertical_alignment="bottom"):
    model = choices.kept(st.selectbox, "Model", models, key="shift_model", width=560)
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
show_chart(result_charts.shifts(evaluation.tests), "predicted and observed shift")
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
rank(run)
