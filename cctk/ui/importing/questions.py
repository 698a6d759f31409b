"""What is unclear about the files, and the readings that would settle it."""

from collections.abc import Collection
from functools import partial

import pandas as pd
import streamlit as st

from cctk.errors import for_page
from cctk.formats.file_report import FileReport
from cctk.formats.import_options import likely_order, scale_options
from cctk.formats.readings.reading import Reading
from cctk.schemes.scheme import CONTEXT, NO_CONTEXT
from cctk.services.transfer import import_drafts
from cctk.services.transfer.import_drafts import Draft
from cctk.services.transfer.import_report import ImportReport
from cctk.ui import actions
from cctk.ui.session import viewer
from cctk.ui.text import plain, show_finding, show_text

_IN_SIGHT = 3
_EXAMPLE_ROWS = 3
_WIDE_CELL = 40
_ARM_ANSWERS = {
    NO_CONTEXT: ("No, the comment alone", "The annotators saw the comment alone."),
    CONTEXT: ("Yes, with its context", "The annotators saw the context."),
}


def ask(draft: Draft, report: ImportReport) -> None:
    """Why nothing can be imported yet, with the files' own rows and the ways forward."""
    doubted = {for_page(doubt.says) for doubt in report.doubts}
    if faults := [line for line in report.refused if for_page(line) not in doubted]:
        lines = "\n".join(map(for_page, faults))
        st.error(f"**Nothing is stored until this is settled.**\n\n{plain(lines)}")
    # The readings that differ only in their arm are one question, which comes first.
    asks_arm = _needs_arm(draft, report)
    readings = [each for each in report.readings if not (asks_arm and each.options.arm)]
    if asks_arm:
        show_finding("Did the annotators see each comment's parent or thread?")
        ask_arm(draft)
    if readings or not asks_arm:
        for doubt in report.doubts:
            show_finding(for_page(doubt.says))
    for file in report.files:
        if not report.doubts or any(doubt.file in ("", file.name) for doubt in report.doubts):
            about = [column for doubt in report.doubts for column in doubt.columns]
            show_rows(file, _EXAMPLE_ROWS, first=about, named=len(report.files) > 1)
    for number, reading in enumerate(readings[:_IN_SIGHT]):
        _offer(draft, reading, number)
    if rest := readings[_IN_SIGHT:]:
        with st.expander(f"Less likely readings: {len(rest)}"):
            for number, reading in enumerate(rest, _IN_SIGHT):
                _offer(draft, reading, number)


def _needs_arm(draft: Draft, report: ImportReport) -> bool:
    return draft.options.arm is None and any(each.options.arm for each in report.readings)


def show_rows(
    file: FileReport, count: int | None = None, *, first: Collection[str] = (), named: bool = False
) -> None:
    """The file's first rows. In a table too wide for the screen, the `first` columns lead."""
    if viewer().presenting or not file.preview:
        return
    if named:
        st.caption(plain(file.name))
    table = pd.DataFrame(file.preview[:count], columns=list(file.roles), dtype="str")
    if len(table.columns) > 8:
        table = table[sorted(table, key=lambda c: c not in first and file.roles[c] != "text")]
    wide = [column for column in table if (table[column].str.len() > _WIDE_CELL).any()]
    narrowed = {column: st.column_config.TextColumn(width=280) for column in wide}
    st.dataframe(table, hide_index=True, column_config=narrowed)


def ask_arm(draft: Draft) -> None:
    with st.container(horizontal=True):
        for arm, (label, says) in _ARM_ANSWERS.items():
            actions.button(
                label, partial(import_drafts.answer, draft, says, arm=arm), about=_step(draft)
            )
    if len(draft.files) > 1:
        st.caption('If the files differ in that, give each its arm under "Adjust by hand".')


def _offer(draft: Draft, reading: Reading, number: int) -> None:
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        show_text(reading.says)
        actions.button(
            "Read it so",
            partial(import_drafts.answer, draft, reading.says, **vars(reading.options)),
            about=(_step(draft), number, reading.says),
        )


def _step(draft: Draft) -> tuple[str, int]:
    return draft.version, len(draft.answers)


def ask_scale(draft: Draft, report: ImportReport) -> None:
    """An expander for a new study's scale, which starts open if the scale is in doubt."""
    counts = report.rating_values()
    if not (report.is_new and counts) or _needs_arm(draft, report):
        return
    is_asked = any(doubt.topic == "scale" for doubt in report.doubts)
    with st.expander("Use the files' own scale", expanded=is_asked):
        likely = likely_order(list(counts))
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
            options = scale_options(order, first_toxic, list(counts))
            # Other values, such as the names of arms, stay recoded as they were.
            kept = tuple(pair for pair in draft.options.recode if pair[0] not in counts)
            options["recode"] = kept + options["recode"]
            says = f"The scale is {' < '.join(order)}, toxic from {first_toxic}."
            import_drafts.answer(draft, says, **options)

        about = (*_step(draft), order, first_toxic)
        actions.button("Use this scale", use, about=about, disabled=first_toxic is None)


def _counted(counts: dict[str, int], order: list[str]) -> str:
    def each(values: list[str]) -> str:
        return ", ".join(f'"{value}" ({counts.get(value, 0):,})' for value in values)

    others = [value for value in counts if value not in order]
    if not order:
        return f"In the files: {each(others)}."
    left_out = f" Left out, as no rating: {each(others)}." if others else ""
    return f"On the scale: {each(order)}.{left_out}"
