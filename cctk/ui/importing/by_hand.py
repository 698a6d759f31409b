"""Every option of an import, for files that no offered reading fits."""

from functools import partial

import streamlit as st

from cctk.errors import InputError
from cctk.formats.file_report import FileReport
from cctk.formats.import_options import SCALES, Pairs
from cctk.formats.roles import EXTRA, IGNORE, ROLES, columns_of
from cctk.schemes.scheme import ARM_NAMES, ARMS
from cctk.services.transfer import import_drafts
from cctk.services.transfer.import_drafts import Draft
from cctk.services.transfer.import_report import ImportReport
from cctk.ui import actions
from cctk.ui.importing.draft_fields import choose
from cctk.ui.importing.questions import show_rows
from cctk.ui.text import plain

_SCALE_NAMES = {
    None: "As the files show",
    "codes": "The scheme's codes",
    "normalized": "Normalised, 0 to 1",
    "binary": "Binary, 1 is toxic",
}
_SWITCHES = {
    "no_header": "The first row is data, not headers",
    "people_in_rows": "A row is a person, and a column a comment",
    "annotator_from_file": "Each file is one person's",
    "same_people": "The same people rated in both arms",
}
_ENCODINGS = ("utf-8", "cp1252", "mac_roman", "cp1250", "cp1251", "cp1253", "gb18030", "shift_jis")
_ROLE_NAMES = {EXTRA: "keep for filters", IGNORE: "leave out"}
_ROLES_IN_SIGHT = 12
_ROLES_OFFERED = 100


def ask(draft: Draft, report: ImportReport | None, extra_roles: list[str]) -> None:
    """The options in an expander, which starts open if the page offers no other way forward."""
    is_stuck = report is None or bool(report.refused and not report.readings)
    with st.expander("Adjust by hand", expanded=is_stuck, key=f"by hand {draft.name}"):
        with st.container(horizontal=True):
            _ask_reading(draft)
        for file in report.files if report else []:
            _ask_columns(draft, file, extra_roles)
        _ask_rest(draft)


def _ask_reading(draft: Draft) -> None:
    options = draft.options
    for name in draft.files:
        choose(
            draft,
            "Arm" if len(draft.files) == 1 else f"Arm of {name}",
            [None, *ARMS],
            dict(options.arm_of_file).get(name, options.arm),
            partial(_choose_arm, draft, name),
            format_func=lambda arm: ARM_NAMES.get(arm, "As the file says"),
            help="For ratings or labels: did their annotators see the parent?",
        )
    choose(
        draft,
        "Scale",
        [None, *SCALES],
        options.scale,
        lambda scale: import_drafts.answer(
            draft, f"Scale: {_SCALE_NAMES[scale]}.", scale=scale, toxic_from=None
        ),
        format_func=lambda scale: _SCALE_NAMES.get(scale, scale),
    )
    choose(
        draft,
        "Encoding",
        [None, *_ENCODINGS],
        options.encoding,
        lambda name: import_drafts.answer(draft, f"Encoding: {name or 'as found'}.", encoding=name),
        format_func=lambda name: name or "As the files show",
        accept_new_options=True,
    )


def _choose_arm(draft: Draft, name: str, arm: str | None) -> None:
    options = draft.options
    arms = {file: dict(options.arm_of_file).get(file, options.arm) for file in draft.files}
    arms[name] = arm
    says = f"Arm of {name}: {ARM_NAMES.get(arm or '', 'as the file says').lower()}."
    if len(set(arms.values())) == 1:
        import_drafts.answer(draft, says, arm=arm, arm_of_file=())
    else:
        import_drafts.answer(
            draft, says, arm=None, arm_of_file=tuple(p for p in arms.items() if p[1])
        )


def _ask_columns(draft: Draft, file: FileReport, extra_roles: list[str]) -> None:
    st.markdown(f"**{plain(file.name)}** · {plain(file.facts())}")
    if draft.options.people_in_rows:  # Its columns are comments, and have no roles.
        show_rows(file)
        return
    st.caption(
        "Each column's role: `text` is the comment, `code` a rating, `label` a verdict of toxic or "
        "not, `count:CODE` the votes for one code, and `person:NAME` an attribute of the annotator."
    )
    columns = list(file.roles)
    if len(columns) > _ROLES_IN_SIGHT:
        columns.sort(key=lambda column: file.roles[column] in (EXTRA, IGNORE))
    _ask_roles(draft, file, columns[:_ROLES_IN_SIGHT], extra_roles)
    if rest := columns[_ROLES_IN_SIGHT:_ROLES_OFFERED]:
        with st.expander(f"More columns: {len(rest)}", key=f"more {draft.name} {file.name}"):
            _ask_roles(draft, file, rest, extra_roles)
    show_rows(file)


def _ask_roles(draft: Draft, file: FileReport, columns: list[str], extra_roles: list[str]) -> None:
    with st.container(horizontal=True):
        for column in columns:
            choose(
                draft,
                column,
                [*ROLES, f"score:{column}", f"person:{column}", *extra_roles],
                file.roles[column],
                partial(_choose_role, draft, file, column),
                about=f"role in {file.name}",
                format_func=lambda role: _ROLE_NAMES.get(role, role),
                width=165,
            )


def _choose_role(draft: Draft, file: FileReport, column: str, role: str) -> None:
    """Several columns may hold ratings. Any other role moves, and the answer says from where."""
    changes = {column: role}
    others = [name for name in columns_of(file.roles, role) if name != column]
    says = f'"{column}": {_ROLE_NAMES.get(role, role)}'
    if role.partition(":")[0] in ("code", "count"):
        changes |= dict.fromkeys(others, role)
    elif others and role not in (EXTRA, IGNORE):
        changes |= dict.fromkeys(others, EXTRA)
        says += f', in place of "{others[0]}"'
    chosen = {name: given for given, name in draft.options.map}
    for name, given in changes.items():
        # A reading names a column by its file too, where several files have that header.
        in_file = f"{file.name}:{name}"
        chosen[in_file if in_file in chosen else name] = given
    import_drafts.answer(
        draft, f"{says}.", map=tuple((given, name) for name, given in chosen.items())
    )


def _ask_rest(draft: Draft) -> None:
    stored = {name: getattr(draft.options, name) for name in _SWITCHES}
    stored["recode"] = "\n".join(f"{old}={new}" for old, new in draft.options.recode)

    def apply(changed: actions.Values, seen: actions.Values) -> None:
        said = [
            f"{_SWITCHES[n]}: {'yes' if changed[n] else 'no'}." for n in changed if n != "recode"
        ]
        if "recode" in changed:
            changed = changed | {"recode": _pairs(changed["recode"])}
            said.append("Values are recoded.")
        import_drafts.answer(draft, " ".join(said), **changed)

    with actions.form(f"import {draft.name}", stored, version=draft.version) as form:
        for name, label in _SWITCHES.items():
            form.ask(name, st.checkbox, label)
        hint = "offensive=2\nfine=0\nskipped="
        form.ask("recode", st.text_area, "Recode, one value a line", placeholder=hint)
        form.save(apply)


def _pairs(text: str) -> Pairs:
    lines = [line.rpartition("=") for line in text.splitlines() if line.strip()]
    for _, equals, rest in lines:
        if not equals:
            raise InputError(f'Write each recoding as FROM=TO. "{rest}" has no equals sign.')
    return tuple((old, new) for old, _, new in lines)
