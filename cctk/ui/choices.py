"""What the viewer has chosen to look at. The address holds it, so that a reload keeps it."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.elements.lib.mutable_tab_container import TabContainer

from cctk.services.workspace.versions import fingerprint

STUDY_KEY = "study"
PRESENTING_KEY = "presenting"

_TAKE_AN_INDEX = ("selectbox", "radio")
_TAKE_A_DEFAULT = ("multiselect", "pills", "segmented_control")
_FIRST = object()


@dataclass
class _Memory:
    presenting: bool
    by_study: dict[str, dict[str, str]]
    """Each choice as JSON, by its key."""
    private: set[str] = field(default_factory=set)


def kept(
    widget: Callable[..., Any],
    *arguments: Any,
    key: str,
    default: Any = _FIRST,
    private: bool = False,
    version: object = None,
    **options: Any,
) -> Any:
    """A widget that keeps its value, as in `kept(st.radio, "Arm", ARMS, key="arm")`.

    Each study has its own values, and widgets on different pages share one if they share a `key`.
    Values are numbers, strings, booleans, None or lists of them. Give bounds as `min_value` and
    `max_value`, and options as the argument after the label: a list, or a mapping to their names.
    The first option is the default unless another is given. A `private` value stays out of the
    address, so it outlasts a change of page but not a reload. When `version` changes, a widget
    that the viewer has not touched takes its new default.
    """
    if widget.__name__ in _TAKE_AN_INDEX + _TAKE_A_DEFAULT:
        offered = list(arguments[1])
        default = offered[0] if default is _FIRST else default
        value = recall_among(key, offered, default)
    elif not _fits(value := recall(key, default), default, options):
        value = default
    state_key = f"{key} {study_name()}"
    if version is not None:
        state_key += f" {version}"
    if default is None:  # Only a widget that starts empty can be emptied again.
        st.session_state.setdefault(state_key, value)
        value = None
    return widget(
        *arguments,
        key=state_key,
        on_change=lambda: remember(key, st.session_state[state_key], private=private),
        **options | naming(arguments) | starting_at(value, widget, arguments),
    )


def tabs(labels: Sequence[str], *, key: str) -> Sequence[TabContainer]:
    """`st.tabs` that keeps the open tab. Each has `.open`, for drawing only that one."""
    state_key = f"{key} {study_name()}"
    return st.tabs(
        labels,
        default=recall_among(key, list(labels), labels[0]),
        key=state_key,
        on_change=lambda: remember(key, st.session_state[state_key]),
    )


def pager(pages: int, *, key: str, of: object = None, place: str = "") -> int:
    """The number of the open page, which is 1 again when the list is `of` something else.

    Pagers with one key and different `place`s move together.
    """
    listing = fingerprint(of)[:6]
    match recall(key, None):
        case [int(wanted), str(same)] if same == listing:
            page = max(min(wanted, pages), 1)
        case _:
            page = 1
    state_key = f"{key} {study_name()} {listing} {place} {page}"

    def turn() -> None:
        if st.session_state[state_key] != page:
            remember(key, [st.session_state[state_key], listing])

    if pages > 1:
        st.pagination(pages, default=page, key=state_key, on_change=turn)
    return page


def recall(key: str, default: Any) -> Any:
    """A value of the open study. Anyone can write an address, so check it before using it."""
    memory = _memory()
    try:
        return json.loads(memory.by_study[study_name()][key])
    except (KeyError, ValueError):
        return default


def recall_among(key: str, offered: list[Any], default: Any) -> Any:
    """One of the `offered` values or, where the default is a list, several."""
    value = recall(key, default)
    if not isinstance(default, list):
        return offered[offered.index(value)] if value in offered else default
    if not isinstance(value, list):
        return default
    return list(dict.fromkeys(offered[offered.index(each)] for each in value if each in offered))


def remember(key: str, value: object, *, private: bool = False) -> None:
    memory = _memory()
    memory.by_study.setdefault(study_name(), {})[key] = json.dumps(value, separators=(",", ":"))
    if private:
        memory.private.add(key)
    write_address()


def carry_over(keys: Sequence[str], from_study: str) -> None:
    """Give the open study another's values for these keys."""
    theirs = _memory().by_study.get(from_study, {})
    own = _memory().by_study.setdefault(study_name(), {})
    for key in keys:
        own.pop(key, None)
    own |= {key: theirs[key] for key in keys if key in theirs}
    write_address()


def study_name() -> str:
    return str(st.session_state.setdefault(STUDY_KEY, st.query_params.get(STUDY_KEY, "")))


def is_presenting() -> bool:
    return _memory().presenting


def set_presenting(presenting: bool) -> None:
    _memory().presenting = presenting


def address() -> dict[str, str]:
    """The query parameters that bring these choices back."""
    memory = _memory()
    parameters = {STUDY_KEY: study_name()} if study_name() else {}
    if memory.presenting:
        parameters[PRESENTING_KEY] = "true"
    chosen = memory.by_study.get(study_name(), {})
    return parameters | {key: text for key, text in chosen.items() if key not in memory.private}


def write_address() -> None:
    if st.query_params.to_dict() != address():
        st.query_params.from_dict(address())


def starting_at(value: Any, widget: Callable[..., Any], arguments: Sequence[Any]) -> dict[str, Any]:
    """The keyword argument that makes this kind of widget start at `value`."""
    if widget.__name__ in _TAKE_AN_INDEX:
        offered = list(arguments[1])
        return {"index": offered.index(value) if value in offered else None}
    return {"default" if widget.__name__ in _TAKE_A_DEFAULT else "value": value}


def naming(arguments: Sequence[Any]) -> dict[str, Any]:
    """The keyword argument that shows options by their names, where they come as a mapping."""
    offered = arguments[1] if len(arguments) > 1 else None
    return {"format_func": offered.__getitem__} if isinstance(offered, Mapping) else {}


def _memory() -> _Memory:
    """Read from the address when the browser tab opens or reloads."""
    if "choices" not in st.session_state:
        given = st.query_params.to_dict()
        study, presenting = given.pop(STUDY_KEY, ""), given.pop(PRESENTING_KEY, "") == "true"
        st.session_state["choices"] = _Memory(
            presenting=st.session_state.get(PRESENTING_KEY, presenting),
            by_study={study: given},
        )
    memory: _Memory = st.session_state["choices"]
    return memory


def _fits(value: Any, default: Any, options: dict[str, Any]) -> bool:
    low, high = options.get("min_value"), options.get("max_value")
    if type(value) is not type(low if default is None else default):
        return False
    return (low is None or value >= low) and (high is None or value <= high)
