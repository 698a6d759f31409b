"""The open study's imports, and undoing one."""

from functools import partial

import streamlit as st

from cctk.errors import for_page
from cctk.services.study.studies import Study
from cctk.services.transfer import import_history
from cctk.ui import actions
from cctk.ui.text import plain


def show(study: Study) -> None:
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
