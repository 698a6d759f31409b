"""Whether context changed labels by more than noise would, and which ones."""

import html
import math
from collections.abc import Sequence
from functools import partial

import pandas as pd
import streamlit as st

from cctk.charts.theme import ARM_COLOURS, MEANING_COLOURS, translucent
from cctk.findings import groups, mixed, switches
from cctk.schemes.scheme import ARM_NAMES, ARMS, Arm, Scheme
from cctk.services.background import mixed_model
from cctk.services.study import tags
from cctk.services.study.comment_lists import readable
from cctk.services.study.selection import Selected, Selection
from cctk.services.study.studies import Study
from cctk.services.study.switched import narrowed, switched, tag_counts, tagged_as, with_tags
from cctk.ui import actions
from cctk.ui.analysis import filters
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.analysis.live import live
from cctk.ui.choices import kept, pager
from cctk.ui.following import follow
from cctk.ui.session import require_study, start_page, stop_empty, viewer
from cctk.ui.text import plain
from cctk.ui.widgets import offer_table, show_comment
from cctk.wording import count, p_value

PAGE_SIZE = 10
GROUPINGS_DRAWN = 4

_ANY_TAG, _UNTAGGED = "Any", "Untagged"  # No tag has a capital letter.
_DIRECTIONS = {"": "Both ways", "up": "Up", "down": "Down"}
_BADGES = {
    "up": ":red-badge[:material/arrow_upward: Toxic only with context]",
    "down": ":green-badge[:material/arrow_downward: Toxic only without context]",
}


@st.fragment
def browse(study: Study, listed: pd.DataFrame) -> None:
    viewer()  # A fragment reruns without its page, and so without the page's check.
    tagged = tags.of(study)
    st.caption(f"Strongest evidence first. {switches.ONE_COMMENT_PROVES_LITTLE}")
    direction, least, tag, search = filters = _filters(sorted(set(tagged["tag"])))
    found = narrowed(listed, direction, least, search)
    if tag != _ANY_TAG:
        found = tagged_as(found, tagged, None if tag == _UNTAGGED else tag)
    if found.empty:
        st.info("No switch matches. Widen the search, the shift or the tag.")
    else:
        _pages(study, with_tags(found, tagged), tagged, filters)
    show_blocks([switches.tag_table(tag_counts(listed, tagged))])


def _filters(used_tags: list[str]) -> tuple[str, float, str, str]:
    with st.container(horizontal=True, gap="medium"):
        direction = kept(
            st.segmented_control, "Direction", _DIRECTIONS, key="direction", required=True
        )
        least = kept(
            st.slider,
            "Shift in score, at least",
            key="least_shift",
            default=0.0,
            min_value=0.0,
            max_value=1.0,
            step=0.05,
            width=200,
        )
        tag = kept(st.selectbox, "Tag", [_ANY_TAG, _UNTAGGED, *used_tags], key="tag", width=180)
        search = kept(st.text_input, "Search the texts", key="switch_search", default="")
    return direction, least, tag, search


def _pages(study: Study, found: pd.DataFrame, tagged: pd.DataFrame, filters: object) -> None:
    pages = math.ceil(len(found) / PAGE_SIZE)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(count(len(found), "comment"))
        page = pager(pages, key="switch_page", of=filters)
        offer_table(found, "switches")
    choices = sorted({*tags.SUGGESTED, *tagged["tag"]})
    shown = readable(found.iloc[(page - 1) * PAGE_SIZE : page * PAGE_SIZE])
    for comment_pk, switch in shown.iterrows():
        with st.container(border=True):
            texts, ratings = st.columns([3, 2], gap="large")
            with texts:
                show_comment(switch["text"], switch["parent"], switch["title"])
            with ratings:
                _evidence(switch, study.scheme)
                own = list(tagged.loc[tagged["comment_pk"] == comment_pk, "tag"])
                _tags(study, switch["comment_id"], own, choices)
    pager(pages, key="switch_page", of=filters, place="bottom")


