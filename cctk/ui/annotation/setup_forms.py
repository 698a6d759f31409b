"""The settings on the Set-up page."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from typing import Any

import streamlit as st

from cctk.errors import for_page
from cctk.fields import options_of
from cctk.findings import planning
from cctk.schemes.scheme import ARM_NAMES, ARMS
from cctk.services.annotation import documents
from cctk.services.study import setup, studies
from cctk.services.study.setup import Setup, Tab
from cctk.services.study.studies import State, Study
from cctk.ui import actions
from cctk.ui.actions import Form, Values
from cctk.ui.session import link_to
from cctk.ui.text import show_finding, show_text
from cctk.ui.widgets import widget_for
from cctk.wording import count

_MOVES: dict[State, dict[str, State]] = {
    "open": {"Pause": "paused", "Close": "closed"},
    "paused": {"Resume": "open", "Close": "closed"},
    "closed": {"Reopen": "open"},
}


def summary(study: Study) -> None:
    chosen = setup.of(study)
    arms = "each arm" if len(chosen.arms) > 1 else f"the arm “{ARM_NAMES[chosen.arms[0]]}”"
    cap = f"One person rates at most {chosen.cap:,}." if chosen.cap else "There is no cap."
    design = ", and each person rates a block in each" if chosen.has_blocks else ""
    ratings = count(study.target, "rating")
    show_finding(f"This study is {study.state}. A comment gets {ratings} in {arms}{design}. {cap}")
    for caution in planning.setup_cautions(study):
        st.warning(for_page(caution))
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, state in _MOVES[study.state].items():
            actions.button(
                label,
                partial(studies.set_state, study, state, seen=study.state),
                about=(study.pk, study.state),
                done=f"The study is {state}.",
            )
        link_to("planner", "Plan its size")
        link_to("invite", "Invite annotators")
        link_to("import_data", "Add comments")


def assignment(study: Study) -> None:
    settings(study, "assignment")


def wellbeing(study: Study) -> None:
    settings(study, "wellbeing")


def settings(study: Study, tab: Tab) -> None:
    """A form for the settings of this tab: numbers in pairs, and then the rest."""
    own = [each for each in fields(Setup) if each.metadata.get("tab") == tab]
    numbers = [each.name for each in own if each.type is int]
    with _form(study, tab) as form:
        for start in range(0, len(numbers), 2):
            for name, column in zip(numbers[start : start + 2], st.columns(2), strict=False):
                with column:
                    _ask(form, name)
        for each in own:
            if each.name not in numbers:
                _ask(form, each.name)


def consent_and_guidelines(study: Study) -> None:
    histories = {kind: documents.history(study, kind) for kind in documents.KINDS}
    in_use: Values = {kind: each[-1].text for kind, each in histories.items()}

    def save(typed: Any, seen: Any) -> None:
        documents.save(study, typed, seen=seen)

    with actions.form(f"documents {study.pk}", in_use) as form:
        st.caption(
            "Both arms read these, so mention neither parents nor arms. Write plain text or simple "
            "Markdown; links, images and HTML show as typed. After a change, people who are "
            "working are asked to agree again. Version 0 is a starting point: put in the wording "
            "that your ethics board approved."
        )
        for kind, each in histories.items():
            form.ask(kind, st.text_area, f"{kind.title()}, version {each[-1].version}", height=220)
        form.save(save)
    for kind, each in histories.items():
        for document in reversed(each[:-1]):
            with st.expander(f"{kind.title()}, version {document.version}"):
                show_text(document.text)


def prolific(study: Study) -> None:
    with _form(study, "prolific") as form:
        st.caption(
            "Give Prolific the open link from the Invite page, with its URL parameters, and copy "
            "its completion codes here. Each person sees only the code of the way that they "
            "ended. Where there is none, they are asked to return their submission."
        )
        for way, label in setup.COMPLETIONS.items():
            form.ask(way, st.text_input, label)


@contextmanager
def _form(study: Study, name: str) -> Iterator[Form]:
    """A form for some of `setup.values`, which ends with its Save button."""
    with actions.form(f"{name} {study.pk}", setup.values(study)) as form:
        yield form
        form.save(lambda edited, seen: setup.change(study, seen=seen, **edited))


def _ask(form: Form, name: str) -> None:
    if name == "arms":
        form.ask(name, st.multiselect, "Arms", ARMS, format_func=ARM_NAMES.__getitem__)
        return
    widget, arguments, keywords = widget_for(options_of(Setup)[name])
    if name == "whole_thread":
        seen = {False: "The parent", True: "The whole thread"}
        widget, arguments = st.radio, (*arguments, list(seen))
        keywords |= {"format_func": seen.__getitem__, "horizontal": True}
    elif name == "warning":
        widget = st.text_area
    form.ask(name, widget, *arguments, **keywords)
