"""How large a study must be to find its effect. It needs no study."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from cctk.errors import for_page
from cctk.fields import options_of
from cctk.findings import planning, preregistration
from cctk.services.planning import applying, pilots, planner
from cctk.services.planning.planner import Plan, Proposal
from cctk.services.planning.wishes import COSTS, SIZES, SPREADS, Wish
from cctk.services.study.studies import Study
from cctk.ui import actions, choices
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.analysis.live import live
from cctk.ui.session import current_study, link_to, start_page, visible_studies
from cctk.ui.text import plain
from cctk.ui.widgets import offer_file, show_method, widget_for

KEYS = [f"plan_{name}" for name in (*options_of(Wish), "like")]


def follow_the_viewer() -> None:
    """Choices are kept for each study, but a plan is often made before its study is."""
    name = choices.study_name()
    if (last := st.session_state.get("planned for", name)) != name:
        choices.carry_over(KEYS, last)
    st.session_state["planned for"] = name


def ask(names: Sequence[str], places: Sequence[Any], empty: dict[str, str]) -> dict[str, Any]:
    """The fields that are filled in. An empty one shows what stands in for it."""
    given = {}
    for name, place in zip(names, places, strict=False):
        option = options_of(Wish)[name]
        widget, arguments, keywords = widget_for(option)
        if option.kind is float:
            keywords |= {"format": "%g", "step": 0.01 if option.high and option.high <= 1 else 1.0}
        keywords["placeholder"] = empty.get(name) or f"{option.default:g}"
        with place:
            given[name] = choices.kept(
                widget, *arguments, key=f"plan_{name}", default=None, **keywords
            )
    return {name: value for name, value in given.items() if value is not None}


def ask_pilot() -> pilots.Pilot | None:
    studies = {study.name: study for study in visible_studies()}
    offered = {"": "None", **{name: name for name in studies}}
    text = "A study to take the spreads and the pace from."
    if not (name := choices.kept(st.selectbox, "Pilot", offered, key="plan_like", help=text)):
        return None
    current = live(studies[name])
    return current.computed("pilot", lambda: pilots.measure(current.data))


def offer_to_apply(study: Study, proposal: Proposal, plan: Plan) -> None:
    fit = applying.fit(study, proposal, plan)
    for misfit in fit.misfits:
        st.info(plain(for_page(misfit)))
    with st.container(horizontal=True, vertical_alignment="center"):
        actions.button(
            f"Apply to “{study.name}”",
            fit.apply,
            about=(study.pk, fit.settings, fit.seen),
            done=planning.applied(fit),
            type="primary",
        )
        link_to("study_setup", "Go to Set-up")


start_page("planner")
study = current_study()
follow_the_viewer()

*first, third, last = st.columns(4, vertical_alignment="bottom")
with last:
    pilot = ask_pilot()
empty = {"budget": "Any", "target": "5, or more"}
empty |= dict.fromkeys(("people", "comments"), "As needed")
empty |= {name: f"Pilot {value:.3g}" for name, value in (pilot.values if pilot else {}).items()}
given = ask(("shift", "budget"), first, empty)
with st.expander("Pay, time, fixed sizes and spreads"):
    for names in (COSTS[:3], COSTS[3:], SIZES, SPREADS):
        given |= ask(names, st.columns(len(names), vertical_alignment="bottom"), empty)
if study and (comments := applying.comments_of(study)) > 1 and "comments" not in given:
    label = f"Plan for the open study's {comments:,} comments"
    if choices.kept(st.checkbox, label, key="plan_own_comments", default=False):
        given["comments"] = comments
usual_power = Wish.model_construct(**given).wanted_power
given |= ask(["power"], [third], {"power": f"{usual_power:g}" if usual_power else "Any"})

proposal = planner.propose(given, pilot)
show_blocks(planning.blocks(proposal))
show_method(planning.METHOD)

st.subheader("Use a plan", anchor=False)
best = (applying.plan_for(study, proposal) if study else proposal.best).design
designs = {design: design.title() for design in proposal.plans}
design = choices.kept(
    st.radio, "Design", designs, key="plan_design", default=best, version=best, horizontal=True
)
plan = proposal.plans[design]
if study:
    offer_to_apply(study, proposal, plan)
else:
    link_to("import_data", f"Import {plan.comments:,} comments, then come back to apply the plan")
with st.expander("Text for a preregistration"):
    text = preregistration.text(proposal, plan)
    st.code(text, language=None, wrap_lines=True)
    offer_file("Save the text", text, "preregistration.txt")
show_blocks([planning.assumptions(proposal)])
