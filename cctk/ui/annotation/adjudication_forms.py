"""The Adjudicate page: choosing disagreements, and settling each one."""

import html

import pandas as pd
import streamlit as st

from cctk.errors import InputError
from cctk.schemes.scheme import Arm, Scheme
from cctk.services.study import adjudication
from cctk.services.study.adjudication import LABEL_NAMES, Case
from cctk.services.study.studies import Study
from cctk.ui import actions
from cctk.ui.actions import Values
from cctk.ui.choices import kept
from cctk.ui.session import viewer
from cctk.ui.text import plain
from cctk.ui.widgets import show_comment, show_sensitive
from cctk.wording import markup

_UNITS = {"article": "Article", "thread": "Thread", "": "Nothing"}


def pick_group(threads: pd.DataFrame, wanted: pd.DataFrame) -> tuple[pd.Index, str]:
    """The `wanted` comments of one article or thread, and its name. Lone ones are not grouped."""
    usual = "" if threads["article"].nunique() > len(threads) / 2 else "article"
    unit = kept(st.selectbox, "Group by", _UNITS, key="group_by", default=usual, width=130)
    if not unit:
        return wanted.index, ""
    # A title may be offensive too, so the address and a presentation show only its number.
    names = dict(enumerate(threads[unit].unique(), start=1))
    unfinished = set(wanted[unit])
    left = {number: name for number, name in names.items() if name in unfinished}
    if viewer().presenting:
        left = {number: f"Number {number}" for number in left}
    chosen = kept(st.selectbox, f"{_UNITS[unit]}, of {len(left):,}", left, key=unit)
    return wanted.index[wanted[unit] == names[chosen]], names[chosen]


def show_case(study: Study, arm: Arm, case: Case) -> None:
    with st.container(border=True):
        reading, ruling = st.columns(2, gap="large")
        with reading:
            standing = "adjudicated as" if case.adjudicated else "for now"
            st.caption(plain(f"Comment {case.comment_id} · {standing} {LABEL_NAMES[case.label]}"))
            if earlier := case.ancestors[:-1]:
                with st.expander(f"Earlier in the thread ({len(earlier)})"):
                    show_sensitive("".join(markup(text, "cctk-parent") for text in earlier))
            show_comment(case.text, "".join(case.ancestors[-1:]), case.title)
        with ruling:
            _show_ratings(study.scheme, case)
        _ask(study, arm, case)


def _show_ratings(scheme: Scheme, case: Case) -> None:
    """Features that not everyone marked are in bold."""
    asked = [set(rating.features) for rating in case.ratings if rating.features is not None]
    lines = []
    for number, rating in enumerate(case.ratings, start=1):
        name = rating.annotator if viewer().sees_annotators else ""
        marks = [
            html.escape(feature.title)
            if all(feature.name in marked for marked in asked)
            else f"<b>{html.escape(feature.title)}</b>"
            for feature in scheme.features
            if feature.name in (rating.features or ())
        ]
        who, level = html.escape(name or f"Rating {number}"), _level_name(scheme, rating.code)
        said = " · ".join(filter(None, [f"<b>{html.escape(level)}</b>", ", ".join(marks)]))
        note = markup(f"“{rating.note}”") if rating.note else ""
        rated = f'<span class="cctk-title">{who}</span><br>{said}{note}'
        lines.append(f'<div style="margin-bottom: 0.9rem">{rated}</div>')
    show_sensitive("".join(lines))


def _ask(study: Study, arm: Arm, case: Case) -> None:
    """The form starts from the median and the majority, or from what was recorded."""
    scheme, comment_id = study.scheme, case.comment_id
    titles = {feature.name: plain(feature.title) for feature in scheme.features}
    # A mean or an imported label can disagree with the median. Recording must not flip it unasked.
    level = case.level if scheme.label_of(case.level) == case.label else None
    stored = {"level": level, "features": case.features}

    def record(typed: Values, _seen: Values) -> str:
        if typed["level"] is None:
            raise InputError(f"Choose the final level of {comment_id} first.")
        return adjudication.settle(
            study, comment_id, arm, typed["level"], typed.get("features"), seen=case.version
        )

    name = f"case {study.pk} {arm} {comment_id}"
    with actions.form(name, stored, version=(case.version, stored), width="stretch") as form:
        if titles:
            form.ask("features", st.pills, "Final features", titles, selection_mode="multi")
        if level is None:
            st.caption(
                plain(
                    f"The median, {_level_name(scheme, case.level)}, would change its label from "
                    f"{LABEL_NAMES[case.label]} to {LABEL_NAMES[1 - case.label]}. Choose a level."
                )
            )
        levels = {code: plain(_level_name(scheme, code)) for code in scheme.raw_codes}
        form.ask("level", st.radio, "Final level", levels, horizontal=True)
        with st.container(horizontal=True):
            form.submit("Record", record, done=str, type="primary")
            if case.adjudicated:
                form.submit(
                    "Reopen",
                    lambda *_: adjudication.reopen(study, comment_id, arm, seen=case.version),
                    done=f"{comment_id} is open again.",
                )


def toxic_levels(scheme: Scheme) -> str:
    return " or ".join(_level_name(scheme, c) for c in scheme.raw_codes if scheme.label_of(c))


def _level_name(scheme: Scheme, code: int) -> str:
    return f"{code} {scheme.code(code).name}"
