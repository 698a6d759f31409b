"""The one way in which a page writes: a button or form that acts once, on what it showed.

A click reaches the server as a widget's key, and Streamlit calls the function that was given
with that key, even if the page has been redrawn since. So an action's key holds what it is
about, and how often it has been done.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from cctk.errors import CctkError, ConflictError, ForbiddenError, describe, for_page
from cctk.services.workspace.versions import fingerprint
from cctk.ui import choices, notices
from cctk.ui.session import viewer
from cctk.ui.text import plain
from cctk.wording import markup

Values = dict[str, Any]
Done = str | Callable[[Any], str]
"""What to say after success, or a function that words it from the action's result."""


def button(
    label: str,
    do: Callable[[], object],
    *,
    about: object,
    done: Done = "",
    confirm: str = "",
    with_inputs: bool = False,
    **options: Any,
) -> None:
    """A button that calls `do` as it was drawn. `options` go to `st.button`.

    `about` holds the ids and versions that `do` is bound to. `confirm` names the object and the
    consequences, and is shown before a second button. Labels and messages are plain text.

    A box sends its text together with the click that leaves it. Where `do` uses such inputs
    outside a form, pass `with_inputs`: it then acts as the page is redrawn with their new values.
    """
    name = fingerprint(about) if with_inputs else fingerprint(label, about)
    action = _Action(name, done)
    options["key"] = action.key
    if not with_inputs:
        options |= {"on_click": action.perform, "args": (do,)}
    if confirm:
        disabled = options.get("disabled", False)
        with st.popover(plain(label), key=f"confirm {action.key}", disabled=disabled):
            st.markdown(plain(confirm), width=360)
            options["type"] = "primary"
            pressed = st.button(plain(f"{label} for good"), **options)
    else:
        pressed = st.button(plain(label), **options)
    if pressed and with_inputs:
        action.perform(do)


def control(
    widget: Callable[..., Any],
    *arguments: Any,
    stored: Any,
    do: Callable[[Any, Any], object],
    about: object,
    done: Done = "",
    **options: Any,
) -> None:
    """A widget that shows a `stored` value, and calls `do(new, stored)` when it is moved."""
    name, outcomes = fingerprint(about), notices.outcomes()
    key = f"control {name} {fingerprint(stored)} {outcomes.times_done[f'{name} moved']}"
    last = [stored]

    def moved() -> None:
        new = st.session_state[key]
        if new != last[-1]:  # The browser sends a replaced widget's value again until it redraws.
            last.append(new)
            outcomes.times_done[f"{name} moved"] += 1  # Also if refused: show what is stored.
            _Action(name, done).perform(lambda: do(new, stored))

    options |= choices.starting_at(stored, widget, arguments)
    widget(*arguments, key=key, on_change=moved, **options)


@dataclass
class _Draft:
    """What a form's fields were first drawn from."""

    identity: str = ""
    seen: Values = field(default_factory=dict)
    refused: Values = field(default_factory=dict)
    """The edits that the last conflict turned away."""
    conflicts: int = 0


