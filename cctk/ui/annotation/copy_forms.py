"""Copying and deleting a study, on the Set-up page."""

import streamlit as st

from cctk.errors import InputError
from cctk.services.study import studies
from cctk.services.study.studies import Study
from cctk.services.transfer import copying
from cctk.services.workspace.versions import require_unchanged
from cctk.ui import actions
from cctk.ui.actions import Values
from cctk.ui.session import choose_study, visible_studies
from cctk.ui.text import plain
from cctk.wording import count


def copy(study: Study) -> None:
    sources = {each.pk: each for each in visible_studies()}

    def make(typed: Values, _seen: Values) -> str:
        lines = [line for line in typed["conditions"].splitlines() if line.strip()]
        sample = copying.Sample(sources[typed["source"]], typed["size"], typed["seed"], lines)
        made, size = copying.copy(study, typed["name"], sample)
        choose_study(made.name)
        return f"This is the new study, “{made.name}”, with {count(size, 'comment')}."

    with actions.form(f"copy {study.pk}") as form:
        st.caption(
            "The new study gets this one's settings, consent, guidelines and checks, and a sample "
            "of comments without their ratings. People who come back keep their arm."
        )
        form.ask("name", st.text_input, "Name of the new study")
        names = {pk: each.name for pk, each in sources.items()}
        form.ask("source", st.selectbox, "Comments from", names, index=list(names).index(study.pk))
        left, right = st.columns(2)
        with left:
            form.ask(
                "size", st.number_input, "How many, at random", 1, value=None, placeholder="All"
            )
        with right:
            form.ask("seed", st.number_input, "Seed", 0, value=0)
        form.ask(
            "conditions",
            st.text_area,
            "Only those that meet these conditions, one a line",
            placeholder="switch=up\nscore:api>0.5\ntext~thanks",
            help="A column, one of `=` `!=` `>` `>=` `<` `<=` `~` (contains), and a value.",
        )
        form.submit("Make the study", make, done=str, type="primary")


def delete(study: Study) -> None:
    contents = copying.contents(study)

    def remove(typed: Values, _seen: Values) -> None:
        if typed["name"].strip() != study.name:
            raise InputError("That is not this study's name, so nothing was deleted.")
        require_unchanged("What this study holds", contents, copying.contents(study))
        studies.delete(study)
        choose_study("")

    with actions.form(f"delete {study.pk}") as form:
        st.markdown(
            plain(
                f"“{study.name}” goes for good: {contents}, with their saved models. Its links "
                "stop working, and so does the scoring API if it serves one of these runs. "
                "Export its archive first."
            )
        )
        form.ask("name", st.text_input, "Type the study's name to confirm")
        done = f"“{study.name}” is deleted."
        form.submit("Delete the study", remove, done=done, icon=":material/delete:")
