"""The study's findings and methods, the report to hand in, and the paper."""

import streamlit as st

from cctk.exports import report
from cctk.findings import answers, methods
from cctk.findings.contents import NO_COMMENTS
from cctk.ui.analysis import filters
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.analysis.live import live
from cctk.ui.choices import kept
from cctk.ui.prepared_files import prepare_file
from cctk.ui.session import require_study, start_page, stop_empty
from cctk.ui.text import show_finding
from cctk.ui.widgets import file_stem, offer_file

viewer = start_page("report")
study = require_study()
current = live(study)
if current.data.comments.empty:
    stop_empty(f"{NO_COMMENTS} Import a file of them.", "import_data")

show_finding(
    "The report is one HTML file with the findings, tables, figures and methods. It opens with no "
    "network. From it, each table saves as CSV, Markdown or LaTeX, and each figure as SVG."
    + " The paper is a folder of LaTeX with the same findings, to edit and submit."
    * viewer.can_change
)
selection = filters.choose(current, codings=False)
selected = current.selected(selection)
if selection.where and selected.data.comments.empty:
    stop_empty("No comment meets the conditions. Widen the filters.")
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    button = st.container(width="content")
    named = viewer.sees_annotators and kept(
        st.checkbox, "Name annotators instead of numbering them", key="named", default=False
    )
    paper_button = st.container(width="content") if viewer.can_change else None
    with button:
        name = f"{file_stem(study.name)}-report.html"
        offer_file(
            "Download the report",
            lambda: report.html(study, selection, named=named),
            name,
            type="primary",
        )
if paper_button:
    prepare_file(
        "Prepare the paper",
        study,
        "paper",
        f"{file_stem(study.name)}-paper.zip",
        button_in=paper_button,
        advice="Unpack it into a new folder, so that it replaces no text of yours. Then run "
        "pdflatex on main.tex, twice.",
        filters=selection.to_json(),
    )

st.subheader("Findings", anchor=False)
described = [each for each in [selection.described(named=named)] if each]
show_blocks(described)
show_blocks(answers.headlines(selected))
st.subheader("Methods", anchor=False)
st.caption("Filled in from this study, to copy into a paper.")
paragraphs = methods.paragraphs(selected.data, len(selected.left_out))
st.code("\n\n".join([*described, *paragraphs]), language=None, wrap_lines=True)
