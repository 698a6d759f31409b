"""The questionnaire on the Set-up page."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from cctk.errors import InputError
from cctk.services.annotation import questionnaire_files
from cctk.services.study import questionnaire, setup
from cctk.services.study.questionnaire import KINDS, MAX_NUMBER, TIMES, Question
from cctk.services.study.studies import Study
from cctk.ui import actions
from cctk.ui.actions import Values
from cctk.ui.choices import kept
from cctk.ui.text import plain
from cctk.ui.uploads import saved
from cctk.ui.widgets import show_table


def section(study: Study) -> None:
    st.caption(
        "Each question also offers “Prefer not to say”. Both arms read them, so mention neither "
        "parents nor arms. Answers are personal data: say in the consent text that you collect "
        "them. Once someone has answered a question, it can be removed but not changed."
    )
    asked, retired = questionnaire.asked(study), questionnaire.retired(study)
    if asked:
        _list(study, asked, "questions")
        if not setup.of(study).cap and any(each.when == "after" for each in asked):
            st.info(
                "Only people who finish are asked the questions after the rating, and not those "
                "who stop. With no cap, people finish only when the comments run out."
            )
        _change(study, asked)
    with st.expander("Add a question", expanded=not asked):
        _form(study, Question("", ""), "Add the question", lambda new: [*asked, new])
    with st.expander("Replace the questions with a file"):
        _replace(study)
    taken = {each.name for each in asked}
    if starters := [q for q in questionnaire_files.DEMOGRAPHIC if q.name not in taken]:
        names = ", ".join(each.name for each in starters)
        _button(study, "Add the demographic set", [*asked, *starters], help=plain(names))
    if retired:
        st.subheader("No longer asked", anchor=False)
        _list(study, retired, "retired questions")
        with st.container(horizontal=True):
            for each in retired:
                _button(study, f"Ask {each.name} again", [*asked, each])


def _list(study: Study, questions: list[Question], name: str) -> None:
    table, sizes = questionnaire_files.table(questions), questionnaire.answered(study)
    shown = table.rename(columns={"text": "question"})
    shown.insert(1, "answers", [sizes.get(each.name, 0) for each in questions])
    show_table(shown, name, download=table)


def _change(study: Study, asked: list[Question]) -> None:
    names = [each.name for each in asked]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        at = names.index(
            kept(st.selectbox, "Question", names, key="question", default=names[0], width=260)
        )
        above, chosen, below = asked[:at], asked[at], asked[at + 1 :]
        is_first = not above or above[-1].when != chosen.when
        _button(study, "Move up", [*above[:-1], chosen, *above[-1:], *below], disabled=is_first)
        confirm = f"Nobody is asked {chosen.name} any more. Its answers are kept, if it has any."
        _button(study, "Remove", [*above, *below], confirm=confirm)
    with st.expander("Change this question"):
        _form(study, chosen, "Save", lambda new: [*above, new, *below])


def _button(study: Study, label: str, questions: list[Question], **options: Any) -> None:
    version = questionnaire.version(study)
    do = partial(questionnaire.save, study, questions, seen=version)
    actions.button(label, do, about=(study.pk, version, questions), done=str, **options)


def _form(
    study: Study, start: Question, label: str, placed: Callable[[Question], list[Question]]
) -> None:
    """`placed` gives the whole questionnaire with the form's question in it."""

    def save(typed: Values, _seen: Values) -> str:
        new = replace(Question(**typed), choices=tuple(typed["choices"].splitlines()))
        return questionnaire.save(study, placed(new), seen=questionnaire.version(study))

    stored = vars(start) | {"choices": "\n".join(start.choices)}
    with actions.form(f"question {study.pk} {start.name}", stored, version=start.seal) as form:
        form.ask("text", st.text_area, "Question", height=68)
        form.ask("name", st.text_input, "Name in tables, such as age_group")
        form.ask("kind", st.radio, "Kind", list(KINDS), format_func=KINDS.get, horizontal=True)
        when = "{} the rating".format
        form.ask("when", st.radio, "Asked", TIMES, format_func=when, horizontal=True)
        form.ask("choices", st.text_area, "Choices, one a line. Of a scale: its ends' labels")
        bounds = {"min_value": -MAX_NUMBER, "max_value": MAX_NUMBER}
        for name, end, column in zip(
            ("low", "high"), ("Lowest", "Highest"), st.columns(2), strict=True
        ):
            with column:
                form.ask(name, st.number_input, f"{end} value of a scale or number", **bounds)
        form.submit(label, save, done=str, type="primary")


def _replace(study: Study) -> None:
    def read(typed: Values, _seen: Values) -> str:
        if typed["file"] is None:
            raise InputError("Choose a file of questions first.")
        with saved(typed["file"]) as [path]:
            questions = questionnaire_files.read(path)
        return questionnaire.save(study, questions, seen=questionnaire.version(study))

    with actions.form(f"question file {study.pk}") as form:
        st.caption(
            "A row a question: `name`, `when` (before or after), `kind` (one, several, scale, "
            "number or text), `text`, `choices` with semicolons between, `low` and `high`."
        )
        form.ask("file", st.file_uploader, "A CSV or Excel file of questions", max_upload_size=5)
        form.submit("Replace the questions", read, done=str)
