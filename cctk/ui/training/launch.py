"""Starting runs: what to train, on which device, and how long it will take."""

from functools import partial

import pandas as pd
import streamlit as st

from cctk.errors import ConflictError
from cctk.models import registry
from cctk.services.runs import run_queue, trials
from cctk.services.study import dataset, withheld
from cctk.services.study.studies import Study
from cctk.training.options import describe_plainly
from cctk.training.plans import Plan, notes
from cctk.training.presets import PRESETS
from cctk.ui import actions, choices
from cctk.ui.session import stop_empty
from cctk.ui.text import plain, show_finding
from cctk.ui.training import form, machine
from cctk.ui.widgets import errors_shown, rerun_on_change

_CUSTOM, _RAY = "custom", "ray"


@st.cache_resource(max_entries=2, show_spinner=False)
def _examples(_study: Study, version: tuple[object, ...]) -> pd.DataFrame:
    return run_queue.examples(_study)


def examples_of(study: Study) -> pd.DataFrame:
    """The page ends here if the comments have no texts, and says so if some have none."""
    try:
        examples = _examples(study, dataset.version(study))
    except ConflictError as refusal:
        stop_empty(plain(refusal), "import_data")
    if note := withheld.note(study, "Training"):
        st.warning(plain(note))
    return examples


def draw(study: Study, examples: pd.DataFrame) -> None:
    titles = {name: preset.title for name, preset in PRESETS.items()} | {_CUSTOM: "Choose models"}
    chosen = choices.kept(st.radio, "What to train", titles, key="train", horizontal=True)
    if chosen == _CUSTOM:
        configs, key = form.ask(examples)
    else:
        st.caption(PRESETS[chosen].description)
        configs, key = PRESETS[chosen].configs(examples), ""
    if not configs:
        st.info("Choose at least one model, name it if it needs a name, and choose its labels.")
        return
    configs = form.with_lessons(study, configs)
    with errors_shown():
        plans = run_queue.plans_for(study, configs, examples)
        st.caption("\n".join(f"- {plain(describe_plainly(plan.config))}" for plan in plans))
        device, ray = _ask_where(study, plans)
        for note in notes(plans):
            st.warning(plain(note))
        server = next((plan.config.server for plan in plans if plan.config.server), None)
        allowed = not server or st.checkbox(plain(f"Send this study's comments to {server}"))
        actions.button(
            "Start the run" if len(plans) == 1 else f"Start {len(plans)} runs",
            partial(
                run_queue.queue, study, configs, device, api_key=key, ray=ray, unless_waiting=True
            ),
            about=("start", study.pk, chosen, len(plans), server),
            with_inputs=True,
            done=lambda queued: f"Queued below: {len(queued)}. They go on if you close this page.",
            type="primary",
            disabled=not allowed or ray == "",
            icon=":material/play_arrow:",
        )


def _ask_where(study: Study, plans: list[Plan]) -> tuple[str, str | None]:
    """The device, and the address of a Ray cluster if one is chosen."""
    job = trials.devices(study.workspace)
    found = job.result["devices"] if job.result else {}
    found = {"auto": next(iter(found.values())), **found} if found else {}
    names = {name: f"{name}: {description}" for name, description in found.items()}
    names = (names or {"auto": "auto"}) | {_RAY: "A Ray cluster"}
    row = st.container(horizontal=True, vertical_alignment="bottom")
    device = choices.kept(
        row.selectbox,
        "Device",
        names,
        key="train_device",
        default="auto",
        version=len(names),  # A kept device is offered only once it has been found.
        width=360,
    )
    if device == _RAY:
        address = choices.kept(
            row.text_input,
            "Its address",
            key="train_ray",
            default="",
            placeholder="ray://HOST:10001",
            width=360,
        )
        show_finding("The folds will run side by side on the cluster, on GPUs if it has any.")
        return "auto", address.strip()
    for plan in plans:
        registry.require_libraries(plan.config.model)
    machine.draw(study, plans, device, row)
    if not job.is_over:
        rerun_on_change(lambda: trials.devices(study.workspace).is_over, False)
    return device, None
