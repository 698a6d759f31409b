"""Completion by arm, and each person's work."""

import streamlit as st

from cctk.charts.theme import ARM_COLOURS, REFERENCE, translucent
from cctk.findings import balance, planning
from cctk.findings.annotators import FLAG_METHOD
from cctk.schemes.scheme import ARM_NAMES, Arm
from cctk.services.annotation import monitor
from cctk.services.annotation.monitor import ArmProgress
from cctk.services.planning import forecast, pilots
from cctk.services.study import dataset, questionnaire, studies, withheld
from cctk.services.study.studies import Study
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.annotation import people_table
from cctk.ui.choices import kept
from cctk.ui.session import require_study, start_page
from cctk.ui.text import duration, show_finding, show_text
from cctk.ui.widgets import show_method

SPREADS_MINUTES = 5


@st.fragment(run_every=people_table.REFRESH_SECONDS)
def show_completion(study: Study) -> None:
    progress = monitor.measure(study)
    state = studies.get_by_pk(study.workspace, study.pk).state
    show_finding(progress.finding + ("" if state == "open" else f" The study is {state}."))
    if note := withheld.note(study, "Rating"):
        st.caption(note)
    columns = st.columns(len(progress.arms), border=True)
    for column, (arm, figures) in zip(columns, progress.arms.items(), strict=True):
        with column:
            _arm(arm, figures, progress.orders.get(arm))


def _arm(arm: Arm, figures: ArmProgress, order: dict[str, int] | None) -> None:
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
        left = duration(figures.seconds_left) if figures.seconds_left else "Unknown"
    metrics = {
        "Complete": f"{figures.complete:,}",
        "Ratings/min": f"{figures.ratings_per_minute:,.1f}",
        "Time left": left,
        "Began here" if order else "People joined": f"{figures.annotators:,}",
        "Working now": f"{figures.working:,}",
        "More needed": f"{figures.more_annotators:,}",
    }
    columns = st.container(key=f"progress-{arm}").columns(3, wrap=False)
    for column, (label, value) in zip(2 * columns, metrics.items(), strict=True):
        column.metric(label, value)
    if order:
        st.caption(
            f"Of those who began here, {order['done']:,} finished, {order['under_way']:,} are "
            f"part-way and {order['left']:,} left early."
        )
    if figures.waiting:
        st.caption(f"Waiting for comments that others hold: {figures.waiting:,}")


@st.fragment(run_every=30)
def show_precision(study: Study) -> None:
    if ahead := forecast.of(study, _own_spreads(study.db.name, study.pk, study)):
        show_text(planning.precision(ahead))


@st.cache_data(ttl=60 * SPREADS_MINUTES, show_spinner=False)
def _own_spreads(database: str, study_pk: int, _study: Study) -> dict[str, float]:
    """Kept for a while, since reading every rating takes the processor from annotators."""
    return pilots.measure(dataset.load(_study)).values


viewer = start_page("monitor")
study = require_study()

show_completion(study)
place_for_precision = st.container()
show_method(
    "A comment is complete in an arm once it has the target of ratings there, imported ones "
    f"included. Pace is over the last {monitor.PACE_MINUTES} minutes, and the time left "
    "assumes that it holds. Someone is working while they hold comments and are not idle. "
    "The people needed are a minimum: it assumes that everyone goes on to their cap or to "
    "the end. So does the precision, which is the planner's, with the study's own spreads as "
    f"they were at most {SPREADS_MINUTES} minutes ago. Gold accuracy has a 95% Wilson interval. "
    + FLAG_METHOD
)

st.subheader("Annotators", anchor=False)
if viewer.sees_annotators:
    people_table.section(study)
else:
    st.caption("Annotators are hidden during a presentation.")

if viewer.sees_annotators and questionnaire.answered(study):
    st.subheader("Balance", anchor=False)
    label = "Compare the groups' answers and attributes"
    if kept(st.toggle, label, key="balance", default=False):
        show_blocks(balance.blocks(balance.measure(dataset.load(study))))

with place_for_precision:  # Last, so that the rest of the page does not wait for it.
    show_precision(study)