def _evidence(switch: pd.Series, scheme: Scheme) -> None:
    numbers = [f"shift {switch['shift']:+.2f}"] if pd.notna(switch["shift"]) else []
    numbers += [p_value(switch["p_value"])] if pd.notna(switch["p_value"]) else []
    st.markdown(f"{_BADGES[switch['switch']]} {' · '.join(numbers)}")
    st.html("".join(_ratings(arm, switch[f"ratings_{arm}"], scheme) for arm in ARMS))


def _ratings(arm: Arm, listed: str, scheme: Scheme) -> str:
    given = listed.split()
    chips = [
        f'<span style="background: {translucent(MEANING_COLOURS[code.meaning], 0.25)}; '
        f'padding: 0 0.5rem; border-radius: 1rem">{times} × {html.escape(code.name)}</span>'
        for code in scheme.codes
        if (times := given.count(str(code.code)))
    ]
    return (
        '<div style="display: flex; flex-wrap: wrap; gap: 0.3rem; margin-bottom: 0.3rem">'
        f'<b style="width: 6rem; color: {ARM_COLOURS[arm]}">{ARM_NAMES[arm]}</b>'
        f"{''.join(chips) or 'a given label, with no ratings'}</div>"
    )


def _tags(study: Study, comment_id: str, own: Sequence[str], choices: Sequence[str]) -> None:
    if not viewer().can_change:
        if own:
            st.caption(plain(f"Cause: {', '.join(own)}"))
        return
    actions.control(
        st.multiselect,
        "Cause",
        choices,
        stored=own,
        do=lambda chosen, seen: tags.replace(study, comment_id, chosen, seen=seen),
        about=("tags", study.pk, comment_id),
        accept_new_options=True,
        select_all=False,
        placeholder="Tag the cause, or type your own",
        label_visibility="collapsed",
    )


def show_groups(selected: Selected) -> None:
    """Every grouping is tested, so that choosing which to draw cannot escape the correction."""
    found = groups.Family.of(selected, people=viewer().sees_annotators)
    show_blocks(found.summary())
    titles, drawn = {each.key: each.title for each in found.groupings}, None
    if len(titles) > GROUPINGS_DRAWN:
        clearest = list(found.corrected)[:GROUPINGS_DRAWN]
        drawn = kept(st.multiselect, "Groupings to draw", titles, key="by", default=clearest)
    show_blocks(found.details(drawn))


def show_mixed_model(selected: Selected, selection: Selection) -> None:
    """A visitor sees a finished fit, and cannot start or cancel one."""
    job, is_current = mixed_model.latest(selected, selection)
    done = job if job and job.status == "done" else None
    if done and not is_current:
        st.warning("The ratings have changed since this fit.", icon=":material/warning:")
    if done:
        show_blocks(mixed.blocks(selected, mixed_model.result(done)))
    st.caption(mixed.METHOD)
    if done and is_current:
        return
    if not viewer().can_change:
        st.write("A researcher has yet to fit it to these ratings.")
        return
    follow(job)
    if job is None or job.is_over:
        start = partial(mixed_model.queue, selected, selection)
        about = (selected.data.study.pk, selection, job and job.pk)
        actions.button("Fit the mixed model", start, about=about, type="primary")


start_page("switches")
study = require_study()
current = live(study)
if len(current.data.arms) == 1:
    stop_empty("This study has one arm, so no label can switch. Add the other.", "study_setup")
selection = filters.choose(current, switches.method(current.data), codings=False)
selected = current.selected(selection)
show_blocks(
    switches.FINDING.blocks(selected),
    {
        "browser": lambda: browse(study, selected.once(switched)),
        "groups": lambda: show_groups(selected),
        "mixed": lambda: show_mixed_model(selected, selection),
    },
)
if not selected.switches.compared:
    if selection != Selection():
        stop_empty("Widen the filters.")
    stop_empty("Have both arms rate the same comments.", "invite", "import_data")
