"""The settings on the Set-up page."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import streamlit as st

from cctk.schemes.scheme import ARM_NAMES, ARMS
from cctk.services.annotation import documents
from cctk.services.study import setup, studies
from cctk.services.study.studies import MAX_TARGET, State, Study
from cctk.ui import actions
from cctk.ui.actions import Form, Values
from cctk.ui.session import link_to
from cctk.ui.text import show_finding, show_text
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
    ratings = count(study.target, "rating")
    show_finding(f"This study is {study.state}. A comment gets {ratings} in {arms}. {cap}")
    with st.container(horizontal=True, vertical_alignment="center"):
        for label, state in _MOVES[study.state].items():
            actions.button(
                label,
                partial(studies.set_state, study, state, seen=study.state),
                about=(study.pk, study.state),
                done=f"The study is {state}.",
            )
        link_to("invite", "Invite annotators")
        link_to("import_data", "Add comments")


def assignment(study: Study) -> None:
    with settings_form(study, "assignment") as form:
        left, right = st.columns(2)
        with left:
            label = "Ratings a comment, in each arm"
            form.ask("target", st.number_input, label, min_value=1, max_value=MAX_TARGET)
            ask_number(
                form,
                "lease_minutes",
                "Minutes that an idle person keeps their comments",
                "After that, the comments go to others.",
            )
        with right:
            ask_number(form, "cap", "Cap for one person (0 is none)", "Gold checks count.")
            ask_number(
                form,
                "seconds_per_comment",
                "Expected seconds a comment",
                "For the workload that people see before they consent.",
            )
        form.ask("arms", st.multiselect, "Arms", ARMS, format_func=ARM_NAMES.__getitem__)
        form.ask(
            "whole_thread",
            st.radio,
            "The context arm sees",
            (False, True),
            format_func=lambda whole: "The whole thread" if whole else "The parent",
            horizontal=True,
        )
        form.ask(
            "language",
            st.text_input,
            "Language of the comments",
            help="A code such as en, es or pt-br. Models choose their default encoders by it.",
        )
        form.ask("rate_parents", st.checkbox, "Rate the parents too, without context")
        form.ask(
            "allow_comment_and_parent",
            st.checkbox,
            "Let someone without context get both a comment and its parent",
            help="It takes fewer people, but they may recognise the conversation.",
        )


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


def wellbeing(study: Study) -> None:
    with settings_form(study, "wellbeing") as form:
        form.ask("warning", st.text_area, "Content warning, shown before consent")
        ask_number(form, "break_minutes", "Minutes between break reminders (0 is none)")
        form.ask(
            "blur",
            st.checkbox,
            "Blur each comment until it is revealed",
            help="Each annotator can switch this for themselves.",
        )


def prolific(study: Study) -> None:
    with settings_form(study, "prolific") as form:
        st.caption(
            "Give Prolific the open link from the Invite page, with its URL parameters, and copy "
            "its completion codes here. Each person sees only the code of the way that they "
            "ended. Where there is none, they are asked to return their submission."
        )
        for way, label in setup.COMPLETIONS.items():
            form.ask(way, st.text_input, label)


@contextmanager
def settings_form(study: Study, name: str) -> Iterator[Form]:
    """A form for some of `setup.values`, which ends with its Save button."""
    with actions.form(f"{name} {study.pk}", setup.values(study)) as form:
        yield form
        form.save(lambda edited, seen: setup.change(study, seen=seen, **edited))


def ask_number(form: Form, name: str, label: str, help_text: str | None = None) -> None:
    low, high = setup.LIMITS[name]
    form.ask(name, st.number_input, label, min_value=low, max_value=high, help=help_text)
