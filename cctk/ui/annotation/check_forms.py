"""Gold and qualification checks on the Set-up page."""

from functools import partial

import streamlit as st

from cctk.errors import InputError
from cctk.schemes.scheme import ARM_NAMES
from cctk.services.annotation import check_files, checks
from cctk.services.study import setup
from cctk.services.study.studies import Study
from cctk.ui import actions
from cctk.ui.actions import Values
from cctk.ui.annotation.setup_forms import settings
from cctk.ui.text import plain
from cctk.ui.uploads import saved
from cctk.ui.widgets import show_table
from cctk.wording import count


def section(study: Study) -> None:
    st.caption(
        "Checks are comments with known answers, and enter no statistic. Qualification checks "
        "come first, with feedback. Gold checks hide among the work, so they should look like it."
    )
    version, table = checks.version(study), checks.table(study)
    if len(table):
        show_table(table, "checks")
        _remove(study, table["id"].tolist(), version)
    with st.expander("Add a check"):
        _add_one(study)
    with st.expander("Add checks from a file"):
        _add_file(study, version)
    settings(study, "checks")


def _remove(study: Study, offered: list[str], version: str) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ids = st.multiselect("Checks to remove", offered, key=f"checks {study.pk}", width=420)
        actions.button(
            "Remove",
            partial(checks.remove, study, ids, seen=version),
            about=(study.pk, ids, version),
            confirm=f"This deletes {', '.join(ids)}, and the answers that people gave there. "
            "Their gold accuracy may change.",
            done=f"Removed {count(len(ids), 'check')}.",
            disabled=not ids,
        )


def _add_one(study: Study) -> None:
    names = {code.code: plain(f"{code.code} {code.name}") for code in study.scheme.codes}
    arms = setup.of(study).arms

    def add(typed: Values, _seen: Values) -> str:
        texts = typed["text"], typed["parent"], typed["title"]
        if typed["id"].strip():
            if any(text.strip() for text in texts):
                raise InputError("Give either the texts or an id to copy them from, not both.")
            texts = checks.texts_of(study, typed["id"])
        answers = {arm: typed[f"answers {arm}"] for arm in arms}
        feedback = {arm: typed[f"feedback {arm}"] for arm in arms}
        check = checks.Check(typed["purpose"], *texts, answers, feedback)
        return checks.add(study, [check], may_replace=False)

    with actions.form(f"check {study.pk}") as form:
        form.ask(
            "purpose", st.radio, "Purpose", checks.PURPOSES, format_func=str.title, horizontal=True
        )
        form.ask("text", st.text_area, "Comment")
        form.ask("parent", st.text_area, "Parent")
        form.ask("title", st.text_input, "Title")
        form.ask("id", st.text_input, "Or copy the three from the comment with this id")
        for arm in arms:
            label = f"{ARM_NAMES[arm]}: right answers"
            form.ask(f"answers {arm}", st.pills, label, names, selection_mode="multi")
            label = f"{ARM_NAMES[arm]}: feedback in qualification"
            form.ask(f"feedback {arm}", st.text_input, label)
        form.submit("Add the check", add, done=str)


def _add_file(study: Study, version: str) -> None:
    def add(typed: Values, _seen: Values) -> str:
        if typed["file"] is None:
            raise InputError("Choose a file of checks first.")
        with saved(typed["file"]) as [path]:
            return checks.add(study, check_files.read_checks(study, path), seen=version)

    with actions.form(f"check file {study.pk}") as form:
        st.caption(
            "Columns: `purpose`; `text`, `parent` and `title`, or a `comment_id` to copy; "
            "`answer_no_context` and `answer_context`, such as `2 3`; "
            "`explanation_no_context` and `explanation_context`. "
            "A check that the study already has gets the file's answers."
        )
        form.ask("file", st.file_uploader, "A CSV or Excel file", max_upload_size=20)
        form.submit("Add the checks", add, done=str)
