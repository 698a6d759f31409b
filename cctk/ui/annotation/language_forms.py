"""The card's language on the Set-up page."""

from functools import partial

import streamlit as st

from cctk.errors import InputError
from cctk.languages.catalogue import BUILT_IN, parse_code
from cctk.services.annotation import languages
from cctk.services.study.studies import Study
from cctk.ui import actions
from cctk.ui.actions import Values
from cctk.ui.text import plain
from cctk.ui.uploads import saved
from cctk.ui.widgets import errors_shown, offer_file


def section(study: Study) -> None:
    choice = languages.choice_in(study.settings)

    def choose(edited: Values, seen: Values) -> None:
        languages.choose(study, edited["language"], seen=seen["language"])

    def use(typed: Values, _seen: Values) -> str:
        if typed["file"] is None:
            raise InputError("Choose a file of strings first.")
        with saved(typed["file"]) as [path]:
            return languages.summary(languages.use_file(study, path, seen=choice))

    st.markdown(plain(languages.summary(study)))
    if cautions := languages.cautions(study):
        st.warning(plain(" ".join(cautions)), width=680)
    codes = [code for code in {**BUILT_IN, choice.language: "", choice.file_language: ""} if code]
    stored = {"language": choice.language}
    with actions.form(f"card language {study.pk}", stored, version=choice.file) as form:
        form.ask("language", st.selectbox, "Annotators read", codes, format_func=languages.name_of)
        st.caption(
            "The built-in consent text, guidelines, warning and schemes follow it. Where that "
            "changes the consent text or guidelines, people who are working agree again."
        )
        form.save(choose)

    st.subheader("Reword the card, or add a language")
    st.caption(
        "Edit the template, a gettext PO file, in Poedit or a text editor. It lists every string "
        "of the card and of this study's scheme."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        code = st.text_input("Language code, such as it or pt-br", choice.language, width=240)
        with errors_shown():
            wanted = parse_code(code)
            offer_file("Template", partial(languages.template, study, wanted), f"{wanted}.po")
    with actions.form(f"card strings {study.pk}") as form:
        form.ask("file", st.file_uploader, "Your PO file", max_upload_size=1)
        form.submit("Replace your file" if choice.file else "Use the file", use, done=str)
    if choice.file:
        actions.button(
            "Remove your file",
            partial(languages.remove_file, study, seen=choice),
            about=(study.pk, choice),
            done=languages.summary,
            confirm="This deletes your strings. To keep them, download their template first.",
        )
