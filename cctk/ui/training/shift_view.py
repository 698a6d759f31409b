"""Ranking unrated comments by their predicted shift."""

from functools import partial

import streamlit as st

from cctk.services.runs import shift_ranking
from cctk.services.runs.runs import Run
from cctk.ui import actions, choices
from cctk.ui.following import follow
from cctk.ui.session import link_to, visible_studies
from cctk.ui.widgets import show_table


def draw(run: Run) -> None:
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
