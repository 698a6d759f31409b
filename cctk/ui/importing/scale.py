"""Ordering the files' own values, and saying where toxic starts."""

import streamlit as st

from cctk.services.transfer import import_drafts, own_scale
from cctk.services.transfer.import_drafts import Draft
from cctk.services.transfer.import_report import ImportReport
from cctk.ui import actions
from cctk.ui.importing.questions import needs_arm
from cctk.ui.text import plain


def ask_scale(draft: Draft, report: ImportReport) -> None:
    """An expander for a new study's scale, which starts open if the scale is in doubt."""
    counts = report.rating_values()
    if not (report.is_new and counts) or needs_arm(draft, report):
        return
    is_asked = any(doubt.topic == "scale" for doubt in report.doubts)
    with st.expander("Use the files' own scale", expanded=is_asked):
        likely = own_scale.likely_order(list(counts))
        order = st.multiselect(
            "Its values, from the least toxic to the most",
            list(dict.fromkeys([*likely, *counts])),
            default=likely,
            accept_new_options=True,
            placeholder="Pick the least toxic first",
            help="Pick them in order. Type any value of the scale that nobody gave.",
            key=f"order {draft.version}",
        )
        st.caption(plain(_counted(counts, order)))
        first_toxic = st.radio(
            "Toxic starts at",
            order[1:],
            index=None,
            format_func=plain,
            horizontal=True,
            key=f"toxic from {draft.version} {order}",
        )

        def use() -> None:
            options = own_scale.options(order, first_toxic, list(counts))
            # Other values, such as the names of arms, stay recoded as they were.
            kept = tuple(pair for pair in draft.options.recode if pair[0] not in counts)
            options["recode"] = kept + options["recode"]
            says = f"The scale is {' < '.join(order)}, toxic from {first_toxic}."
            import_drafts.answer(draft, says, **options)

        about = (draft.version, len(draft.answers), order, first_toxic)
        actions.button("Use this scale", use, about=about, disabled=first_toxic is None)


def _counted(counts: dict[str, int], order: list[str]) -> str:
    def each(values: list[str]) -> str:
        return ", ".join(f'"{value}" ({counts.get(value, 0):,})' for value in values)

    others = [value for value in counts if value not in order]
    if not order:
        return f"In the files: {each(others)}."
    left_out = f" Left out, as no rating: {each(others)}." if others else ""
    return f"On the scale: {each(order)}.{left_out}"
