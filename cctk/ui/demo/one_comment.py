"""One comment, several models, and the words that moved the prediction, as one types."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import streamlit as st

from cctk.errors import CctkError, for_page
from cctk.services.runs import evaluation
from cctk.services.runs.runs import Run
from cctk.services.scoring import demo, saved_models
from cctk.services.scoring.demo import Drawn
from cctk.services.scoring.saved_models import SavedModel
from cctk.ui.demo import answers, boxes
from cctk.ui.demo.boxes import Typed
from cctk.ui.llm import views
from cctk.ui.results import controls
from cctk.ui.session import viewer, visible_studies
from cctk.ui.text import plain
from cctk.ui.widgets import errors_shown, show_sensitive

_SWITCHES = {
    "up": "non-toxic alone, and toxic with context",
    "down": "toxic alone, and non-toxic with context",
}


@dataclass
class _Visit:
    """One browser tab's demo of one study."""

    typed: Typed = field(default_factory=Typed)
    drawn: Drawn | None = None
    """Known while the text is as it was drawn."""
    is_asked: bool = False
    """This text was drawn or Score was pressed, so slow models read it too."""
    refusal: str = ""
    warmed: set[Path] = field(default_factory=set)

    def take(self, typed: Typed) -> None:
        if typed.id != self.typed.id:
            self.drawn, self.is_asked = None, False
        self.typed = typed

    def draw_comment(self, models: Sequence[SavedModel]) -> None:
        try:
            self.drawn = drawn = demo.draw(models, self.typed.text)
        except CctkError as error:
            self.refusal = for_page(str(error))
        else:
            self.typed = Typed(id=secrets.token_hex(8), text=drawn.text, parent=drawn.parent)
            self.is_asked = True

    def wants(self, model: SavedModel) -> bool:
        return self.is_asked or demo.is_quick(model)


def draw(runs: list[Run], *, scoring: bool = True) -> None:
    with st.container(horizontal=True):
        chosen = controls.pick_runs(runs, demo.suggested(runs), "Models", "demo")
        fold = controls.pick_fold(chosen, "demo_fold") if chosen else None
    if not chosen:
        st.info("Choose a model.")
        return
    models, study = [saved_models.of(run, fold) for run in chosen], runs[0].study
    is_first_visit = f"demo {study.pk}" not in st.session_state
    visit: _Visit = st.session_state.setdefault(f"demo {study.pk}", _Visit())
    for model in models:
        if model.folder not in visit.warmed:
            visit.warmed.add(model.folder)
            demo.warm(model)
    # A first visit shows the demo at work. Real comments may offend, so they wait to be drawn.
    if study.is_sample and is_first_visit:
        visit.draw_comment(models)
        visit.typed.is_example = True
    st.html(Path(__file__).with_name("demo.css"))
    _follow_typing(models, visit, views.in_demo(study), scoring)


@st.fragment
def _follow_typing(
    models: Sequence[SavedModel], visit: _Visit, stored: Callable[[str, str], str], scoring: bool
) -> None:
    """Keys that arrive while this runs make one more run between them, on the last text."""
    is_open = models[0].run.study.pk in {study.pk for study in visible_studies()}
    if not (is_open and all(model.folder.is_dir() for model in models)):
        st.rerun()  # The study or a run has been deleted, or closed to this visitor.
    with errors_shown():
        _ask(models, visit)
        if scoring and visit.typed.text.strip():
            demo.require_short(visit.typed.text, visit.typed.parent)
            _show_readings(models, visit, stored(visit.typed.text, visit.typed.parent))
            _show_words(models, visit)


def _ask(models: Sequence[SavedModel], visit: _Visit) -> None:
    if st.session_state.get("demo-draw"):  # Not a callback, which a last key's might follow.
        visit.draw_comment(models)
    first, is_drawn, presenting = models[0].run, visit.drawn is not None, viewer().presenting
    boxes.show(first.study, visit.typed, visit.take, is_drawn=is_drawn, presenting=presenting)
    with st.container(horizontal=True, vertical_alignment="center"):
        is_needed = not all(map(demo.is_quick, models))
        if st.button("Score", key="demo-score", type="primary" if is_needed else "secondary"):
            visit.is_asked = True
        if evaluation.has_switches(first):
            st.button("Draw a switched comment", key="demo-draw")
        if visit.drawn:
            unseen = visit.drawn.is_unseen_by(models)
            origin = "From a test part, so not trained on" if unseen else "Drawn for other models"
            st.caption(f"{origin}. Labelled {_SWITCHES[visit.drawn.switch]}.")
    if visit.refusal:
        st.info(plain(visit.refusal))
        visit.refusal = ""


def _show_readings(models: Sequence[SavedModel], visit: _Visit, stored: str) -> None:
    typed, cards = visit.typed, []
    if visit.drawn and visit.drawn.people:
        cards.append(answers.people_card(visit.drawn, models[0].run.study.is_sample))
    with st.spinner("Scoring. A model takes a while to load.", show_time=True):
        for model in models:
            with errors_shown():
                if visit.wants(model):
                    cards.append(answers.model_card(demo.read(model, typed.text, typed.parent)))
                else:
                    cards.append(answers.waiting_card(model))
    st.html(answers.tied_to(typed.id, f'<div class="cctk-readings">{"".join(cards)}</div>{stored}'))


def _show_words(models: Sequence[SavedModel], visit: _Visit) -> None:
    st.subheader("Which words moved the prediction", anchor=False)
    first = next((model for model in models if model.reads_parent), models[0])
    with st.container(width=400):
        run = controls.pick_run([model.run for model in models], "Model", "words", first.run)
    model, typed = next(model for model in models if model.run.pk == run.pk), visit.typed
    if visit.is_asked or (typed.words and visit.wants(model)):
        with st.spinner("Leaving out each word in turn"):
            words = answers.words(demo.explain(model, typed.text, typed.parent))
    else:
        words = answers.plain_words(typed.text, typed.parent if model.reads_parent else "")
    show_sensitive(answers.tied_to(typed.id, words))
    st.caption(
        "Pink words raise the probability and green ones lower it: each is left out in turn. "
        "Point at one to see by how much."
    )
