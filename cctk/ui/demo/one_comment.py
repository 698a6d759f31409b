"""One comment, several models, and the words that moved the prediction, as one types."""

from pathlib import Path

import streamlit as st

from cctk.services.runs import evaluation
from cctk.services.runs.runs import Run
from cctk.services.scoring import demo, saved_models
from cctk.ui.results import controls
from cctk.ui.server import prefix
from cctk.ui.session import viewer

_HERE = Path(__file__).parent
_DEMO = st.components.v2.component(
    "demo",
    html=(_HERE / "demo.html").read_text("utf-8"),
    js=(_HERE / "demo.js").read_text("utf-8"),
    isolate_styles=False,
)


def draw(runs: list[Run]) -> None:
    with st.container(horizontal=True):
        chosen = controls.pick_runs(runs, demo.suggested(runs), "Models", "demo")
        fold = controls.pick_fold(chosen, "demo_fold") if chosen else None
    if not chosen:
        st.info("Choose a model.")
        return
    models, study = [saved_models.of(run, fold) for run in chosen], runs[0].study
    warmed = st.session_state.setdefault("warmed models", set())
    for model in models:
        if model.folder not in warmed:
            warmed.add(model.folder)
            demo.warm(model)
    described = [
        {
            "run": model.run.pk,
            "name": model.run.plain_name,
            "readsParent": model.reads_parent,
            "isQuick": demo.is_quick(model),
        }
        for model in models
    ]
    st.html(_HERE / "demo.css")
    _DEMO(
        key=f"demo {study.pk}",
        data={
            "routes": f"{prefix()}/demo",
            "storage": f"cctk demo {study.pk} {study.name}",
            "limit": demo.MAX_CHARACTERS,
            "models": described,
            "fold": fold,
            "canDraw": evaluation.has_switches(chosen[0]),
            # Real comments may offend, so they wait to be drawn.
            "opensOnExample": study.is_sample,
            "presenting": viewer().presenting,
        },
        on_gone_change=lambda: None,  # The page runs again, and finds what is left.
    )
