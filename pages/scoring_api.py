"""Serve a run to programs that speak the Perspective API."""

from functools import partial

import streamlit as st

from cctk.services.runs import runs
from cctk.services.runs.comparable import best_first
from cctk.services.runs.runs import Run
from cctk.services.scoring import publishing, saved_models
from cctk.services.scoring.publishing import Key, Publication
from cctk.services.scoring.saved_models import SAMPLE_WARNING
from cctk.services.workspace.workspace import Workspace
from cctk.ui import actions, fresh_secrets
from cctk.ui.results import controls
from cctk.ui.results.controls import NO_MODEL
from cctk.ui.session import base_url, link_to, require_study, start_page, viewer
from cctk.ui.text import moment, plain, show_finding, show_text
from cctk.ui.widgets import errors_shown

_CURL = """curl '{url}/v1alpha1/comments:analyze' \\
  -H "x-goog-api-key: $KEY" -H 'content-type: application/json' -d '{{
  "comment": {{"text": "Go on, then."}},
  "context": {{"entries": [{{"text": "I am going to report you."}}]}},
  "requestedAttributes": {{"TOXICITY": {{}}}}
}}'"""
_PYTHON = """from googleapiclient import discovery

client = discovery.build(
    "commentanalyzer", "v1alpha1", developerKey=KEY, static_discovery=False,
    discoveryServiceUrl="{url}/$discovery/rest?version=v1alpha1",
)
body = {{"comment": {{"text": "Go on, then."}}, "requestedAttributes": {{"TOXICITY": {{}}}}}}
answer = client.comments().analyze(body=body).execute()
print(answer["attributeScores"]["TOXICITY"]["summaryScore"]["value"])"""


def show_published(workspace: Workspace, now: Publication | None) -> None:
    if now is None:
        show_finding(
            "No run is published. Publish one, and programs written for the Perspective API can "
            "use it by changing only their address and key."
        )
        return
    show_finding(now.sentence)
    if now.run.study.is_sample:
        st.warning(SAMPLE_WARNING)
    actions.button(
        f"Stop serving run #{now.run.pk}",
        partial(publishing.unpublish, workspace, now.version),
        about=now.version,
        done=f"Run #{now.run.pk} is no longer served. Callers get an error until one is published.",
    )


def publish(runs: list[Run], now: Publication | None) -> None:
    model, seen = controls.pick_model(runs, "publish"), now.version if now else ()
    stored = {"languages": model.run.study.language}
    with (
        actions.form(f"publish {model.run.key} {model.fold}", stored, version=seen) as form,
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        advice = "Codes such as en, es. A request that names another language is refused."
        form.ask("languages", st.text_input, "Languages", help=advice, width=140)
        form.submit(
            f"Publish in place of run #{now.run.pk}, fold {now.fold}" if now else "Publish",
            lambda typed, _: publishing.publish(
                model, typed["languages"].replace(",", " ").split(), seen
            ),
            done=f"{model.plain_name}, is published.",
            type="primary",
        )


def manage_keys(workspace: Workspace) -> None:
    st.subheader("Keys", anchor=False)
    shelf = fresh_secrets.shelf("api keys")

    def make(typed: actions.Values, _seen: actions.Values) -> None:
        key = publishing.add_key(workspace, typed["name"], typed["quota"])
        shelf.add((typed["name"].strip(), key))

    with (
        actions.form("new key", {"name": "", "quota": publishing.PER_MINUTE}) as form,
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        form.ask(
            "name", st.text_input, "Who or what it is for", max_chars=publishing.MAX_NAME_LENGTH
        )
        limits = {"min_value": 1, "max_value": publishing.MAX_PER_MINUTE}
        form.ask("quota", st.number_input, "Requests a minute", width=180, **limits)
        form.submit("Make a key", make, done="The key is made.")
    # A key on the shelf may have been revoked since, and its name given to another.
    fresh = {name: key for name, key in shelf.items() if publishing.grant(workspace, key)}
    for each in publishing.keys(workspace):
        with st.container(border=True):
            _show_key(workspace, each)
            if each.name in fresh:
                st.success("Copy the key now. It is not stored, and shows for an hour at most.")
                with st.expander("The key", expanded=not viewer().presenting):
                    st.code(fresh[each.name], language=None, wrap_lines=True)


def _show_key(workspace: Workspace, key: Key) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        show_text(key.name)
        st.caption(plain(f"{key.per_minute:,} a minute, made {moment(key.created_at)}"))
        actions.button(
            "Revoke",
            partial(publishing.revoke_key, workspace, key.name, key.created_at),
            about=(key.name, key.created_at),
            confirm=f'The key "{key.name}" stops working at once, and cannot be brought back.',
            done=f'The key "{key.name}" is revoked.',
        )


def show_usage() -> None:
    st.subheader("Calling it", anchor=False)
    curl, python = st.tabs(["curl", "Google's Python client"])
    curl.code(_CURL.format(url=base_url()), language="bash")
    python.code(_PYTHON.format(url=base_url()))
    st.caption(
        "Nothing that is sent is stored or logged. Other machines reach the API once the workspace "
        "has a researcher account."
    )


start_page("scoring_api")
study = require_study()
now = publishing.published(study.workspace)
show_published(study.workspace, now)

if usable := best_first(filter(saved_models.can_predict, runs.all_runs(study))):
    with errors_shown():
        publish(usable, now)
else:
    st.info(NO_MODEL)
    link_to("training", "Go to Training")

manage_keys(study.workspace)
show_usage()
