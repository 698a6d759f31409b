"""Each person's work, and what a researcher can do about it, on the Monitor page."""

from functools import partial

import pandas as pd
import streamlit as st

from cctk.findings.annotators import NOT_EXCLUDED, flag_summary, flag_table
from cctk.formats.table_text import to_csv_file
from cctk.schemes.scheme import ARM_NAMES
from cctk.services.annotation import doubtful, erasure, monitor, people, questionnaire_answers
from cctk.services.study.studies import Study
from cctk.stats.flags import FLAG_NAMES
from cctk.ui import actions, choices
from cctk.ui.analysis.blocks import show_blocks
from cctk.ui.analysis.live import flags_now
from cctk.ui.session import link_to
from cctk.ui.text import plain
from cctk.ui.widgets import file_stem, offer_file, show_table
from cctk.wording import count

REFRESH_SECONDS = 5
_BLOCKS = {"done": "done", "under_way": "part-way", "left": "left early"}


def section(study: Study) -> None:
    erased: list[str] = st.session_state.setdefault(f"erased {study.pk}", [])
    table = people.table(study)
    doubts = doubtful.table(study)
    if warning := doubtful.warning(doubts):
        st.warning(warning)
        with st.expander(f"Statuses to check ({len(doubts):,})"):
            show_table(doubts.rename(columns=_heading), "doubtful statuses", download=doubts)
    _live_table(study, _exclusions(table))
    if len(table):
        _actions(study, _exclusions(table), erased)
    for what_remains in dict.fromkeys(erased):
        st.info(plain(what_remains))
    if len(skips := people.skips(study)):
        with st.expander(f"Skipped comments and notes ({len(skips):,})"):
            show_table(skips, "skips")
    if len(aside := monitor.set_aside(study)):
        with st.expander(f"Comments set aside ({aside['comment_id'].nunique():,})"):
            st.caption("Nobody is asked to rate these any more. The skips' notes may say why.")
            show_table(aside, "set aside")
    if len(surplus := monitor.surplus(study)):
        with st.expander(f"Surplus ratings ({len(surplus):,})"):
            st.caption("They arrived when their comment was full. They are kept, and do not count.")
            show_table(surplus, "surplus")
    _prolific(study)


def _heading(column: str) -> str:
    return column.replace("_", " ").capitalize()


def _exclusions(table: pd.DataFrame) -> dict[str, bool]:
    """Whether each annotator is excluded."""
    return dict(zip(table["annotator"], (table["status"] == "excluded").tolist(), strict=True))


@st.fragment(run_every=REFRESH_SECONDS)
def _live_table(study: Study, listed: dict[str, bool]) -> None:
    table = people.table(study)
    if _exclusions(table) != listed:
        st.rerun()  # The actions below must be those for the people in the table.
    if not listed:
        st.info("Nobody has joined yet.")
        link_to("invite", "Go to Invite")
        return
    found = flags_now(study)
    found = found[found["annotator"].isin([name for name in listed if not listed[name]])]
    _show_flags(found)
    table = people.with_flags(table, found)
    gold = [
        f"{row.gold_accuracy:.0%} [{row.gold_low:.0%}, {row.gold_high:.0%}] of {row.gold_answered}"
        if row.gold_answered
        else "none answered"
        for row in table.itertuples()
    ]
    arms = {"Arm": table["arm"].map({**ARM_NAMES, "both": "Both"})}
    if "blocks" in table:
        arms = {
            "First block": table["first_arm"].map(ARM_NAMES),
            "Blocks": table["blocks"].map(_BLOCKS),
        }
    shown = {
        "Annotator": table["annotator"],
        **arms,
        "Status": table["status"].str.replace("_", " "),
        "Flags": [", ".join(FLAG_NAMES[flag] for flag in own) for own in table["flags"]],
        "Ratings": table["ratings"],
        "Median seconds": table["median_seconds"].round(1),
        "Skips": table["skips"],
        "Gold accuracy": gold,
        "Consent version": table["consent_version"],
        "Guidelines version": table["guidelines_version"],
    }
    saved = table.assign(flags=table["flags"].map(" ".join))
    show_table(pd.DataFrame(shown), "annotators", download=saved)


def _show_flags(found: pd.DataFrame) -> None:
    """In a container of its own, so that a first flag does not move the table's scrolling."""
    with st.container():
        if len(found):
            flagged = count(found["annotator"].nunique(), "flagged annotator")
            text = f"{flagged}: {flag_summary(found['flag'].tolist())}. {NOT_EXCLUDED}"
            st.warning(text, icon=":material/flag:")
            shown = found.assign(flag=found["flag"].map(FLAG_NAMES))
            with st.expander("What was seen"):
                show_blocks([flag_table("Flags", shown.to_numpy().tolist())])


def _actions(study: Study, exclusions: dict[str, bool], erased: list[str]) -> None:
    """`erased` receives an erasure's message, which may name copies that still hold them."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = "Exclude or erase an annotator"
        name = choices.kept(
            st.selectbox, label, list(exclusions), key="who", default=None, private=True, width=320
        )
        if name not in exclusions:
            return
        # Two buttons, so that the second half of a double click cannot land on the opposite one.
        for text, excludes in (("Exclude", True), ("Include again", False)):
            actions.button(
                text,
                partial(people.set_excluded, study, name, excludes, seen=exclusions[name]),
                about=(study.pk, name),
                done=f"{name} is {'excluded' if excludes else 'included again'}.",
                disabled=exclusions[name] == excludes,
            )
        actions.button(
            "Erase",
            lambda: erased.append(erasure.erase(study, name)),
            about=(study.pk, name),
            confirm="For someone who withdraws consent. All the ratings, notes, answers, consent "
            f"and Prolific ids of {name} go for good, from the workspace's own backups too. "
            "If you owe them pay, note their Prolific id first.",
        )


def _prolific(study: Study) -> None:
    mapping = people.prolific_mapping(study)
    if mapping.empty:
        return
    st.subheader("Prolific", anchor=False)
    st.caption(
        "The first file lists who finished and is not excluded, for Prolific's bulk approval. "
        "The second ties pseudonyms to Prolific ids, which no export holds: keep it apart."
    )
    if note := people.unpaid_note(mapping):
        st.caption(note)
    if warning := questionnaire_answers.payment_warning(study, mapping):
        st.warning(plain(warning))
    files = {
        "Ids to approve": ("approve.txt", lambda: "\n".join(people.to_approve(study))),
        "Pseudonym mapping": ("mapping.csv", lambda: to_csv_file(people.prolific_mapping(study))),
    }
    with st.container(horizontal=True):
        for label, (ending, write) in files.items():
            offer_file(label, write, f"{file_stem(study.name)}-{ending}")
