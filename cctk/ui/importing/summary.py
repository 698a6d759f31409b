"""What an import will do, with the button that does it; what it did; and undoing it."""

from functools import partial

import streamlit as st

from cctk.errors import for_page
from cctk.formats.roles import EXTRA, IGNORE
from cctk.services.background.jobs import Job
from cctk.services.study import studies
from cctk.services.study.studies import Study
from cctk.services.transfer import import_drafts, import_history
from cctk.services.transfer.import_drafts import Draft
from cctk.services.transfer.import_report import ImportReport
from cctk.services.workspace.workspace import open_workspace
from cctk.ui import actions, following, session
from cctk.ui.importing import questions
from cctk.ui.text import plain, show_finding, show_text
from cctk.ui.widgets import errors_shown

_MOST_NAMED = 12


def preview(draft: Draft) -> ImportReport | None:
    """The dry run's report, or None after showing an error. The page ends here while it runs."""
    workspace = open_workspace()
    with errors_shown():
        found = import_drafts.preview(workspace, draft)
        if isinstance(found, ImportReport):
            return found
        if following.follow(found):
            st.rerun()
        if not found.is_over:
            st.stop()
        again = partial(import_drafts.preview_again, workspace, draft, found)
        actions.button("Read the files again", again, about=found.pk)
    return None


def offer_import(draft: Draft, report: ImportReport) -> None:
    show_finding(report.sentence())
    values = report.values()
    left, right = st.columns(2, gap="medium") if len(values) else (st.container(), None)
    with left:
        show_text("\n".join(report.outcome()))
        st.caption(plain("\n".join([*_columns(report), *report.details()])))
    if right:
        names = {"value": "Value in the files", "meaning": "Will mean", "count": "Times"}
        times = {"Times": st.column_config.NumberColumn(format="%,d")}
        right.dataframe(values.rename(columns=names), hide_index=True, column_config=times)
    for warning in report.warnings:
        st.warning(plain(for_page(warning)))
    if _may_hold_ratings(draft, report):
        st.markdown(
            "No column is read as ratings. If some are, did their annotators see each comment's "
            "parent or thread?"
        )
        questions.ask_arm(draft)
    actions.button(
        "Import",
        partial(import_drafts.queue, open_workspace(), draft, report),
        about=(draft.version, report.version),
        type="primary",
        disabled=not report.changes_anything,
    )


def show_result(job: Job) -> None:
    """Open the study of a finished import, and say what it added unless that has been undone."""
    report = import_drafts.report_of(job)
    study = studies.find(open_workspace(), report.study)
    if study is None or report.number not in (None, *import_history.table(study)["import"]):
        return
    if st.session_state.get("import shown") != job.pk:
        st.session_state["import shown"] = job.pk
        session.choose_study(study.name)
        st.rerun()
    if (current := session.current_study()) and current.pk == study.pk:
        show_finding(report.sentence())
        st.caption(plain("\n".join([*report.outcome(), *report.details()])))
        with st.container(horizontal=True):
            if any(report.ratings_by_arm.values()):
                session.link_to("agreement", "See the agreement")
            session.link_to("dataset", "See the comments")
            session.link_to("invite", "Invite annotators")


def _may_hold_ratings(draft: Draft, report: ImportReport) -> bool:
    """Whether an unused column might be read as ratings once the researcher names an arm."""
    has_arm = draft.options.arm or draft.options.arm_of_file
    is_unused = any(EXTRA in file.roles.values() for file in report.files)
    return is_unused and not has_arm and not any(file.values for file in report.files)


def _columns(report: ImportReport) -> list[str]:
    """For each file, the columns that have a role."""
    lines = []
    for file in report.files:
        used = [(c, role) for c, role in file.roles.items() if role not in (EXTRA, IGNORE)]
        named = [c if c == role else f'"{c[:40]}" as {role}' for c, role in used[:_MOST_NAMED]]
        if len(used) > _MOST_NAMED:
            named.append(f"and {len(used) - _MOST_NAMED:,} more")
        if not session.viewer().sees_annotators:  # A column may be named after a person.
            named = []
        lines.append(f"{file.name} ({file.facts()}){': ' if named else ''}{', '.join(named)}.")
    return lines


def show_history(study: Study) -> None:
    past = import_history.table(study)
    if past.empty:
        return
    st.subheader(plain(f"Imported into {study.name}"), anchor=False)
    st.dataframe(past, hide_index=True)
    files = dict(zip(past["import"].tolist(), past["files"], strict=True))
    number = st.selectbox(
        "Undo an import",
        list(reversed(files)),
        index=None,
        format_func=lambda number: f"{number}: {files[number]}",
        placeholder="Choose one, to see what that would do",
        key=f"undo {study.pk} {list(files)}",
        width=420,
    )
    if number is None:
        return
    undoing = import_history.plan_undo(study, number)
    if undoing.obstacles:
        st.info(plain(for_page("\n".join(["It cannot be undone now.", *undoing.obstacles]))))
        return
    st.warning(plain(" ".join(undoing.consequences)))
    actions.button(
        f"Undo import {number}",
        partial(import_history.undo, study, number, undoing.version),
        about=(study.pk, number, undoing.version),
        done=f"Import {number} is undone.",
    )
