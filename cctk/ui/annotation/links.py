"""The parts of the Invite page."""

from functools import partial

import pandas as pd
import streamlit as st

from cctk import settings
from cctk.schemes.scheme import ARM_NAMES
from cctk.services.annotation import invites
from cctk.services.annotation.invites import Invite
from cctk.services.study import access, setup, withheld
from cctk.services.study.studies import Study
from cctk.services.workspace import accounts
from cctk.ui import actions, fresh_secrets
from cctk.ui.session import Viewer, base_url
from cctk.ui.text import plain
from cctk.ui.widgets import offer_table, show_table
from cctk.wording import count

PROLIFIC_PARAMETERS = (
    "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
)
_ARMS = {"": "Balanced", **ARM_NAMES}
_MOST_LISTED_SINGLY = 8


def warnings(study: Study) -> None:
    if study.state != "open":
        st.warning(f"This study is {study.state}, so nobody can rate. Change that in Set-up.")
    if note := withheld.note(study, "Rating"):
        st.warning(plain(note))
    if access.is_open_to_visitors(study):
        st.warning("This study is open to visitors, so anyone can read its parents. See Access.")
    if not accounts.names(study.workspace) and not settings.public_url():
        st.caption("For now, links work on this machine only. The Access page opens it to others.")


def make_personal(study: Study) -> None:
    st.subheader("Personal links", anchor=False)
    st.caption("Each is for one person, and brings them back on any device.")
    shelf = _shelf(study)

    def make(typed: actions.Values, _seen: actions.Values) -> str:
        shelf.add(invites.personal(study, typed["count"], typed["arm"] or None))
        return f"Made {count(typed['count'], 'link')}."

    with actions.form(f"personal links {study.pk}", width="stretch") as form:
        left, right = st.columns(2)
        with left:
            form.ask("count", st.number_input, "How many", 1, invites.MAX_COUNT)
        with right:
            arms = {arm: _ARMS[arm] for arm in ("", *setup.of(study).arms)}
            label = "First block" if setup.of(study).has_blocks else "Arm"
            form.ask("arm", st.selectbox, label, arms)
        form.submit("Make personal links", make, done=str, type="primary")


def make_open(study: Study, links: pd.DataFrame) -> None:
    st.subheader("Open link", anchor=False)
    st.caption("Anyone with it can join, and newcomers are balanced between the arms at random.")
    shelf = _shelf(study)
    working = links.loc[(links["kind"] == "open") & (links["status"] != "revoked"), "id"].tolist()
    consequence = ""
    if working:
        consequence = (
            f"Link {working[0]} stops working wherever it is posted, Prolific included. "
            "People who have joined by it go on."
        )
    actions.button(
        "Replace the open link" if working else "Make the open link",
        lambda: shelf.add([invites.open_link(study, seen=working)]),
        about=(study.pk, working),
        confirm=consequence,
        done="The open link is made.",
    )


def just_made(study: Study, viewer: Viewer, links: pd.DataFrame) -> None:
    kinds = links[links["status"] != "revoked"].set_index("id")["kind"]
    made = [each for batch in _shelf(study).items() for each in batch if each.id in kinds.index]
    if not made:
        return
    if viewer.presenting:
        st.info("New links are hidden in a presentation.")
        return
    st.success(fresh_secrets.NOTICE)
    for invite in (each for each in made if kinds[each.id] == "open"):
        _show(f"Link {invite.id}, the open link", base_url() + invite.path)
        _show("The same link, for Prolific", base_url() + invite.path + PROLIFIC_PARAMETERS)
    _show_personal([each for each in made if kinds[each.id] == "personal"])


def made_before(study: Study, viewer: Viewer, links: pd.DataFrame) -> None:
    if not len(links):
        return
    st.subheader("All links", anchor=False)
    show_table(links if viewer.sees_annotators else links.drop(columns="annotator"), "links")
    working = links[links["status"] != "revoked"].set_index("id")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        ids = st.multiselect(
            "Links to revoke, by id", working.index.tolist(), key=f"revoke {study.pk}", width=420
        )
        chosen = working.loc[ids]
        named = f"{'Link' if len(ids) == 1 else 'Links'} {', '.join(map(str, ids))}"
        people = int(chosen["annotator"].notna().sum())
        seen = chosen["status"].tolist()
        actions.button(
            "Revoke",
            partial(invites.revoke, study, ids, seen=seen),
            about=(study.pk, ids, seen),
            confirm=f"{named} will never work again. This signs out "
            f"{count(people, 'annotator') if people else 'nobody'}, and deletes no rating.",
            done=f"{named}: revoked.",
            disabled=not ids,
        )


def _show_personal(made: list[Invite]) -> None:
    rows = [(each.id, _ARMS[each.arm or ""], base_url() + each.path) for each in made]
    table = pd.DataFrame(rows, columns=["id", "arm", "link"])
    if len(rows) <= _MOST_LISTED_SINGLY:
        for invite_id, arm, address in rows:
            _show(f"Link {invite_id}, personal: {arm}", address)
    else:
        st.dataframe(table, hide_index=True, height=300)
    if rows:
        offer_table(table, "new links")


def _show(label: str, address: str) -> None:
    st.caption(label)
    st.code(address, None)


def _shelf(study: Study) -> fresh_secrets.Shelf:
    return fresh_secrets.shelf(f"links {study.pk}")
