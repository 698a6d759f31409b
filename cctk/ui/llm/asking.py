"""Adding a model annotator, by asking a model or importing its answers, and resuming one."""

from functools import partial
from typing import Any

import streamlit as st

from cctk.formats.files import READABLE
from cctk.schemes.scheme import ARM_NAMES
from cctk.services.llm import annotators, importing, prompts, rating
from cctk.services.llm.annotators import Annotator, Definition, Roster
from cctk.services.study.studies import Study
from cctk.services.workspace.versions import fingerprint
from cctk.ui import actions, choices, uploads
from cctk.ui.analysis.live import Live
from cctk.ui.text import plain
from cctk.ui.widgets import errors_shown, show_sensitive
from cctk.wording import markup

PICKER = "llm"
_WAYS = {"server": "Ask a server", "local": "Run it here", "import": "Import answers"}


def add(current: Live, roster: Roster) -> None:
    study = current.data.study
    way = choices.kept(st.radio, "Where the model is", _WAYS, key="llm_way", horizontal=True)
    row = st.container(horizontal=True)
    field = partial(choices.kept, row.text_input, default="", width=300)
    name = field("A name for it", key="llm_name", placeholder="Such as llama, first prompt")
    if way == "import":
        _import(study, name, field("The model, for the record", key="llm_imported"))
        return
    typed: dict[str, str] = {}
    constrained = False
    if way == "server":
        hint = (
            "Any server that speaks OpenAI's chat completions: Ollama, llama.cpp, vLLM or hosted."
        )
        # An address may be pasted with a key in it, so it stays out of the page's own.
        typed["server"] = field("The server's address", key="llm_server", help=hint, private=True)
        typed["model"] = field("Its model", key="llm_model")
        hint = "For a model that reasons first, or will not answer with a bare digit."
        label = "Hold it to the codes, and ask for no probabilities"
        constrained = choices.kept(st.checkbox, label, key="llm_held", default=False, help=hint)
    else:
        hint = "It runs on the GPU if there is one."
        typed["local"] = field("A Hugging Face name, or a folder", key="llm_local", help=hint)
    usual = prompts.default(study)
    with st.expander("Read or edit the prompt"):
        label = "The card's texts go in place of {comment}. A changed prompt is a new annotator."
        options: dict[str, Any] = {"height": 340, "private": True, "version": fingerprint(usual)}
        prompt = choices.kept(
            st.text_area, plain(label), key="llm_prompt", default=usual, **options
        )
    if not all(value.strip() for value in (name, *typed.values())):
        st.caption("Fill in the fields above to see what would be asked.")
        return
    with errors_shown():
        definition = rating.defined(prompt, constrained=constrained, **typed)
        _offer(current, roster, annotators.checked_name(name), definition)


def resume(current: Live, roster: Roster, annotator: Annotator) -> None:
    """Offer to ask what is left, if anything is."""
    name, definition = annotator.name, annotator.definition
    if definition.source != "import" and not _plan(current, roster, name, definition).is_done:
        with st.expander("Ask about the remaining comments", expanded=not annotator.answers):
            _offer(current, roster, name, definition)


def _plan(
    current: Live, roster: Roster, name: str, definition: Definition, limit: int | None = None
) -> rating.Plan:
    study, versions = current.data.study, [each.version for each in roster.listed]
    key = fingerprint("llm plan", name, definition, limit, versions, study.settings, study.language)
    return current.computed(key, partial(rating.plan, current.data, name, definition, limit))


def _offer(current: Live, roster: Roster, name: str, definition: Definition) -> None:
    study, server = current.data.study, definition.server
    whole, trial = (_plan(current, roster, name, definition, n) for n in (None, rating.TRIAL))
    if st.toggle("Show what it reads of one comment"):
        for column, item in zip(st.columns(len(whole.example)), whole.example, strict=True):
            with column:
                st.caption(ARM_NAMES[item.arm])
                show_sensitive(markup(prompts.filled(definition.prompt, item)))
    said = " ".join(filter(None, [whole.notice, rating.left_out(study)]))
    if 0 < len(trial.requests) < len(whole.requests):
        said += f" A trial takes about {trial.tokens:,}."
    (st.warning if server else st.info)(plain(said))
    key, concurrency, allowed = "", rating.CONCURRENCY, True
    if server:
        row = st.container(horizontal=True)
        hint = f"Kept only until the job is done. It may also be in {rating.KEY_VARIABLE}."
        # A key that was typed for one server is never offered to another.
        place: dict[str, Any] = {"key": f"llm key {fingerprint(server)}", "width": 300}
        key = row.text_input("Its key, if it needs one", type="password", help=hint, **place)
        most = rating.MAX_CONCURRENCY
        concurrency = row.number_input("Requests at once", 1, most, concurrency, width=160)
        allowed = st.checkbox(plain(f"Send this study's comments to {server}"))

    def start(limit: int | None) -> None:
        annotator, _ = rating.start(
            study, name, definition, limit=limit, key=key, concurrency=concurrency
        )
        choices.remember(PICKER, annotator.pk)

    offers = {f"Try it on {rating.TRIAL} comments": rating.TRIAL, "Rate all comments": None}
    with st.container(horizontal=True):
        for (label, limit), plan in zip(offers.items(), (trial, whole), strict=True):
            actions.button(
                label,
                partial(start, limit),
                about=("llm", study.pk, name, definition, limit),
                with_inputs=True,
                done="Started. It goes on if you close this page.",
                type="primary" if bool(limit) != trial.is_done else "secondary",
                disabled=plan.is_done or not allowed,
            )


def _import(study: Study, name: str, model: str) -> None:
    label = "A table with the columns comment_id, arm and code"
    files = uploads.kept(plain(label), key=f"llm answers {study.pk}", type=READABLE)
    prompt = st.text_area("Its prompt, for the record")

    def store() -> list[str]:
        with uploads.saved(*files) as [path]:
            said = importing.import_answers(study, path, name, model, prompt)
        choices.remember(PICKER, annotators.get(study, name).pk)
        return said

    actions.button(
        "Import as model-labelled",
        store,
        about=("llm import", study.pk),
        with_inputs=True,
        done=" ".join,
        type="primary",
        disabled=not files,
    )
