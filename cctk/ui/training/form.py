"""Choosing models and their options one by one."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from cctk.fields import Option, options_of
from cctk.models import registry
from cctk.models.config import LABELS_GIVEN, RunConfig
from cctk.models.goals import BINARY, TOXICITY_GOALS
from cctk.schemes.scheme import ARMS
from cctk.services.runs import lessons
from cctk.services.study.studies import Study
from cctk.training.examples import judging_arm
from cctk.training.options import describe_model
from cctk.ui import choices
from cctk.ui.widgets import widget_for

_WIDTH = 190
_PLACEHOLDERS: dict[str | None, str] = {"URL": "https://", "FILE": "A path"}


def ask(examples: pd.DataFrame) -> tuple[list[RunConfig], str]:
    """The runs that the form describes, and the key of their server if they have one."""
    models = _ask_models(examples)
    left, right = st.columns(2)
    arms = choices.kept(
        left.pills,
        "Learn from labels given",
        LABELS_GIVEN,
        key="train_labels",
        default=[judging_arm(examples)],
        selection_mode="multi",
    )
    goals = {goal.name: goal.truth.capitalize() for goal in TOXICITY_GOALS}
    goal = choices.kept(
        right.radio, "Target", goals, key="train_target", default=BINARY.name, horizontal=True
    )
    entries = [registry.entry(model) for model in models]
    taken = {name for entry in entries for name in entry.options} - {"target"}
    wanted = [o for o in options_of(RunConfig).values() if o.name in taken and not o.repeats]
    values = {each.name: ask_option(each) for each in wanted if _is_text(each)}
    key = ""
    if any(entry.sends_comments for entry in entries):
        key = st.text_input("Its key", type="password", help="Kept only until the run is done.")
    with st.expander("More options"):
        row, switches = st.container(horizontal=True), st.container()
        for option in wanted:
            if not _is_text(option):
                with switches if option.kind is bool else row:
                    values[option.name] = ask_option(option)
    return [RunConfig(m, arm, goal, **values) for m in models for arm in ARMS if arm in arms], key


def with_lessons(study: Study, configs: list[RunConfig]) -> list[RunConfig]:
    """The runs, with the other studies and teachers that are picked, if all that learn can."""
    entries = [registry.entry(config.model) for config in configs]
    if {entry.takes_lessons for entry in entries if entry.trained} != {True}:
        return configs
    picked: dict[str, Any] = {}
    row = st.container(horizontal=True)
    for name, offered in lessons.offered(study).items():
        if offered:
            option = options_of(RunConfig)[name]
            ask = partial(choices.kept, row.multiselect, option.title, offered, help=option.help)
            picked[name] = tuple(
                ask(key=f"train_{name}", default=[], placeholder="None", width=360)
            )
    return [replace(config, **picked) for config in configs]


def ask_option(option: Option, form: str = "train") -> Any:
    """A field for an option of a run, within its bounds and at its default."""
    widget, arguments, keywords = widget_for(option)
    keywords["key"] = f"{form}_{option.name}"
    ask = partial(choices.kept, widget, *arguments, **keywords)
    if option.kind is bool:
        return ask(default=option.default)
    hint = _PLACEHOLDERS.get(option.metavar, "The model's own")
    if _is_text(option):
        # A server's address may hold a password, which must stay out of the page's address.
        text = ask(default=option.default or "", private=option.metavar == "URL", placeholder=hint)
        return text.strip() or option.default
    return ask(default=option.default, width=_WIDTH, placeholder=hint)


def _ask_models(examples: pd.DataFrame) -> list[str]:
    """The chosen models, each with its NAME filled in. One that still lacks it is left out."""
    offered = [name for name, entry in registry.ENTRIES.items() if not entry.is_column]
    offered += [column for column in examples if column.startswith("score:")]
    described = (f"- `{n}`: {e.description}" for n, e in registry.ENTRIES.items() if not e.twin)
    models: list[str] = choices.kept(
        st.multiselect,
        "Models",
        {model: describe_model(model) for model in offered},
        key="train_models",
        default=["embed"],
        help="\n".join(described),
    )
    unnamed = [m for m in models if m.endswith(":NAME") and m not in examples]
    if not unnamed:
        return models
    name = choices.kept(
        st.text_input,
        "Classifier",
        key="train_classifier",
        default="",
        placeholder="unitary/toxic-bert",
        help="A Hugging Face name, or a folder.",
    ).strip()
    named = [model.replace("NAME", name) for model in unnamed if name]
    return [model for model in models if model not in unnamed] + named


def _is_text(option: Option) -> bool:
    return option.kind is str and not option.choices
