"""Completion by arm, on the Monitor page."""

import streamlit as st

from cctk.charts.theme import ARM_COLOURS, REFERENCE, translucent
from cctk.schemes.scheme import ARM_NAMES, Arm
from cctk.services.annotation import monitor
from cctk.services.annotation.monitor import ArmProgress
from cctk.services.study import studies, withheld
from cctk.services.study.studies import Study
from cctk.ui.text import duration, show_finding

REFRESH_SECONDS = 5


@st.fragment(run_every=REFRESH_SECONDS)
def live(study: Study) -> None:
    progress = monitor.measure(study)
    state = studies.get_by_pk(study.workspace, study.pk).state
    show_finding(progress.finding + ("" if state == "open" else f" The study is {state}."))
    if note := withheld.note(study, "Rating"):
        st.caption(note)
    columns = st.columns(len(progress.arms), border=True)
    for column, (arm, figures) in zip(columns, progress.arms.items(), strict=True):
        with column:
            _arm(arm, figures)


def _arm(arm: Arm, figures: ArmProgress) -> None:
    wanted = figures.ratings + figures.missing
    percent = 100 * figures.ratings // max(wanted, 1)
    st.html(
        f"<strong>{ARM_NAMES[arm]}</strong> · {figures.ratings:,} of {wanted:,} ratings "
        f'({percent}%)<div style="margin-top: 0.4rem; border-radius: 1rem; overflow: hidden; '
        f'background: {translucent(REFERENCE)}"><div style="height: 0.7rem; width: {percent}%; '
        f'background: {ARM_COLOURS[arm]}"></div></div>'
    )
    if figures.seconds_left == 0:
        left = "Done"
    else:
        left = duration(figures.seconds_left) if figures.seconds_left else "No pace"
    metrics = {
        "Complete": f"{figures.complete:,}",
        "Ratings/min": f"{figures.ratings_per_minute:,.1f}",
        "Time left": left,
        "People joined": f"{figures.annotators:,}",
        "Working now": f"{figures.working:,}",
        "More needed": f"{figures.more_annotators:,}",
    }
    columns = st.container(key=f"progress-{arm}").columns(3, wrap=False)
    for column, (label, value) in zip(2 * columns, metrics.items(), strict=True):
        column.metric(label, value)
    if figures.waiting:
        st.caption(f"Waiting for comments that others hold: {figures.waiting:,}")
