"""A saved model's audit, and its card."""

from functools import partial

import streamlit as st

from cctk.charts.intervals import dot_plot
from cctk.exports import model_card
from cctk.findings.document import Table
from cctk.services.scoring import audit
from cctk.services.scoring.audit import Audit
from cctk.services.scoring.saved_models import SavedModel
from cctk.ui.analysis import blocks
from cctk.ui.results import job_forms
from cctk.ui.results.wrapped import show_wrapped
from cctk.ui.text import moment, plain, show_finding
from cctk.ui.widgets import file_stem, offer_file, show_chart, show_numbers


def show_audit(model: SavedModel) -> None:
    audits = audit.stored(model)
    if not audits or not audits[0].is_hatecheck:
        st.write(
            "This model has not been audited on HateCheck: 3,728 short sentences written to "
            "expose where a classifier fails, on negation, misspelling, counter-speech or the "
            "mere mention of an identity (Röttger et al., ACL 2021)."
        )
    job_forms.start_audit(model, audits)
    for found in audits:
        _show_found(found)


def _show_found(found: Audit) -> None:
    show_finding(found.finding)
    st.caption(plain(f"Audited {moment(found.made_at)}. {found.caveat}"))
    kind = "HateCheck" if found.is_hatecheck else "other cases"
    columns = st.columns(2, gap="large")
    for place, (title, table) in zip(
        [*columns, st.container()], found.tables().items(), strict=True
    ):
        if table.empty:
            continue
        with place:
            st.subheader(title, anchor=False)
            rows, value = table.columns[:2]
            series = "Cases" if "Cases" in table else None
            figure = dot_plot(table.sort_values(value), rows, value, value, series)
            name = f"{title}, {kind}"
            show_chart(figure.update_xaxes(range=[-0.02, 1.02], tickformat=".0%"), name)
            show_numbers(table, name)
    with st.expander("The cases that it gets wrong (they hold slurs and threats)"):
        show_numbers(found.mistakes(), f"mistakes, {kind}")


def show_card(model: SavedModel) -> None:
    name = file_stem(f"cctk {model.name}")
    with st.container(horizontal=True):
        offer_file("Download the model", partial(model_card.zipped, model, name), f"{name}.zip")
        offer_file("Download the card", partial(model_card.markdown, model), f"{name}.md")
    st.caption("Unzip the model, and load it in Python with no server or workspace:")
    st.code(model_card.USAGE, wrap_lines=True)
    for section in model_card.card(model):
        st.subheader(section.title, anchor=False)
        for block in section.blocks:
            if isinstance(block, Table):
                if block.title or block.note:
                    st.caption(plain(block.title or block.note))
                show_wrapped(block.frame, f"card {block.title or section.title}")
            else:
                blocks.show(block)