class Form:
    """Fields that are sent together. Get one from `form`."""

    def __init__(self, name: str, stored: Values, version: object) -> None:
        self._name, self._stored, self._keys = name, stored, dict[str, str]()
        draft: _Draft = st.session_state.setdefault(f"draft {name}", _Draft())
        times_done = notices.outcomes().times_done[name]
        self.identity = fingerprint(name, version, times_done, draft.conflicts)
        is_on_screen = any(self._key(each) in st.session_state for each in stored)
        if draft.identity != self.identity or not is_on_screen:
            if draft.identity == self.identity:  # The viewer has left the page and come back.
                draft.refused = {}
            draft.identity, draft.seen = self.identity, stored
        self._draft, self.seen, self.refused = draft, draft.seen, draft.refused

    def ask(self, name: str, widget: Callable[..., Any], *arguments: Any, **options: Any) -> None:
        """Draw a field, as in `form.ask("cap", st.number_input, "Cap", min_value=0)`."""
        values = self.seen | self.refused
        options |= choices.naming(arguments)
        if name in values:
            options |= choices.starting_at(values[name], widget, arguments)
        self._keys[name] = self._key(name)
        widget(*arguments, key=self._keys[name], **options)
        if name in self._stored and self._stored[name] != values[name]:
            stored = _in_words(self._stored[name], options.get("format_func", str))
            st.html(markup(f"Stored now: {stored}", "cctk-stored"))

    def submit(
        self, label: str, do: Callable[[Values, Values], object], *, done: Done, **options: Any
    ) -> None:
        """A button that calls `do(typed, seen)`: the fields' values, and what they started from."""
        action = _Action(self._name, done)
        key = f"{action.key} {self.identity} {label}"
        st.form_submit_button(
            plain(label), key=key, on_click=self._send, args=(action, do), **options
        )

    def save(self, do: Callable[[Values, Values], object]) -> None:
        """A Save button that gives `do` only the edited fields, so that others' edits stay."""

        def save_edits(typed: Values, seen: Values) -> str:
            if not (edited := _edits(typed, seen)):
                return "No field was edited, so there was nothing to save."
            do(edited, {name: seen[name] for name in edited})
            return "Saved."

        self.submit("Save", save_edits, done=str, type="primary")

    def _send(self, action: "_Action", do: Callable[[Values, Values], object]) -> None:
        start = self.seen | self.refused
        typed = {
            name: st.session_state.get(key, start.get(name)) for name, key in self._keys.items()
        }

        def attempt() -> object:
            try:
                result = do(typed, self.seen)
            except ConflictError as error:
                if not self.seen:
                    raise
                # Redraw from what is stored now, with the edits laid over it.
                self._draft.refused = _edits(typed, self.seen)
                self._draft.conflicts += 1
                raise ConflictError(f"{error} Your edits are still in the form.") from error
            self._draft.refused = {}
            return result

        action.perform(attempt)

    def _key(self, name: str) -> str:
        return f"{name} {self.identity}"


@contextmanager
def form(
    name: str, stored: Mapping[str, Any] | None = None, *, version: object = None, **options: Any
) -> Iterator[Form]:
    """A form whose fields start from `stored`, by name, and start anew after it succeeds.

    `name` holds the id of its object. A redrawn page leaves the fields and their `seen` values
    alone, so that nothing typed is lost, unless `version` has changed. `options` go to `st.form`.
    """
    fields = Form(name, dict(stored or {}), version)
    options = {"border": False, "width": 680} | options
    with st.form(f"{name} {fields.identity}", **options):
        yield fields


def _edits(typed: Values, seen: Values) -> Values:
    """The fields that the viewer has changed."""
    return {name: value for name, value in typed.items() if name not in seen or value != seen[name]}


def _in_words(value: object, name_of: Callable[[Any], str]) -> str:
    if isinstance(value, list):
        return ", ".join(map(name_of, value)) or "none"
    if isinstance(value, bool) and name_of is str:
        return "yes" if value else "no"
    return "nothing" if value in (None, "") else name_of(value)


class _Action:
    def __init__(self, name: str, done: Done) -> None:
        self._name, self._done, self._outcomes = name, done, notices.outcomes()
        self._times_done = self._outcomes.times_done[name]
        self.key = f"action {name} {self._times_done}"

    def perform(self, do: Callable[[], object]) -> None:
        outcomes = self._outcomes
        if outcomes.times_done[self._name] != self._times_done:
            return  # A second click on a button that has done its work.
        try:
            if not viewer().can_change:
                raise ForbiddenError("You are no longer signed in, so nothing was done.")
            result = do()
        except (CctkError, OSError) as error:
            outcomes.refusal = for_page(describe(error))
        else:
            outcomes.times_done[self._name] += 1
            outcomes.refusal = ""
            outcomes.done = self._done(result) if callable(self._done) else self._done
        st.rerun()  # The whole page, also after a click in a fragment.
