"""What is in the study: counts, the thesis's figures, and every comment."""

import streamlit as st

from cctk.findings import contents
from cctk.services.study import comment_lists
from cctk.services.study.selection import Selection
from cctk.services.workspace.versions import fingerprint
from cctk.ui import choices
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.analysis.live import live
from cctk.ui.session import require_study, start_page, stop_empty
from cctk.ui.widgets import show_comment, show_table
from cctk.wording import count

MOST_ROWS = 2000
LAST_COLUMNS = ["parent", "title", "comment_id"]

start_page("dataset")
current = live(require_study())
data = current.data
if data.comments.empty:
    stop_empty(f"{contents.NO_COMMENTS} Import a file of them.", "import_data")


def list_comments() -> None:
    search = choices.kept(
        st.text_input,
        "Search ids, comments, parents and titles",
        key="comment_search",
        default="",
        private=True,
        icon=":material/search:",
    )
    comments = current.computed("comments", lambda: comment_lists.all_comments(data))
    found = comment_lists.containing(comments, search)
    shown = comment_lists.readable(found.head(MOST_ROWS))
    cut = (
        f" The first {MOST_ROWS:,} are shown, and all are saved." if len(found) > MOST_ROWS else ""
    )
    st.caption(f"{count(len(found), 'comment')}.{cut} Tick one to read it whole.")
    shares = st.column_config.NumberColumn(format="%.2f")
    event = show_table(
        shown,
        "comments",
        download=found,
        column_config=dict.fromkeys(found.select_dtypes("float"), shares)
        | {"text": st.column_config.TextColumn(width=380)},
        column_order=[*found.columns.drop(LAST_COLUMNS), *LAST_COLUMNS],
        on_select="rerun",
        selection_mode="single-row",
        # A tick is a row's number, so it must not outlast a change in which comments are listed.
        key=f"comments {data.study.pk} {fingerprint(shown.index.tolist())}",
    )
    for _, comment in shown.iloc[event.selection.rows].iterrows():
        show_comment(comment["text"], comment["parent"], comment["title"])


show_blocks(contents.FINDING.blocks(current.selected(Selection())), {"comments": list_comments})
