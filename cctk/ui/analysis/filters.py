"""The filters that the pages of analysis share."""

from dataclasses import replace

import streamlit as st

from cctk.schemes.scheme import Scheme
from cctk.services.study.selection import Selection, annotator_names, filter_choices
from cctk.services.study.studies import MAX_TARGET
from cctk.stats.categories import Coding
from cctk.ui.analysis.live import Live
from cctk.ui.choices import kept, recall_among
from cctk.ui.session import viewer
from cctk.ui.text import plain
from cctk.ui.widgets import show_method
from cctk.wording import count

_MERGING: dict[Coding, str] = {
    "clipped": "Similar codes merged",
    "raw": "Every code",
    "binary": "Toxic or not",
}
_NOT_MERGING: dict[Coding, str] = {"clipped": _MERGING["raw"], "binary": _MERGING["binary"]}
_PARENTS = {"0": "Non-toxic", "1": "Toxic", "": "Not labelled"}


def choose(current: Live, method: str = "", *, codings: bool = True) -> Selection:
    """A row with the filters and the page's method. Each study keeps its own choices."""
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.popover("Filters", icon=":material/filter_list:"):
            minimum = kept(
                st.number_input,
                "Ratings a comment, at least",
                key="minimum",
                default=0,
                min_value=0,
                max_value=MAX_TARGET,
            )
            most = kept(
                st.number_input,
                "Ratings a comment, at most (0 is no limit)",
                key="max_ratings",
                default=0,
                min_value=0,
                max_value=MAX_TARGET,
                help="A comment with more in an arm keeps a seeded draw of them.",
            )
            unflagged = not current.data.annotators.empty and kept(
                st.checkbox, "Leave out flagged annotators", key="without_flagged", default=False
            )
            selection = replace(_people(current), minimum=minimum, where=_conditions(current))
            selection = replace(selection, max_ratings=most, without_flagged=unflagged)
        merging = _merging(current.data.study.scheme) if codings else ""
        if method:
            show_method(method + merging)
        if selection != Selection():
            st.badge("Filtered", color="violet")
        if codings:
            names = _MERGING if merging else _NOT_MERGING
            coding = kept(
                st.segmented_control,
                "Codes",
                names,
                key="coding",
                required=True,
                label_visibility="collapsed",
            )
            selection = replace(selection, coding=coding)
    return selection


def _merging(scheme: Scheme) -> str:
    """Which codes count as one answer. Empty where the scheme merges none."""
    if all(code.clipped == code.code for code in scheme.codes):
        return ""
    answers: dict[int, list[str]] = {}
    for code in scheme.codes:
        answers.setdefault(code.clipped, []).append(code.name)
    listed = "; ".join(" or ".join(names) for names in answers.values())
    return f"\n\nWith similar codes merged, the answers are: {listed}."


def _people(current: Live) -> Selection:
    """The address holds people's numbers, not names. A presentation filters but hides names."""
    looking = viewer()
    active = annotator_names(current.data) if looking.can_change else []
    if not active:
        return Selection()
    everyone = current.data.annotators["name"]
    names = everyone[everyone.isin(active)].sort_values().to_dict()
    if looking.presenting:
        chosen = recall_among("annotators", list(names), [])
        st.caption(f"{count(len(chosen), 'annotator')} chosen. A presentation hides their names.")
    else:
        chosen = kept(st.multiselect, "Annotators", names, key="annotators", default=[])
    keep = kept(
        st.radio,
        "The chosen annotators",
        {False: "Leave them out", True: "Use only them in their arm"},
        key="only_them",
        horizontal=True,
        label_visibility="collapsed",
    )
    people = tuple(names[pk] for pk in chosen)
    return Selection(only=people) if keep else Selection(without=people)


def _conditions(current: Live) -> tuple[str, ...]:
    """Lists for the columns that have few values, and a box for any other condition."""
    data = current.data
    chosen = []
    if "label_parent" not in data.extras and data.has_labelled_parents:
        chosen += _values("label_parent", "The parent's label", _PARENTS)
    for column, values in current.computed("filter choices", lambda: filter_choices(data)).items():
        chosen += _values(column, plain(column), {value: value or "(empty)" for value in values})
    typed = kept(
        st.text_area,
        "Other conditions, one a line",
        key="conditions",
        default="",
        placeholder="text~thanks\nscore_pooled>0.2",
        help="A column, one of `=` `!=` `>` `>=` `<` `<=` `~` (contains), and a value. "
        "Columns are those imported, `comment_id`, `text`, `parent`, `title`, `switch`, "
        "`score_pooled`, and `label_` or `score_` before `parent`, `context` or `no_context`.",
    )
    return (*chosen, *filter(str.strip, typed.splitlines()))


def _values(column: str, label: str, names: dict[str, str]) -> list[str]:
    chosen = kept(
        st.multiselect, label, names, key=f"where:{column}", default=[], placeholder="Any"
    )
    return [f"{column}={value}" for value in chosen]
